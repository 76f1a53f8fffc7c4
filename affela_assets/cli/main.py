"""The `affela` command. Each subcommand imports what it needs when called, so help is instant."""

import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from affela_assets.core.errors import AffelaError

app = typer.Typer(
    help="Landscape analysis and algorithm selection for black-box optimisation. "
    "The data folder is $AFFELA_DATA, else ./data.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)

Study = Annotated[str, Argument(metavar="STUDY", help="A study's name, or a YAML file's path.")]


class Rows(StrEnum):
    table = "table"
    csv = "csv"
    json = "json"


@app.command()
def run(
    study: Study,
    workers: Annotated[
        int | None, Option(min=1, max=1024, help="Processes to use.  [default: all cores]")
    ] = None,
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Compute on this Dask cluster instead.")
    ] = None,
) -> None:
    """Compute what a study lacks, and show its results."""
    from affela_assets.defs.loading import open_study

    if workers and scheduler:
        raise typer.BadParameter("give --workers or --scheduler, not both")
    pipeline = open_study(study)
    from affela_assets.cli.run import run

    run(pipeline, workers, scheduler)


@app.command()
def sql(query: str, form: Annotated[Rows, Option("--format")] = Rows.table) -> None:
    """Query the warehouse, read-only. Each study is a schema."""
    from affela_assets.cli.sql import sql

    sql(query, form)


@app.command()
def ui(port: Annotated[int, Option(min=1, max=65535)] = 3000) -> None:
    """Open Dagster, with every study and the runs made so far."""
    from affela_assets.cli.ui import ui

    ui(port)


@app.command()
def report(
    study: Study,
    output: Annotated[
        Path | None, Option(help="Folder to write to.  [default: reports/STUDY in the data folder]")
    ] = None,
) -> None:
    """Write a study's report as one HTML page, and its figures as PDF."""
    from affela_assets.core.names import slug
    from affela_assets.defs.loading import open_study
    from affela_assets.reports.api import write_report

    pipeline = open_study(study)
    pipeline.publish_results()
    print(write_report(pipeline, output or pipeline.folder.root / "reports" / slug(pipeline.name)))


def main() -> None:
    try:
        app()
    except (AffelaError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(1)
