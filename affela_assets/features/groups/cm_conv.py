"""Cell convexity (Kerschke et al., 2014): y at the points nearest three consecutive centres."""

import numpy as np

from affela_assets.core.jit import kernel
from affela_assets.core.records import Floats, Ints
from affela_assets.features.cells import centres_of, positions_of, strides
from affela_assets.features.distances import geometry, nearest, squared_from
from affela_assets.features.sample import Design, Sample, per_design
from affela_assets.features.values import Undefined, Value


def compute(sample: Sample) -> list[Value]:
    before, middle, after = sample.y[_triples(sample.design)]
    chord = before / 2 + after / 2
    tests = (
        (middle < before) & (middle < after),
        (middle > before) & (middle > after),
        middle < chord,
        middle > chord,
    )
    return [np.count_nonzero(test) / len(middle) for test in tests]


@per_design
def _triples(design: Design) -> Ints:
    """`[3, triples]`: the rows that stand for each cell and its two neighbours along an axis.

    As in both tools, the cell before is found by subtracting from the cell's number, so at the
    start of a row of the grid it is the end of another row. Corners are never the middle.
    """
    stride, last = strides(design)[:, None], design.blocks[:, None] - 1
    if last.min() < 2:
        raise Undefined("convexity needs at least three blocks on every axis")
    numbers = np.arange(design.blocks.prod())
    position = positions_of(design, numbers)
    corner = ((position == 0) | (position == last)).all(axis=0)
    axis, middle = np.nonzero(~corner & (position < last) & (numbers >= stride))
    step = stride[axis, 0]
    stand_ins = _nearest_points(geometry(design)[0], centres_of(design, position))
    return stand_ins[np.array([middle - step, middle, middle + step])]


@kernel
def _nearest_points(columns: Floats, centres: Floats) -> Ints:
    rows = np.empty(centres.shape[1], np.int64)
    squared = np.empty(columns.shape[1])
    for c in range(len(rows)):
        squared_from(columns, centres, c, squared)
        rows[c] = nearest(squared, squared, np.inf)[0]
    return rows
