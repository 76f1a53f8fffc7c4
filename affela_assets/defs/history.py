"""Keeping Dagster's record of a study true to the stored partitions.

Dagster shows a partition as materialized, and its checks as passed, whatever has changed since.
It can forget only a whole asset. So an asset with an outdated partition is wiped, and its valid
partitions are recorded again. The runs, with their logs, stay.
"""

from collections.abc import Sequence
from typing import Any

import dagster as dg
from filelock import BaseFileLock

from affela_assets.assembly.study import StudyPipeline, reopened
from affela_assets.core.errors import AffelaError
from affela_assets.core.names import slug
from affela_assets.defs import overview
from affela_assets.defs.events import (
    DATA_VERSION_TAG,
    asset_key,
    check_fields,
    evidence,
    report_check,
    target_of,
    version_of,
)
from affela_assets.engine.pipeline import Stage
from affela_assets.warehouse.folder import DataFolder
from affela_assets.warehouse.partitions import Key, Receipt

_MOST_PREVIEWED_BYTES = 2_000_000
_PAGE = 500


def lock(pipeline: StudyPipeline) -> BaseFileLock:
    """Held by whoever changes the study's record."""
    return _lock(pipeline.name, pipeline.folder)


def _lock(study: str, folder: DataFolder) -> BaseFileLock:
    return folder.lock(f"record-{slug(study)}")


def reconcile(pipeline: StudyPipeline, instance: dg.DagsterInstance) -> bool:
    """Withdraw what is outdated, and record what is stored but not shown; True if any was new."""
    with lock(pipeline):
        known = {key for key in instance.get_asset_keys() if key.path[0] == slug(pipeline.name)}
        defined = {asset_key(pipeline, name) for name in (*pipeline.stages, overview.ASSET)}
        instance.wipe_assets(list(known - defined))
        added = [
            _reconcile(pipeline, instance, stage, asset_key(pipeline, name) in known)
            for name, stage in pipeline.stages.items()
        ]
        overview.withdraw_if_outdated(pipeline, instance)
    return any(added)


def update(pipeline: StudyPipeline, instance: dg.DagsterInstance) -> None:
    """The same by the file as it is now, and a study that has become complete gets its overview."""
    try:
        now = reopened(pipeline)
    except (AffelaError, OSError) as error:
        withdraw_all(pipeline.name, why_unusable(error), pipeline.folder, instance)
    else:
        reconcile(now, instance)
        record_overview(now, instance)


def is_edited(pipeline: StudyPipeline) -> bool:
    try:
        return reopened(pipeline) is not pipeline
    except (AffelaError, OSError):
        return True


def why_unusable(error: Exception) -> str:
    return f"This study does not load: {error}. Put that right, and reload the definitions."


def withdraw_all(study: str, reason: str, folder: DataFolder, instance: dg.DagsterInstance) -> None:
    with _lock(study, folder):
        instance.wipe_assets([k for k in instance.get_asset_keys() if k.path[0] == slug(study)])
        overview.withdraw(overview.key_of(study), reason, instance)


def record_overview(pipeline: StudyPipeline, instance: dg.DagsterInstance) -> None:
    with lock(pipeline):
        overview.record(pipeline, instance)


def _reconcile(
    pipeline: StudyPipeline, instance: dg.DagsterInstance, stage: Stage, known: bool
) -> bool:
    asset = asset_key(pipeline, stage.name)
    latest = _latest(instance, asset, stage.partitions) if known else {}
    if outdated := [name for name in latest if not pipeline.is_done(Key(stage.name, name))]:
        instance.wipe_assets([asset])
        latest = {}
        status = (
            f"Outdated: {len(outdated)} of {len(stage.partitions)} partitions were computed with "
            "other settings, code or inputs, or their files have gone. They show as missing."
        )
        instance.report_runless_asset_event(dg.AssetObservation(asset, status, {"status": status}))
    receipts = [r for key in stage.keys() if pipeline.is_done(key) and (r := pipeline.receipt(key))]
    failed = _failed(instance, asset, stage) if latest else set()
    unrecorded = [
        receipt
        for receipt in receipts
        if receipt.partition in failed
        or version_of(latest.get(receipt.partition)) != receipt.fingerprint
    ]
    for receipt in unrecorded:
        small = receipt.tables[0].size <= _MOST_PREVIEWED_BYTES
        event = dg.AssetMaterialization(
            asset,
            "Stored earlier, and still valid.",
            evidence(pipeline, receipt, computed=False, preview=small),
            receipt.partition,
            {DATA_VERSION_TAG: receipt.fingerprint},
        )
        instance.report_runless_asset_event(event)
    settle_checks(pipeline, instance, receipts)
    return bool(unrecorded) and not outdated


def _latest(
    instance: dg.DagsterInstance, asset: dg.AssetKey, partitions: Sequence[str]
) -> dict[str, dg.EventLogRecord]:
    """The last materialization of each of the partitions that has one."""
    wanted = instance.get_materialized_partitions(asset) & set(partitions)
    found: dict[str, dg.EventLogRecord] = {}
    while lacking := sorted(wanted - found.keys())[:_PAGE]:
        chosen = dg.AssetRecordsFilter(asset, lacking)
        if not (page := instance.fetch_materializations(chosen, len(lacking)).records):
            break
        found = {str(record.partition_key): record for record in reversed(page)} | found
    return found


def _failed(instance: dg.DagsterInstance, asset: dg.AssetKey, stage: Stage) -> set[str]:
    """The partitions that show as failed, which a stored one does after a run that was killed."""
    names = list(stage.partitions)
    shown = instance.get_status_by_partition(asset, names, dg.StaticPartitionsDefinition(names))
    return {name for name, status in (shown or {}).items() if status and status.name == "FAILED"}


def settle_checks(
    pipeline: StudyPipeline, instance: dg.DagsterInstance, receipts: Sequence[Receipt]
) -> None:
    """Record again the checks of one asset's partitions that the UI would not show as they are.

    It shows those of the run that was queued last, and only if that run materialized last.
    """
    if not (receipts and receipts[0].checks):
        return
    asset = asset_key(pipeline, receipts[0].asset)
    rows = instance.event_log_storage.get_asset_check_partition_info(
        [dg.AssetCheckKey(asset, check.name) for check in receipts[0].checks],
        partition_keys=[receipts[0].partition] if len(receipts) == 1 else None,
    )
    shown = {(row.partition_key, row.check_key.name): row for row in rows}
    for receipt in receipts:
        for check in receipt.checks:
            if not _agrees(instance, shown.get((receipt.partition, check.name)), check.passed):
                for last in _latest(instance, asset, [receipt.partition]).values():
                    evaluation = dg.AssetCheckEvaluation(
                        asset,
                        target_materialization_data=target_of(last),
                        blocking=check.blocking,
                        partition=receipt.partition,
                        **check_fields(check),
                    )
                    report_check(instance, evaluation)


def _agrees(instance: dg.DagsterInstance, row: Any, passed: bool) -> bool:
    """A check that waits for its run is left to that run."""
    if row and row.latest_execution_status.name == "PLANNED":
        run = instance.get_run_by_id(row.latest_planned_run_id)
        return bool(run and not run.is_finished)
    status = "SUCCEEDED" if passed else "FAILED"
    return bool(row and row.is_current and row.latest_execution_status.name == status)
