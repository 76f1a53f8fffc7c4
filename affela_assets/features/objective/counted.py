"""The function that these groups call, and the summary that several of them give."""

from collections.abc import Callable
from typing import Any

import numpy as np

from affela_assets.core.records import Floats
from affela_assets.features.values import Value, explained, mean_and_sd

FAILED = "the objective is not finite at the points that this feature needs"


class CountedFunction:
    """`function(x[d]) -> y` in a box, times `sign`. `evaluations` counts the points."""

    def __init__(
        self, function: Callable[[Floats], Any], lower: Floats, upper: Floats, sign: int = 1
    ) -> None:
        self._function, self._sign = function, sign
        self.lower, self.upper, self.dim, self.evaluations = lower, upper, len(lower), 0

    def __call__(self, x: Floats) -> float:
        self.evaluations += 1
        return self._sign * np.asarray(self._function(np.array(x)), dtype=float).item()

    def at(self, X: Floats) -> Floats:
        return np.array([self(x) for x in X])

    @property
    def bounds(self) -> list[tuple[float, float]]:
        return list(zip(self.lower.tolist(), self.upper.tolist(), strict=True))


def seven_numbers(values: Floats, if_none: str) -> list[Value]:
    """The least, lower quartile, mean, median, upper quartile, greatest and standard deviation."""
    if not len(values):
        return [if_none] * 7
    least, lower, median, upper, most = np.quantile(values, [0, 0.25, 0.5, 0.75, 1]).tolist()
    mean, sd = mean_and_sd(values)
    return [least, lower, mean, median, upper, most, *explained([sd], "there is only one value")]
