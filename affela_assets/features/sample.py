"""What the groups work on: a design, which samples can share, and one problem's values at it."""

import math
import sys
from collections.abc import Callable
from functools import cached_property, wraps
from typing import Any, TypeVar

import numpy as np

from affela_assets.core.records import Floats, Ints

T = TypeVar("T")

# The relative error that a few operations leave in a computed value.
ROUNDING = 8 * sys.float_info.epsilon


def _silent(share: float) -> None:
    pass


class Design:
    """Points `X[n, d]` in a box with a grid. Long passes over them `report` the share done.

    `columns` is X transposed, so that loops over points vectorise, and `centred` is about its
    `centre`. In `standard` each variable has the standard deviation 1, or is all zero.
    """

    def __init__(
        self, X: Floats, lower: Floats, upper: Floats, blocks: Ints, seed: int = 0
    ) -> None:
        self.X, self.lower, self.upper, self.blocks, self.seed = X, lower, upper, blocks, seed
        self.report: Callable[[float], None] = _silent
        self.memo: dict[Any, Any] = {}
        self.columns = np.array(X.T, order="C")
        # Measured from the first point, so that a constant variable centres to exactly zero.
        self.centre = X[0] + np.add.reduce(self.columns - self.columns[:, :1], 1) / len(X)
        self.centred = self.columns - self.centre[:, None]
        self.sd = np.sqrt(np.vecdot(self.centred, self.centred) / max(len(X) - 1, 1))
        self.standard = self.centred / (self.sd + (self.sd == 0))[:, None]

    @cached_property
    def correlations(self) -> Floats:
        return self.standard @ self.standard.copy().T / max(len(self.X) - 1, 1)


def per_design(function: Callable[..., T]) -> Callable[..., T]:
    """Compute `function(design, *options)` once for all the samples on that design."""

    @wraps(function)
    def remembered(design: Design, *options: Any) -> T:
        key = (function, *options)
        if key not in design.memo:
            design.memo[key] = function(design, *options)
        return design.memo[key]

    return remembered


class Sample:
    """Finite values `y[n]` at a design. `z` is y standardised, or zero if y is constant.

    `rounding` is the error that z may have from y's digits alone. If y was shifted towards zero,
    `magnitude` says how large it was before.
    """

    def __init__(self, design: Design, y: Floats, dialect: str, magnitude: float = 0.0) -> None:
        self.design = design
        self.y = y
        self.flacco = dialect == "flacco"
        self.memo: dict[Any, Floats] = {}
        self.order = y.argsort()
        self.ascending = y[self.order]
        low, high = float(self.ascending[0]), float(self.ascending[-1])
        self.constant = low == high
        if self.constant:
            self.mean, self.sd, self.z, self.rounding = low, 0.0, np.zeros(len(y)), 0.0
            return
        # Dividing by a power of two is exact, and keeps the squares of any y in range.
        unit = math.ldexp(0.5, math.frexp(max(-low, high))[1])
        raised = y / unit - low / unit
        mean = float(np.add.reduce(raised)) / len(y)
        centred = raised - mean
        sd = math.sqrt(centred.dot(centred) / (len(y) - 1))
        self.mean, self.sd, self.z = (mean + low / unit) * unit, sd * unit, centred / sd
        self.rounding = ROUNDING * (max(-low, high, magnitude) / unit) / sd

    def quantile(self, share: float) -> float:
        """Linear interpolation, rounded as R or NumPy rounds it: points are compared with it."""
        place = (len(self.y) - 1) * share
        if self.flacco:
            place = (place + 1) - 1
        index, weight = int(place), place % 1
        low, high = self.ascending.item(index), self.ascending.item(math.ceil(place))
        if low == high:
            return low
        if self.flacco or math.isinf(high - low):
            return (1 - weight) * low + weight * high
        return low + (high - low) * weight if weight < 0.5 else high - (high - low) * (1 - weight)
