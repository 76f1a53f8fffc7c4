"""Samples for the features' tests, and a comparison that names what differs."""

import math

import numpy as np

from affela_assets.features.names import CELL_GROUPS, NAMES

DIALECTS = tuple(NAMES)
NON_CELL = tuple(group for group in NAMES["pflacco"] if group not in CELL_GROUPS)


def rugged(n, dim, seed=0):
    """Uniform points in ±5 on a tilted bowl with ripples."""
    generator = np.random.default_rng(seed)
    X = generator.uniform(-5, 5, (n, dim))
    shifted = (X - generator.uniform(-3, 3, dim)) @ generator.normal(size=(dim, dim))
    return X, (shifted**2).sum(axis=1) + 10 * np.cos(3 * X).sum(axis=1) + 10 * dim


def differences(found, expected, skip=(), tolerance=1e-6):
    """`name -> (found, expected)` beyond the relative tolerance. None and ±inf count as NaN."""
    wrong = {}
    for name, value in expected.items():
        if name.startswith(tuple(skip)):
            continue
        if value is None or not math.isfinite(value):
            same = math.isnan(found[name])
        elif value == 0:  # Nothing is relative to 0, such as the skewness of ranks.
            same = abs(found[name]) < np.finfo(float).eps
        else:
            same = math.isclose(found[name], value, rel_tol=tolerance)
        if not same:
            wrong[name] = (found[name], value)
    return wrong


def cell_of(X, blocks):
    """Each point's cell in a grid over ±5."""
    return np.unique(np.floor((X + 5) / 10 * blocks), axis=0, return_inverse=True)[1]


def has_sparse_cell(X, blocks):
    """pflacco's fit to a cell of d points or fewer is made of rounding errors."""
    return np.bincount(cell_of(X, blocks)).min() <= X.shape[1]
