"""Researchers' own optimisers, in plain NumPy."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass
from typing import Protocol, runtime_checkable

import numpy as np

from affela_assets.core.protocols import Problem
from affela_assets.core.records import Budget, Floats, Traces
from affela_assets.optimizers.hosted import Host, host_runs


@runtime_checkable
class AskTell(Protocol):
    """A class whose constructor takes its options. Each run has a fresh copy of the instance."""

    def start(self, lower: Floats, upper: Floats, rng: np.random.Generator) -> None:
        """Prepare for one run. All randomness must come from `rng`."""

    def ask(self) -> Floats | None:
        """The next generation `X[n, d]`, or None to stop early."""

    def tell(self, X: Floats, y: Floats) -> None:
        """Those points, clipped to the box, and their values, with infinity in place of NaN."""


@dataclass(frozen=True)
class AskTellOptimizer:
    """An `AskTell` as an `Optimizer`."""

    prototype: AskTell

    def run(self, problem: Problem, budget: Budget, seeds: Sequence[int]) -> Traces:
        name = type(self.prototype).__qualname__
        return host_runs(name, self._search, problem, problem, budget, seeds)

    def _search(self, host: Host) -> None:
        algorithm = deepcopy(self.prototype)
        algorithm.start(host.lower.copy(), host.upper.copy(), np.random.default_rng(host.stream))
        while (points := algorithm.ask()) is not None:
            algorithm.tell(*host.evaluate(points))
