"""Checks on what a caller passes, before any work is done."""

import math
import warnings
from numbers import Integral
from typing import Any, get_args

import numpy as np

from affela_assets.core.errors import InputError, unknown
from affela_assets.core.records import ConstraintValues, Floats, Ints
from affela_assets.features.names import Scaling

MAX_POINTS = 50_000
MAX_DIM = 200
# Beyond this, squared distances and their sums leave the range of a double.
MAX_COORDINATE = 1e100
# flacco's own limit. A sample with more points than this may have a cell per point.
MAX_CELLS = 25_000
MAX_BLOCKS = 1_000_000
_SCALINGS = get_args(Scaling)


def numbers(name: str, given: Any) -> Floats:
    """`given` as an array of doubles, which may share memory with it."""
    if type(given) is np.ndarray and given.dtype == np.float64:
        return given
    try:
        if hasattr(given, "isna"):  # pandas, whose own missing value NumPy cannot convert
            given = given.to_numpy(na_value=np.nan) if np.any(given.isna()) else given
        array = np.ma.asarray(given) if np.ma.isMaskedArray(given) else np.asarray(given)
        if array.dtype.kind not in "biufO":
            raise TypeError(f"its values are of type {array.dtype}")
        return np.ma.filled(array.astype(np.float64, copy=False), np.nan)
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"{name} must be a regular array of real numbers: {error}") from None


def points(given: Any) -> Floats:
    # An array's or a frame's shape is known before anything is converted.
    given = given if hasattr(given, "shape") else numbers("X", given)
    shape = tuple(given.shape)
    if len(shape) != 2 or 0 in shape:
        raise InputError(f"X must have shape (points, dimensions), not {shape}")
    if shape[0] > MAX_POINTS:
        raise InputError(f"X has {shape[0]:,} points; the limit is {MAX_POINTS:,}")
    if shape[1] > MAX_DIM:
        raise InputError(f"X has {shape[1]:,} dimensions; the limit is {MAX_DIM}")
    X = numbers("X", given)
    usable = np.abs(X) <= MAX_COORDINATE
    if np.count_nonzero(usable) < X.size:
        row, column = np.argwhere(~usable)[0]
        raise InputError(
            f"X must be finite and within ±{MAX_COORDINATE:g}, "
            f"but X[{row}, {column}] is {X[row, column]}"
        )
    return X


def values_at(X: Floats, given: Any) -> Floats:
    """One value for each of the points `X`, as a row `[1, n]`."""
    values = numbers("y", given)
    if values.shape not in ((len(X),), (len(X), 1)):
        raise InputError(
            f"y must hold one value for each of the {len(X)} points, but has shape {values.shape}"
        )
    return values.reshape(1, -1)


def columns_of(X: Floats, categories: Any) -> list[int]:
    columns = list(categories)
    if not all(
        isinstance(i, Integral) and type(i) is not bool and 0 <= int(i) < X.shape[1]
        for i in columns
    ):
        raise InputError(f"categories must list columns from 0 to {X.shape[1] - 1}, not {columns}")
    return sorted(set(columns))


def constraints_at(X: Floats, inequalities: Any, equalities: Any) -> ConstraintValues | None:
    if inequalities is None and equalities is None:
        return None
    found = []
    for name, given in (("inequalities", inequalities), ("equalities", equalities)):
        values = np.empty((len(X), 0)) if given is None else numbers(name, given)
        if values.ndim not in (1, 2) or len(values) != len(X):
            raise InputError(
                f"{name} must have a row for each of the {len(X)} points, not shape {values.shape}"
            )
        found.append(values.reshape(len(X), -1))
    return ConstraintValues(found[0], found[1])


def per_axis(name: str, given: Any, dim: int) -> Floats:
    if type(given) in (int, float) and abs(given) <= MAX_COORDINATE:
        return np.full(dim, float(given))
    array = numbers(name, given)
    if array.shape not in ((), (1,), (dim,)) or not (np.abs(array) <= MAX_COORDINATE).all():
        raise InputError(
            f"{name} must be one number or {dim} of them, finite and within "
            f"±{MAX_COORDINATE:g}, not {given!r}"
        )
    return np.full(dim, array)


def box(X: Floats, lower: Any, upper: Any) -> tuple[Floats | None, Floats | None]:
    """The bounds that were given, one per axis, once they are known to hold every point."""
    low = None if lower is None else per_axis("lower", lower, X.shape[1])
    high = None if upper is None else per_axis("upper", upper, X.shape[1])
    if low is not None and high is not None and np.count_nonzero(low > high):
        raise InputError(f"lower exceeds upper on axis {np.argmax(low > high)}")
    for name, bound, beyond in (("lower", low, np.less), ("upper", high, np.greater)):
        if bound is not None and np.count_nonzero(outside := beyond(X, bound)):
            row, column = np.argwhere(outside)[0]
            raise InputError(
                f"X[{row}, {column}] is {X[row, column]}, beyond the {name} bound {bound[column]}"
            )
    return low, high


def box_or_extremes(X: Floats, lower: Any, upper: Any) -> tuple[Floats, Floats]:
    low, high = box(X, lower, upper)
    return X.min(axis=0) if low is None else low, X.max(axis=0) if high is None else high


def grid(blocks: Any, n: int, dim: int) -> Ints:
    """Blocks per axis: those given, or a number that suits `n` points."""
    if blocks is None:
        return np.full(dim, default_blocks(n, dim))
    if type(blocks) is int and 1 <= blocks <= MAX_BLOCKS:
        return np.full(dim, blocks)
    given = per_axis("blocks", blocks, dim)
    if given.min() < 1 or given.max() > MAX_BLOCKS or (given % 1).any():
        raise InputError(f"blocks must be whole numbers from 1 to {MAX_BLOCKS:,}, not {blocks!r}")
    return given.astype(np.int64)


def advised_blocks(n: int, dim: int) -> int:
    """pflacco's choice, which swaps the base and the exponent of the number of cells."""
    blocks = 1
    while 3 * max(dim, 2) ** (blocks + 1) < n:
        blocks += 1
    return blocks


def default_blocks(n: int, dim: int) -> int:
    """pflacco's choice where it accepts its own; else up to 3, with no more cells than points."""
    blocks = advised_blocks(n, dim)
    if blocks >= 3 and blocks**dim <= max(MAX_CELLS, n):
        return blocks
    return next((fewer for fewer in (3, 2) if fewer**dim <= n), 1)


def grid_too_large(blocks: Ints, n: int) -> str | None:
    limit = max(MAX_CELLS, n)
    if math.prod(blocks.tolist()) <= limit:
        return None
    return f"the grid has more than {limit:,} cells, too many for {n:,} points; use fewer blocks"


def check_scaling(scaling: object) -> None:
    if scaling not in _SCALINGS:
        raise unknown("scaling", scaling, _SCALINGS)


def warn_of_non_finite(Y: Floats, depth: int = 3) -> None:
    """One warning that counts the rows which will be left out of the samples `Y[m, n]`."""
    missing = ~np.isfinite(Y)
    if np.count_nonzero(missing):
        among = f", in {missing.any(axis=1).sum()} of {len(Y)} samples" if len(Y) > 1 else ""
        message = f"left out {missing.sum()} of {Y.size} rows whose y is not finite{among}"
        warnings.warn(message, stacklevel=depth)
