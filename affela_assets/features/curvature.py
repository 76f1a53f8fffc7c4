"""The feature set `curvature`: conditioning and separability, read from fitted quadratics."""

from dataclasses import dataclass
from itertools import product
from typing import ClassVar

import numpy as np

from affela_assets.core.records import FeatureBatch, Floats, SampleBatch
from affela_assets.features import inputs
from affela_assets.features.engine import collect
from affela_assets.features.scaling import scale_values
from affela_assets.features.values import Undefined, Value, or_reason

MAX_DIM = 40
_PARTS = ("all", "best")
_RESPONSES = ("value", "log", "rank")
_MEASURES = ("misfit", "interaction", "additive", "off_diagonal", "condition", "lead", "convexity")
# Ratios are cut off here, above the rounding error of an exact fit.
_TINY = 1e-12


@dataclass(frozen=True)
class Curvature:
    """Quadratics through all points and through the best quarter, for y, its log and its ranks."""

    version: ClassVar[int] = 1

    def names(self) -> list[str]:
        return [".".join(("curvature", *name)) for name in product(_PARTS, _RESPONSES, _MEASURES)]

    def compute(self, batch: SampleBatch) -> FeatureBatch:
        X, Y = inputs.points(batch.X), inputs.numbers("Y", batch.Y)
        inputs.warn_of_non_finite(Y)
        X = (X - batch.lower) / np.where(batch.upper > batch.lower, batch.upper - batch.lower, 1)
        return collect(enumerate(_of_both_parts(X, y) for y in Y), len(Y), self.names())


def _of_both_parts(X: Floats, y: Floats) -> list[Value]:
    least, finite = 2 * _terms(X.shape[1]), np.flatnonzero(np.isfinite(y))
    best = finite[np.argsort(y[finite], kind="stable")[: max(len(finite) // 4, least)]]
    values: list[Value] = []
    for rows in (finite, best):
        values += or_reason(len(_RESPONSES) * len(_MEASURES), _describe, X[rows], y[rows], least)
    return values


def _terms(dim: int) -> int:
    """The coefficients of the larger model: a full quadratic, or a quartic per coordinate."""
    return max((dim + 1) * (dim + 2) // 2, 4 * dim + 1)


def _responses(y: Floats) -> Floats:
    """`[n, response]`, each with mean 0 and variance 1."""
    value = scale_values(y, "minmax")
    log = np.log(value + np.quantile(value[value > 0], 0.05))
    columns = np.column_stack([value, log, scale_values(y, "rank")])
    return (columns - columns.mean(axis=0)) / columns.std(axis=0)


def _fit(terms: list[Floats], Y: Floats) -> tuple[Floats, Floats]:
    """The coefficients after the intercept, and each response's residual variance."""
    design = np.column_stack([np.ones(len(Y)), *terms])
    coefficients, squares, rank, _ = np.linalg.lstsq(design, Y)
    if rank < design.shape[1]:
        raise Undefined("the points take too few distinct positions to fit the models")
    return coefficients[1:], np.maximum(squares / (len(Y) - rank), _TINY)


def _describe(X: Floats, y: Floats, least: int) -> list[Value]:
    """Every measure, for each response in turn."""
    n, dim = X.shape
    if not 2 <= dim <= MAX_DIM:
        raise Undefined(f"it takes from 2 to {MAX_DIM} dimensions")
    if n < least:
        raise Undefined(f"it takes at least {least} points in {dim} dimensions")
    if y.min() == y.max():
        raise Undefined("y is constant on these points")
    X, Y = 2 * (X - X.mean(axis=0)), _responses(y)
    squares, (i, j) = X * X, np.triu_indices(dim, 1)
    coefficients, full = _fit([X, squares, X[:, i] * X[:, j]], Y)
    diagonal, quartic = (
        _fit(terms, Y)[1] for terms in ([X, squares], [X, squares, squares * X, squares * squares])
    )
    # The floor gives a plane, whose second-order terms are rounding errors, the spectrum of a ball.
    own, mixed = coefficients[dim : 2 * dim].T + _TINY, coefficients[2 * dim :].T / 2
    hessians = own[:, :, None] * np.eye(dim)
    hessians[:, i, j] = hessians[:, j, i] = mixed
    spectrum = np.linalg.eigvalsh(hessians)
    sizes = np.sort(np.abs(spectrum)).clip(_TINY)
    measures = [
        np.log10(full),
        np.log10(diagonal / full),
        np.log10(quartic / full),
        2 * (mixed**2).sum(axis=1) / (sizes**2).sum(axis=1),
        np.log10(sizes[:, -1] / sizes[:, 0]),
        np.log10(sizes[:, -1] / sizes[:, -2]),
        spectrum.sum(axis=1) / sizes.sum(axis=1),
    ]
    return np.column_stack(measures).ravel().tolist()
