"""`ela_curv` (Mersmann et al., 2011): numerical gradients and Hessians at points of the sample."""

import math
import warnings

import numpy as np
from numpy.random import RandomState

from affela_assets.core.records import Floats
from affela_assets.features.objective.counted import CountedFunction, seven_numbers
from affela_assets.features.sample import ROUNDING
from affela_assets.features.values import Value

NAMES = tuple(
    f"ela_curv.{measure}.{statistic}"
    for measure in ("grad_norm", "grad_scale", "hessian_cond")
    for statistic in ("min", "lq", "mean", "med", "uq", "max", "sd", "nas")
)
_NO_RATIO = "at every point a derivative is zero, up to rounding, or cannot be estimated"
# A Hessian below this share of f is a plane's: the least step magnifies rounding that much.
_PLANE = 1e-9


def compute(
    f: CountedFunction, X: Floats, random: RandomState, points: int, corrected: bool = False
) -> list[Value]:
    """Unless `corrected`, with pflacco's two slips: `grad_norm` repeats `grad_scale`, and the three
    measures are dealt into three groups by point, so that each group holds all of them.
    """
    rows = random.choice(len(X), min(points, len(X)), replace=False)
    norm, scale, condition = np.array([_at(f, x) for x in X[rows]]).T
    if corrected:
        measures = np.array([norm, scale, condition])
    else:
        measures = np.column_stack([scale, scale, condition]).reshape(3, -1)
    values: list[Value] = []
    for own in measures:
        values += *seven_numbers(own[np.isfinite(own)], _NO_RATIO), 1 - np.isfinite(own).mean()
    return values


def _at(f: CountedFunction, x: Floats) -> tuple[float, float, float]:
    """The gradient's length and its greatest component over its least; the Hessian's condition."""
    from numdifftools import Gradient, Hessian

    largest = 0.0

    def watched(point: Floats) -> float:
        nonlocal largest
        value = f(point)
        largest = max(largest, abs(value)) if math.isfinite(value) else largest
        return value

    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "All-NaN")  # Where every step fails, the ratio is NaN.
        slopes, hessian = np.abs(Gradient(watched)(x)).ravel(), np.atleast_2d(Hessian(watched)(x))
    noise, condition = ROUNDING * largest, math.nan
    if np.isfinite(hessian).all():
        sizes = np.abs(np.linalg.eigvalsh(hessian))
        if sizes.min() > noise and sizes.max() > _PLANE * largest:
            condition = sizes.max() / sizes.min()
    scale = slopes.max() / slopes.min() if slopes.min() > noise else math.nan
    return math.hypot(*slopes), scale, condition
