"""Points and objective values from a user's table.

The user's choice of columns always holds. A column that they did not name gets a role only where
the table can be read in one way.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from unicodedata import normalize

import numpy as np

from affela_assets.core.errors import InputError
from affela_assets.core.records import ConstraintValues, Floats, VariableKind
from affela_assets.formats.sheets import Sheet

# What pandas, R and people call a column that only counts rows.
INDEX = re.compile(
    r"|#|unnamed: ?\d+|\.\.\.\d+|level_\d+|index|idx|id|no\.?|nr\.?|number|row|point|run|trial"
    r"|eval(uation)?s?|iter(ation)?",
    re.I,
)
_COORDINATE = re.compile(r"x[ _.]?\d+", re.I)
_OBJECTIVE = re.compile(
    r"f|f ?[_(]?x\)?|f?_?val(ue)?|obj(ective)?(.?value)?"
    r"|fitness|loss|cost|score|error|result|target",
    re.I,
)
_CONSTRAINT = re.compile(r"(constraint|(in)?equality|violation)s?([ _.]?\d+|[ _.].+)?", re.I)
_NAME_IT = "name it with --inequality or --equality, or under `inequalities` or `equalities`"
_OPTUNA_VALUE = re.compile(r"values?(_.+)?", re.I)
_OPTUNA_PARAMETER = re.compile(r"params_.+", re.I)


@dataclass(frozen=True)
class SampleColumns:
    """The user's choices, each by name or number. `skip` is as for `Sheet.without`."""

    objective: str | None = None
    coordinates: Sequence[str] = ()
    ids: Sequence[str] = ()
    maximize: bool = False
    drop: Sequence[str] = ()
    skip: Sequence[str] | None = None
    categories: Sequence[str] = ()
    inequalities: Sequence[str] = ()
    equalities: Sequence[str] = ()


@dataclass(frozen=True)
class OwnSample:
    """`y` is to be minimised. `key` holds the sample's values in the id columns.

    A category is its place among its column's sorted values. Without any there are no kinds.
    """

    key: tuple[str, ...]
    X: Floats
    y: Floats
    variable_kinds: tuple[VariableKind, ...] = ()
    constraints: ConstraintValues | None = None

    def require_box(self) -> None:
        if self.variable_kinds:
            raise InputError("has categories, and this takes only numbers; drop those columns")


def samples_in(sheet: Sheet, chosen: SampleColumns) -> tuple[list[OwnSample], list[str]]:
    """The table's samples, and notes on how it was read."""
    sheet, notes = sheet.without(chosen.drop, chosen.skip), list(sheet.notes)
    lists = (
        chosen.ids,
        chosen.coordinates,
        chosen.categories,
        chosen.inequalities,
        chosen.equalities,
    )
    ids, coordinates, categories, *limits = ([*map(sheet.choose, names)] for names in lists)
    others = [*ids, *limits[0], *limits[1], *(i for i in categories if i not in coordinates)]
    objective = None if chosen.objective is None else sheet.choose(chosen.objective)
    named = [*others, *coordinates, *([] if objective is None else [objective])]
    if len(set(named)) < len(named):
        raise InputError(
            "a column can be only one of: a coordinate, the objective, a constraint, an id"
        )
    free = [i for i in sheet.usable if i not in named]
    if trials := _is_optuna(sheet):
        sheet = _complete_trials(sheet, notes)
        coordinates = coordinates or _matching(sheet, free, _OPTUNA_PARAMETER)
    if objective is None and (unnamed := _matching(sheet, free[-1:], _CONSTRAINT)) and not trials:
        free = [*unnamed, *free[:-1]]
    if objective is None:
        values = _matching(sheet, free, _OPTUNA_VALUE) if trials else []
        objective = _only(sheet, values or _plausible_objectives(sheet, free, bool(coordinates)))
    y = sheet.numbers(objective) * (-1 if chosen.maximize else 1)
    groups, evaluated = _groups(sheet, ids), np.isfinite(y)
    if not coordinates:
        rest = [i for i in free if i != objective]
        coordinates = _coordinates(sheet, rest, list(groups.values()), evaluated.tolist())
        coordinates = sorted({*coordinates, *categories})
    coordinates += [i for i in categories if i not in coordinates]
    if not coordinates:
        raise InputError(f"has no coordinates beside the objective {sheet.label(objective)}")
    categories = [i for i in coordinates if i in categories or sheet.is_text(i)]
    X = np.column_stack(
        [(_places if i in categories else Sheet.numbers)(sheet, i) for i in coordinates]
    )
    kinds: tuple[VariableKind, ...] = tuple(
        "categorical" if i in categories else "real" for i in coordinates if categories
    )
    g, h = (np.reshape([*map(sheet.numbers, own)], (len(own), len(y))).T for own in limits)

    used = "Optuna's trials; " * trials + f"coordinates: {sheet.labels(coordinates)}; objective: "
    used += sheet.label(objective) + (", maximised" if chosen.maximize else ", minimised")
    for role, own in zip(
        ("categories", "met at 0 and below", "met at 0"), (categories, *limits), strict=True
    ):
        used += f"; {role}: {sheet.labels(own)}" * bool(own)
    if ignored := [
        i for i in range(len(sheet.names)) if i not in (*others, *coordinates, objective)
    ]:
        used += f"; not used: {sheet.labels(ignored)}"
    notes.append(used)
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
        constraints = ConstraintValues(g[kept], h[kept]) if any(limits) else None
        samples.append(OwnSample(key, X[kept], y[kept], kinds, constraints))
    return samples, notes


