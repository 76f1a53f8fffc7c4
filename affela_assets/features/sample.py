"""What the groups work on: a design, which samples can share, and one problem's values at it."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, wraps
from typing import Any, TypeVar

import numpy as np

from affela_assets.core.records import Floats, Ints

T = TypeVar("T")


@dataclass(eq=False)
class Design:
    """Points `X[n, d]` in a box with a grid. `shared` says that several samples will use them."""

    X: Floats
    lower: Floats
    upper: Floats
    blocks: Ints
    seed: int = 0
    shared: bool = False
    memo: dict[Any, Any] = field(default_factory=dict, init=False, repr=False)

    @cached_property
    def columns(self) -> Floats:
        """`X` transposed, so that loops over points vectorise."""
        return np.array(self.X.T, order="C")

    @cached_property
    def centre(self) -> Floats:
        # Measured from the first point, so that a constant variable centres to exactly zero.
        return self.X[0] + (self.columns - self.columns[:, :1]).mean(axis=1)

    @cached_property
    def centred(self) -> Floats:
        return self.columns - self.centre[:, None]

    @cached_property
    def scatter(self) -> Floats:
        return self.centred @ self.centred.T

    @cached_property
    def sd(self) -> Floats:
        return np.sqrt(self.scatter.diagonal() / max(len(self.X) - 1, 1))

    @cached_property
    def standard(self) -> Floats:
        """`[d, n]`: each variable with mean 0 and standard deviation 1, or all zero."""
        return self.centred / np.where(self.sd > 0, self.sd, 1.0)[:, None]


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
    """Finite values `y[n]` at a design. `z` is y standardised, or zero if y is constant."""

    def __init__(self, design: Design, y: Floats, dialect: str) -> None:
        self.design = design
        self.y = y
        self.flacco = dialect == "flacco"
        self.ascending = np.sort(y)
        low, high = float(self.ascending[0]), float(self.ascending[-1])
        self.constant = low == high
        if self.constant:
            self.mean, self.sd, self.z = low, 0.0, np.zeros(len(y))
            return
        # Dividing by a power of two is exact, and keeps the squares of any y in range.
        unit = math.ldexp(0.5, math.frexp(max(-low, high))[1])
        raised = y / unit - low / unit
        mean = raised.sum() / len(y)
        centred = raised - mean
        sd = math.sqrt(centred @ centred / (len(y) - 1))
        self.mean, self.sd, self.z = (mean + low / unit) * unit, sd * unit, centred / sd

    def quantile(self, share: float) -> float:
        """Linear interpolation, rounded as R or NumPy rounds it: points are compared with it."""
        place = (len(self.y) - 1) * share
        if self.flacco:
            place = (place + 1) - 1
        index, weight = int(place), place % 1
        low, high = self.ascending[index], self.ascending[math.ceil(place)]
        if low == high:
            return low
        if self.flacco or math.isinf(high - low):
            return (1 - weight) * low + weight * high
        return low + (high - low) * weight if weight < 0.5 else high - (high - low) * (1 - weight)
