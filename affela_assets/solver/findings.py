"""What a search found, in a few lines."""

import math

import numpy as np

from affela_assets.core.records import Floats
from affela_assets.solver.search_state import KINKS, NOISE, SAMPLE, STAGES, SearchState

_PARTS = (*STAGES, "sample", "probes")


def best_of(X: Floats, y: Floats) -> tuple[Floats, float]:
    """The first best point and its value, which is infinite if no evaluation has succeeded."""
    if not len(y):
        return np.full(X.shape[1], np.nan), math.inf
    values = np.where(np.isfinite(y), y, np.inf)
    return X[values.argmin()].copy(), float(values.min())


def spending(state: SearchState | None, earlier: int, evaluations: int) -> dict[str, int]:
    """Evaluations by stage, most first. `earlier` ones were made before `state` began."""
    if state is None:
        return {"sample": evaluations} if evaluations else {}
    spent = state.spent.copy()
    spent[SAMPLE] += earlier
    # The open batch is not counted yet, and batches may have held known points, which were free.
    spent[state.stage] += max(evaluations - spent.sum(), 0)
    while (excess := spent.sum() - evaluations) > 0:
        spent[spent.argmax()] -= min(excess, spent.max())
    return {_PARTS[k]: int(spent[k]) for k in np.argsort(-spent, kind="stable") if spent[k]}


def describe(
    state: SearchState | None,
    x: Floats,
    y: Floats,
    fun: float,
    box: tuple[Floats, Floats],
    budget: int,
    spent: dict[str, int],
) -> str:
    used = f"{len(y):,} of {budget:,} evaluations"
    if fun == math.inf:
        return f"No finite value in {used}."
    lines = [f"The best value after {used} is {fun:.10g}."]
    if fun not in y:
        lines.append("It is a known point's: no new evaluation was as good.")
    elif state is not None and fun < state.typical:
        first = (np.isfinite(y) & (y <= fun + 1e-6 * (state.typical - fun))).argmax() + 1
        lines.append(f"All but a millionth of the gain was made by evaluation {first:,}.")
    if state is not None:
        lines += _about_function(state)
    if failed := int((~np.isfinite(y)).sum()):
        lines.append(f"{failed:,} evaluations failed.")
    lower, upper = box
    near = np.minimum(x - lower, upper - x) <= 1e-9 * (upper - lower)
    if len(bound := np.flatnonzero(near & (lower < upper))):
        names = ", ".join(f"x[{i}]" for i in bound[:8]) + ", ..." * (len(bound) > 8)
        lines.append(f"On a bound: {names}.")
    if spent:
        lines.append(f"Spent on: {', '.join(f'{name} {n:,}' for name, n in spent.items())}.")
    return "\n".join(lines)


def _about_function(s: SearchState) -> list[str]:
    lines, seen = [], s.observed[0]
    if s.flat_slopes > 0.1 * s.slopes:
        lines.append(f"The function has plateaus: {s.flat_slopes / s.slopes:.0%} of slopes were 0.")
    elif s.probed_value < math.inf:
        shape = "has a kink" if seen[KINKS] > 0.5 else "is smooth"
        shape = "is noisy, jumps or fails" if seen[NOISE] > 0.1 else shape
        lines.append(f"Near the best point, the function {shape}.")
    if s.descents > 1:
        lines.append(f"{s.agreeing} of {s.descents} descents ended at that value.")
    return lines
