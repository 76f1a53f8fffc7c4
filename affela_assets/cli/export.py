"""`affela export`."""

import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path

from affela_assets.assembly.study import open_results
from affela_assets.assembly.study_results import study_results
from affela_assets.cli.output import notes
from affela_assets.core.errors import AffelaError
from affela_assets.core.names import slug
from affela_assets.exports import aslib, iohprofiler, latex, models, parquet, selectors


@contextmanager
def _replacing(directory: Path) -> Iterator[Path]:
    """A draft that takes the folder's place if all goes well, so that no outdated file stays."""
    directory.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".draft-", dir=directory.parent) as aside:
        yield (draft := Path(aside, directory.name))
        shutil.rmtree(directory, ignore_errors=True)
        draft.rename(directory)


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
        # A linked folder may hold other things, as may one that the user names.
        is_ours = output is None and not usual.is_symlink()
        with _replacing(usual) if is_ours else nullcontext(directory) as target:
            target.mkdir(parents=True, exist_ok=True)
            if features:
                parquet.write_mean_features(pipeline, target)
            match form:
                case "aslib":
                    aslib.write(pipeline, results.connection, target)
                case "iohprofiler":
                    iohprofiler.write(pipeline, target)
                case "latex":
                    latex.write(results, target)
                case "models":
                    models.export_models(pipeline, target)
                case "parquet":
                    parquet.write(results, target)
                case "results":
                    parquet.write_results(results, target)
                case "selectors":
                    selectors.write(pipeline, target, selector, feature_sets)
    print(directory)
