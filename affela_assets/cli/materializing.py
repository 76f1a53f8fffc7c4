"""The part of `affela run` that needs Dagster."""

from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing

from affela_assets.assembly.study import StudyPipeline
from affela_assets.cli.output import notes
from affela_assets.cli.progress import RunProgress
from affela_assets.defs import history, runner
from affela_assets.defs.cluster import ClusterWorkers
from affela_assets.defs.finishing import conclude, outstanding
from affela_assets.defs.instance import is_at_rest, open_instance
from affela_assets.defs.launch import Outcome
from affela_assets.defs.settled import mark_settled
from affela_assets.defs.workers import LocalWorkers
from affela_assets.warehouse.partitions import Key


def finish(
    pipeline: StudyPipeline,
    count: int,
    started: Sequence[ProcessPoolExecutor],
    scheduler: str | None,
) -> int:
    """Compute, publish and record what the study lacks. Returns how many partitions it computed."""
    with open_instance(pipeline.folder) as instance:
        outcomes: dict[Key, Outcome] = {}
        with outstanding(pipeline, instance) as pending:
            if pending:
                workers: runner.Workers = (
                    ClusterWorkers(pipeline, instance, scheduler, pending)
                    if scheduler
                    else LocalWorkers(pipeline, count, started)
                )
                total = len(pipeline.jobs)
                notes.print(f"{pipeline.name}: {len(pending)} of {total} partitions to do.")
                progress = RunProgress(pending, workers.capacity() // (2 if scheduler else 1))
                with closing(workers), progress.bar:
                    outcomes = runner.run(pipeline, pending, workers, progress)
        conclude(pipeline, outcomes, lambda warning: notes.print(f"warning: {warning}"))
        if history.is_edited(pipeline):
            history.update(pipeline, instance)
        else:
            history.record_overview(pipeline, instance)
            with history.lock(pipeline):
                if is_at_rest(instance):
                    mark_settled(pipeline)
    return sum(outcome.seconds is not None for outcome in outcomes.values())
