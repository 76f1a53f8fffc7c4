"""A problem as the probes see it, and the arithmetic that makes their features free of units."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from affela_assets.core.errors import InputError
from affela_assets.core.protocols import Optimizer, Problem
from affela_assets.core.records import Budget, Floats, ProbedFeatures
from affela_assets.optimizers.objectives import FreeVariables, values_at

DIGITS = 12  # Ratios are cut off here, since rounding decides what lies beyond.


class RecordedProblem:
    """A problem's free variables in the unit cube. Keeps every evaluation; failures are NaN."""

    name, x_opt, f_opt = "recorded", None, None

    def __init__(self, problem: Problem) -> None:
        self._free = FreeVariables.of(problem)
        if not self._free.count:
            raise InputError("a problem whose variables are all fixed cannot be probed")
        self._function, self.dim = self._free.restrict(problem), self._free.count
        self.lower, self.upper = np.zeros(self.dim), np.ones(self.dim)
        self._batches: list[tuple[Floats, Floats]] = []

    def __call__(self, X: Floats) -> Floats:
        lower, upper = self._free.lower, self._free.upper
        y = values_at(self._function, np.minimum(lower + X * (upper - lower), upper))
        y[np.isinf(y)] = np.nan
        self._batches.append((X.copy(), y.copy()))
        return y

    @property
    def evaluations(self) -> int:
        return sum(len(y) for _, y in self._batches)

    def run(self, optimizer: Optimizer, evaluations: int, seed: int) -> tuple[Floats, Floats]:
        """The points and values of one run, in order."""
        before = len(self._batches)
        optimizer.run(self, Budget((evaluations,)), [seed])
        points, values = zip(*self._batches[before:], strict=True)
        return np.concatenate(points), np.concatenate(values)


def log_ratio(size: float, scale: float) -> float:
    """log₁₀(size / scale) within ±`DIGITS`. A size of 0 gives the least, whatever the scale."""
    if math.isnan(size) or math.isnan(scale):
        return math.nan
    if size <= 0 or scale <= 0:
        return -DIGITS if size <= 0 else DIGITS
    return min(max(math.log10(size) - math.log10(scale), -DIGITS), DIGITS)


def quantile(values: Floats, share: float) -> float:
    """Of the finite values, the one at this share of their ascending order; NaN if none is."""
    ordered = np.sort(values[np.isfinite(values)])
    return float(ordered[round(share * (len(ordered) - 1))]) if len(ordered) else math.nan


def least(y: Floats) -> int:
    """The position of the least value, where NaN is the greatest."""
    return int(np.argmin(np.nan_to_num(y, nan=np.inf)))


def repeated_share(y: Floats) -> float:
    """The share of the values that equal an earlier one."""
    finite = y[np.isfinite(y)]
    return (len(finite) - len(np.unique(finite))) / len(y)


def distance(a: Floats, b: Floats) -> float:
    """The root mean square of the differences, which is at most 1 in any dimension."""
    return float(np.sqrt(np.mean((a - b) ** 2)))


def in_order(names: Sequence[str], found: Mapping[str, float], evaluations: int) -> ProbedFeatures:
    values = np.array([found[name] for name in names], dtype=float)
    undefined = [name for name, value in zip(names, values, strict=True) if math.isnan(value)]
    reasons = dict.fromkeys(undefined, "the evaluations that it needs failed")
    return ProbedFeatures(values, evaluations, reasons)
