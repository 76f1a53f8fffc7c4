"""Researchers' own optimisers, in plain NumPy."""

from collections.abc import Collection, Sequence
from copy import deepcopy
from dataclasses import dataclass
from typing import Any, Protocol, runtime_checkable

import numpy as np

from affela_assets.core.protocols import Problem
from affela_assets.core.records import Budget, Floats, Traces
from affela_assets.optimizers.hosted import Host, host_runs

_DISCRETE = {"integers", "categories"}
_TOLD = {"inequalities": "constraints", "equalities": "constraints", "residuals": "residuals"}


@runtime_checkable
class AskTell(Protocol):
    """A class whose constructor takes its options. Each run has a fresh copy of the instance.

    It may list the kinds of problem that it `handles`. `start` then also gets `variable_kinds`, for
    integers or categories, and `tell` gets `inequalities` and `equalities`, or `residuals`. One
    that handles noise has `recommend()`, which gives its answer after each `tell`.
    """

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

    @property
    def handles(self) -> Collection[str]:
        return getattr(self.prototype, "handles", ())

    def run(self, problem: Problem, budget: Budget, seeds: Sequence[int]) -> Traces:
        name = type(self.prototype).__qualname__
        return host_runs(name, self._search, problem, problem, budget, seeds)

    def _search(self, host: Host) -> None:
        algorithm: Any = deepcopy(self.prototype)
        handles, rng = set(self.handles), np.random.default_rng(host.stream)
        kinds = {"variable_kinds": host.variable_kinds} if handles & _DISCRETE else {}
        algorithm.start(host.lower.copy(), host.upper.copy(), rng, **kinds)
        told = [name for name, kind in _TOLD.items() if kind in handles]
        while (points := algorithm.ask()) is not None:
            X, y = host.evaluate(points)
            more = host.latest(len(X)) if told else {}
            algorithm.tell(X, y, **{name: more[name] for name in told})
            if "noise" in handles:
                host.recommend(algorithm.recommend())
