"""Euclidean distances within a design, shared by the groups.

Kernels take `(columns, table)`: the points as `[d, n]`, and their squared distances if those are
stored. Otherwise a row is computed when it is needed, to the same bits, in linear memory. Both
are padded to whole vectors with points at infinity.
"""

import math
from typing import NamedTuple

import numpy as np

from affela_assets.core.jit import kernel
from affela_assets.core.lanes import (
    WIDTH,
    bits,
    lane,
    load,
    minimum,
    routine,
    spread,
    store,
    where,
    zeros,
)
from affela_assets.core.records import Floats, Ints
from affela_assets.features.sample import Design, per_design

# A table of 128 MB.
MAX_STORED_POINTS = 4096
NOT_STORED = np.empty((0, 0))


class Tour(NamedTuple):
    """A walk from point 0, always to the nearest point not yet visited."""

    order: Ints
    steps: Floats
    to_nearest: Floats  # each point's distance to its nearest, visited or not


def padded(rows: Floats) -> Floats:
    out = zeros(*rows.shape)
    out[:, : rows.shape[1]], out[:, rows.shape[1] :] = rows, np.inf
    return out


@per_design
def geometry(design: Design) -> tuple[Floats, Floats]:
    """`(columns, table)`. For one sample, computing rows is quicker than storing them."""
    columns, n = padded(design.columns), len(design.X)
    if not design.shared or n > MAX_STORED_POINTS:
        return columns, NOT_STORED
    table = zeros(n, n)
    _fill(columns, table)
    return columns, table


@per_design
def tour(design: Design) -> Tour:
    return Tour(*_walk(*geometry(design), len(design.X)))


@routine
def squared_from(columns: Floats, origins: Floats, origin: int, out: Floats) -> None:
    """Squared distances from point `origin` of `origins[d, :]` to the first `len(out)` points.

    Writes whole vectors, so up to seven places beyond `out`. Two at a time share the loop's cost.
    """
    paired = len(out) // (2 * WIDTH) * (2 * WIDTH)
    for j in range(0, paired, 2 * WIDTH):
        one = two = spread(0.0)
        for k in range(len(columns)):
            x = origins[k, origin]
            a, b = load(columns, k, j) - x, load(columns, k, j + WIDTH) - x
            one, two = one + a * a, two + b * b
        store(out, j, one)
        store(out, j + WIDTH, two)
    for j in range(paired, len(out), WIDTH):
        one = spread(0.0)
        for k in range(len(columns)):
            a = load(columns, k, j) - origins[k, origin]
            one += a * a
        store(out, j, one)


@kernel
def squared_row(columns: Floats, table: Floats, i: int, scratch: Floats) -> Floats:
    """Squared distances from point `i` to every point. Not to be written to."""
    if len(table):
        return table[i]
    squared_from(columns, columns, i, scratch)
    return scratch


@routine
def _least(squared: Floats, keys: Floats, limit: float) -> float:
    least = spread(np.inf)
    for j in range(0, len(squared), WIDTH):
        least = minimum(least, where(load(keys, j) < limit, load(squared, j), np.inf))
    best = np.inf
    for t in range(WIDTH):
        best = min(best, lane(least, t))
    return best


@kernel(_nrt=False)
def nearest(squared: Floats, keys: Floats, limit: float) -> tuple[int, float]:
    """The first least of `squared` among points whose key is below `limit`; or (−1, ∞)."""
    best = _least(squared, keys, limit)
    for j in range(0, len(squared) if best < np.inf else 0, WIDTH):
        found = bits((load(squared, j) == best) & (load(keys, j) < limit))
        if found:
            while not found & 1:
                found, j = found >> 1, j + 1
            return j, best
    return -1, best


@kernel
def _fill(columns: Floats, table: Floats) -> None:
    for i in range(len(table)):
        squared_from(columns, columns, i, table[i])


@kernel
def _walk(columns: Floats, table: Floats, n: int) -> tuple[Ints, Floats, Floats]:
    order, steps, to_nearest = np.empty(n + 1, np.int64), np.empty(n), np.empty(n)
    visited, scratch = np.zeros(columns.shape[1]), np.empty(columns.shape[1])
    order[0] = 0
    for i in range(n):
        here = order[i]
        visited[here] = 2.0  # and 1 once left, so that a limit of 2 bars this point alone
        squared = squared_row(columns, table, here, scratch)
        order[i + 1], step = nearest(squared, visited, 1.0)
        steps[i], to_nearest[here] = math.sqrt(step), math.sqrt(_least(squared, visited, 2.0))
        visited[here] = 1.0
    return order[:n], steps[: n - 1], to_nearest
