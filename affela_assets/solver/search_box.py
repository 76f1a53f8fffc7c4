"""Checks of what a caller gives: bounds, points and values."""

import warnings
from numbers import Real
from typing import Any

import numpy as np

from affela_assets.core.errors import InputError
from affela_assets.core.records import Floats


def numbers(given: Any, name: str) -> Floats:
    """A new array of floats, in which None is NaN."""
    try:
        if np.iscomplexobj(given):
            raise TypeError("complex numbers have no order")
        return np.array(given, dtype=float, order="C")
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must be real numbers: {error}") from error


def whole(given: Any, name: str, least: int, most: int = 2**62) -> int:
    """`1e4` is as good as `10_000`."""
    if isinstance(given, Real) and not isinstance(given, bool):
        value: Any = given
        if least <= value <= most and value == int(value):
            return int(value)
    limit = f"to {most:,}" if most < 2**62 else "up"
    raise InputError(f"{name} must be a whole number from {least} {limit}, not {given!r}")


def read_bounds(bounds: Any) -> tuple[Floats, Floats]:
    """From a (lower, upper) pair per variable, or from scipy's `Bounds`."""
    if hasattr(bounds, "lb"):
        bounds = np.column_stack((bounds.lb, bounds.ub))
    pairs = numbers(list(bounds) if isinstance(bounds, zip) else bounds, "bounds")
    if pairs.ndim != 2 or pairs.shape[1] != 2 or not len(pairs):
        raise InputError(
            "bounds must be a (lower, upper) pair for each variable, such as [(0, 1), (-5, 5)]"
        )
    for i, (low, high) in enumerate(pairs.tolist()):
        if not 0 <= high - low < np.inf:
            raise InputError(
                f"bounds must be finite, with lower <= upper, but x[{i}] has ({low}, {high})"
            )
    return pairs[:, 0].copy(), pairs[:, 1].copy()


def read_start(x0: Any, lower: Floats, upper: Floats) -> Floats:
    x = np.atleast_1d(numbers(x0, "x0"))
    if x.shape != lower.shape:
        raise InputError(f"x0 must be one point of {len(lower)} numbers, not of shape {x.shape}")
    if not ((lower <= x) & (x <= upper)).all():
        raise InputError(f"x0 must lie within the bounds, and {x.tolist()} does not")
    return x + 0.0


def read_known(known: Any, lower: Floats, upper: Floats) -> tuple[Floats, Floats]:
    """The points that lie in the box, and their values."""
    if not (isinstance(known, tuple | list) and len(known) == 2):
        raise InputError("known must be a pair (X, y) of points and their values")
    X, y = numbers(known[0], "known points"), numbers(known[1], "known values").reshape(-1)
    if X.ndim == 1 and X.size == len(y) * len(lower) and (len(y) <= 1 or len(lower) == 1):
        X = X.reshape(len(y), len(lower))
    if X.shape != (len(y), len(lower)):
        raise InputError(
            f"known must have a row of {len(lower)} numbers for each of its {len(y)} values, "
            f"not points of shape {X.shape}"
        )
    if not np.isfinite(X).all():
        raise InputError("known points must have finite coordinates")
    inside = ((lower <= X) & (upper >= X)).all(axis=1)
    if not inside.all():
        outside = f"{(~inside).sum()} of the {len(y)} known points lie outside the bounds"
        warnings.warn(f"{outside}, and are left out", stacklevel=4)
    return X[inside] + 0.0, y[inside]  # Adding zero turns −0.0 into 0.0, which has other bytes.


def read_values(given: Any, count: int) -> list[float]:
    """What an objective returned for `count` points."""
    if given is None or isinstance(given, str | bytes):
        raise InputError(f"the objective must return a number, not {given!r}")
    y = numbers(given, "the objective's values").reshape(-1)
    if len(y) != count:
        raise InputError(f"expected one value for each of {count} points, but got {len(y)}")
    return list(y.tolist())
