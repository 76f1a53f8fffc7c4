"""The arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, BadParameter, Option

Study = Annotated[str, Argument(metavar="STUDY", help="A study's name, or a YAML file's path.")]
Output = Annotated[
    Path | None, Option(help="The folder to write to.  [default: one in the data folder]")
]
Workers = Annotated[
    int | None, Option(min=1, max=1024, help="Processes to use.  [default: all cores]")
]
RowFormat = Annotated[Literal["table", "csv", "json"], Option("--format")]

File = Annotated[
    Path, Argument(metavar="FILE", help="Points and objective values: CSV, TSV, Parquet or xlsx.")
]
Objective = Annotated[
    str | None,
    Option(metavar="COLUMN", help="By name or number.  [default: y, else the last column]"),
]
Coordinates = Annotated[
    list[str] | None,
    Option("--coordinate", metavar="COLUMN", help="Once for each.  [default: the other columns]"),
]
Ids = Annotated[
    list[str] | None, Option("--id", metavar="COLUMN", help="Tells many samples in one file apart.")
]
Categories = Annotated[
    list[str] | None, Option("--category", metavar="COLUMN", help="A coordinate without an order.")
]
Inequalities = Annotated[
    list[str] | None,
    Option("--inequality", metavar="COLUMN", help="A constraint, met at 0 and below."),
]
Equalities = Annotated[
    list[str] | None, Option("--equality", metavar="COLUMN", help="A constraint, met at 0.")
]
Drop = Annotated[list[str] | None, Option(metavar="COLUMN", help="Leave this column out.")]
Skip = Annotated[
    list[str] | None, Option(metavar="LABEL", help="Leave out the rows with this label, as Total.")
]
Bound = Annotated[
    str | None,
    Option(
        metavar="X[,X...]",
        help="One number, or one per coordinate.  [default: the sample's extremes]",
    ),
]
Corner = Annotated[str, Option(metavar="X[,X...]", help="One number, or one per variable.")]
Dim = Annotated[
    int | None, Option(min=1, max=10**6, help="How many variables.  [default: as many as bounds]")
]
Maximize = Annotated[bool, Option("--maximize", "--maximise", help="Larger values are better.")]
Sheet = Annotated[str | None, Option(help="The workbook's sheet, if several hold tables.")]


def numbers(text: str | None) -> list[float]:
    try:
        return [float(part) for part in text.split(",")] if text else []
    except ValueError:
        raise BadParameter(f"{text!r} is not a list of numbers, such as -5 or 0,0,1.5") from None
