"""Scores a portfolio's runs: normalised precision (Seiler et al., 2024) and mean rank.

Floor: values below it count as equal to it, so algorithms that all solved a problem tie.
Ties: only equal values tie. They share the mean of their ranks; when all tie, all score 0.
Failures: +inf and NaN rank last and score 1; the finite values are scaled among themselves.
"""

from typing import Literal, get_args

import numpy as np

from affela_assets.core.errors import InputError, unknown
from affela_assets.core.records import Floats

Aggregate = Literal["mean_best", "median_score"]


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