def _places(sheet: Sheet, column: int) -> Floats:
    """Letter case and the coding of accents tell no categories apart. An empty cell is missing."""
    if sheet.is_text(column):
        cells = np.array([normalize("NFKC", text).casefold() for text in sheet.texts(column)])
    else:
        cells = sheet.numbers(column)
    filled, places = (cells == cells) & (cells != ""), np.full(len(cells), np.nan)
    places[filled] = np.unique(cells[filled], return_inverse=True)[1]
    return places


def _matching(sheet: Sheet, columns: Sequence[int], pattern: re.Pattern[str]) -> list[int]:
    return [i for i in columns if pattern.fullmatch(sheet.names[i])]


def _is_optuna(sheet: Sheet) -> bool:
    """Whether it is a table from Optuna's `study.trials_dataframe()`."""
    return all(any(map(kind.fullmatch, sheet.names)) for kind in (_OPTUNA_VALUE, _OPTUNA_PARAMETER))


def _complete_trials(sheet: Sheet, notes: list[str]) -> Sheet:
    """A pruned trial has a value too, but only an intermediate one."""
    if (column := sheet.find("state")) is None:
        return sheet
    states = [state.upper().removeprefix("TRIALSTATE.") for state in sheet.texts(column)]
    if "COMPLETE" not in states:
        raise InputError(f"no trial has the state COMPLETE; the first has {states[0]!r}")
    if others := [row for row, state in enumerate(states) if state != "COMPLETE"]:
        notes.append(
            f"warning: left out {len(others)} of {len(states)} trials, whose state is "
            f"{' or '.join(sorted({states[row] or 'empty' for row in others}))}, the first on "
            f"line {sheet.lines[others[0]]}"
        )
    return sheet.rows([row for row, state in enumerate(states) if state == "COMPLETE"])


def _groups(sheet: Sheet, ids: list[int]) -> dict[tuple[str, ...], list[int]]:
    texts = [sheet.filled(i) for i in ids]
    groups: dict[tuple[str, ...], list[int]] = {}
    for row in range(len(sheet.lines)):
        groups.setdefault(tuple(column[row] for column in texts), []).append(row)
    return groups


def _plausible_objectives(sheet: Sheet, free: list[int], coordinates_known: bool) -> list[int]:
    """The column y, or else the last; with every other that its name makes as likely."""
    numeric = [i for i in free if not sheet.is_text(i)]
    found = _matching(sheet, numeric, _OBJECTIVE)
    if sheet.find("e") is not None:  # Then f is the sixth of a, b, c and so on.
        found = [i for i in found if i != sheet.find("f")]
    if (y := sheet.find("y")) in numeric:
        others = [i for i in numeric if not INDEX.fullmatch(sheet.names[i])]
        if y == free[-1] and sheet.find("x") is None:
            return [y]  # Its name and its place agree.
        # Beside x, y may be the second coordinate.
        pair = (x := sheet.find("x")) == y - 1 and x in numeric and not coordinates_known
        return [y, *found, *([i for i in others if i not in (x, y)][-1:] if pair else [])]
    if not free or free[-1] not in numeric or _COORDINATE.fullmatch(sheet.names[free[-1]]):
        raise InputError("no column is named y, nor is the last an objective; choose the objective")
    return [*found, free[-1]]


