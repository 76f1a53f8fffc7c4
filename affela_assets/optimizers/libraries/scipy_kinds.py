"""scipy's methods that take constraints or integers."""

from collections.abc import Callable
from typing import Any

import numpy as np

from affela_assets.core.errors import InputError
from affela_assets.core.records import Floats
from affela_assets.optimizers.hosted import PointOutputs
from affela_assets.optimizers.libraries.counted import CountedObjective
from affela_assets.problems.kinds import discrete

_STEP = 2.0**-26


def _constraints(outputs: Callable[[Floats], PointOutputs], x0: Floats) -> list[Any]:
    from scipy.optimize import NonlinearConstraint

    first, found = outputs(x0), []
    if len(first.inequalities):
        found.append(NonlinearConstraint(lambda x: outputs(x).inequalities, -np.inf, 0))
    if len(first.equalities):
        found.append(NonlinearConstraint(lambda x: outputs(x).equalities, 0, 0))
    return found


def descend(f: CountedObjective, x0: Floats, method: str, options: dict[str, Any]) -> None:
    """The methods' tolerances are absolute, so f is divided by its steepest slope at the start.

    That comes from the points with which SLSQP and COBYQA begin anyway.
    """
    from scipy import optimize

    step = options.get("initial_tr_radius") or options.get("rhobeg") or _STEP
    x0 = step + (1 - 2 * step) * x0 if step < 0.5 else x0
    points = [x0, *(x0 + np.diag(np.where(x0 + step > 1, -step, step)))]
    here, *near = (f.outputs(point).y for point in points)
    slope = abs(np.subtract(near, here)).max() / step or 1.0
    given = {"bounds": [(0, 1)] * f.dim, "constraints": _constraints(f.outputs, x0)}
    optimize.minimize(lambda u: f.outputs(u).y / slope, x0, method=method, options=options, **given)


def evolve(f: CountedObjective, rng: np.random.Generator, options: dict[str, Any]) -> None:
    """Differential evolution in the problem's own box, where scipy knows the whole numbers."""
    from scipy.optimize import Bounds, differential_evolution

    if f.host.budget.generations:
        raise InputError("with constraints or integers, it takes its budget in evaluations")
    lower, upper, whole = f.host.lower, f.host.upper, discrete(f.host.variable_kinds)

    def outputs(x: Floats) -> PointOutputs:
        return f.outputs(f.in_cube(x))

    constrained = "constraints" in f.host.kinds
    differential_evolution(
        lambda x: outputs(x).y,
        Bounds(lower, upper),
        rng=rng,
        integrality=whole,
        constraints=_constraints(outputs, rng.uniform(lower, upper)) if constrained else (),
        **options,
    )
