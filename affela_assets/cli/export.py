"""`affela export`."""

import shutil
from pathlib import Path

from affela_assets.advice import knowledge
from affela_assets.cli.output import notes
from affela_assets.core.errors import AffelaError
from affela_assets.core.names import slug
from affela_assets.exports import aslib, iohprofiler, latex, parquet
from affela_assets.studies.pipeline import Pipeline
from affela_assets.warehouse import database


def _advice(pipeline: Pipeline, connection: database.Connection, directory: Path) -> None:
    known = [knowledge.from_study(pipeline, dim) for dim in pipeline.layout.dimensions]
    knowledge.save(known, directory / knowledge.BUNDLED.name)


_WRITERS = {
    "advice": _advice,
    "aslib": aslib.write,
    "iohprofiler": iohprofiler.write,
    "latex": latex.write,
    "parquet": parquet.write,
    "results": parquet.write_results,
}


def export(pipeline: Pipeline, form: str, output: Path | None) -> None:
    pipeline.publish_results()
    if missing := pipeline.count_missing():
        state = f"{pipeline.name} is unfinished: {missing} partitions are missing"
        if form == "results":
            raise AffelaError(f"{state}, and its results stand for the whole; `affela run` it")
        notes.print(f"warning: {state}")
    folder, name = pipeline.folder, slug(pipeline.name)
    usual = folder.results / name if form == "results" else folder.root / "exports" / name / form
    directory = output or usual
    if output is None:
        # This folder is ours, and must not keep the files of an algorithm that has gone.
        shutil.rmtree(directory, ignore_errors=True)
    directory.mkdir(parents=True, exist_ok=True)
    with database.reading(pipeline.folder) as connection:
        _WRITERS[form](pipeline, connection, directory)
    print(directory)
