"""`affela report`."""

from pathlib import Path

from affela_assets.assembly.study import open_results
from affela_assets.assembly.study_results import study_results
from affela_assets.cli.output import notes
from affela_assets.core.names import slug
from affela_assets.defs.cores import available_cores
from affela_assets.reports.page import write_report


def report(study: str, output: Path | None) -> None:
    pipeline = open_results(study)
    directory = output or pipeline.folder.root / "reports" / slug(pipeline.name)
    with study_results(pipeline) as results:
        if results.exported:
            notes.print(f"Reporting the results in {results.exported}")
        print(write_report(results, directory, available_cores()))