def _only(sheet: Sheet, objectives: list[int]) -> int:
    if len(set(objectives)) > 1:
        raise InputError(
            f"the objective may be {' or '.join(map(sheet.label, sorted(set(objectives))))}; "
            "choose the objective, with `objective` in a study or --objective"
        )
    return objectives[0]


def _coordinates(
    sheet: Sheet, rest: list[int], groups: list[list[int]], evaluated: list[bool]
) -> list[int]:
    """The columns that are neither an index nor a remark. What may be either is refused."""
    found, advice = [], "drop it, make it the id, or choose the coordinates"
    for column in rest:
        name, label = sheet.names[column], sheet.label(column)
        if _CONSTRAINT.fullmatch(name):
            raise InputError(
                f"{label} may be a constraint; {_NAME_IT}, drop it, or choose the coordinates"
            )
        if sheet.is_text(column):
            texts = sheet.texts(column)
            cells = ([texts[row] for row in rows if evaluated[row]] for rows in groups)
            if any(len(set(own) - {""}) not in (0, 1, len(own)) for own in cells):
                raise InputError(f"{label} holds text; {advice}, which may be categories")
        elif _COORDINATE.fullmatch(name) and np.isfinite(sheet.numbers(column)).any():
            found.append(column)
        elif (index := _is_index(sheet, column, groups, len(rest) == 1)) is None:
            raise InputError(f"{label} may be an index or a coordinate; {advice}")
        elif not index:
            found.append(column)
    numbered = _matching(sheet, found, _COORDINATE)
    if len(numbered) > 1 and (odd := [i for i in found if i not in numbered]):
        raise InputError(
            f"{sheet.labels(odd)} may or may not be a coordinate like {sheet.label(numbered[0])}; "
            "drop it, or choose the coordinates"
        )
    return found


def _is_index(sheet: Sheet, column: int, groups: list[list[int]], alone: bool) -> bool | None:
    """Whether a column of numbers is empty or only labels the rows; None if that is in doubt."""
    name, has_header, values = sheet.names[column], any(sheet.names), sheet.numbers(column)
    if np.isnan(values).all():
        return True
    whole, parts = bool((values == np.round(values)).all()), [values[rows] for rows in groups]
    distinct = whole and all(len(np.unique(part)) == len(part) for part in parts)
    if has_header and INDEX.fullmatch(name) and (whole or not name):
        return distinct or (whole and not name) or None
    if distinct and not alone:
        if all((np.diff(part) == 1).all() for part in parts):
            return True
        # A counter stays nearly free of gaps when the rows are sorted, or a few are deleted.
        if all(len(part) > 4 and np.ptp(part) < 1.25 * len(part) for part in parts):
            return None
    return None if distinct and not has_header and column == 0 else False


def box(
    X: Floats, lower: Sequence[float], upper: Sequence[float], kinds: Sequence[str] = ()
) -> tuple[Floats, Floats]:
    """The bounds given, as one number or one each. Else, and for a category, the extremes."""
    corners, unordered = [], [i for i, kind in enumerate(kinds) if kind == "categorical"]
    for side, given, extreme in (("lower", lower, X.min(axis=0)), ("upper", upper, X.max(axis=0))):
        if len(given) not in (0, 1, X.shape[1]) or not np.isfinite(given).all():
            raise InputError(f"{side} needs one finite number, or one for each of {X.shape[1]}")
        corners.append(np.full(X.shape[1], given, dtype=float) if len(given) else extreme)
        corners[-1][unordered] = extreme[unordered]
    if outside := int(((corners[0] > X) | (corners[1] < X)).any(axis=1).sum()):
        raise InputError(f"{outside} points lie outside the bounds")
    return corners[0], corners[1]
