"""Imputation and scaling, fitted on the training rows and applied to both sides."""

import numpy as np

from affela_assets.core.records import Floats

# scikit-learn's trees hold features as float32, and sum them to look for infinities.
_LARGEST = 1e30


def impute(train: Floats, test: Floats) -> tuple[Floats, Floats]:
    """Replace NaN and ±inf by the column's training mean, or by 0 where it has none."""
    known, test_known = np.isfinite(train), np.isfinite(test)
    train, test = train.clip(-_LARGEST, _LARGEST), test.clip(-_LARGEST, _LARGEST)
    if known.all() and test_known.all():
        return train, test
    means = train.sum(axis=0, where=known) / np.maximum(known.sum(axis=0), 1)
    return np.where(known, train, means), np.where(test_known, test, means)


def impute_and_scale(train: Floats, test: Floats) -> tuple[Floats, Floats]:
    """Impute, then map each training column onto [0, 1]. A constant column becomes 0."""
    train, test = impute(train, test)
    low, span = train.min(axis=0), np.ptp(train, axis=0)
    span = np.where(span > 0, span, np.inf)
    return (train - low) / span, ((test - low) / span).clip(-_LARGEST, _LARGEST)


def quantiles(train: Floats, test: Floats) -> tuple[Floats, Floats]:
    """Each value's quantile in its training column, so that heavy tails do not rule a model.

    Missing values sit at the median. Values beyond the training range add up to 1 more.
    """
    columns = np.ascontiguousarray(train.T)
    placed, test_placed = np.full(columns.shape, 0.5), np.full(test.shape, 0.5)
    for column, values in enumerate(columns):
        known = np.isfinite(values)
        levels, level, counts = np.unique(values[known], return_inverse=True, return_counts=True)
        if len(levels) > 1:
            middles = (np.cumsum(counts) - counts / 2) / counts.sum()
            placed[column, known] = middles[level]
            known = np.isfinite(test[:, column])
            new = test[known, column]
            beyond = (new - new.clip(levels[0], levels[-1])) / (levels[-1] - levels[0])
            test_placed[known, column] = np.interp(new, levels, middles) + beyond.clip(-1, 1)
    return np.ascontiguousarray(placed.T), test_placed
