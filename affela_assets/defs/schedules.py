"""The schedule that fills in what a study lacks, a few partitions at a time."""

from collections import Counter
from collections.abc import Sequence

import dagster as dg

from affela_assets.assembly.study import StudyPipeline, open_file
from affela_assets.core.names import slug
from affela_assets.defs import history, overview
from affela_assets.defs import instance as runs
from affela_assets.defs.cores import available_cores
from affela_assets.defs.events import asset_key
from affela_assets.warehouse.partitions import Key

MAX_ATTEMPTS = 3
# About a minute's work, so that little is left in the queue when the schedule is switched off.
RUNS_A_CORE = 3
# Dagster's own job of all the assets, the only one whose assets may differ in their partitions.
_EVERY_ASSET = "__ASSET_JOB"


def _under_way(pipeline: StudyPipeline, unfinished: Sequence[dg.DagsterRun]) -> set[Key]:
    """What is queued or running, whoever launched it."""
    return {
        Key(asset.path[-1], run.tags.get("dagster/partition", ""))
        for run in unfinished
        for asset in run.asset_selection or ()
        if asset.path[0] == slug(pipeline.name)
    }


def _is_on(name: str, instance: dg.DagsterInstance) -> bool:
    states = [s for s in instance.all_instigator_state() if s.instigator_name == name]
    return not states or any(state.is_running for state in states)


def requests(
    loaded: StudyPipeline, instance: dg.DagsterInstance
) -> list[dg.RunRequest] | dg.SkipReason:
    """A run for each partition that is missing or outdated, ready, and not under way."""
    name = slug(loaded.name)
    runs.close_dead_runs(instance, loaded.folder)
    unfinished = instance.get_runs(dg.RunsFilter(statuses=runs.UNFINISHED))
    own = [run for run in unfinished if run.tags.get(runs.STUDY_TAG) == name]
    under_way = _under_way(loaded, unfinished)
    whole = any(runs.WHOLE_STUDY_TAG in run.tags for run in own)
    if whole or Key(overview.ASSET, "") in under_way:
        return dg.SkipReason("`affela run` or the study's job is under way.")
    if (room := RUNS_A_CORE * available_cores() - len(under_way)) <= 0:
        return dg.SkipReason(f"{len(under_way)} runs are under way.")
    # The file may have been edited since the definitions were loaded.
    pipeline = open_file(loaded.path, loaded.folder)
    if not (pending := pipeline.unfinished()):
        pipeline.publish()
        history.update(pipeline, instance)
        return dg.SkipReason("The study is complete.")
    failures = dg.RunsFilter(statuses=[dg.DagsterRunStatus.FAILURE], tags={runs.STUDY_TAG: name})
    failed = Counter(run.tags.get(runs.FINGERPRINT_TAG) for run in instance.get_runs(failures))
    started = {run.tags.get(runs.FINGERPRINT_TAG) for run in own}
    waiting, chosen = set(pending), []
    for key in pending:
        fingerprint = pipeline.fingerprints[key]
        ready = key in loaded.inputs and waiting.isdisjoint(pipeline.inputs[key])
        free = key not in under_way and fingerprint not in started
        if ready and free and failed[fingerprint] < MAX_ATTEMPTS:
            chosen.append(
                dg.RunRequest(
                    run_key=fingerprint,
                    partition_key=key.partition,
                    asset_selection=[asset_key(pipeline, key.asset)],
                    tags={runs.STUDY_TAG: name, runs.FINGERPRINT_TAG: fingerprint},
                )
            )
    if chosen:
        return chosen[:room]
    if under_way or own:
        return dg.SkipReason(f"{len(pending)} partitions wait for the runs under way.")
    if waiting - loaded.inputs.keys():
        return dg.SkipReason("The study file has new assets or partitions: reload the definitions.")
    return dg.SkipReason(
        f"{len(pending)} partitions have failed {MAX_ATTEMPTS} times, or need one that has."
    )


def backfill_schedule(pipeline: StudyPipeline) -> dg.ScheduleDefinition:
    name = f"{slug(pipeline.name)}_backfill"

    @dg.schedule("* * * * *", name=name, job_name=_EVERY_ASSET)
    def backfill(context: dg.ScheduleEvaluationContext) -> list[dg.RunRequest] | dg.SkipReason:
        """Each minute, launches a few partitions that are missing or outdated and have inputs."""
        wanted = requests(pipeline, context.instance)
        if isinstance(wanted, list) and not _is_on(name, context.instance):
            return dg.SkipReason("The schedule was switched off during this tick.")
        return wanted

    return backfill
