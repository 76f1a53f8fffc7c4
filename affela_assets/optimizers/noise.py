"""Telling undeclared noise, under which a run's best value is only its luckiest draw."""

import numpy as np

from affela_assets.core.errors import InputError
from affela_assets.core.protocols import Problem
from affela_assets.core.records import Bools, Floats, Traces
from affela_assets.optimizers.objectives import values_at
from affela_assets.problems.compiled import CompiledProblem
from affela_assets.problems.kinds import from_cube

_POINTS = 8
# Sums that are taken in no fixed order, as by threads, differ by such shares of their values.
_ROUNDING, _SINGLE_PRECISION_ROUNDING = 1e-11, 1e-5


def noise_found(problem: Problem, suspect: Floats | None = None) -> str | None:
    """What to tell the user, if random points and the `suspect` one change their values.

    The very same batch is evaluated twice, so rounding that depends on the batch does not count.
    """
    if _is_deterministic(problem):
        return None
    X = from_cube(problem, np.random.default_rng(0).random((_POINTS, problem.dim)))
    X[0] = X[0] if suspect is None else suspect
    first, second = values_at(problem, X), values_at(problem, X)
    if not (differing := np.flatnonzero(_differ(first, second))).size:
        return None
    return (
        f"is noisy: one point gave {first[differing[0]]:.12g} and then "
        f"{second[differing[0]]:.12g}. A run's best value would be its luckiest draw, so let the "
        "call give the true value, and `noisy_values(X, rng)` a draw"
    )


def refuse_lucky_result(problem: Problem, traces: Traces) -> None:
    """It costs one evaluation if the best point has its value again."""
    if _is_deterministic(problem) or not len(traces.best):
        return
    run, x = traces.best[:, -1].argmin(), None
    if traces.x is not None and np.isfinite(traces.best[run, -1]):
        x, f_opt = traces.x[run], getattr(problem, "f_opt", None) or 0.0
        if values_at(problem, x[None])[0] - f_opt == traces.best[run, -1]:
            return
    if found := noise_found(problem, x):
        raise InputError(f"the problem {getattr(problem, 'name', type(problem).__name__)} {found}")


def _is_deterministic(problem: Problem) -> bool:
    return isinstance(problem, CompiledProblem) or getattr(problem, "deterministic", False)


def _differ(first: Floats, second: Floats) -> Bools:
    """Where both are finite, and further apart than rounding. A failure is never a lucky draw."""
    finite = np.isfinite(first) & np.isfinite(second)
    both = np.where(finite, [first, second], 0.0)
    with np.errstate(over="ignore"):
        single = (both.astype(np.float32) == both).all()
        size = np.maximum(abs(both[0]), np.median(abs(both)))
        return abs(both[0] - both[1]) > size * (_SINGLE_PRECISION_ROUNDING if single else _ROUNDING)
