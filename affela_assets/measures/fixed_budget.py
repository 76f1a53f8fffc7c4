"""Measures of where a run ended, on a logarithmic scale. Each is a mean over the runs."""

from dataclasses import dataclass
from typing import Annotated, ClassVar

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field

from affela_assets.core.errors import InputError
from affela_assets.core.protocols import Problem
from affela_assets.core.records import Floats
from affela_assets.measures.measure import MeanOverRuns, PortfolioRuns
from affela_assets.problems.kinds import from_cube

Positive = Annotated[float, Field(gt=0)]

_SAMPLES = 1000


@dataclass(frozen=True)
class LogPrecision(MeanOverRuns):
    """log₁₀ of the precision, clipped to [`floor`, `ceiling`]."""

    floor: Positive = 1e-8
    ceiling: Positive = 1e12

    def __post_init__(self) -> None:
        if self.floor >= self.ceiling:
            raise InputError(f"floor must be below ceiling, not {self.floor} and {self.ceiling}")

    def run_values(self, runs: PortfolioRuns) -> Floats:
        return np.log10(runs.precision.clip(self.floor, self.ceiling))


@dataclass(frozen=True)
class FeasibleShare(MeanOverRuns):
    """The share of the runs whose answer is feasible, and has a finite value."""

    maximize: ClassVar[bool] = True

    def run_values(self, runs: PortfolioRuns) -> Floats:
        return (runs.best < np.inf).astype(float)


@dataclass(frozen=True)
class ScaledLogPrecision(MeanOverRuns):
    """0 for a run that ends where sampling would, and 1 for one that is `digits` digits closer.

    With constraints, the interquartile range of f stands for the distance at which sampling ends.
    No scale or offset of f changes it, so it can be averaged over unlike problems.
    """

    digits: Positive = 6

    maximize: ClassVar[bool] = True
    needs_quantile: ClassVar[bool] = True

    def run_values(self, runs: PortfolioRuns) -> Floats:
        if runs.quantile is None:
            raise InputError("scaled_log_precision needs problems that affela can evaluate")
        # Where no uniform point has a finite value, the worst run that found one stands in.
        worst = np.where(runs.best < np.inf, runs.best, -np.inf).max(axis=(1, 2))
        quantile = np.where(np.isnan(runs.quantile), worst, runs.quantile)[:, None, None]
        return scaled_log_precision(runs.best, runs.optimum[:, None, None], quantile, self.digits)


def scaled_log_precision(
    best: ArrayLike, optimum: ArrayLike, quantile: ArrayLike, digits: float = 6
) -> Floats:
    """clip(−log₁₀((f − f*) / (q − f*)) / digits, 0, 1), for arrays that broadcast.

    A run at f* scores 1, also where q = f*. A run without a finite value scores 0.
    """
    with np.errstate(all="ignore"):
        gap, scale = np.subtract(best, optimum), np.maximum(np.subtract(quantile, optimum), 0)
        score = np.nan_to_num(-np.log10(gap / scale) / digits).clip(0, 1)
    return np.where(gap <= 0, 1.0, score + 0.0)


def uniform_quantile(problem: Problem, seed: int = 0) -> float:
    """The 10% quantile of f at uniform points, among those where it is finite; NaN if none is."""
    return float(uniform_quantiles(problem, seed)[0])


def uniform_quantiles(problem: Problem, seed: int) -> Floats:
    """The same, and then the quartiles. The points need not be feasible."""
    unit = np.random.default_rng(seed).random((_SAMPLES, problem.dim))
    y = np.asarray(problem(from_cube(problem, unit)))
    y = y[np.isfinite(y)]
    return np.quantile(y, [0.1, 0.25, 0.75]) if len(y) else np.full(3, np.nan)
