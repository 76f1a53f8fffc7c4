"""What a problem has beyond a box and one exact number, read from its optional hooks."""

from typing import Any, NamedTuple, get_args

import numpy as np

from affela_assets.core.errors import InputError, unknown
from affela_assets.core.protocols import Problem
from affela_assets.core.records import Bools, ConstraintValues, Floats, Kind, VariableKind

_HOOKS: dict[str, Kind] = {
    "constraint_values": "constraints",
    "residual_values": "residuals",
    "noisy_values": "noise",
}
_REAL: tuple[VariableKind, ...] = ("real",)
_OF_VARIABLES: dict[str, Kind] = {"integer": "integers", "categorical": "categories"}


class Outputs(NamedTuple):
    """What evaluating n points gives. `residuals` is `[n, r]`, and r is 0 if there are none."""

    y: Floats
    constraints: ConstraintValues
    residuals: Floats


def variable_kinds(problem: Problem) -> tuple[VariableKind, ...]:
    if (given := getattr(problem, "variable_kinds", None)) is None:
        return _REAL * problem.dim
    kinds = tuple(given)
    for kind in set(kinds).difference(get_args(VariableKind)):
        raise unknown("kind of variable", kind, get_args(VariableKind))
    if len(kinds) != problem.dim:
        raise InputError(f"variable_kinds must have {problem.dim} entries, not {len(kinds)}")
    ends = np.array([np.full(problem.dim, end) for end in (problem.lower, problem.upper)])
    if (ends[:, discrete(kinds)] % 1).any():
        raise InputError("an integer or categorical variable must have whole numbers as bounds")
    return kinds


def discrete(kinds: tuple[VariableKind, ...]) -> Bools:
    return np.array([kind != "real" for kind in kinds], bool)


def kinds_of(problem: Problem) -> frozenset[Kind]:
    """Empty for a box of real variables with one exact value."""
    hooked = (kind for hook, kind in _HOOKS.items() if getattr(problem, hook, None))
    variables = variable_kinds(problem) if hasattr(problem, "variable_kinds") else ()
    return frozenset([*hooked, *(_OF_VARIABLES[v] for v in variables if v != "real")])


def beyond_a_box(problem: Problem) -> str:
    """Its kinds in words, if any, but for residuals: their sum of squares is a box's value."""
    return " and ".join(sorted(kinds_of(problem) - {"residuals"}))


def from_cube(problem: Problem, U: Floats) -> Floats:
    """The problem's points for `U[n, d]` in the unit cube. Whole numbers get equal shares."""
    lower, upper = np.asarray(problem.lower, float), np.asarray(problem.upper, float)
    whole = np.minimum(lower + np.floor(U * (upper - lower + 1)), upper)
    return np.where(discrete(variable_kinds(problem)), whole, lower + U * (upper - lower))


def constraints_at(problem: Any, X: Floats) -> ConstraintValues:
    none = np.empty((len(X), 0))
    if not getattr(problem, "constraint_values", None):
        return ConstraintValues(none, none)
    given = problem.constraint_values(X.copy())
    if not (isinstance(given, tuple) and len(given) == 2):
        raise InputError("constraint_values must return a pair: inequalities and equalities")
    inequalities, equalities = (none if c is None else _rows(c, X, "constraints") for c in given)
    tolerance = getattr(problem, "equality_tolerance", ConstraintValues.tolerance)
    return ConstraintValues(inequalities, equalities, tolerance)


def outputs_at(problem: Any, X: Floats, rng: np.random.Generator | None = None) -> Outputs:
    """With `rng`, as an algorithm sees them; without, free of noise. Each hook is called once."""
    fits = getattr(problem, "residual_values", None)
    if rng and getattr(problem, "noisy_values", None):
        given = problem.noisy_values(X.copy(), rng)
    else:
        given = (fits or problem)(X.copy())
    if fits:
        residuals = _rows(given, X, "residuals")
        with np.errstate(over="ignore"):
            y = np.vecdot(residuals, residuals)
    else:
        y, residuals = np.array(given, float), np.empty((len(X), 0))
        if y.shape != (len(X),):
            raise InputError(f"returned shape {y.shape} for {len(X)} points")
    return Outputs(y, constraints_at(problem, X), residuals)


def _rows(given: Any, X: Floats, what: str) -> Floats:
    values = np.array(given, float)
    if values.ndim not in (1, 2) or len(values) != len(X):
        raise InputError(f"{what} must have a row for each of {len(X)} points, not {values.shape}")
    return values.reshape(len(X), -1)
