"""Cross-validated linear and quadratic discriminant analysis of two classes.

Sums and scatter are gathered once per fold; a training set's are the total less its fold's.
"""

import math

import numpy as np

from affela_assets.core.jit import kernel
from affela_assets.core.records import Floats, Ints
from affela_assets.features.linalg import cholesky, whiten

FOLDS = 10
# A scatter matrix is singular when a pivot is below this share of its class's sum of squares.
_SINGULAR = 1e-13


@kernel
def stratified_folds(label: Ints) -> Ints:
    """The folds of scikit-learn's `StratifiedKFold` without shuffling.

    The labels, those equal to the first one first, are dealt round the folds. That fixes each
    fold's share of a class, which is then filled in row order.
    """
    n, leading = len(label), 0
    for value in label:
        leading += value == label[0]
    room, current = np.zeros((2, FOLDS), np.int64), np.zeros(2, np.int64)
    for i in range(n):
        room[int(i >= leading), i % FOLDS] += 1
    fold = np.empty(n, np.int64)
    for i in range(n):
        kind = int(label[i] != label[0])
        while room[kind, current[kind]] == 0:
            current[kind] += 1
        room[kind, current[kind]] -= 1
        fold[i] = current[kind]
    return fold


@kernel
def errors(Z: Floats, label: Ints, fold: Ints, strict: bool) -> tuple[float, float]:
    """The mean over folds of LDA's and QDA's error rates on `Z[n, d]`; NaN if one cannot be fitted.

    Each class needs a point in every training set. Where a class's covariance is singular,
    scikit-learn 1.2 never predicts it, and R, which is `strict`, refuses.
    """
    n, dim = Z.shape
    counts, centres, sums, scatter = _moments(Z, label, fold)
    means, sizes, least = np.empty((2, dim)), np.empty(2), np.empty(2)
    own, pooled = np.empty((2, dim, dim)), np.empty((dim, dim))
    members, work, scores = np.empty(n, np.int64), np.empty((dim, n)), np.empty((2, 2, n))
    for c in range(2):
        least[c] = 1e-12
        for i in range(dim):
            least[c] += scatter[FOLDS, c, i, i]
        least[c] *= _SINGULAR
    linear = quadratic = 0.0
    for f in range(FOLDS):
        for c in range(2):
            sizes[c] = counts[FOLDS, c] - counts[f, c]
            for i in range(dim):
                means[c, i] = (sums[FOLDS, c, i] - sums[f, c, i]) / sizes[c]
                for j in range(i + 1):
                    own[c, i, j] = scatter[FOLDS, c, i, j] - scatter[f, c, i, j]
                    own[c, i, j] -= sizes[c] * means[c, i] * means[c, j]
                    pooled[i, j] = own[c, i, j] + (pooled[i, j] if c else 0.0)
            for i in range(dim):
                means[c, i] += centres[c, i]
        count = 0
        for p in range(n):
            members[count] = p
            count += fold[p] == f

        freedom = sizes[0] + sizes[1] - 2
        if freedom < dim or math.isnan(cholesky(pooled, least[0] + least[1])):
            return math.nan, math.nan
        singular = 0
        for c in range(2):
            prior = -2 * math.log(sizes[c])
            _score(Z, members, count, means[c], pooled, freedom, prior, work, scores[0, c])
            volume = cholesky(own[c], least[c]) if sizes[c] > dim else math.nan
            singular += math.isnan(volume)
            offset = prior + volume - dim * math.log(sizes[c] - 1)
            offset = math.inf if math.isnan(volume) else offset
            factor = pooled if math.isnan(volume) else own[c]
            _score(Z, members, count, means[c], factor, sizes[c] - 1, offset, work, scores[1, c])
        if singular > (0 if strict else 1):
            quadratic = math.nan
        linear += _error_rate(scores[0], label, members, count)
        quadratic += _error_rate(scores[1], label, members, count)
    return linear / FOLDS, quadratic / FOLDS


@kernel
def _moments(Z: Floats, label: Ints, fold: Ints) -> tuple[Floats, Floats, Floats, Floats]:
    """Counts, sums and lower scatter about the class centres, per `[fold or total, class]`."""
    n, dim = Z.shape
    counts, centres = np.zeros((FOLDS + 1, 2)), np.zeros((2, dim))
    sums, scatter = np.zeros((FOLDS + 1, 2, dim)), np.zeros((FOLDS + 1, 2, dim, dim))
    for p in range(n):
        counts[fold[p], label[p]] += 1
        counts[FOLDS, label[p]] += 1
        for i in range(dim):
            centres[label[p], i] += Z[p, i]
    for c in range(2):
        for i in range(dim):
            centres[c, i] /= counts[FOLDS, c]
    point = np.empty(dim)
    for p in range(n):
        f, c = fold[p], label[p]
        for i in range(dim):
            point[i] = value = Z[p, i] - centres[c, i]
            sums[f, c, i] += value
            for j in range(i + 1):
                scatter[f, c, i, j] += value * point[j]
    for f in range(FOLDS):
        for c in range(2):
            for i in range(dim):
                sums[FOLDS, c, i] += sums[f, c, i]
                for j in range(i + 1):
                    scatter[FOLDS, c, i, j] += scatter[f, c, i, j]
    return counts, centres, sums, scatter


@kernel
def _score(
    Z: Floats,
    members: Ints,
    count: int,
    mean: Floats,
    factor: Floats,
    freedom: float,
    offset: float,
    work: Floats,
    out: Floats,
) -> None:
    """−2 log posterior, up to a constant, for a class with covariance scatter / `freedom`."""
    for j in range(count):
        out[j] = offset
        for i in range(len(mean)):
            work[i, j] = Z[members[j], i] - mean[i]
    whiten(factor, work, count)
    for i in range(len(mean)):
        for j in range(count):
            out[j] += freedom * work[i, j] ** 2


@kernel
def _error_rate(scores: Floats, label: Ints, members: Ints, count: int) -> float:
    wrong = 0
    for j in range(count):
        wrong += (scores[1, j] < scores[0, j]) != label[members[j]]
    return wrong / count
