"""`affela report`."""

from pathlib import Path

from affela_assets.assets.study import StudyPipeline
from affela_assets.cli.output import notes
from affela_assets.core.names import slug
from affela_assets.reports.page import write_exported_report, write_report
from affela_assets.warehouse import results


def report(pipeline: StudyPipeline, output: Path | None) -> None:
    folder, name = pipeline.folder, slug(pipeline.name)
    directory, exported = output or folder.root / "reports" / name, folder.results / name
    if exported in results.exported(folder) and not folder.of_study(pipeline.name).exists():
        notes.print(f"{pipeline.name} has not been run here; reporting the results in {exported}")
        print(write_exported_report(exported, directory))
    else:
        print(write_report(pipeline, directory))
