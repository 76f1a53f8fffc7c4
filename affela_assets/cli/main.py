"""The `affela` command. Each subcommand imports what it needs when called, so help is instant."""

import atexit
import gc
import sys
import warnings
from pathlib import Path
from typing import Annotated, Any, Literal

import typer
from typer import Argument, Option

from affela_assets.cli import options as shared
from affela_assets.core.errors import AffelaError, disk_fault

app = typer.Typer(
    help="Landscape analysis and algorithm selection for black-box optimisation. "
    "The data folder is $AFFELA_DATA, else ./data.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)


def _open(study: str, replace: bool = False) -> Any:
    from affela_assets.assembly.study import open_named
    from affela_assets.cli.output import notes

    pipeline = open_named(study, replace)
    for note in pipeline.layout.notes:
        notes.print(note)
    return pipeline


@app.command()
def run(
    study: shared.Study,
    workers: shared.Workers = None,
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Compute on this Dask cluster instead.")
    ] = None,
    force: Annotated[
        list[str] | None,
        Option(metavar="ASSET", help="Compute this asset again, and all that follows from it."),
    ] = None,
    replace: Annotated[
        bool, Option("--replace", help="Take the name over from another file's study.")
    ] = False,
) -> None:
    """Compute what a study lacks, and show its results."""
    if workers and scheduler:
        raise typer.BadParameter("give --workers or --scheduler, not both")
    pipeline = _open(study, replace)
    from affela_assets.cli.run import run

    run(pipeline, workers, scheduler, force or (), replace)


@app.command()
def plan(study: shared.Study, workers: shared.Workers = None) -> None:
    """Show what a study has and lacks, with the time and disk that the rest will take."""
    pipeline = _open(study)
    from affela_assets.cli.plan import plan

    plan(pipeline, workers)


@app.command()
def sql(query: str, form: shared.RowFormat = "table") -> None:
    """Query the warehouse, read-only. Each study is a schema."""
    from affela_assets.cli.sql import sql

    sql(query, form)


@app.command()
def ui(port: Annotated[int, Option(min=1, max=65535)] = 3000) -> None:
    """Open Dagster, with every study and the runs so far."""
    from affela_assets.cli.ui import ui

    ui(port)


@app.command()
def report(study: shared.Study, output: shared.Output = None) -> None:
    """Write a study's report as HTML, and its figures as PDF."""
    from affela_assets.cli.report import report

    report(study, output)


@app.command()
def export(
    study: shared.Study,
    form: Annotated[
        Literal["aslib", "parquet", "results", "latex", "iohprofiler", "selectors", "models"],
        Option("--format"),
    ] = "parquet",
    output: shared.Output = None,
    features: Annotated[
        bool, Option("--features", help="With `results`: add each problem's mean features.")
    ] = False,
    selector: Annotated[str | None, Option(help="With `selectors`: only this one.")] = None,
    feature_sets: Annotated[
        list[str] | None, Option("--feature-set", help="With `selectors`: only on this set.")
    ] = None,
) -> None:
    """Write a study's results in a format that other tools read."""
    if (features and form != "results") or ((selector or feature_sets) and form != "selectors"):
        raise typer.BadParameter(f"the format {form} does not take that option")
    from affela_assets.cli.export import export

    export(study, form, output, features, selector, feature_sets or ())


@app.command()
def features(
    file: shared.File,
    dialect: Literal["flacco", "pflacco"] = "flacco",
    scaling: Literal["none", "minmax", "rank"] = "none",
    learned: Annotated[bool, Option(help="Add Deep-ELA's and TransOpt's features.")] = True,
    objective: shared.Objective = None,
    coordinates: shared.Coordinates = None,
    categories: shared.Categories = None,
    inequalities: shared.Inequalities = None,
    equalities: shared.Equalities = None,
    ids: shared.Ids = None,
    drop: shared.Drop = None,
    skip: shared.Skip = None,
    lower: shared.Bound = None,
    upper: shared.Bound = None,
    maximize: shared.Maximize = False,
    sheet: shared.Sheet = None,
    form: shared.RowFormat = "table",
) -> None:
    """Compute the landscape features of your own sample."""
    from affela_assets.cli.samples import SampleColumns, SampleFile, features

    kinds = categories or (), inequalities or (), equalities or ()
    columns = SampleColumns(
        objective, coordinates or (), ids or (), maximize, drop or (), skip, *kinds
    )
    source = SampleFile(file, sheet, columns, shared.numbers(lower), shared.numbers(upper))
    features(source, dialect, scaling, learned, form)


