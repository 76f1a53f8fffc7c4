"""Euclidean distances within a design, shared by the groups.

Kernels take `(columns, table)`: the points as `[d, n]`, and their squared distances if those are
stored. Otherwise a row is computed when it is needed, to the same bits, in linear memory.
"""

import numpy as np

from affela_assets.core.jit import kernel
from affela_assets.core.records import Floats
from affela_assets.features.sample import Design, per_design

# A table of 128 MB.
MAX_STORED_POINTS = 4096
NOT_STORED = np.empty((0, 0))


@per_design
def geometry(design: Design) -> tuple[Floats, Floats]:
    """`(columns, table)`. For one sample, computing rows is quicker than storing them."""
    stored = design.shared and len(design.X) <= MAX_STORED_POINTS
    return design.columns, _table(design.columns) if stored else NOT_STORED


@kernel
def squared_from(columns: Floats, origins: Floats, origin: int, out: Floats) -> None:
    """Squared distances from point `origin` of `origins[d, :]` to the first `len(out)` points."""
    dim, count = len(columns), len(out)
    first, x = columns[0], origins[0, origin]
    for j in range(count):
        out[j] = (first[j] - x) ** 2
    # Two axes a pass halve the traffic through `out`, and add in the same order.
    for k in range(1, dim - 1, 2):
        one, two, x1, x2 = columns[k], columns[k + 1], origins[k, origin], origins[k + 1, origin]
        for j in range(count):
            out[j] = out[j] + (one[j] - x1) ** 2 + (two[j] - x2) ** 2
    if dim % 2 == 0:
        last, x = columns[dim - 1], origins[dim - 1, origin]
        for j in range(count):
            out[j] += (last[j] - x) ** 2


@kernel
def squared_row(columns: Floats, table: Floats, i: int, scratch: Floats) -> Floats:
    """Squared distances from point `i` to every point. Not to be written to."""
    if len(table):
        return table[i]
    squared_from(columns, columns, i, scratch)
    return scratch


@kernel
def nearest(squared: Floats, barred: Floats) -> int:
    """The first place of the least `squared + barred`, where `barred` is 0 or infinity.

    Doubles that are not negative sort as their bits do, and minima of integers vectorise.
    """
    count = len(squared)
    least = np.int64(2**63 - 1)
    for j in range(count):
        least = min(least, np.float64(squared[j] + barred[j]).view(np.int64))
    place = count
    for j in range(count):
        same = np.float64(squared[j] + barred[j]).view(np.int64) == least
        place = min(place, j if same else count)
    return place


@kernel
def _table(columns: Floats) -> Floats:
    n = columns.shape[1]
    table = np.empty((n, n))
    for i in range(n):
        squared_from(columns, columns, i, table[i])
    return table
