"""The compiled search, seen from Python: batches of points in the caller's own box."""

import numpy as np

from affela_assets.core.jit import kernel
from affela_assets.core.records import Floats
from affela_assets.core.seeds import derive_seed
from affela_assets.optimizers.stepwise.driver import resolution
from affela_assets.optimizers.stepwise.state import State, advance, restart, start
from affela_assets.solver.algorithm import PlannedSolver
from affela_assets.solver.first_use import compiling
from affela_assets.solver.policy import read_policy
from affela_assets.solver.search_state import SearchState
from affela_assets.solver.stage_starts import LARGEST_POPULATION

MOST_GIVEN = LARGEST_POPULATION  # Of more known points than this, the best ones are passed on.


class Proposals:
    """`points[:n]` is the batch whose size `next` returned. Its values go into `values[:n]`."""

    def __init__(
        self, lower: Floats, upper: Floats, budget: int, seed: int, X: Floats, y: Floats
    ) -> None:
        """`X` and `y` are evaluations that are paid for already."""
        free = np.flatnonzero(lower < upper)
        low, high = lower[free], upper[free]
        y = np.where(np.isfinite(y), y, np.inf)
        best = np.argsort(y, kind="stable")[:MOST_GIVEN]
        with compiling():
            # The known points may come from a search with this very seed.
            method = PlannedSolver(policy=read_policy("default"), evaluations=budget)
            memory = method.allocate(len(free), derive_seed("minimize", seed, len(y)), len(best))
            self.state = SearchState(memory)
            self.state.resolution[: len(free)] = resolution(low, high)
            restart(memory, budget)
            if len(best):
                start(
                    memory, np.ascontiguousarray((X[best][:, free] - low) / (high - low)), y[best]
                )
            self.values = np.empty(len(self.state.values))
            self.points = np.tile(lower + 0.0, (len(self.values), 1))
            self._arrays = memory, np.array([free, low, high]), self.points, self.values
            self.size = _exchange(*self._arrays, False)

    def next(self) -> None:
        self.size = _exchange(*self._arrays, True)


@kernel(_nrt=False)
def _exchange(memory: Floats, box: Floats, points: Floats, values: Floats, told: bool) -> int:
    """Take the batch's values and write the next. `box` has the free variables and their bounds."""
    s = State(memory)
    if told:
        for k in range(s.told, s.count):
            s.values[k] = values[k - s.told]
        advance(s)
    for i in range(len(s.points)):
        column, low, high = int(box[0, i]), box[1, i], box[2, i]
        for k in range(s.told, s.count):
            x = low + s.points[i, k] * (high - low)
            points[k - s.told, column] = high if x > high or s.points[i, k] == 1.0 else max(low, x)
    return s.count - s.told
