"""Results go to standard output; progress and warnings go to standard error."""

import csv
import sys
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table

# What a partition costs beyond computing it: its checks, its files and its Dagster run.
RUN_OVERHEAD_SECONDS = 0.5

# Markup is off, since what is printed holds users' names.
notes = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)


def _cell(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_cell, value))}]"
    if isinstance(value, bytes):
        return f"<{len(value):,} bytes>"
    return "NULL" if value is None else f"{value:.6g}" if isinstance(value, float) else str(value)


def print_table(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """An aligned table. No cell is cut to fit the terminal."""
    rows = list(rows)
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for index, name in enumerate(header):
        numeric = all(isinstance(row[index], int | float | None) for row in rows)
        table.add_column(name, justify="right" if numeric else "left")
    for row in rows:
        table.add_row(*map(_cell, row))
    Console(markup=False, highlight=False, emoji=False, width=1_000_000).print(table)


def _inert(value: Any) -> Any:
    """A spreadsheet runs text that starts like a formula, unless an apostrophe comes first."""
    formula = isinstance(value, str) and value.startswith(("=", "+", "-", "@", "\t", "\r"))
    return f"'{value}" if formula else value


def print_csv(header: Sequence[str], rows: Iterable[Iterable[Any]]) -> None:
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerows(map(_inert, row) for row in chain([header], rows))


def duration(seconds: float) -> str:
    if seconds < 100:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 6000 else f"{seconds / 3600:.1f} h"