@app.command()
def recommend(
    file: shared.File,
    study: Annotated[
        str | None, Option(help="A finished study to learn from.  [default: the bundled table]")
    ] = None,
    feature_sets: Annotated[
        list[str] | None, Option("--feature-set", help="Use only this set of the study's.")
    ] = None,
    selector: Annotated[
        str | None, Option(help="Apply this selector, as the study evaluated it.")
    ] = None,
    budget: Annotated[
        str | None,
        Option(help="The evaluations that the optimiser will get, such as 600 or 100d."),
    ] = None,
    exported: Annotated[
        Path | None, Option(metavar="FILE", help="Apply the selector that was exported here.")
    ] = None,
    trust: Annotated[bool, Option("--trust", help="Run the code that this file names.")] = False,
    objective: shared.Objective = None,
    coordinates: shared.Coordinates = None,
    ids: shared.Ids = None,
    drop: shared.Drop = None,
    skip: shared.Skip = None,
    lower: shared.Bound = None,
    upper: shared.Bound = None,
    maximize: shared.Maximize = False,
    sheet: shared.Sheet = None,
    form: Annotated[Literal["table", "json"], Option("--format")] = "table",
) -> None:
    """Rank the optimisers for your own sample."""
    from affela_assets.cli.recommend import recommend
    from affela_assets.cli.samples import SampleColumns, SampleFile

    columns = SampleColumns(objective, coordinates or (), ids or (), maximize, drop or (), skip)
    source = SampleFile(file, sheet, columns, shared.numbers(lower), shared.numbers(upper))
    recommend(source, study, feature_sets or (), form, selector, budget, exported, trust)


@app.command()
def minimize(
    function: Annotated[str, Argument(metavar="MODULE:FUNCTION", help="f(x) returns a number.")],
    lower: shared.Corner,
    upper: shared.Corner,
    dim: shared.Dim = None,
    budget: Annotated[str, Option(help="Evaluations: 5000, or 100d per variable.")] = "1000d",
    seed: int = 0,
    x0: Annotated[str | None, Option("--x0", metavar="X[,X...]", help="A first guess.")] = None,
    known: Annotated[
        Path | None, Option(metavar="FILE", help="A table of points and values already paid for.")
    ] = None,
    objective: shared.Objective = None,
    coordinates: shared.Coordinates = None,
    journal: Annotated[
        Path | None, Option(metavar="FILE", help="Record each evaluation here, and resume from it.")
    ] = None,
    workers: Annotated[int, Option(min=1, max=1024, help="Processes that evaluate f.")] = 1,
    target: Annotated[float | None, Option(help="End at a value this low.")] = None,
    max_time: Annotated[float | None, Option(help="End after so many seconds.")] = None,
    timeout: Annotated[
        float | None, Option(help="An evaluation fails after so many seconds.")
    ] = None,
    policy: Annotated[str, Option(metavar="FILE", help="A trained policy.")] = "default",
    vectorized: Annotated[bool, Option("--vectorized", help="f takes X[n, d].")] = False,
    residuals: Annotated[bool, Option("--residuals", help="f returns a vector to fit.")] = False,
    form: Annotated[Literal["table", "json"], Option("--format")] = "table",
) -> None:
    """Find the least value of your own function within bounds."""
    from affela_assets.cli import solving

    bounds = solving.box(shared.numbers(lower), shared.numbers(upper), dim)
    options: dict[str, object] = {"seed": seed, "journal": journal, "workers": workers}
    options |= {"vectorized": vectorized, "residuals": residuals}
    options |= {"target": target, "max_time": max_time, "timeout": timeout, "policy": policy}
    paid = known and solving.known_points(known, objective, coordinates or ())
    solving.minimize(
        function, bounds, budget, form, x0=shared.numbers(x0) or None, known=paid, **options
    )


@app.command()
def design(
    lower: shared.Corner,
    upper: shared.Corner,
    dim: shared.Dim = None,
    points: Annotated[str, Option("--points", "-n", help="300, or 50d per variable.")] = "50d",
    kind: Literal["lhs", "sobol", "uniform"] = "lhs",
    seed: int = 0,
) -> None:
    """Print points that fill a box, as CSV, to evaluate your function on."""
    from affela_assets.cli import solving

    solving.design(
        solving.box(shared.numbers(lower), shared.numbers(upper), dim), points, kind, seed
    )


@app.command()
def check(
    component: Annotated[str, Argument(metavar="MODULE:NAME")],
    options: Annotated[str, Option(help="Its options, as in a study file.")] = "{}",
    dim: Annotated[int, Option(min=1, max=200, help="The dimension to try it at.")] = 3,
) -> None:
    """Run the contract tests on a component of your own."""
    from affela_assets.cli.check import check

    check(component, options, dim)


@app.command()
def verify(
    repair: Annotated[bool, Option("--repair", help="Discard damaged partitions.")] = False,
) -> None:
    """Check the partition files against their recorded hashes."""
    from affela_assets.cli.upkeep import verify

    verify(repair)


@app.command()
def clean(
    study: Annotated[
        str | None, Option(metavar="NAME", help="Remove all results and tables of this study.")
    ] = None,
    yes: Annotated[bool, Option("--yes", "-y", help="Do not ask.")] = False,
) -> None:
    """List the results at settings that no study has any more, and remove them."""
    from affela_assets.cli import upkeep

    if study is None:
        upkeep.clean(yes)
    else:
        upkeep.remove_study(study, yes)


def _plain_warning(message: Warning | str, *where: Any, **more: Any) -> str:
    return f"warning: {message}\n"


def main() -> None:
    gc.set_threshold(50_000)  # At the default, collecting takes a fifth of the imports' time.
    atexit.register(gc.freeze)  # Spares the collection at exit, a tenth of a short command.
    warnings.formatwarning = _plain_warning
    try:
        app()
    except Exception as error:
        known = isinstance(error, AffelaError | OSError)
        if not (message := str(error) if known else disk_fault(error)):
            raise
        print(f"error: {message}", file=sys.stderr)
        sys.exit(1)
