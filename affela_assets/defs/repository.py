"""The definitions of every study that the data folder knows."""

import logging
from pathlib import Path

import dagster as dg

from affela_assets.assets.study import open_file
from affela_assets.core.errors import AffelaError
from affela_assets.core.names import slug
from affela_assets.defs.assets import stage_asset
from affela_assets.defs.metadata import as_markdown_text
from affela_assets.defs.schedules import backfill_schedule, study_job
from affela_assets.studies.names import known_studies
from affela_assets.warehouse.folder import DataFolder


def study_definitions(path: Path, folder: DataFolder) -> dg.Definitions:
    """A study that cannot be loaded becomes one asset that says why, and harms no other."""
    try:
        pipeline = open_file(path, folder)
    except AffelaError as error:
        logging.getLogger(__name__).warning("Study left out: %s", error)
        notice = dg.AssetSpec(
            [slug(path.stem), "invalid_study_file"],
            group_name=slug(path.stem),
            description=as_markdown_text(str(error)),
        )
        return dg.Definitions(assets=[notice])
    assets = [stage_asset(pipeline, stage) for stage in pipeline.stages.values()]
    job = study_job(pipeline, assets)
    return dg.Definitions(assets=assets, jobs=[job], schedules=[backfill_schedule(pipeline, job)])


def all_definitions(folder: DataFolder) -> dg.Definitions:
    folder.check_format()
    studies = (study_definitions(path, folder) for path in known_studies(folder).values())
    return dg.Definitions.merge(
        dg.Definitions(executor=dg.in_process_executor), dg.Definitions(), *studies
    )
