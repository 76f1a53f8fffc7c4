"""Features or performance from a user's table, long or wide, with nothing joined away."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from affela_assets.core.errors import InputError
from affela_assets.core.records import Floats
from affela_assets.formats.sheets import SUMMARY, Sheet

ID_NAMES = ("problem_id", "problem", "instance_id", "id", "instance", "name")
REPEAT_NAMES = ("repetition", "seed", "run")
_VALUE_NAMES = ("value", "best", "performance", "score", "y")
# Columns that describe a problem or a row, and so are no algorithm.
_DESCRIPTION = re.compile(
    r"dim(s|ensions?)?|n.?var(iable)?s?|f(unc(tion)?)?.?id|function(_[12])?|iid|family|suite|budget"
    r"|index|level_0|" + "|".join((*ID_NAMES, *REPEAT_NAMES)),
    re.I,
)
# These stand for a dimension or a function, but algorithms are called so too.
_SYMBOLS = ("d", "n", "f")
_REPEATS = ". If another column tells them apart, add it to `id` or set `repetition`"


@dataclass(frozen=True)
class MatrixColumns:
    """The user's choices. A long table has `names` and `value`, and a wide one `columns`."""

    ids: Sequence[str] = ()
    repetition: str | None = None
    names: str | None = None
    value: str | None = None
    columns: Sequence[str] = ()


@dataclass(frozen=True)
class Matrix:
    """`values[row, name]`, NaN where missing; a row is one repetition of one problem."""

    rows: list[tuple[str, str]]
    names: list[str]
    values: Floats
    notes: list[str] = field(default_factory=list)

    @cached_property
    def by_problem(self) -> dict[str, list[int]]:
        """Each problem's rows, in the order of its repetitions."""
        found: dict[str, list[int]] = {}
        for row in sorted(range(len(self.rows)), key=lambda i: repeat_order(self.rows[i][1])):
            found.setdefault(self.rows[row][0], []).append(row)
        return found


def repeat_order(label: str) -> tuple[int, str]:
    """Sorts whole numbers, written as text, by their value."""
    return len(label), label


def some(items: Sequence[object], most: int = 5) -> str:
    more = f" and {len(items) - most} more" if len(items) > most else ""
    return ", ".join(map(repr, items[:most])) + more


def id_column(sheet: Sheet) -> int:
    if not any(sheet.names):
        raise InputError("needs a header that names its columns")
    if (column := sheet.find(*ID_NAMES)) is not None:
        return column
    if sheet.usable and sheet.is_text(sheet.usable[0]):
        return sheet.usable[0]
    raise InputError(
        f"needs a column of problem ids; set `id` to it, or name it one of: {', '.join(ID_NAMES)}"
    )


def refuse_repeats(keys: Sequence[tuple[str, ...]], lines: Sequence[int], advice: str = "") -> None:
    if repeated := [key for key, count in Counter(keys).items() if count > 1]:
        where = [line for key, line in zip(keys, lines, strict=True) if key == repeated[0]]
        first = " / ".join(filter(None, repeated[0]))
        raise InputError(
            f"{len(repeated)} duplicate rows, such as {first!r} on lines {some(where)}{advice}"
        )


def row_ids(sheet: Sheet, names: Sequence[str]) -> tuple[list[int], list[str]]:
    """The columns that identify a problem, and each row's id: its cells, joined by slashes."""
    columns = [*map(sheet.choose, names)] or [id_column(sheet)]
    return columns, ["/".join(cells) for cells in zip(*map(sheet.filled, columns), strict=True)]


