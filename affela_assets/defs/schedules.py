"""A study's job, and the schedule that fills in what the study lacks."""

from collections import Counter
from collections.abc import Sequence

import dagster as dg
from dagster._core.definitions.assets.graph.asset_graph import AssetGraph
from dagster._core.definitions.assets.job.asset_job import build_asset_job, get_asset_graph_for_job

from affela_assets.assets.study import StudyPipeline, open_file
from affela_assets.core.names import slug
from affela_assets.defs import instance as runs
from affela_assets.defs.assets import asset_key, unfinished

MAX_ATTEMPTS = 3
MAX_IN_FLIGHT = 100


def study_job(pipeline: StudyPipeline, assets: Sequence[dg.AssetsDefinition]) -> dg.JobDefinition:
    """All the study's assets. `define_asset_job` would refuse them for differing partitions."""
    graph = get_asset_graph_for_job(AssetGraph.from_assets(assets), dg.AssetSelection.all(), True)
    return build_asset_job(
        f"{slug(pipeline.name)}_job",
        graph,
        allow_different_partitions_defs=True,
        description=f"Every asset of the study {slug(pipeline.name)}.",
        executor_def=dg.in_process_executor,
    )


def requests(
    loaded: StudyPipeline, instance: dg.DagsterInstance
) -> list[dg.RunRequest] | dg.SkipReason:
    """A run for each partition that is missing or outdated, ready, and not under way."""
    # The file may have been edited since the definitions were loaded.
    pipeline, name = open_file(loaded.path, loaded.folder), slug(loaded.name)
    runs.close_dead_runs(instance, pipeline.folder)

    def attempts(statuses: list[dg.DagsterRunStatus]) -> Counter[str | None]:
        found = instance.get_runs(dg.RunsFilter(statuses=statuses, tags={runs.STUDY_TAG: name}))
        return Counter(run.tags.get(runs.FINGERPRINT_TAG) for run in found)

    under_way, failed = attempts(runs.UNFINISHED), attempts([dg.DagsterRunStatus.FAILURE])
    pending = unfinished(pipeline, instance)
    if not pending:
        pipeline.publish()
        return dg.SkipReason("The study is complete.")
    waiting, chosen = set(pending), []
    for key in pending:
        fingerprint = pipeline.fingerprints[key]
        ready = key in loaded.inputs and waiting.isdisjoint(pipeline.inputs[key])
        if ready and not under_way[fingerprint] and failed[fingerprint] < MAX_ATTEMPTS:
            chosen.append(
                dg.RunRequest(
                    run_key=fingerprint,
                    partition_key=key.partition,
                    asset_selection=[asset_key(pipeline, key.asset)],
                    tags={runs.STUDY_TAG: name, runs.FINGERPRINT_TAG: fingerprint},
                )
            )
    if chosen := chosen[: max(0, MAX_IN_FLIGHT - under_way.total())]:
        return chosen
    if under_way:
        return dg.SkipReason(f"{len(pending)} partitions wait for the runs under way.")
    if waiting - loaded.inputs.keys():
        return dg.SkipReason("The study file has new assets or partitions: reload the definitions.")
    return dg.SkipReason(
        f"{len(pending)} partitions have failed {MAX_ATTEMPTS} times, or need one that has."
    )


def backfill_schedule(pipeline: StudyPipeline, job: dg.JobDefinition) -> dg.ScheduleDefinition:
    @dg.schedule("* * * * *", name=f"{slug(pipeline.name)}_backfill", job=job)
    def backfill(context: dg.ScheduleEvaluationContext) -> list[dg.RunRequest] | dg.SkipReason:
        """Each minute, launches what is missing or outdated and has its inputs."""
        return requests(pipeline, context.instance)

    return backfill
