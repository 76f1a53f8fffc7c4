"""`design`: where to evaluate a function first."""

from typing import Any, get_args

import numpy as np

from affela_assets.core.errors import InputError, unknown
from affela_assets.problems import sampling
from affela_assets.solver.arguments import whole
from affela_assets.solver.space import Space

MOST_NUMBERS = 100_000_000


def design(bounds: Any, n: int, kind: sampling.DesignKind = "lhs", seed: int = 0) -> Any:
    """`n` points `X[n, d]` within `bounds`: a Latin hypercube, Sobol points or uniform ones."""
    space = Space(bounds)
    lower, upper, log = space.lower - space.whole / 2, space.upper + space.whole / 2, space.log
    if kind not in get_args(sampling.DesignKind):
        raise unknown("design", kind, get_args(sampling.DesignKind))
    n = whole(n, "the number of points", 1)
    if n * len(lower) > MOST_NUMBERS:
        raise InputError(f"a design has at most {MOST_NUMBERS:,} numbers, not {n * len(lower):,}")
    unit = sampling.design(kind, n, len(lower), whole(seed, "seed", 0, 2**128))
    X = lower + unit * (upper - lower)
    X[:, log] = lower[log] ** (1 - unit[:, log]) * upper[log] ** unit[:, log]
    X = np.where(space.whole, X.round(), X) + 0.0
    return space.listed(X.clip(space.lower, space.upper))
