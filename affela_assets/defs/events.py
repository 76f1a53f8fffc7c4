"""What Dagster is told of a stored partition: its metadata and its checks."""

from typing import Any

import dagster as dg

# A check that does not name its materialization shows as missing, and this class is not exported.
from dagster._core.definitions.asset_checks import asset_check_evaluation
from dagster._core.storage.event_log.schema import AssetCheckExecutionsTable

from affela_assets.assembly.study import StudyPipeline
from affela_assets.core.names import slug
from affela_assets.defs import metadata
from affela_assets.warehouse.partitions import CheckResult, Receipt

DATA_VERSION_TAG = "dagster/data_version"


def asset_key(pipeline: StudyPipeline, asset: str) -> dg.AssetKey:
    return dg.AssetKey([slug(pipeline.name), asset])


def version_of(record: Any) -> str | None:
    return record and record.asset_materialization.tags.get(DATA_VERSION_TAG)


def target_of(record: Any) -> Any:
    return asset_check_evaluation.AssetCheckEvaluationTargetMaterializationData(
        storage_id=record.storage_id, run_id=record.run_id, timestamp=record.timestamp
    )


def check_fields(result: CheckResult) -> dict[str, Any]:
    return {
        "check_name": result.name,
        "passed": result.passed,
        "description": result.detail,
        "severity": dg.AssetCheckSeverity.ERROR if result.blocking else dg.AssetCheckSeverity.WARN,
    }


def report_check(instance: dg.DagsterInstance, evaluation: dg.AssetCheckEvaluation) -> None:
    """Without a run. Dagster's table has room for one such row per check and partition."""
    storage: Any = instance.event_log_storage
    earlier = AssetCheckExecutionsTable.delete().filter_by(
        asset_key=evaluation.asset_key.to_string(),
        check_name=evaluation.check_name,
        partition=evaluation.partition,
        run_id="",
    )
    with storage.index_connection() as connection:
        connection.execute(earlier)
    instance.report_runless_asset_event(evaluation)


def evidence(
    pipeline: StudyPipeline, receipt: Receipt, computed: bool, preview: bool = True
) -> dict[str, Any]:
    blobs = pipeline.store.blobs(receipt)
    found: dict[str, Any] = {
        "dagster/partition_row_count": receipt.tables[0].rows,
        "computed": computed,
        "seconds": receipt.seconds,
        "fingerprint": receipt.fingerprint,
    }
    if preview:
        whole = asset_key(pipeline, "overview").to_user_string()
        caption = f"The first rows of {receipt.partition} alone. The study's answer is on {whole}."
        found["preview"] = metadata.preview(blobs[0].read(), caption)
    drawn = {t.name for t in pipeline.jobs[receipt.key].tables() if metadata.has_pictures(t)}
    for blob in blobs:
        if blob.stored.table in drawn:
            found |= metadata.pictures(blob.read())
    return found
