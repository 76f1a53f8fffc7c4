"""`affela export`."""

import shutil
from collections.abc import Callable
from pathlib import Path

from affela_assets.advice import knowledge
from affela_assets.assets.study import StudyPipeline
from affela_assets.cli.output import notes
from affela_assets.core.errors import AffelaError
from affela_assets.core.names import slug
from affela_assets.exports import aslib, iohprofiler, latex, models, parquet
from affela_assets.warehouse import database


def _advice(pipeline: StudyPipeline, connection: database.Connection, directory: Path) -> None:
    known = [knowledge.from_study(pipeline, dim) for dim in pipeline.layout.dimensions]
    knowledge.save(known, directory / knowledge.BUNDLED.name)


_WRITERS: dict[str, Callable[[StudyPipeline, database.Connection, Path], object]] = {
    "advice": _advice,
    "aslib": aslib.write,
    "iohprofiler": iohprofiler.write,
    "latex": latex.write,
    "models": lambda pipeline, connection, directory: models.export_models(pipeline, directory),
    "parquet": parquet.write,
    "results": parquet.write_results,
}


def export(pipeline: StudyPipeline, form: str, output: Path | None) -> None:
    folder, name = pipeline.folder, slug(pipeline.name)
    usual = folder.results / name if form == "results" else folder.root / "exports" / name / form
    with pipeline.reading() as connection, pipeline.active():
        if missing := pipeline.count_missing():
            state = f"{pipeline.name} is unfinished: {missing} partitions are missing"
            if form == "results":
                raise AffelaError(f"{state}, and its results stand for the whole; `affela run` it")
            notes.print(f"warning: {state}")
        if output is None:
            # This folder is ours, and must not keep the files of an algorithm that has gone.
            shutil.rmtree(usual, ignore_errors=True)
        (directory := output or usual).mkdir(parents=True, exist_ok=True)
        _WRITERS[form](pipeline, connection, directory)
    print(directory)
