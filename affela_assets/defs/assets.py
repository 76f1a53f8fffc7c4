"""Each stage of a study as a partitioned asset with its checks."""

import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext
from functools import cache
from typing import Any

import dagster as dg

from affela_assets.assembly.study import StudyPipeline
from affela_assets.core.errors import AffelaError
from affela_assets.core.names import identifier, slug
from affela_assets.defs import history, metadata, overview
from affela_assets.defs.events import asset_key, check_fields, evidence
from affela_assets.defs.instance import FINGERPRINT_TAG, PROCESS_TAG, STUDY_TAG, process_token
from affela_assets.engine.job import Produce, compute
from affela_assets.engine.pipeline import ChecksFailed, Stage
from affela_assets.frame.wording import listing
from affela_assets.warehouse.partitions import Key

# Partitioned checks and static partition mappings.
warnings.filterwarnings("ignore", category=dg.PreviewWarning)
warnings.filterwarnings("ignore", category=dg.BetaWarning)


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


@contextmanager
def plain_failure() -> Iterator[None]:
    """What the user can put right shows as its message, without the calls that led to it."""
    try:
        yield
    except AffelaError as error:
        message = str(error)
    else:
        return
    raise dg.Failure(message, allow_retries=False) from None


def _require_inputs(pipeline: StudyPipeline, key: Key) -> None:
    if pipeline.is_done(key) or all(map(pipeline.receipt, pipeline.inputs[key])):
        return
    needed = {key}
    for reader in reversed(pipeline.jobs):
        if reader in needed and not pipeline.receipt(reader):
            needed.update(pipeline.inputs[reader])
    lacking = [k for k in pipeline.jobs if k in needed and k != key and not pipeline.receipt(k)]
    first, name = {source.asset for source in lacking}, slug(pipeline.name)
    assets = listing([f"{name}/{asset}" for asset in pipeline.stages if asset in first], 12)
    raise AffelaError(
        f"Materialize {assets} first: {key} needs partitions that are missing or "
        f"outdated, such as {lacking[0]}. Or materialize {name}/{overview.ASSET}, which computes "
        "all that the study lacks."
    )


@contextmanager
def _on_its_own(
    pipeline: StudyPipeline, key: Key, context: dg.AssetExecutionContext
) -> Iterator[None]:
    """Around a partition that Dagster launched: what a whole study's run does for its own."""
    pipeline.outdate_known_errors()
    tag_run(pipeline, context, {})
    with plain_failure():
        pipeline.refuse_taken_name()
        _require_inputs(pipeline, key)
        # Only from here on does a failure count against the partition.
        tried = {FINGERPRINT_TAG: pipeline.fingerprints[key]}
        context.instance.add_run_tags(context.run.run_id, tried)
        yield
        if waiting := pipeline.publish():
            context.log.warning(waiting)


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
                c.name,
                asset=key,
                description=c.description,
                blocking=c.blocking,
                partitions_def=partitions,
            )
            for c in job.checks()
        ],
    )
    def materialize(context: dg.AssetExecutionContext) -> Iterator[Any]:
        own = Key(stage.name, context.partition_key)
        with _on_its_own(pipeline, own, context) if publish else nullcontext():
            pipeline.folder.prepare()
            try:
                receipt, computed = pipeline.materialize(own, context.run.run_id, produce)
            except ChecksFailed as failure:
                yield from (dg.AssetCheckResult(**check_fields(c)) for c in failure.results)
                raise
        result: dg.MaterializeResult[Any] = dg.MaterializeResult(
            data_version=dg.DataVersion(receipt.fingerprint),
            metadata=evidence(pipeline, receipt, computed),
            check_results=[dg.AssetCheckResult(**check_fields(c)) for c in receipt.checks],
        )
        with history.lock(pipeline):
            yield result
            history.settle_checks(pipeline, context.instance, [receipt])
        if publish:
            history.update(pipeline, context.instance)

    return materialize


def run_tags(pipeline: StudyPipeline) -> dict[str, str]:
    return {STUDY_TAG: slug(pipeline.name), PROCESS_TAG: process_token(pipeline.folder)}


def tag_run(
    pipeline: StudyPipeline, context: dg.AssetExecutionContext, more: Mapping[str, str]
) -> None:
    """A run that Dagster launched says here what it computes, and in which process."""
    if PROCESS_TAG not in context.run.tags:
        context.instance.add_run_tags(context.run.run_id, run_tags(pipeline) | dict(more))
