"""Points and objective values from a user's table."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from affela_assets.core.errors import InputError
from affela_assets.core.records import Floats
from affela_assets.formats.sheets import Sheet

# What pandas, R and people call a column that only counts rows.
_INDEX = re.compile(
    r"|#|unnamed: ?\d+|\.\.\.\d+|level_\d+|index|idx|id|no\.?|nr\.?|row|point|run|trial"
    r"|eval(uation)?s?|iter(ation)?",
    re.I,
)
_COORDINATE = re.compile(r"x[ _.]?\d+", re.I)


@dataclass(frozen=True)
class SampleColumns:
    """The user's choices, each by name or number. What is not chosen is worked out."""

    objective: str | None = None
    coordinates: Sequence[str] = ()
    ids: Sequence[str] = ()
    maximize: bool = False


@dataclass(frozen=True)
class OwnSample:
    """`y` is to be minimised. `key` holds the sample's values in the id columns."""

    key: tuple[str, ...]
    X: Floats
    y: Floats


def samples_in(sheet: Sheet, chosen: SampleColumns) -> tuple[list[OwnSample], list[str]]:
    """The table's samples, and notes on how it was read."""
    ids = [sheet.choose(name) for name in chosen.ids]
    groups = _groups(sheet, ids)
    objective = _objective(sheet, chosen, ids)
    rest = [i for i in range(len(sheet.names)) if i != objective and i not in ids]
    notes = list(sheet.notes)
    if chosen.coordinates:
        coordinates = [sheet.choose(name) for name in chosen.coordinates]
        if not set(coordinates) <= set(rest) or len(set(coordinates)) < len(coordinates):
            raise InputError("a column can be only one of: a coordinate, the objective, an id")
    else:
        coordinates = [i for i in rest if not _is_label(sheet, i, rest, list(groups.values()))]
    if not coordinates:
        raise InputError(f"has no coordinates beside the objective {sheet.label(objective)}")
    X = np.column_stack([sheet.numbers(i) for i in coordinates])
    y = sheet.numbers(objective) * (-1 if chosen.maximize else 1)

    used = f"coordinates: {', '.join(map(sheet.label, coordinates))}; objective: "
    used += sheet.label(objective) + (", maximised" if chosen.maximize else ", minimised")
    if ignored := [sheet.label(i) for i in rest if i not in coordinates]:
        used += f"; not used: {', '.join(ignored)}"
    notes.append(used)
    evaluated = np.isfinite(y)
    if len(lacking := np.argwhere(~np.isfinite(X) & evaluated[:, None])):
        row, column = lacking[0]
        raise InputError(f"line {sheet.lines[row]}: {sheet.label(coordinates[column])} is missing")
    if not evaluated.all():
        notes.append(
            f"warning: left out {(~evaluated).sum()} rows whose objective is empty, NaN or "
            f"infinite, the first on line {sheet.lines[int(evaluated.argmin())]}"
        )
    samples = []
    for key, rows in groups.items():
        if len(kept := np.array(rows)[evaluated[rows]]) < 2:
            whose = f"sample {'/'.join(key)!r} " if key else ""
            raise InputError(f"{whose}has fewer than two points with an objective value")
        samples.append(OwnSample(key, X[kept], y[kept]))
    return samples, notes


def _groups(sheet: Sheet, ids: list[int]) -> dict[tuple[str, ...], list[int]]:
    texts = [sheet.texts(i) for i in ids]
    groups: dict[tuple[str, ...], list[int]] = {}
    for row, line in enumerate(sheet.lines):
        if not all(key := tuple(column[row] for column in texts)):
            raise InputError(f"line {line}: {sheet.label(ids[key.index('')])} is empty")
        groups.setdefault(key, []).append(row)
    return groups


def _objective(sheet: Sheet, chosen: SampleColumns, ids: list[int]) -> int:
    if chosen.objective is not None:
        return sheet.choose(chosen.objective)
    taken = {*ids, *map(sheet.choose, chosen.coordinates)}
    if (named := sheet.find("y")) is not None and named not in taken:
        return named
    last = max(set(range(len(sheet.names))) - taken, default=None)
    if last is None or sheet.is_text(last) or _COORDINATE.fullmatch(sheet.names[last]):
        raise InputError("no column is named y, nor is the last an objective; choose the objective")
    return last


def _is_label(sheet: Sheet, column: int, rest: list[int], groups: list[list[int]]) -> bool:
    """Whether the column is an index or a remark. What may also be a coordinate is refused."""
    name, label = sheet.names[column], sheet.label(column)
    has_header = any(sheet.names)
    if sheet.is_text(column):
        texts = sheet.texts(column)
        if all(len({texts[row] for row in rows} - {""}) in (0, 1, len(rows)) for rows in groups):
            return True
        raise InputError(f"{label} holds text; make it the id, or choose the coordinates")
    values = sheet.numbers(column)
    if np.isnan(values).all():
        return True
    if _COORDINATE.fullmatch(name):
        return False
    whole = bool((values == np.round(values)).all())
    distinct = all(len(np.unique(values[rows])) == len(rows) for rows in groups)
    if has_header and _INDEX.fullmatch(name):
        if whole and (distinct or not name):
            return True
        if whole or not name:
            raise InputError(f"{label} may not be a coordinate; make it the id, or choose those")
    counts = whole and all((np.diff(values[rows]) == 1).all() for rows in groups)
    if counts and len(rest) > 1:
        return True
    if whole and distinct and not has_header and column == 0:
        raise InputError(f"{label} may be an index or a coordinate; choose the coordinates")
    return False


def box(X: Floats, lower: Sequence[float], upper: Sequence[float]) -> tuple[Floats, Floats]:
    """The bounds given, as one number or one per coordinate; else the sample's extremes."""
    corners = []
    for side, given, extreme in (("lower", lower, X.min(axis=0)), ("upper", upper, X.max(axis=0))):
        if len(given) not in (0, 1, X.shape[1]) or not np.isfinite(given).all():
            raise InputError(f"{side} needs one finite number, or one for each of {X.shape[1]}")
        corners.append(np.full(X.shape[1], given, dtype=float) if len(given) else extreme)
    if outside := int(((corners[0] > X) | (corners[1] < X)).any(axis=1).sum()):
        raise InputError(f"{outside} points lie outside the bounds")
    return corners[0], corners[1]
