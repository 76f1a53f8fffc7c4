"""The definitions of every study that the data folder knows."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import dagster as dg

from affela_assets.assembly import shipped
from affela_assets.assembly.study import StudyPipeline, open_file
from affela_assets.core.errors import AffelaError
from affela_assets.core.names import slug
from affela_assets.defs import descriptions, history, overview
from affela_assets.defs.assets import stage_asset
from affela_assets.defs.finishing import overview_asset
from affela_assets.defs.metadata import as_markdown_text
from affela_assets.defs.schedules import backfill_schedule
from affela_assets.studies.names import offered_studies
from affela_assets.warehouse.folder import DataFolder
from affela_assets.warehouse.manifest import manifests
from affela_assets.warehouse.publish import publish_waiting


def study_definitions(
    path: Path, folder: DataFolder, instance: dg.DagsterInstance | None = None
) -> dg.Definitions:
    """With an `instance`, its record of the study is brought up to the file."""
    try:
        pipeline = open_file(path, folder)
    except AffelaError as error:
        if instance:
            print(f"warning: {path} does not load: {error}", file=sys.stderr)
        return _unusable(path.stem, history.why_unusable(error), folder, instance)
    if instance:
        _update_record(pipeline, instance)
    answer = overview.recorded_answer(pipeline, instance) if instance else ""
    assets = [stage_asset(pipeline, stage) for stage in pipeline.stages.values()]
    return dg.Definitions(
        assets=[overview_asset(pipeline, descriptions.of_study(pipeline, answer)), *assets],
        jobs=[_overview_job(pipeline.name, descriptions.of_study(pipeline, ""))],
        schedules=[backfill_schedule(pipeline)],
    )


def _overview_job(study: str, description: str) -> Any:
    chosen = [overview.key_of(study)]
    return dg.define_asset_job(f"{slug(study)}_job", chosen, description=description)


def _update_record(pipeline: StudyPipeline, instance: dg.DagsterInstance) -> None:
    """A fault, such as a damaged partition, must not keep the definitions from loading."""
    try:
        if has_run := pipeline.folder.of_study(pipeline.name).exists():
            pipeline.outdate_known_errors()
            pipeline.upgrade()
        is_recorded = has_run or instance.has_asset_key(overview.key_of(pipeline.name))
        if is_recorded and history.reconcile(pipeline, instance):
            pipeline.refuse_taken_name()
            pipeline.publish()
        # An answer that has outlasted the reconciling is up to date.
        is_answered = bool(overview.recorded_answer(pipeline, instance))
        if not is_answered and (has_run or shipped.directory(pipeline)):
            history.record_overview(pipeline, instance)
    except AffelaError as error:
        print(f"warning: {pipeline.name}: {error}", file=sys.stderr)


def _unusable(
    study: str, reason: str, folder: DataFolder, instance: dg.DagsterInstance | None
) -> dg.Definitions:
    """A study that does not load harms no other. Only its overview is left, which says why."""
    key, description = overview.key_of(study), as_markdown_text(reason)

    @dg.asset(
        key=key,
        group_name=slug(study),
        description=description,
        check_specs=[dg.AssetCheckSpec(overview.CHECK, asset=key, description=overview.CURRENT)],
    )
    def refuse() -> Iterator[Any]:
        yield dg.AssetCheckResult(passed=False, description=reason)
        raise dg.Failure(reason)

    if instance:
        history.withdraw_all(study, reason, folder, instance)
    return dg.Definitions(assets=[refuse], jobs=[_overview_job(study, description)])


def all_definitions(
    folder: DataFolder, instance: dg.DagsterInstance | None = None
) -> dg.Definitions:
    folder.check_format()
    if instance:
        publish_waiting(folder)
    offered = offered_studies(folder)
    studies = [study_definitions(path, folder, instance) for path in offered.values()]
    for name in manifests(folder):
        if slug(name) not in map(slug, offered):
            reason = (
                f"The file of this study has gone. Its tables are kept. Put it back and reload the "
                f"definitions, or remove the study with `affela clean --study {name}`."
            )
            studies.append(_unusable(name, reason, folder, instance))
    return dg.Definitions.merge(dg.Definitions(executor=dg.in_process_executor), *studies)
