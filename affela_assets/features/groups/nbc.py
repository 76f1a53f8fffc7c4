"""Nearest-better clustering (Kerschke et al., 2015): nearest against nearest better neighbours."""

import math

import numpy as np

from affela_assets.core.jit import kernel
from affela_assets.core.records import Floats, Ints
from affela_assets.features.distances import geometry, nearest, padded, squared_row, tour
from affela_assets.features.sample import Design, Sample
from affela_assets.features.values import CONSTANT_Y, Undefined, Value, mean_and_sd, ratio

# Both tools search this share of the points, the nearest ones, before the rest.
CLOSE_SHARE = 0.05
# Distances that differ by less than this share differ by rounding alone, as on a lattice.
_ROUNDING = 1e-13


def compute(sample: Sample) -> list[Value]:
    design, y, n = sample.design, sample.y, len(sample.y)
    if n < 2:
        raise Undefined("a single point has no neighbour")
    better, to_better = _nearest_better(*geometry(design), padded(y[None])[0], n)
    if sample.ascending[0] == sample.ascending[1]:
        _link_tied_minima(design, better, to_better)
    alone = better < 0
    near = tour(design).to_nearest
    far = np.where(alone, near, np.sqrt(to_better))
    (near_mean, near_sd), (far_mean, far_sd) = _spread(near), _spread(far)
    quotient_mean, quotient_sd = mean_and_sd((near / far)[far > 0])
    followers = np.bincount(better[~alone], minlength=n).astype(np.float64)
    covariance = (near - near_mean).dot(far - far_mean) / (n - 1)
    coincide = "every point coincides with another"
    return [
        ratio(near_sd, far_sd, "all nearest-better distances are equal"),
        ratio(near_mean, far_mean, coincide),
        ratio(covariance, near_sd * far_sd, "all nearest or nearest-better distances are equal"),
        quotient_sd / quotient_mean if quotient_mean > 0 and quotient_sd >= 0 else coincide,
        CONSTANT_Y
        if sample.constant
        else ratio(
            followers.dot(sample.z) / (n - 1),
            mean_and_sd(followers)[1],
            "all points are the nearest better of equally many",
        ),
    ]


def _spread(distances: Floats) -> tuple[float, float]:
    mean, sd = mean_and_sd(distances)
    return mean, sd if sd > _ROUNDING * mean else 0.0


def _link_tied_minima(design: Design, better: Ints, to_better: Floats) -> None:
    """Both tools link a best point to its nearest equal, but overlook the close points."""
    close = math.ceil(CLOSE_SHARE * len(better))
    worse = padded(np.where(better < 0, 0.0, 1.0)[None])[0]
    scratch = np.empty(len(worse))
    for i in np.flatnonzero(better < 0).tolist():
        squared = squared_row(*geometry(design), i, scratch)
        edge = np.partition(squared, close - 1)[close - 1]
        inside = squared < edge
        inside[np.flatnonzero(squared == edge)[: close - inside.sum()]] = inside[i] = True
        better[i], to_better[i] = nearest(squared, worse + inside, 1.0)


@kernel
def _nearest_better(columns: Floats, table: Floats, y: Floats, n: int) -> tuple[Ints, Floats]:
    """Each point's nearest better one, or −1, and the squared distance to it."""
    better, to_better, scratch = np.empty(n, np.int64), np.empty(n), np.empty(len(y))
    for i in range(n):
        better[i], to_better[i] = nearest(squared_row(columns, table, i, scratch), y, y[i])
    return better, to_better
