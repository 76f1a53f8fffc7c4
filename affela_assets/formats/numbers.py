"""Numbers as people write them: with a decimal point or comma, and perhaps thousands marks."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import Literal

from affela_assets.core.errors import InputError

Mark = Literal[".", ","]

_MISSING = {"", "-", "?", "na", "n/a", "nan", "-nan", "null", "none", "<na>"}
_SPREADSHEET_ERRORS = {"#n/a", "#num!", "#div/0!", "#value!"}
_INFINITE = re.compile(r"[+-]?inf(inity)?", re.I)
_PLAIN = str.maketrans({"−": "-", "\u00a0": " ", "\u202f": " ", "’": "'"})


def _pattern(mark: str, group: str) -> re.Pattern[str]:
    whole = rf"(?:[0-9]+|[1-9][0-9]{{0,2}}(?:[{group} '][0-9]{{3}})+(?![eE]))"
    return re.compile(rf"[+-]?(?:{whole}(?:[{mark}][0-9]*)?|[{mark}][0-9]+)(?:[eE][+-]?[0-9]+)?")


_PATTERNS = {".": _pattern(".", ","), ",": _pattern(",", ".")}
_TO_PYTHON = {".": str.maketrans("", "", ", '"), ",": str.maketrans(",", ".", ". '")}


def is_missing(cell: str) -> bool:
    return cell.lower() in _MISSING or cell.lower() in _SPREADSHEET_ERRORS


def is_number(cell: str) -> bool:
    cell = cell.translate(_PLAIN)
    return any(pattern.fullmatch(cell) for pattern in (*_PATTERNS.values(), _INFINITE))


def is_text(cells: Iterable[str]) -> bool:
    """Whether most of the cells that are not missing are words."""
    kinds = Counter(is_number(cell) for cell in cells if not is_missing(cell))
    return kinds[False] > kinds[True]


def parse(cell: str, mark: Mark) -> float | None:
    """The cell's value, NaN if it is missing, or None if it is no number with this decimal mark."""
    cell = cell.translate(_PLAIN)
    if _PATTERNS[mark].fullmatch(cell):
        return float(cell.translate(_TO_PYTHON[mark]))
    if _INFINITE.fullmatch(cell):
        return float(cell)
    return float("nan") if is_missing(cell) else None


def decimal_mark(cells: Iterable[tuple[int, str]], usual: Mark) -> Mark:
    """The mark of the first cell that reads only one way. If none does, it has to be `usual`."""
    doubtful = None
    for line, cell in cells:
        point, comma = parse(cell, "."), parse(cell, ",")
        if (point is None) != (comma is None):
            return "." if comma is None else ","
        if point is not None and usual not in cell and ("." in cell or "," in cell):
            doubtful = doubtful or (line, cell)
    if doubtful:
        raise InputError(
            f"line {doubtful[0]}: {doubtful[1]!r} may have a decimal mark or a thousands mark; "
            "write the numbers without thousands marks, or with more digits"
        )
    return usual
