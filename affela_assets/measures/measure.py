"""What a measure is given, and what it must offer."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import Protocol, runtime_checkable

import numpy as np

from affela_assets.core.errors import InputError
from affela_assets.core.records import Bools, Floats, Improvements, Ints


@dataclass(frozen=True)
class PortfolioRuns:
    """Several algorithms' runs on several problems, up to one `budget`.

    `best` and `spent` are `[problem, algorithm, run]`. `best` is f − f_opt where the optimum is
    `known`, and f elsewhere. Logs may hold more runs of one algorithm than of another; a run that
    does not exist has spent 0.

    `optimum[problem]` is what precision is measured from, on the scale of `best`: 0 where it is
    known, and elsewhere the best value known. `quantile[problem]` is the 10% quantile of uniform
    samples, on the same scale. `improvements.run` is a position in `best.ravel()`.

    An infeasible run has an infinite `best`, and its `violation`, which is None without one.
    """

    best: Floats
    spent: Ints
    budget: int
    known: Bools
    optimum: Floats
    quantile: Floats | None = None
    improvements: Improvements | None = None
    violation: Floats | None = None

    @property
    def exists(self) -> Bools:
        return self.spent > 0

    @property
    def precision(self) -> Floats:
        """Each run's distance from the optimum at the end; infinite if it found no value."""
        return _above(self.best, self.optimum[:, None, None])

    @property
    def precision_steps(self) -> Improvements:
        """The improvements, as distances from the optimum."""
        if (steps := self.improvements) is None:
            raise InputError("this measure needs every improvement of a run: set `runs.targets`")
        return replace(steps, best=_above(steps.best, self.optimum[steps.run // self.best[0].size]))

    def mean(self, values: Floats) -> Floats:
        """The mean over existing runs of `values[problem, algorithm, run, ...]`."""
        exists = self.exists.reshape(self.best.shape + (1,) * (values.ndim - 3))
        return np.asarray(np.where(exists, values, 0).sum(axis=2) / exists.sum(axis=2))


def _above(values: Floats, optimum: Floats) -> Floats:
    with np.errstate(invalid="ignore"):
        return np.where(values < np.inf, np.fmax(values - optimum, 0), np.inf)


@runtime_checkable
class Measure(Protocol):
    """One number for each algorithm on each problem. Lower is better.

    Three class attributes are optional, and false by default. `maximize` says that higher is
    better. `needs_improvements` and `needs_quantile` ask for those fields of `PortfolioRuns`.
    """

    def values(self, runs: PortfolioRuns) -> Floats:
        """Finite values `[problem, algorithm]`."""


@runtime_checkable
class RunMeasure(Protocol):
    """A measure that is a mean over runs. A study then keeps each run's own value too."""

    def run_values(self, runs: PortfolioRuns) -> Floats:
        """Values `[problem, algorithm, run]`, finite for the runs that exist."""


class MeanOverRuns(ABC):
    @abstractmethod
    def run_values(self, runs: PortfolioRuns) -> Floats: ...

    def values(self, runs: PortfolioRuns) -> Floats:
        return runs.mean(self.run_values(runs))


def as_losses(measure: Measure, values: Floats) -> Floats:
    """Values to minimise. The bundled measures that are maximised end at 1, which becomes 0."""
    return 1 - values if getattr(measure, "maximize", False) else values
