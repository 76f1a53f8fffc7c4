"""The brief jobs that a command redoes by itself, to read what an earlier release stored."""

from affela_assets.assets.options.jobs import OptionsJob
from affela_assets.assets.performance.jobs.measures import MeasuresJob
from affela_assets.assets.portfolio.jobs.comparisons import PortfolioJob
from affela_assets.assets.portfolio.jobs.peers import PeerGapsJob
from affela_assets.assets.problems.jobs import PublishedOptimaJob
from affela_assets.assets.selection.jobs.evaluations import EvaluationJob
from affela_assets.assets.selection.jobs.predictions import BaselinesJob
from affela_assets.assets.selection.jobs.ranking import RankingJob
from affela_assets.assets.selection.jobs.virtual_best import VirtualBestJob
from affela_assets.engine.pipeline import Pipeline
from affela_assets.frame.figures import FigureJob
from affela_assets.warehouse.manifest import manifests
from affela_assets.warehouse.partitions import Key

REDONE = (
    BaselinesJob,
    EvaluationJob,
    FigureJob,
    PeerGapsJob,
    MeasuresJob,
    OptionsJob,
    PortfolioJob,
    PublishedOptimaJob,
    RankingJob,
    VirtualBestJob,
)


def new_since_last_run(pipeline: Pipeline, text_hash: str) -> set[Key]:
    """The summaries that this release adds or changes, if the study's file is as it was run."""
    manifest = manifests(pipeline.folder).get(pipeline.name)
    if manifest is None or manifest.text_hash not in (None, text_hash):
        return set()
    then = {fingerprint for *_, fingerprint in manifest.fingerprints}
    summaries = (key for key, job in pipeline.jobs.items() if isinstance(job, REDONE))
    return {key for key in summaries if pipeline.fingerprints[key] not in then}
