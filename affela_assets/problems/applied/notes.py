"""How a family's objective notes its parts, from which `real_form` builds the real problem.

The notes follow the scratch space: their number, the scenario to simulate, and then pairs of a
part and its value. A family must make the same notes, in the same order, at every point at which it
does not fail.
"""

from affela_assets.core.lanes import inline, routine
from affela_assets.core.records import Floats
from affela_assets.problems.applied.family import SCRATCH
from affela_assets.problems.applied.numerics import MODULUS, seed_at

COST, RESIDUAL, INEQUALITY, EQUALITY = range(4)
COUNT, SCENARIO, FIRST = SCRATCH, SCRATCH + 1, SCRATCH + 2
MOST = 192
SIZE = FIRST + 2 * MOST


@routine
def _note(scratch: Floats, part: int, value: float) -> float:
    place = FIRST + 2 * int(scratch[COUNT])
    scratch[place], scratch[place + 1] = part, value
    scratch[COUNT] += 1
    return value


@routine
def cost(scratch: Floats, value: float) -> float:
    """The objective without its penalties."""
    return _note(scratch, COST, value)


@routine
def squared(scratch: Floats, residual: float) -> float:
    return _note(scratch, RESIDUAL, residual) ** 2


@inline
def misfit(scratch: Floats, observed: Floats) -> float:
    """The sum of the squared errors of a model whose output is at the start of `scratch`."""
    total = 0.0
    for i in range(len(observed)):
        total += squared(scratch, scratch[i] - observed[i])
    return total


@routine
def at_most_zero(scratch: Floats, value: float) -> float:
    return _note(scratch, INEQUALITY, value)


@routine
def zero(scratch: Floats, value: float) -> float:
    return _note(scratch, EQUALITY, value)


@routine
def excess(scratch: Floats, value: float, limit: float) -> float:
    """By what share of a positive `limit` the value exceeds it, or 0."""
    return max(at_most_zero(scratch, value / limit - 1.0), 0.0)


@routine
def random_state(scratch: Floats, x: Floats) -> int:
    """For `next_uniform`: that of the scenario or, without one, one that x decides."""
    return int(scratch[SCENARIO]) % MODULUS if scratch[SCENARIO] else seed_at(x)
