"""Rows as CSV, in which users' text stays text."""

import csv
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any, TextIO


def _inert(value: Any) -> Any:
    """A spreadsheet runs text that starts like a formula, unless an apostrophe comes first."""
    formula = isinstance(value, str) and value.startswith(("=", "+", "-", "@", "\t", "\r"))
    return f"'{value}" if formula else value


def write_csv(file: TextIO, header: Sequence[str], rows: Iterable[Iterable[Any]]) -> None:
    writer = csv.writer(file, lineterminator="\n")
    writer.writerows(map(_inert, row) for row in chain([header], rows))
