"""Every stage. Of those that are due, or that the policy weighs alike, the first gets the turn."""

from affela_assets.solver.stage import Stage
from affela_assets.solver.stages import structured
from affela_assets.solver.stages.cmaes import Cmaes
from affela_assets.solver.stages.hops import NearHop, RedrawHop
from affela_assets.solver.stages.lshade import Lshade
from affela_assets.solver.stages.model import Model
from affela_assets.solver.stages.noise import Estimate, NoiseTest, NoisyCmaes, OutlierTest
from affela_assets.solver.stages.parzen import Parzen
from affela_assets.solver.stages.polish import Bfgs, Simplex
from affela_assets.solver.stages.population import PopulationDescent
from affela_assets.solver.stages.probes import Probe, Survey
from affela_assets.solver.stages.restart import Restart
from affela_assets.solver.stages.sample import Sample

STAGES: list[type[Stage]] = [
    Sample,
    NoiseTest,
    OutlierTest,
    NoisyCmaes,
    Estimate,
    Model,
    Parzen,
    Survey,
    Probe,
    Restart,
    RedrawHop,
    NearHop,
    PopulationDescent,
    Bfgs,
    Simplex,
    Cmaes,
    Lshade,
    structured.StructuredRestart,
    structured.StructuredRedrawHop,
    structured.StructuredNearHop,
    structured.StructuredPopulationDescent,
    structured.StructuredPolish,
]
