"""From pflacco's arguments to affela's, and from affela's values to pflacco's dictionaries."""

import time
import warnings
from collections.abc import Callable, Sequence
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.random import RandomState
from numpy.typing import ArrayLike

from affela_assets.core.errors import InputError, unknown
from affela_assets.core.records import Floats, Ints
from affela_assets.features import engine, inputs
from affela_assets.features.api import Features
from affela_assets.features.objective.counted import CountedFunction
from affela_assets.features.progress import Progress
from affela_assets.features.sample import Sample
from affela_assets.features.values import Value, or_reason

Function = Callable[[Floats], Any]


def whole(name: str, given: object, least: int = 1) -> int:
    if not isinstance(given, Integral) or int(given) < least:
        raise InputError(f"{name} must be a whole number of at least {least}, not {given!r}")
    return int(given)


def within(name: str, given: object, least: float, most: float = np.inf) -> float:
    if not isinstance(given, Real) or not least <= float(given) <= most:
        raise InputError(f"{name} must be a number from {least:g} to {most:g}, not {given!r}")
    return float(given)


def shares(name: str, given: ArrayLike) -> list[float]:
    if not (listed := inputs.numbers(name, given).ravel().tolist()):
        raise InputError(f"{name} is empty")
    return [within(name, share, 0, 1) for share in listed]


def one_of(name: str, given: object, choices: Sequence[object]) -> None:
    if given not in choices:
        raise unknown(name, given, choices)


def generator(seed: int | None) -> RandomState:
    """pflacco's stream for this seed, or NumPy's global one. That is never seeded anew."""
    if seed is None:
        return RandomState(np.random.get_bit_generator())  # type: ignore[attr-defined]
    return RandomState(whole("seed", seed, 0))


def box(dim: int, lower_bound: ArrayLike, upper_bound: ArrayLike) -> tuple[Floats, Floats]:
    lower = inputs.per_axis("lower_bound", lower_bound, whole("dim", dim))
    upper = inputs.per_axis("upper_bound", upper_bound, dim)
    if not (lower < upper).all():
        raise InputError("each lower_bound must be smaller than its upper_bound")
    return lower, upper


def counted(
    f: Function, dim: int, lower_bound: ArrayLike, upper_bound: ArrayLike, minimize: bool = True
) -> CountedFunction:
    if not callable(f):
        raise InputError(f"f must be a function of one point, not {type(f).__name__}")
    return CountedFunction(f, *box(dim, lower_bound, upper_bound), 1 if minimize else -1)


def sample_of(
    X: ArrayLike, y: ArrayLike, minimize: bool = True, grid: tuple[Any, Any, Any] = (None, None, 1)
) -> Sample:
    """`grid` has the lower bounds, the upper bounds and the blocks."""
    points = inputs.points(X)
    Y = inputs.values_at(points, y) * (1 if minimize else -1)
    inputs.warn_of_non_finite(Y, depth=4)
    with np.errstate(all="ignore"):
        for _, sample in engine.Request(points, Y, "none", *grid, seed=0).samples("pflacco"):
            sample.design.report = Progress(["distances"])
            return sample
    raise InputError(engine.NO_POINTS)


def grid_of(
    X: ArrayLike, lower_bound: ArrayLike, upper_bound: ArrayLike, blocks: Any, force: bool
) -> tuple[Floats, Floats, Ints]:
    """Without `force`, pflacco refuses a grid that is finer than it advises, or too coarse."""
    n, dim = inputs.points(X).shape
    advised = inputs.advised_blocks(n, dim)
    chosen = inputs.grid(max(advised, 2) if blocks is None else blocks, n, dim)
    if blocks is not None and chosen.max() > advised:
        advice = f"pflacco advises at most {advised} blocks on an axis for {n} points"
        if not force:
            raise InputError(f"{advice}; use fewer blocks, or force=True")
        warnings.warn(advice, stacklevel=3)
    if chosen.min() <= 2 and not force:
        raise InputError("the cell groups need more than 2 blocks on every axis, or force=True")
    return *box(dim, lower_bound, upper_bound), chosen


def features(
    names: Sequence[str],
    compute: Callable[[], list[Value]],
    f: CountedFunction | None = None,
    count_key: str = "additional_function_eval",
) -> Features:
    """The values by name, then the evaluations of `f`, and the seconds that it all took."""
    start, group = time.perf_counter(), names[0].partition(".")[0]
    with np.errstate(all="ignore"):
        values = or_reason(len(names), compute)
    found = Features.of(engine.collect([(0, values)], 1, list(names)), names)
    if f:
        found[f"{group}.{count_key}"] = f.evaluations
    found[f"{group}.costs_runtime"] = time.perf_counter() - start
    return found
