"""Each stage of a study as a partitioned asset with its checks."""

import warnings
from collections.abc import Iterator
from functools import cache
from typing import Any

import dagster as dg

from affela_assets.assets.study import StudyPipeline
from affela_assets.core.names import identifier, slug
from affela_assets.defs import metadata
from affela_assets.defs.instance import PROCESS_TAG, STUDY_TAG, process_token
from affela_assets.engine.job import Produce, compute
from affela_assets.engine.pipeline import ChecksFailed, Stage
from affela_assets.warehouse.partitions import CheckResult, Key, Receipt

# Partitioned checks and static partition mappings.
warnings.filterwarnings("ignore", category=dg.PreviewWarning)
warnings.filterwarnings("ignore", category=dg.BetaWarning)


def asset_key(pipeline: StudyPipeline, asset: str) -> dg.AssetKey:
    return dg.AssetKey([slug(pipeline.name), asset])


@cache
def _partitions(names: tuple[str, ...]) -> dg.StaticPartitionsDefinition:
    return dg.StaticPartitionsDefinition(list(names))


def _dependencies(pipeline: StudyPipeline, stage: Stage) -> Iterator[dg.AssetDep]:
    readers: dict[str, dict[str, list[str]]] = {}
    for key in stage.keys():
        for source in pipeline.inputs[key]:
            by_partition = readers.setdefault(source.asset, {})
            by_partition.setdefault(source.partition, []).append(key.partition)
    for asset, by_partition in readers.items():
        upstream = pipeline.stages[asset].partitions
        mapping: dg.PartitionMapping
        if upstream == stage.partitions and by_partition == {p: [p] for p in upstream}:
            mapping = dg.IdentityPartitionMapping()
        elif sum(map(len, by_partition.values())) == len(upstream) * len(stage.partitions):
            mapping = dg.AllPartitionMapping()
        else:
            mapping = dg.StaticPartitionMapping(by_partition)
        yield dg.AssetDep(asset_key(pipeline, asset), partition_mapping=mapping)


def _check_result(result: CheckResult) -> dg.AssetCheckResult:
    return dg.AssetCheckResult(
        check_name=result.name,
        passed=result.passed,
        description=result.detail,
        severity=dg.AssetCheckSeverity.ERROR if result.blocking else dg.AssetCheckSeverity.WARN,
    )


def _evidence(pipeline: StudyPipeline, receipt: Receipt, computed: bool) -> dict[str, Any]:
    blobs = pipeline.store.blobs(receipt)
    evidence = {
        "dagster/partition_row_count": receipt.tables[0].rows,
        "computed": computed,
        "seconds": receipt.seconds,
        "fingerprint": receipt.fingerprint,
        "preview": metadata.preview(blobs[0].read()),
    }
    drawn = {t.name for t in pipeline.jobs[receipt.key].tables() if metadata.has_pictures(t)}
    for blob in blobs:
        if blob.stored.table in drawn:
            evidence |= metadata.pictures(blob.read())
    return evidence


def stage_asset(
    pipeline: StudyPipeline,
    stage: Stage,
    publish: bool = True,
    produce: Produce = compute,
) -> dg.AssetsDefinition:
    """Without `publish`, the caller publishes, sparing a long run a copy of DuckDB each time."""
    key, partitions = asset_key(pipeline, stage.name), _partitions(stage.partitions)
    job = stage.jobs[0]
    table = job.tables()[0]
    described: dict[str, Any] = {"dagster/column_schema": metadata.column_schema(table)}
    if table.published:
        described["dagster/table_name"] = identifier(pipeline.name, table.name)

    @dg.asset(
        key=key,
        group_name=slug(pipeline.name),
        description=metadata.as_markdown_text(job.description()),
        kinds={"duckdb"},
        code_version=str(job.version),
        partitions_def=partitions,
        deps=list(_dependencies(pipeline, stage)),
        metadata=described,
        output_required=False,
        check_specs=[
            dg.AssetCheckSpec(
                c.name, asset=key, description=c.description, partitions_def=partitions
            )
            for c in job.checks()
        ],
    )
    def materialize(context: dg.AssetExecutionContext) -> Iterator[Any]:
        if publish:
            pipeline.refuse_taken_name()
        pipeline.folder.prepare()
        run_id = context.run.run_id
        if PROCESS_TAG not in context.run.tags:
            context.instance.add_run_tags(run_id, run_tags(pipeline))
        try:
            receipt, computed = pipeline.materialize(
                Key(stage.name, context.partition_key), run_id, produce
            )
        except ChecksFailed as failure:
            yield from map(_check_result, failure.results)
            raise
        if publish:
            pipeline.publish()
        yield dg.MaterializeResult(
            data_version=dg.DataVersion(receipt.fingerprint),
            metadata=_evidence(pipeline, receipt, computed),
            check_results=[_check_result(result) for result in receipt.checks],
        )

    return materialize


def run_tags(pipeline: StudyPipeline) -> dict[str, str]:
    return {STUDY_TAG: slug(pipeline.name), PROCESS_TAG: process_token(pipeline.folder)}


def unfinished(pipeline: StudyPipeline, instance: dg.DagsterInstance) -> list[Key]:
    """What is missing or outdated, or is stored but unknown to the instance; inputs first."""
    found = []
    for stage in pipeline.stages.values():
        recorded = instance.get_materialized_partitions(asset_key(pipeline, stage.name))
        found += [k for k in stage.keys() if k.partition not in recorded or not pipeline.is_done(k)]
    return found
