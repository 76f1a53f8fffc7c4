"""Linear models per cell (Kerschke, 2017): how the fitted gradient varies over the grid."""

import numpy as np

from affela_assets.core.jit import kernel
from affela_assets.core.records import Bools, Floats, Ints
from affela_assets.features.cells import filled
from affela_assets.features.linalg import orthonormalise
from affela_assets.features.sample import Design, Sample, per_design
from affela_assets.features.values import Undefined, Value, explained, mean_and_sd, ratio

FLAT = "a cell's gradient has a zero component, as when it has one point or its y is constant"
ONE_CELL = "only one cell can be fitted"
ALIKE = "a component of the gradient is the same in every cell"
# Squared lengths below this share of their scale are rounding.
_ROUNDING = 1e-24


def compute(sample: Sample) -> list[Value]:
    cells, unit = filled(sample.design), sample.sd or 1.0
    weights, fitted = _estimators(sample.design, sample.flacco)
    y = sample.y[cells.order]
    # Measured from the cell's first value, so that a flat cell's gradient is exactly zero.
    rise = (y - y[cells.edges[:-1]].repeat(cells.sizes)) / unit
    gradients = np.add.reduceat(weights * rise, cells.edges[:-1], axis=1).compress(fitted, axis=1)
    lengths, sizes = np.sqrt((gradients * gradients).sum(axis=0)), np.abs(gradients)
    directions, ratios = gradients / lengths, sizes.max(axis=0) / sizes.min(axis=0)
    if sample.flacco and not lengths.all():  # flacco passes over flat cells; pflacco gives NaN
        directions, ratios = directions[:, lengths > 0], ratios[lengths > 0]
    raw, normed = _summary(gradients, unit, sample.flacco), _summary(directions, 1, sample.flacco)
    mean_length, sd_length = mean_and_sd(lengths)
    return [
        raw[0],
        normed[0],
        *explained([mean_length * unit, sd_length * unit], ONE_CELL),
        raw[1],
        normed[1],
        *explained(mean_and_sd(ratios), ONE_CELL if np.isfinite(ratios).sum() == 1 else FLAT),
        raw[2],
        normed[2],
        raw[3],
        normed[3],
    ]


def _summary(vectors: Floats, unit: float, flacco: bool) -> list[Value]:
    """Of `[d, cells]`: the mean's length, mean correlation, and the sds' ratio and mean."""
    dim, count = vectors.shape
    mean = vectors.sum(axis=1) / count
    length = np.sqrt(mean.dot(mean))
    if np.isnan(length):
        return [FLAT] * 4
    if count == 1:
        return [length * unit, ONE_CELL, ONE_CELL, ONE_CELL]
    centred = vectors - mean[:, None]
    variances = (centred * centred).sum(axis=1) / (count - 1)
    varying = variances > _ROUNDING * length**2
    sds = np.sqrt(variances) * varying
    used = np.count_nonzero(varying)
    if used < 2 or (used < dim and not flacco):
        correlation: Value = ALIKE if dim > 1 else "one variable has no correlations"
    else:
        # The variance of a sum of standardised variables is the sum of their correlations.
        summed = np.where(varying, 1 / sds, 0.0) @ centred
        correlation = (summed @ summed / (count - 1) - used) / (used * (used - 1))
    return [length * unit, correlation, ratio(sds.max(), sds.min(), ALIKE), sds.sum() / dim * unit]


@per_design
def _estimators(design: Design, flacco: bool) -> tuple[Floats, Bools]:
    """Weights that turn a cell's y into its gradient, and the cells that the dialect fits."""
    cells, dim = filled(design), design.X.shape[1]
    if cells.sizes.max() <= dim:
        raise Undefined(f"no cell has more than {dim} points")
    weights, ranks = _pseudoinverses(cells.columns, cells.edges)
    fitted = ranks >= (dim if flacco else 0)
    if not fitted.any():
        raise Undefined("every cell's points lie in a plane")
    return weights, fitted


@kernel
def _pseudoinverses(columns: Floats, edges: Ints) -> tuple[Floats, Ints]:
    """The pseudoinverse of each cell's centred points, side by side as `[d, n]`, and its rank.

    With the points = C·B for orthonormal rows B, and Cᵀ = T·Q likewise, it is Bᵀ·T⁻ᵀ·Q.
    """
    dim, n = columns.shape
    weights, ranks = np.zeros((dim, n)), np.zeros(len(edges) - 1, np.int64)
    points, C, B, T = (
        np.empty((n, dim)),
        np.empty((n, dim)),
        np.empty((dim, dim)),
        np.empty((dim, dim)),
    )
    for c in range(len(ranks)):
        start, size, squares = edges[c], edges[c + 1] - edges[c], 0.0
        if size == 1:
            continue
        for k in range(dim):
            mean = 0.0
            for i in range(size):
                points[i, k] = columns[k, start + i] - columns[k, start]
                mean += points[i, k] / size
            for i in range(size):
                points[i, k] -= mean
                squares += points[i, k] ** 2
        most = min(dim, size - 1)
        ranks[c] = rank = orthonormalise(points[:size], B[:most], C, _ROUNDING * squares)
        transposed, Q = np.empty((rank, size)), np.zeros((rank, size))
        for r in range(rank):
            for i in range(size):
                transposed[r, i] = C[i, r]
        orthonormalise(transposed, Q, T, 0.0)
        for r in range(rank - 1, -1, -1):
            for i in range(size):
                for s in range(r + 1, rank):
                    Q[r, i] -= T[s, r] * Q[s, i]
                Q[r, i] /= T[r, r]
                for k in range(dim):
                    weights[k, start + i] += B[r, k] * Q[r, i]
    return weights, ranks