def matrix_in(sheet: Sheet, what: str, chosen: MatrixColumns) -> Matrix:
    """A table is long if one column names each row's `what`; else each other column is one."""
    ids, problems = row_ids(sheet, chosen.ids)
    repeat = sheet.choose(chosen.repetition) if chosen.repetition else sheet.find(*REPEAT_NAMES)
    repeat = None if repeat in ids else repeat
    long = sheet.choose(chosen.names) if chosen.names else sheet.find(what)
    repeats = [""] * len(problems) if repeat is None else sheet.filled(repeat)
    keys = list(zip(problems, repeats, strict=True))
    rest = [i for i in sheet.usable if i not in (*ids, repeat, long)]
    rest = [i for i in rest if sheet.names[i] and not sheet.names[i].startswith("Unnamed: ")]
    if not rest:
        raise InputError("has no column of values")
    if long is None:
        used = [*map(sheet.choose, chosen.columns)] or _wide(sheet, what, rest, chosen.value)
        refuse_repeats(keys, sheet.lines, _REPEATS + f"; if one names the {what}s, set `{what}`")
        values = np.column_stack([sheet.numbers(i) for i in used])
        matrix, roles = Matrix(keys, [sheet.names[i] for i in used], values), []
    else:
        if chosen.columns:
            raise InputError(f"`columns` is for a table with a column for each {what}")
        used = [long, _value_column(sheet, rest, chosen.value)]
        matrix = _pivot(keys, sheet.filled(long), sheet.numbers(used[1]), sheet)
        roles = [f"values: {sheet.label(used[1])}"]
    roles.insert(0, f"{len(set(problems)):,} problems, by {sheet.labels(ids)}")
    roles += [] if repeat is None else [f"repetitions: {sheet.label(repeat)}"]
    roles.append(f"{len(matrix.names)} {what}s: {some(matrix.names, 20)}")
    if ignored := [i for i in range(len(sheet.names)) if i not in (*ids, repeat, *used)]:
        roles.append(f"not used: {sheet.labels(ignored)}")
    return replace(matrix, notes=[*sheet.notes, "; ".join(roles)])


def _wide(sheet: Sheet, what: str, rest: list[int], value: str | None) -> list[int]:
    """The columns of a wide table that each hold one algorithm or feature."""
    for column in rest:
        label = sheet.label(column)
        if sheet.is_text(column) and not _DESCRIPTION.fullmatch(label):
            raise InputError(
                f"the column {label!r} holds text. If it names the {what}s, set `{what}: {label}`; "
                f"otherwise set `drop: [{label}]`"
            )
    if value and len(rest) > 1:
        raise InputError(f"`value` is for a long table; set `{what}` to the column of their names")
    rest = [i for i in rest if not sheet.is_text(i)]
    if what == "algorithm":
        rest = [i for i in rest if not _DESCRIPTION.fullmatch(sheet.names[i])]
        for name in (sheet.names[i] for i in rest):
            if SUMMARY.fullmatch(name) or name.lower() in ("vbs", "sbs", "oracle"):
                raise InputError(
                    f"the column {name!r} may be an algorithm or a summary of the others; set "
                    f"`drop: [{name}]`, or list the algorithms under `columns`"
                )
        whole = [i for i in rest if (sheet.numbers(i) == sheet.numbers(i).round()).all()]
        for name in (sheet.names[i] for i in whole if len(whole) < len(rest)):
            if name.lower() in _SYMBOLS:
                raise InputError(
                    f"the column {name!r} of whole numbers may be an algorithm or describe the "
                    f"problem; set `drop: [{name}]`, or list the algorithms under `columns`"
                )
    if not rest:
        raise InputError("has no column of values")
    return rest


def _value_column(sheet: Sheet, rest: list[int], value: str | None) -> int:
    if value:
        return sheet.choose(value)
    found = rest if len(rest) == 1 else [i for i in map(sheet.find, _VALUE_NAMES) if i in rest]
    if len(found) != 1 or found[0] is None:
        raise InputError(f"set `value` to one of its columns: {sheet.labels(rest)}")
    return found[0]


def _pivot(keys: list[tuple[str, str]], names: list[str], numbers: Floats, sheet: Sheet) -> Matrix:
    cells = [(*key, name) for key, name in zip(keys, names, strict=True)]
    refuse_repeats(cells, sheet.lines, _REPEATS)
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
    return Matrix(list(rows), list(columns), values)
