"""Seeded designs in the unit cube."""

import warnings
from typing import Literal

import numpy as np

from affela_assets.core.records import Floats

DesignKind = Literal["lhs", "sobol", "uniform"]


def design(kind: DesignKind, n: int, dim: int, seed: int) -> Floats:
    """`n` points `[n, dim]`: a jittered Latin hypercube, scrambled Sobol points, or uniform."""
    rng = np.random.default_rng(seed)
    if kind == "sobol":
        from scipy.stats import qmc

        with warnings.catch_warnings():
            # Studies size samples by dimension, which is rarely the power of two that SciPy likes.
            warnings.filterwarnings("ignore", "The balance properties")
            return qmc.Sobol(dim, rng=rng).random(n)
    points = rng.random((n, dim))
    if kind == "uniform":
        return points
    strata = rng.permuted(np.tile(np.arange(n)[:, None], dim), axis=0)
    return (strata + points) / n
