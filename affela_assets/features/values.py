"""A feature's value is a number, or a sentence that says why there is none."""

import math
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from affela_assets.core.records import Floats

Value = float | str

CONSTANT_Y = "y is constant"


class Undefined(Exception):
    """No feature of a group has a value; the message says why."""


def or_reason(count: int, compute: Callable[..., list[Value]], *arguments: Any) -> list[Value]:
    """The `count` values of `compute(*arguments)` or, if they are undefined, why for each."""
    try:
        return compute(*arguments)
    except Undefined as why:
        return [str(why)] * count


def explained(numbers: Iterable[float], reason: str) -> list[Value]:
    """`numbers`, with `reason` in the place of each that is not finite."""
    return [number if math.isfinite(number) else reason for number in numbers]


def ratio(above: Value, below: Value, if_zero: str) -> Value:
    if isinstance(above, str):
        return above
    if isinstance(below, str):
        return below
    return above / below if below else if_zero


def mean_and_sd(numbers: Floats) -> tuple[float, float]:
    """The mean and the n − 1 standard deviation, NaN where there are too few numbers."""
    count = len(numbers)
    mean = np.add.reduce(numbers) / count
    centred = numbers - mean
    return mean, math.sqrt(centred.dot(centred) / (count - 1)) if count > 1 else math.nan
