"""Runs of one policy after another on a training problem, with next to no Python between them."""

import math
import threading
from functools import cache

import numpy as np

from affela_assets.core.jit import kernel
from affela_assets.core.lanes import WIDTH, zeros
from affela_assets.core.protocols import Problem
from affela_assets.core.records import Floats
from affela_assets.optimizers.objectives import Callback, FreeVariables, compiled_or_callback
from affela_assets.optimizers.stepwise.driver import resolution
from affela_assets.optimizers.stepwise.state import advance, begin_next
from affela_assets.problems.compiled import Objective, call_objective
from affela_assets.solver.algorithm import blank_state
from affela_assets.solver.policy import write_numbers
from affela_assets.solver.search_state import SearchState, draw

_COLUMNS = 128


@cache
def _shared_state(dim: int, thread: int) -> SearchState:
    return SearchState(blank_state(dim, 0))


class Trials:
    def __init__(self, problem: Problem) -> None:
        free = FreeVariables.of(problem)
        self.dim, self._source = free.count, compiled_or_callback(problem, free)
        self._resolution = resolution(free.lower, free.upper)
        X, y = zeros(self.dim, _COLUMNS + WIDTH), zeros(1, _COLUMNS + WIDTH)[0]
        self._arrays = self._source.objective(_COLUMNS + WIDTH), free.lower, free.upper, X, y

    def best_value(
        self, numbers: Floats, budget: int, seed: int, enough: float, noise: float = 0.0
    ) -> float:
        """Of one run with a policy's `numbers`. It ends early at a value that is low `enough`.

        The search sees errors of up to `noise`, or values rounded to −`noise`. The result is the
        true value at the point that it takes to be best.
        """
        state = _shared_state(self.dim, threading.get_ident())
        write_numbers(numbers, state)
        state.rng[0], state.resolution[: self.dim] = seed, self._resolution
        best = _run(*self._arrays, state.memory, budget, enough, noise)
        if isinstance(self._source, Callback):
            self._source.rethrow()
        return best


@kernel(_nrt=False)
def _run(
    objective: Objective,
    lower: Floats,
    upper: Floats,
    X: Floats,
    y: Floats,
    memory: Floats,
    budget: int,
    enough: float,
    noise: float,
) -> float:
    s, best, best_seen = SearchState(memory), math.inf, math.inf
    begin_next(s, budget)
    while budget > 0 and best > enough:
        n = min(s.count - s.told, budget, _COLUMNS)
        for i in range(len(X)):
            for k in range(n):
                X[i, k] = min(lower[i] + s.points[i, s.told + k] * (upper[i] - lower[i]), upper[i])
        call_objective(objective, X, n, y)
        for k in range(n):
            seen = y[k] + noise * draw(s) if noise > 0.0 else y[k]
            s.values[s.told + k] = seen = noise * np.rint(seen / noise) if noise < 0.0 else seen
            if seen < best_seen:
                best, best_seen = y[k], seen
        budget, s.told = budget - n, s.told + n
        if s.told == s.count:
            advance(s)
    return best
