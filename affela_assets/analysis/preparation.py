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
