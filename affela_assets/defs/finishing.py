"""Finishing a study in warm workers, for `affela run` and for the asset `overview`."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass
from typing import Any

import dagster as dg

from affela_assets.assembly.claiming import claim
from affela_assets.assembly.study import StudyPipeline
from affela_assets.core.errors import AffelaError
from affela_assets.core.names import slug
from affela_assets.defs import descriptions, history, overview, runner
from affela_assets.defs.assets import plain_failure, tag_run
from affela_assets.defs.cores import available_cores
from affela_assets.defs.instance import WHOLE_STUDY_TAG, close_dead_runs
from affela_assets.defs.launch import Outcome
from affela_assets.defs.workers import LocalWorkers
from affela_assets.warehouse.partitions import Key


@contextmanager
def outstanding(pipeline: StudyPipeline, instance: dg.DagsterInstance) -> Iterator[list[Key]]:
    """The partitions to do. Dead runs are closed first, and those of killed workers afterwards."""
    close_dead_runs(instance, pipeline.folder)
    history.reconcile(pipeline, instance)
    try:
        yield pipeline.unfinished()
    finally:
        close_dead_runs(instance, pipeline.folder)


def conclude(
    pipeline: StudyPipeline, outcomes: Mapping[Key, Outcome], warn: Callable[[str], None]
) -> None:
    """Publish, and then raise if a partition failed."""
    errors = {key: outcome for key, outcome in outcomes.items() if outcome.error}
    if not any(outcome.fatal for outcome in errors.values()) and (waiting := pipeline.publish()):
        warn(waiting)
    if errors:
        key, first = next(iter(errors.items()))
        raise AffelaError(
            f"{len(errors)} of the partitions failed, first {key}: {first.error}\n"
            "The finished ones are kept, and the same command resumes."
        )


@dataclass
class _RunLog:
    """Progress, as lines in the log of the overview's run."""

    context: dg.AssetExecutionContext
    total: int
    done: int = 0

    def finished(self, key: Key, outcome: Outcome) -> None:
        self.done += 1
        if outcome.error:
            self.context.log.error(f"{key} failed: {outcome.error}")
        else:
            self.context.log.info(f"{self.done} of {self.total} partitions: {key}")

    def running(self, seconds: Mapping[Key, float]) -> None:
        pass


def _finish(pipeline: StudyPipeline, context: dg.AssetExecutionContext) -> None:
    claim(pipeline)
    with (
        outstanding(pipeline, context.instance) as pending,
        closing(LocalWorkers(pipeline, available_cores())) as workers,
    ):
        outcomes = runner.run(pipeline, pending, workers, _RunLog(context, len(pending)))
    conclude(pipeline, outcomes, context.log.warning)


def _is_one_of_many(run: dg.DagsterRun) -> bool:
    """Whoever chose partitions of the study's other assets did not ask for all of them."""
    return bool(run.tags.keys() & {"dagster/backfill", "dagster/partition"})


def overview_asset(pipeline: StudyPipeline, description: str) -> dg.AssetsDefinition:
    """It has no inputs in the graph, since Dagster would ask to have those materialized first."""
    key = overview.key_of(pipeline.name)

    @dg.asset(
        key=key,
        group_name=slug(pipeline.name),
        description=description,
        kinds={"start_here"} if descriptions.is_first(pipeline) else None,
        output_required=False,
        check_specs=[dg.AssetCheckSpec(overview.CHECK, asset=key, description=overview.CURRENT)],
    )
    def finish(context: dg.AssetExecutionContext) -> Iterator[Any]:
        is_whole = not _is_one_of_many(context.run)
        tag_run(pipeline, context, {WHOLE_STUDY_TAG: "true"} if is_whole else {})
        with plain_failure(), pipeline.folder.using(pipeline.name), pipeline.active():
            if is_whole:
                _finish(pipeline, context)
            with history.lock(pipeline):
                if not (is_edited := history.is_edited(pipeline)):
                    now = overview.state(pipeline)
                    yield dg.MaterializeResult(
                        data_version=dg.DataVersion(now.version),
                        metadata=overview.shown(pipeline, now),
                        check_results=[dg.AssetCheckResult(**now.check())],
                    )
                    overview.settle_check(key, now, context.instance)
            if is_edited:
                yield dg.AssetCheckResult(**overview.EDITED.check())
                history.update(pipeline, context.instance)

    return finish
