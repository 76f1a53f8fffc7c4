"""A (1+λ) evolutionary algorithm that changes few variables at a time, by steps of any size.

It needs no slope and accepts ties, so it crosses plateaus, and it finds the better basins of
variables that hardly interact. It never converges.
"""

import math

from affela_assets.core.jit import kernel
from affela_assets.core.lanes import lane
from affela_assets.core.records import Floats
from affela_assets.core.rng import uniform
from affela_assets.optimizers.stepwise.driver import new_memory
from affela_assets.optimizers.stepwise.state import STARTING, State, propose

_MUTATING, _OFFSPRING = 1, 4


class MutationState(State):
    parent_value: float
    parent: Floats


def allocate(dim: int) -> Floats:
    return new_memory(MutationState, (_advance, _advance), dim, _OFFSPRING, parent=dim)


@kernel(_nrt=False)
def _advance(address: int) -> None:
    s = MutationState(address)
    d, points = len(s.points), s.points
    for k in range(s.count):
        if s.phase == STARTING or s.values[k] <= s.parent_value:
            s.parent_value = s.values[k]
            for i in range(d):
                s.parent[i] = points[i, k]
    for k in range(_OFFSPRING):
        for i in range(d):
            points[i, k] = s.parent[i]
        more = True
        while more:
            u = uniform(s.rng)
            kind, i, j = lane(u, 0), int(lane(u, 1) * d), int(lane(u, 2) * d)
            if kind < 0.15 and points[i, k] != points[j, k]:
                points[i, k], points[j, k] = points[j, k], points[i, k]
            elif kind < 0.5:
                points[i, k] = lane(u, 3)
            else:
                step = math.copysign(0.5 * math.pow(0.01, lane(u, 3)), lane(u, 4) - 0.5)
                x = min(max(points[i, k] + step, 0.0), 1.0)
                points[i, k] = x if x != points[i, k] else x - step
            more = lane(u, 5) < 0.35
    propose(s, _MUTATING, _OFFSPRING)
