"""`affela export`."""

import shutil
from collections.abc import Sequence
from pathlib import Path

from affela_assets.assembly.study import open_results
from affela_assets.assembly.study_results import study_results
from affela_assets.cli.output import notes
from affela_assets.core.errors import AffelaError
from affela_assets.core.names import slug
from affela_assets.exports import aslib, iohprofiler, latex, models, parquet, selectors


def export(
    study: str,
    form: str,
    output: Path | None,
    features: bool,
    selector: str | None,
    feature_sets: Sequence[str],
) -> None:
    pipeline = open_results(study)
    folder, name = pipeline.folder, slug(pipeline.name)
    usual = folder.results / name if form == "results" else folder.root / "exports" / name / form
    directory = output or usual
    with (
        study_results(pipeline, own=form not in ("latex", "parquet")) as results,
        pipeline.active(),
    ):
        if results.exported:
            if directory.resolve() == results.exported.resolve():
                raise AffelaError(f"{directory} holds the results to export; choose another folder")
            notes.print(f"{pipeline.name} has not finished here; exporting {results.exported}")
        if results.missing:
            state = f"{pipeline.name} is unfinished: {results.missing} partitions are missing"
            if form == "results":
                raise AffelaError(f"{state}, and its results stand for the whole; `affela run` it")
            notes.print(f"warning: {state}")
        if output is None:
            # This folder is ours, and must not keep the files of an algorithm that has gone.
            shutil.rmtree(usual, ignore_errors=True)
        directory.mkdir(parents=True, exist_ok=True)
        if features:
            parquet.write_mean_features(pipeline, directory)
        match form:
            case "aslib":
                aslib.write(pipeline, results.connection, directory)
            case "iohprofiler":
                iohprofiler.write(pipeline, results.connection, directory)
            case "latex":
                latex.write(results, directory)
            case "models":
                models.export_models(pipeline, directory)
            case "parquet":
                parquet.write(results, directory)
            case "results":
                parquet.write_results(results, directory)
            case "selectors":
                selectors.write(pipeline, directory, selector, feature_sets)
    print(directory)
