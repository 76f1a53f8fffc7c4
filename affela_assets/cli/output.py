"""Results go to standard output; progress and warnings go to standard error."""

import shutil
import sys
import textwrap
from collections.abc import Iterable, Sequence
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table

from affela_assets.formats.csv_text import write_csv

# What a partition costs beyond computing it: its checks, its files and its Dagster run.
RUN_OVERHEAD_SECONDS = 0.15

# Markup is off, since what is printed holds users' names.
notes = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)


def _cell(value: Any, null: str = "NULL") -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_cell, value))}]"
    if isinstance(value, bytes):
        return f"<{len(value):,} bytes>"
    return null if value is None else f"{value:.6g}" if isinstance(value, float) else str(value)


def print_table(header: Sequence[str], rows: Iterable[Sequence[Any]], null: str = "NULL") -> None:
    """An aligned table. No cell is cut to fit the terminal."""
    rows = list(rows)
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for index, name in enumerate(header):
        numeric = all(isinstance(row[index], int | float | None) for row in rows)
        table.add_column(name, justify="right" if numeric else "left")
    for row in rows:
        table.add_row(*(_cell(value, null) for value in row))
    Console(markup=False, highlight=False, emoji=False, width=1_000_000).print(table)


def print_findings(answers: Iterable[tuple[str, Sequence[str]]]) -> None:
    """Each question and its sentences, which are wrapped only for a terminal."""
    width = shutil.get_terminal_size().columns if sys.stdout.isatty() else 1_000_000
    for question, sentences in (answer for answer in answers if answer[1]):
        print(f"\n{question}")
        for sentence in sentences:
            print(textwrap.fill(sentence, width, initial_indent="  - ", subsequent_indent="    "))


def print_csv(header: Sequence[str], rows: Iterable[Iterable[Any]]) -> None:
    write_csv(sys.stdout, header, rows)


def duration(seconds: float) -> str:
    if seconds < 100:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 6000 else f"{seconds / 3600:.1f} h"
