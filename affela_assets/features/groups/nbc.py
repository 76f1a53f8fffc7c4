"""Nearest-better clustering (Kerschke et al., 2015): nearest against nearest better neighbours."""

import math

import numpy as np

from affela_assets.core.jit import kernel
from affela_assets.core.records import Floats, Ints
from affela_assets.features.distances import geometry, nearest, squared_row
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
    better, to_better, to_any = _neighbours(*geometry(design), y)
    if sample.ascending[0] == sample.ascending[1]:
        _link_tied_minima(design, y, better, to_better)
    alone = better < 0
    near, far = np.sqrt(to_any), np.sqrt(np.where(alone, to_any, to_better))
    (near_mean, near_sd), (far_mean, far_sd) = _spread(near), _spread(far)
    quotient_mean, quotient_sd = mean_and_sd((near / far)[far > 0])
    followers = np.bincount(better[~alone], minlength=n).astype(np.float64)
    covariance = (near - near_mean) @ (far - far_mean) / (n - 1)
    coincide = "every point coincides with another"
    return [
        ratio(near_sd, far_sd, "all nearest-better distances are equal"),
        ratio(near_mean, far_mean, coincide),
        ratio(covariance, near_sd * far_sd, "all nearest or nearest-better distances are equal"),
        quotient_sd / quotient_mean if quotient_mean > 0 and quotient_sd >= 0 else coincide,
        CONSTANT_Y
        if sample.constant
        else ratio(
            followers @ sample.z / (n - 1),
            mean_and_sd(followers)[1],
            "all points are the nearest better of equally many",
        ),
    ]


def _spread(distances: Floats) -> tuple[float, float]:
    mean, sd = mean_and_sd(distances)
    return mean, sd if sd > _ROUNDING * mean else 0.0


def _link_tied_minima(design: Design, y: Floats, better: Ints, to_better: Floats) -> None:
    """Both tools link a best point to its nearest equal, but overlook the close points."""
    close = math.ceil(CLOSE_SHARE * len(y))
    worse = np.where(better < 0, 0.0, np.inf)
    scratch = np.empty(len(y))
    for i in np.flatnonzero(better < 0).tolist():
        squared = squared_row(*geometry(design), i, scratch)
        edge = np.partition(squared, close - 1)[close - 1]
        inside = squared < edge
        inside[np.flatnonzero(squared == edge)[: close - inside.sum()]] = inside[i] = True
        barred = np.where(inside, np.inf, worse)
        j = nearest(squared, barred)
        if barred[j] == 0:
            better[i], to_better[i] = j, squared[j]


@kernel
def _neighbours(columns: Floats, table: Floats, y: Floats) -> tuple[Ints, Floats, Floats]:
    """Each point's nearest better one or −1, and its squared distances to that and to any."""
    n = len(y)
    better, to_better, to_any = np.empty(n, np.int64), np.empty(n), np.empty(n)
    for i in range(n):
        better[i], to_better[i], to_any[i] = -1, np.inf, np.inf
    scratch = np.empty(n)
    for j in range(n):
        squared, value, own = squared_row(columns, table, j, scratch), y[j], to_any[j]
        for i in range(n):
            distance, so_far, link = squared[i], to_better[i], better[i]
            closer = (value < y[i]) & (distance < so_far)
            to_better[i] = distance if closer else so_far
            better[i] = j if closer else link
            to_any[i] = min(to_any[i], distance)
        to_any[j] = own
    return better, to_better, to_any
