"""Placing problems on a plane by their features, and telling which lie near a given suite."""

import numpy as np

from affela_assets.core.records import Bools, Floats
from affela_assets.selection.preparation import quantiles
from affela_assets.selection.selectors.knn import nearest

_USUAL_SHARE = 0.95


def placed(features: Floats, fitted: Bools) -> Floats:
    """Each feature as its quantile among the `fitted` rows, so that no unit or tail rules."""
    return quantiles(features[fitted], features)[1].clip(0, 1)


def principal_plane(points: Floats, fitted: Bools) -> tuple[Floats, float]:
    """The first two principal components of the `fitted` rows, and their share of the variance."""
    centred = points - points[fitted].mean(axis=0)
    # A further column of zeros gives a single feature its second axis.
    centred = np.pad(centred, ((0, 0), (0, 1)))
    variances, axes = np.linalg.eigh(centred[fitted].T @ centred[fitted])
    axes = axes[:, :-3:-1]
    axes *= np.sign(axes[abs(axes).argmax(axis=0), [0, 1]])
    return centred @ axes, float(variances[-2:].sum() / max(variances.sum(), 1e-300))


def relative_distances(points: Floats, reference: Bools) -> Floats:
    """Each row's distance to the nearest other `reference` row, in all the features.

    The unit is the distance within which 95% of the reference rows have one another.
    """
    first, second = nearest(points[reference], points, 2)[0].T
    distances = np.where(reference, second, first)
    return distances / max(np.quantile(distances[reference], _USUAL_SHARE), 1e-12)
