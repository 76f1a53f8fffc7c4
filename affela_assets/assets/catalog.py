"""Every concept. They declare in this order, and the report shows the later ones first."""

from typing import Any

from affela_assets.assets.agreement import EngineAgreement
from affela_assets.assets.comparison.concept import Comparison
from affela_assets.assets.concept import Concept
from affela_assets.assets.features import FeatureTables
from affela_assets.assets.hitting_times import HittingTimes
from affela_assets.assets.logs.concept import LoggedRuns
from affela_assets.assets.measures import Measures
from affela_assets.assets.own_tables.concept import OwnTables
from affela_assets.assets.peers.concept import AgainstPeers
from affela_assets.assets.performance import Performance
from affela_assets.assets.policy.concept import PolicyTraining
from affela_assets.assets.portfolio.concept import PortfolioAnalysis
from affela_assets.assets.problems import Problems
from affela_assets.assets.runs import Runs
from affela_assets.assets.samples import Samples
from affela_assets.assets.scenario.concept import ScenarioScores
from affela_assets.assets.selection.concept import Selection
from affela_assets.assets.training.concept import Training
from affela_assets.assets.transfer.concept import Transfer

CONCEPTS: list[type[Concept[Any]]] = [
    Problems,
    LoggedRuns,
    OwnTables,
    Samples,
    Training,
    PolicyTraining,
    FeatureTables,
    Runs,
    Performance,
    HittingTimes,
    Measures,
    PortfolioAnalysis,
    AgainstPeers,
    EngineAgreement,
    Comparison,
    Selection,
    Transfer,
    ScenarioScores,
]
