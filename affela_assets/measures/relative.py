"""Scores a portfolio's runs: normalised precision (Seiler et al., 2024) and mean rank.

Floor: values below it count as equal to it, so algorithms that all solved a problem tie.
Ties: only equal values tie. They share the mean of their ranks; when all tie, all score 0.
Failures: +inf and NaN rank last and score 1; the finite values are scaled among themselves.
Constraints: an infeasible run is worse than any feasible one, and than a less infeasible one.
"""

from dataclasses import dataclass
from typing import Annotated, Literal, get_args

import numpy as np
from pydantic import Field

from affela_assets.core.errors import InputError, unknown
from affela_assets.core.records import Floats
from affela_assets.measures.measure import PortfolioRuns

Aggregate = Literal["mean_best", "median_score"]


@dataclass(frozen=True)
class NormalizedPrecision:
    """0 for a problem's best algorithm and 1 for its worst, on a linear scale."""

    floor: Annotated[float, Field(ge=0)] = 1e-12
    aggregate: Aggregate = "mean_best"

    def values(self, runs: PortfolioRuns) -> Floats:
        return relative_scores(runs, self.floor, self.aggregate)[0]


@dataclass(frozen=True)
class MeanRank:
    """The rank among the algorithms for each seed, from 1, as a mean over the seeds."""

    floor: Annotated[float, Field(ge=0)] = 1e-12

    def values(self, runs: PortfolioRuns) -> Floats:
        return relative_scores(runs, self.floor, "mean_best")[1]


def relative_scores(runs: PortfolioRuns, floor: float, aggregate: Aggregate) -> Floats:
    """Both measures, as `[2, problem, algorithm]`. The floor holds where the optimum is known."""
    best = np.where(runs.known[:, None, None], np.maximum(runs.best, floor), runs.best)
    best = feasibility_first(best, runs.violation)
    scores, whole = np.empty((2, *best.shape[:2])), runs.exists.all(axis=(1, 2))
    scores[:, whole] = score(best[whole], None, aggregate)
    for problem in np.flatnonzero(~whole):
        samples = [row[at] for row, at in zip(best[problem], runs.exists[problem], strict=True)]
        scores[:, problem] = _unpaired(samples, aggregate)
    return scores


def feasibility_first(best: Floats, violation: Floats | None) -> Floats:
    """An infeasible run gets a value past the problem's worst, by one to two times their range."""
    if violation is None:
        return best
    best = best.copy()
    for values, missed in zip(best, violation, strict=True):
        finite, infeasible = values[np.isfinite(values)], (missed > 0) & (missed < np.inf)
        levels, place = np.unique(missed[infeasible], return_inverse=True)
        worst = finite.max() if len(finite) else 0.0
        step = (np.ptp(finite) if len(finite) else 0.0) or abs(worst) or 1.0
        values[infeasible] = worst + step * (1 + place / max(len(levels), 1))
    return best


def _unpaired(samples: list[Floats], aggregate: Aggregate) -> tuple[Floats, list[float]]:
    """Unequal numbers of runs cannot be paired by seed, so each run meets every rival run."""
    middle = np.mean if aggregate == "mean_best" else np.median
    precision = _scaled(np.array([[middle(np.sort(sample)) for sample in samples]]))[0]
    beaten = [
        sum((rival < own[:, None]).mean() + (rival == own[:, None]).mean() / 2 for rival in samples)
        for own in samples
    ]
    return precision, [0.5 + share for share in beaten]


def score(best: Floats, floor: float | None, aggregate: Aggregate) -> tuple[Floats, Floats]:
    """Normalised precision and mean rank `[problems, algorithms]` of `best[.., .., seeds]`.

    `mean_best` averages the best values over seeds and then scales them to [0, 1], as the paper
    says. `median_score` scales each seed and takes the median over the seeds in which the
    algorithms do not all tie, as its code does. Ranks are always per seed, then averaged.
    """
    if aggregate not in get_args(Aggregate):
        raise unknown("aggregate", aggregate, get_args(Aggregate))
    if best.ndim != 3 or 0 in best.shape[1:]:
        raise InputError(f"best must be [problems, algorithms, seeds], not of shape {best.shape}")
    best = np.where(np.isnan(best), np.inf, best)
    if floor is not None:
        best = np.maximum(best, floor)
    if np.isneginf(best).any():
        raise InputError("a best value of -inf cannot be scored without a floor")
    mean_rank = ranks(best).mean(axis=2)
    if aggregate == "mean_best":
        # Sorted, so that the same values in another order of seeds give the same sum, and tie.
        return _scaled((np.sort(best, axis=2) / best.shape[2]).sum(axis=2)), mean_rank
    tied = (best == best[:, :1]).all(axis=1, keepdims=True)
    skipped = tied & ~tied.all(axis=2, keepdims=True)
    return np.nanmedian(np.where(skipped, np.nan, _scaled(best)), axis=2), mean_rank


def ranks(values: Floats) -> Floats:
    """Ranks along axis 1, from 1 for the lowest; ties share the mean of theirs."""
    total = np.full(values.shape, 0.5)
    for rival in range(values.shape[1]):
        other = values[:, rival : rival + 1]
        total += (other < values) + 0.5 * (other == values)
    return total


def _scaled(values: Floats) -> Floats:
    finite = np.isfinite(values)
    low = values.min(axis=1, keepdims=True)
    high = np.where(finite, values, low).max(axis=1, keepdims=True)
    with np.errstate(invalid="ignore"):
        # Halved, because the span of two finite numbers can overflow.
        scaled = (values / 2 - low / 2) / (high / 2 - low / 2)
    return np.where(values == low, 0.0, np.where(finite, np.nan_to_num(scaled), 1.0))
