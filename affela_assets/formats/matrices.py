"""Features or performance from a user's table, long or wide, with nothing joined away."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from affela_assets.core.errors import InputError
from affela_assets.core.records import Floats
from affela_assets.formats.sheets import Sheet

ID_NAMES = ("problem_id", "problem", "instance_id", "id", "instance", "name")
REPEAT_NAMES = ("repetition", "seed", "run")
_VALUE_NAMES = ("value", "best", "performance", "score", "y")


@dataclass(frozen=True)
class Matrix:
    """`values[row, name]`, NaN where missing; a row is one repetition of one problem."""

    rows: list[tuple[str, str]]
    names: list[str]
    values: Floats
    notes: list[str] = field(default_factory=list)

    def by_problem(self) -> dict[str, list[int]]:
        """Each problem's rows, in the order of its repetitions."""
        found: dict[str, list[int]] = {}
        for row in sorted(range(len(self.rows)), key=lambda i: repeat_order(self.rows[i][1])):
            found.setdefault(self.rows[row][0], []).append(row)
        return found


def repeat_order(label: str) -> tuple[int, str]:
    """Sorts whole numbers, written as text, by their value."""
    return len(label), label


def some(items: Sequence[object]) -> str:
    return ", ".join(map(repr, items[:5])) + (f" and {len(items) - 5} more" * (len(items) > 5))


def id_column(sheet: Sheet) -> int:
    if not any(sheet.names):
        raise InputError("needs a header that names its columns")
    if (column := sheet.find(*ID_NAMES)) is not None:
        return column
    if sheet.is_text(0):
        return 0
    raise InputError(f"needs a column of problem ids, named one of: {', '.join(ID_NAMES)}")


def filled(sheet: Sheet, column: int) -> list[str]:
    texts = sheet.texts(column)
    if "" in texts:
        raise InputError(f"line {sheet.lines[texts.index('')]}: {sheet.label(column)} is empty")
    return texts


def refuse_repeats(keys: Sequence[tuple[str, ...]], lines: Sequence[int]) -> None:
    if repeated := [key for key, count in Counter(keys).items() if count > 1]:
        where = [line for key, line in zip(keys, lines, strict=True) if key == repeated[0]]
        first = " / ".join(filter(None, repeated[0]))
        raise InputError(
            f"{len(repeated)} duplicate rows, such as {first!r} on lines {some(where)}"
        )


def matrix_in(sheet: Sheet, what: str, value: str | None = None) -> Matrix:
    """A table is long if it has a column named `what`; else each of its other columns is one."""
    ids, repeat, long = id_column(sheet), sheet.find(*REPEAT_NAMES), sheet.find(what)
    repeats = [""] * len(sheet.lines) if repeat is None else filled(sheet, repeat)
    keys = list(zip(filled(sheet, ids), repeats, strict=True))
    rest = [i for i, name in enumerate(sheet.names) if i not in (ids, repeat, long)]
    rest = [i for i in rest if sheet.names[i] and not sheet.names[i].startswith("Unnamed: ")]
    if not rest:
        raise InputError("has no column of values")
    if long is None:
        refuse_repeats(keys, sheet.lines)
        values = np.column_stack([sheet.numbers(i) for i in rest])
        return Matrix(keys, [sheet.names[i] for i in rest], values, sheet.notes)
    column = (
        sheet.choose(value) if value else rest[0] if len(rest) == 1 else sheet.find(*_VALUE_NAMES)
    )
    if column is None:
        raise InputError(f"set `value` to one of its columns: {', '.join(map(sheet.label, rest))}")
    return pivot(keys, filled(sheet, long), sheet.numbers(column), sheet)


def pivot(keys: list[tuple[str, str]], names: list[str], numbers: Floats, sheet: Sheet) -> Matrix:
    refuse_repeats([(*key, name) for key, name in zip(keys, names, strict=True)], sheet.lines)
    rows = {key: i for i, key in enumerate(dict.fromkeys(keys))}
    columns = {name: i for i, name in enumerate(dict.fromkeys(names))}
    if len(keys) < len(rows) * len(columns):
        present = set(zip(keys, names, strict=True))
        key, name = next((k, n) for k in rows for n in columns if (k, n) not in present)
        raise InputError(
            f"{len(rows) * len(columns) - len(keys)} rows are missing, such as {name!r} for "
            f"{' / '.join(filter(None, key))!r}; the table names {some(list(columns))}"
        )
    values = np.empty((len(rows), len(columns)))
    values[[rows[key] for key in keys], [columns[name] for name in names]] = numbers
    return Matrix(list(rows), list(columns), values, sheet.notes)
