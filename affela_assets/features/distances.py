"""Euclidean distances within a design, shared by the groups.

Kernels take points as `columns[d, n]`, padded so that a block may start at any point. No distance
is stored: computing one again is as quick as fetching it, and gives the same bits. Large designs
are worked through in tiles that stay in the CPU's cache.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from affela_assets.core.jit import kernel
from affela_assets.core.lanes import (
    WIDTH,
    Lanes,
    bits,
    inline,
    lane,
    lane_numbers,
    load,
    minimum,
    routine,
    spread,
    store,
    where,
)
from affela_assets.core.records import Floats, Ints
from affela_assets.features.linalg import aligned
from affela_assets.features.sample import Design, Sample, per_design

BLOCK = 4 * WIDTH
# Coordinates in a tile: 256 kB.
TILE = 2**15


class Tour(NamedTuple):
    """A walk from one point, always to the nearest point not yet visited; the first, if several."""

    order: Ints
    steps: Floats
    to_nearest: Floats  # each point's distance to its nearest, visited or not


def padded(columns: Floats) -> Floats:
    """A copy with a spare block, and an odd number of cache lines a row so that rows spread out."""
    dim, n = columns.shape
    out = aligned(dim, (-(-n // WIDTH) + BLOCK // WIDTH | 1) * WIDTH)
    out[:, :n] = columns
    return out


@per_design
def padded_columns(design: Design) -> Floats:
    return padded(design.columns)


def best_first(sample: Sample) -> Floats:
    """The padded points in the order of their values."""
    if best_first not in sample.memo:
        sample.memo[best_first] = padded(sample.design.columns.take(sample.order, axis=1))
    return sample.memo[best_first]


def tiles(design: Design, count: int, triangular: bool = False) -> Iterator[tuple[int, int]]:
    """Stretches of `count` points. If `triangular`, each is compared with later points only."""
    size = max(TILE // design.X.shape[1] // BLOCK, 1) * BLOCK
    for first in range(0, count, size):
        if first:
            design.report(1 - (1 - first / count) ** (2 if triangular else 1))
        yield first, min(first + size, count)


@inline
def copy_point(columns: Floats, i: int, point: Floats) -> None:
    for k in range(len(point)):
        point[k] = columns[k, i]


@inline
def squared_block(
    columns: Floats, point: Floats, j: int, stop: int
) -> tuple[Lanes, Lanes, Lanes, Lanes]:
    """Squared distances from `point` to the `BLOCK` points from `j`; infinite from `stop` on."""
    a = b = c = d = spread(0.0)
    for k in range(len(point)):
        e, f = load(columns, k, j) - point[k], load(columns, k, j + WIDTH) - point[k]
        g, h = (
            load(columns, k, j + 2 * WIDTH) - point[k],
            load(columns, k, j + 3 * WIDTH) - point[k],
        )
        a, b, c, d = a + e * e, b + f * f, c + g * g, d + h * h
    if j + BLOCK > stop:
        left = stop - j - lane_numbers()
        a, b = where(left > 0, a, np.inf), where(left > WIDTH, b, np.inf)
        c, d = where(left > 2 * WIDTH, c, np.inf), where(left > 3 * WIDTH, d, np.inf)
    return a, b, c, d


@inline
def _least_lane(values: Lanes) -> float:
    left = min(min(lane(values, 0), lane(values, 1)), min(lane(values, 2), lane(values, 3)))
    right = min(min(lane(values, 4), lane(values, 5)), min(lane(values, 6), lane(values, 7)))
    return min(left, right)


@routine
def squared_from(columns: Floats, point: Floats, start: int, stop: int, out: Floats) -> float:
    """Put the squared distances to the points `start:stop` in `out[start:stop]`; return the least.

    The rest of the last block is set to infinity.
    """
    least = spread(np.inf)
    for j in range(start, stop, BLOCK):
        a, b, c, d = squared_block(columns, point, j, stop)
        store(out, j, a)
        store(out, j + WIDTH, b)
        store(out, j + 2 * WIDTH, c)
        store(out, j + 3 * WIDTH, d)
        least = minimum(least, minimum(minimum(a, b), minimum(c, d)))
    return _least_lane(least)


@routine
def _lowest_row(squared: Floats, rows: Ints, start: int, stop: int, least: float) -> int:
    """Of the places `start:stop` that hold `least`, the one with the lowest of `rows`."""
    place = -1
    for j in range(start, stop, BLOCK):
        found = 0
        for offset in range(0, BLOCK, WIDTH):
            found |= bits(load(squared, j + offset) == least) << offset
        while found:
            here = j + trailing_zeros(found)  # type: ignore[call-arg]
            found &= found - 1
            place = here if place < 0 or rows[here] < rows[place] else place
    return place


def nearest_among(
    design: Design,
    columns: Floats,
    rows: Ints,
    origins: Floats,
    spans: tuple[Ints, Ints],
    triangular: bool = False,
) -> tuple[Ints, Floats]:
    """For each of `origins[d, :]`, the nearest of its span of `columns`, and its squared distance.

    `spans` are the starts and the stops. The answer is one of `rows`, which label the columns: the
    lowest if several are as near, and −1 if the span is empty. If `origins` is `columns`, no point
    is its own nearest.
    """
    found, least = np.full(len(spans[0]), -1), np.full(len(spans[0]), np.inf)
    for tile in tiles(design, len(rows), triangular):
        _approach(columns, rows, origins, origins is columns, *spans, *tile, found, least)
    return found, least


@kernel
def _approach(
    columns: Floats,
    rows: Ints,
    origins: Floats,
    same: bool,
    starts: Ints,
    stops: Ints,
    first: int,
    last: int,
    found: Ints,
    least: Floats,
) -> None:
    """Improve `found` and `least` with the tile `first:last`."""
    point, squared = np.empty(len(columns)), np.empty(columns.shape[1])
    for i in range(len(found)):
        start, end = max(starts[i], first), min(stops[i], last)
        if start < end:
            copy_point(origins, i, point)
        while start < end:
            stop = i if same and start <= i < end else end
            here = squared_from(columns, point, start, stop, squared)
            if start < stop and here <= least[i]:
                row = rows[_lowest_row(squared, rows, start, stop, here)]
                found[i], least[i] = min(row, found[i]) if here == least[i] else row, here
            start = stop + 1


@kernel
def squared_rows(columns: Floats, count: int, first: int, out: Floats) -> None:
    """Row r of `out` gets the squared distances from point `first + r` to all `count` points."""
    point, size = np.empty(len(columns)), max(TILE // len(columns) // BLOCK, 1) * BLOCK
    for start in range(0, count, size):
        for r in range(len(out)):
            copy_point(columns, first + r, point)
            squared_from(columns, point, start, min(start + size, count), out[r])


@per_design
def tour(design: Design, start: int) -> Tour:
    n = len(design.X)
    walked = Tour(np.empty(n, np.int64), np.empty(n), np.empty(n))
    waiting, rows = padded(design.columns), np.arange(n)
    closest = np.full(waiting.shape[1], np.inf)
    for first, last in tiles(design, n, triangular=True):
        start = _walk(waiting, rows, closest, start, first, last, *walked)
    return Tour(walked.order, walked.steps[:-1], walked.to_nearest)


@kernel
def _walk(
    waiting: Floats,
    rows: Ints,
    closest: Floats,
    place: int,
    first: int,
    last: int,
    order: Ints,
    steps: Floats,
    to_nearest: Floats,
) -> int:
    """Take the steps `first:last`, from the point at `place`; return the place of the next.

    The points not yet visited are kept at the front of `waiting`, with their `rows` and their
    `closest` squared distance to a visited one. So the walk meets each pair of points once.
    """
    point, squared = np.empty(len(waiting)), np.empty(waiting.shape[1])
    for step in range(first, last):
        left = len(rows) - step - 1
        order[step], behind = rows[place], closest[place]
        for k in range(len(point)):
            point[k], waiting[k, place] = waiting[k, place], waiting[k, left]
        rows[place], closest[place] = rows[left], closest[left]
        ahead = squared_from(waiting, point, np.int64(0), left, squared)
        for j in range(0, left, WIDTH):
            store(closest, j, minimum(load(closest, j), load(squared, j)))
        steps[step], to_nearest[order[step]] = math.sqrt(ahead), math.sqrt(min(ahead, behind))
        place = _lowest_row(squared, rows, np.int64(0), left, ahead)
    return place
