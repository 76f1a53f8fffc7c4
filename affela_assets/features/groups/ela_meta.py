"""Meta-models (Mersmann et al., 2011): linear and quadratic regressions of y on x.

Each model spans the same functions after a shift or scaling of x, so it is fitted to
standardised variables, where the normal equations are well conditioned.
"""

from typing import NamedTuple

import numpy as np

from affela_assets.core.records import Floats
from affela_assets.features.kernels.linalg import aligned
from affela_assets.features.kernels.regression import (
    LinearModel,
    fit,
    inner_products,
    model_of,
    product_terms,
)
from affela_assets.features.sample import ROUNDING, Design, Sample, per_design
from affela_assets.features.values import CONSTANT_Y, Undefined, Value, or_reason, ratio

# Terms × points of the largest model that is fitted.
MAX_ENTRIES = 25_000_000


class _Fitted(NamedTuple):
    """The `coefficients` are for standardised x and y, in the order of the model's terms."""

    size: int  # How many terms it has, with those that depend on others.
    model: LinearModel | str  # Or why it cannot be fitted.
    adjusted_r2: Value
    coefficients: Floats


def compute(sample: Sample) -> list[Value]:
    bases, models = _models(sample.design)
    linear, quadratic, with_products, full = (_fit(sample, bases, *own) for own in models)
    return [
        linear.adjusted_r2,
        *or_reason(4, _intercept_and_slopes, sample, linear),
        with_products.adjusted_r2,
        quadratic.adjusted_r2,
        *or_reason(1, _condition, sample, quadratic),
        full.adjusted_r2,
    ]


def _intercept_and_slopes(sample: Sample, linear: _Fitted) -> list[Value]:
    (constant, *standard), noise = _by_base(sample, linear)
    slopes = [c / s * sample.sd for c, s in zip(standard, sample.design.sd.tolist(), strict=True)]
    intercept = sample.mean + constant * sample.sd - sample.design.centre.dot(slopes)
    sizes = [abs(s) if abs(c) > noise else 0.0 for s, c in zip(slopes, standard, strict=True)]
    return [intercept, min(sizes), max(sizes), _spread(sample, sizes, "slope")]


def _condition(sample: Sample, quadratic: _Fitted) -> list[Value]:
    (standard, noise), sd = _by_base(sample, quadratic), sample.design.sd.tolist()
    squares = zip(map(abs, standard[1 + len(sd) :]), sd, strict=True)
    sizes = [c / s / s if c > noise else 0.0 for c, s in squares]
    return [_spread(sample, sizes, "quadratic coefficient")]


def _spread(sample: Sample, sizes: list[float], what: str) -> Value:
    zero = CONSTANT_Y if sample.constant else f"the smallest {what} is zero, up to rounding"
    return ratio(max(sizes), min(sizes), zero)


def _fit(sample: Sample, bases: Floats, size: int, model: LinearModel | str) -> _Fitted:
    if isinstance(model, str):
        return _Fitted(size, model, adjusted_r2=model, coefficients=np.empty(0))
    n = len(sample.y)
    coefficients, squares = fit(bases, sample.z, model.first, model.second, model.factor)
    r2: Value = 1 - squares / (n - size) if n > size else _too_few(size, n)
    return _Fitted(size, model, CONSTANT_Y if sample.constant else r2, coefficients)


def _by_base(sample: Sample, fitted: _Fitted) -> tuple[list[float], float]:
    """The coefficients of a model without products, and how large rounding alone can make one."""
    if isinstance(model := fitted.model, str):
        raise Undefined(model)
    if len(fitted.coefficients) < fitted.size:
        raise Undefined("the model's terms are collinear")
    # Far from the origin, y was computed from terms that are larger than its spread.
    of_x = ROUNDING * (1 + _remoteness(sample.design)) / model.least_share
    noise = of_x + sample.rounding / model.least_share**0.5
    return fitted.coefficients[model.second.argsort()].tolist(), noise


@per_design
def _remoteness(design: Design) -> float:
    pairs = zip(design.centre.tolist(), design.sd.tolist(), strict=True)
    return max(abs(centre) / sd if sd else 0.0 for centre, sd in pairs)


def _too_few(size: int, n: int) -> str:
    return f"the model has {size:,} coefficients, too many for {n:,} points"


def _refusal(size: int, n: int) -> str | None:
    if size > n:
        return _too_few(size, n)
    if size * n > MAX_ENTRIES:
        return f"the model is too large: {size:,} terms × {n:,} points exceeds {MAX_ENTRIES:,}"
    return None


@per_design
def _models(design: Design) -> tuple[Floats, list[tuple[int, LinearModel | str]]]:
    """The bases: ones, the variables and their squares. Then, with their sizes, the linear and the
    quadratic model, and those two with their terms' products. Each begins with the smaller's terms.
    """
    n, dim = design.X.shape
    bases, counts = aligned(1 + 2 * dim, n), (1 + dim, 1 + 2 * dim)
    bases[0, :n], bases[1 : 1 + dim, :n] = 1.0, design.standard
    bases[1 + dim :, :n] = design.standard * design.standard - 1
    sizes = [1 + count * (count - 1) // 2 for count in counts]
    largest = max(
        (c for c, size in zip(counts, sizes, strict=True) if not _refusal(size, n)), default=1
    )
    # Given one array twice, NumPy takes a BLAS routine that is slow for small matrices.
    alone = bases @ bases.copy().T, np.zeros(len(bases), np.int64), np.arange(len(bases))
    paired = inner_products(bases, largest), *product_terms(largest)
    return bases, [
        (size, _refusal(size, n) or model_of(inner, first[:size], second[:size]))
        for (inner, first, second), own in ((alone, counts), (paired, sizes))
        for size in own
    ]
