"""Runs of optimisers written in Python, under the same rules as the compiled ones."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from affela_assets.core.errors import InputError
from affela_assets.core.protocols import Problem
from affela_assets.core.records import Budget, Floats, Traces
from affela_assets.optimizers.ledger import Ledger, allowance, open_ledger, record
from affela_assets.optimizers.objectives import box, values_at
from affela_assets.optimizers.starts import stream


class _Finished(BaseException):
    """Ends a run from inside the optimiser, past any `except Exception` there."""


@dataclass(frozen=True)
class Host:
    """All that an optimiser sees of one run. `stream` seeds its random numbers."""

    lower: Floats
    upper: Floats
    seed: int
    stream: int
    _function: Callable[[Floats], Any]
    _ledger: Ledger

    def evaluate(self, points: Any) -> tuple[Floats, Floats]:
        """One generation: the points, clipped to the box, and their values, infinite for NaN."""
        X = np.array(points, dtype=float, ndmin=2)
        if X.ndim != 2 or X.shape[1] != len(self.lower) or not len(X):
            raise InputError(
                f"the optimiser must propose points of shape (n, {len(self.lower)}), not {X.shape}"
            )
        if np.isnan(X).any():
            raise InputError("the optimiser proposed a point that holds NaN")
        X = np.clip(X, self.lower, self.upper)
        y = values_at(self._function, X[: allowance(self._ledger, len(X))])
        if not record(self._ledger, y, len(y)):
            raise _Finished
        return X, y


def host_runs(
    name: str,
    search: Callable[[Host], None],
    problem: Problem,
    function: Callable[[Floats], Any],
    budget: Budget,
    seeds: Sequence[int],
) -> Traces:
    """Call `search` once a seed, until it returns or its budget ends."""
    bounds, ledger = box(problem), open_ledger(problem, budget, seeds)
    for row, seed in enumerate(seeds):
        ledger.begin(row)
        try:
            search(Host(*bounds, seed, stream(name, problem, seed), function, ledger))
        except _Finished:
            continue
        if not ledger.spent[row, 0]:
            raise InputError("the optimiser stopped before it proposed any point")
    return ledger.traces(problem)
