"""Meta-models (Mersmann et al., 2011): linear and quadratic regressions of y on x.

Each model spans the same functions after a shift or scaling of x, so it is fitted to
standardised variables, where the normal equations are well conditioned.
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg.lapack import dpotrs, dpstrf

from affela_assets.core.records import Floats, Ints
from affela_assets.features.sample import Design, Sample, per_design
from affela_assets.features.values import CONSTANT_Y, Value, ratio

# Terms × points of the largest model that is built: 200 MB.
MAX_ENTRIES = 25_000_000
# A term is left out when the others explain all but this share of its sum of squares.
_DEPENDENT = 1e-13


@dataclass(frozen=True)
class _Model:
    """`terms[p, n]`, the intercept first; those that are independent; their Cholesky factor."""

    terms: Floats
    independent: Ints
    factor: Floats
    norms: Floats


def compute(sample: Sample) -> list[Value]:
    design, dim = sample.design, sample.design.X.shape[1]
    linear, linear_fit = _fit(sample, squares=False, products=False)
    quadratic, quadratic_fit = _fit(sample, squares=True, products=False)
    zero = CONSTANT_Y if sample.constant else "the smallest coefficient is zero"
    if isinstance(linear, str):
        coefficients: list[Value] = [linear] * 4
    else:
        slopes = linear[1:] / design.sd * sample.sd
        least, most = np.abs(slopes).min(), np.abs(slopes).max()
        intercept = sample.mean + linear[0] * sample.sd - slopes @ design.centre
        coefficients = [intercept, least, most, ratio(most, least, zero)]
    if isinstance(quadratic, str):
        condition: Value = quadratic
    else:
        curvatures = np.abs(quadratic[1 + dim :]) / design.sd**2
        condition = ratio(curvatures.max(), curvatures.min(), zero)
    return [
        linear_fit,
        *coefficients,
        _fit(sample, squares=False, products=True)[1],
        quadratic_fit,
        condition,
        _fit(sample, squares=True, products=True)[1],
    ]


def _fit(sample: Sample, squares: bool, products: bool) -> tuple[Floats | str, Value]:
    """The coefficients for standardised x and y, and the adjusted R²."""
    model = _model(sample.design, squares, products)
    if isinstance(model, str):
        return model, model
    (size, n), used = model.terms.shape, model.independent
    moments = (model.terms @ sample.z)[used] / model.norms
    coefficients = np.zeros(size)
    coefficients[used] = dpotrs(model.factor, moments, lower=1)[0] / model.norms
    # From the residuals, whose length is wrong only by the square of the coefficients' error.
    residuals = sample.z - coefficients @ model.terms
    if sample.constant:
        fit: Value = CONSTANT_Y
    else:
        fit = 1 - residuals @ residuals / (n - size) if n > size else _too_few(size, n)
    return coefficients if len(used) == size else "the model's terms are collinear", fit


def _too_few(size: int, n: int) -> str:
    return f"the model has {size:,} coefficients, too many for {n:,} points"


@per_design
def _model(design: Design, squares: bool, products: bool) -> _Model | str:
    n, dim = design.X.shape
    base = 2 * dim if squares else dim
    size = 1 + base + (base * (base - 1) // 2 if products else 0)
    if size > n:
        return _too_few(size, n)
    if size * n > MAX_ENTRIES:
        return f"the model is too large: {size:,} terms × {n:,} points exceeds {MAX_ENTRIES:,}"
    terms = np.empty((size, n))
    terms[0], terms[1 : 1 + dim] = 1.0, design.standard
    if squares:
        terms[1 + dim : 1 + base] = design.standard**2 - 1
    filled = 1 + base
    for i in range(1, base if products else 0):
        np.multiply(terms[i], terms[i + 1 : 1 + base], out=terms[filled : filled + base - i])
        filled += base - i
    gram = terms @ terms.T
    # A term that is zero but for rounding must not be blown up into a regressor.
    norms = np.sqrt(np.maximum(gram.diagonal(), 1e-6))
    gram /= norms
    gram /= norms[:, None]
    factor, pivots, rank, _ = dpstrf(gram.T, tol=_DEPENDENT, lower=1, overwrite_a=1)
    used = pivots[:rank].astype(np.int64) - 1
    return _Model(terms, used, np.asfortranarray(factor[:rank, :rank]), norms[used])
