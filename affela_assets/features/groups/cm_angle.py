"""Cell angles (Kerschke et al., 2014): each cell's best and worst point, seen from its centre."""

import math

import numpy as np

from affela_assets.core.jit import kernel
from affela_assets.core.records import Floats, Ints
from affela_assets.features.cells import centres_of, filled, positions_of
from affela_assets.features.sample import Design, Sample, per_design
from affela_assets.features.values import CONSTANT_Y, Value, mean_and_sd

ONE_CELL = "only one cell is filled"


def compute(sample: Sample) -> list[Value]:
    cells = filled(sample.design)
    # pflacco calls the angle 0 when a point is on the centre; flacco leaves it undefined.
    on_centre = math.nan if sample.flacco else 0.0
    per_cell = _per_cell(_offsets(sample.design), cells.edges, sample.y[cells.order], on_centre)
    per_cell[3] /= sample.ascending[-1] / 2 - sample.ascending[0] / 2
    values: list[Value] = []
    for row in per_cell:
        mean, sd = mean_and_sd(row)
        values += mean, sd if len(row) > 1 else ONE_CELL
    if np.isnan(per_cell[2]).any():
        values[4:6] = ["a cell's best or worst point is its centre"] * 2
    if sample.constant:
        values[6:8] = [CONSTANT_Y] * 2
    return values


@per_design
def _offsets(design: Design) -> Floats:
    """`[d, n]`: from its cell's centre to each point."""
    cells = filled(design)
    centres = centres_of(design, positions_of(design, cells.numbers))
    return np.ascontiguousarray(cells.columns - centres.repeat(cells.sizes, axis=1))


@kernel
def _per_cell(offsets: Floats, edges: Ints, y: Floats, on_centre: float) -> Floats:
    """Rows: the distances to the best and the worst point, their angle, half their gap in y."""
    out = np.empty((4, len(edges) - 1))
    for c in range(len(edges) - 1):
        best = worst = edges[c]
        for i in range(edges[c] + 1, edges[c + 1]):
            best = i if y[i] < y[best] else best
            worst = i if y[i] > y[worst] else worst
        to_best = to_worst = product = 0.0
        same = True
        for k in range(len(offsets)):
            a, b = offsets[k, best], offsets[k, worst]
            to_best, to_worst, product = to_best + a * a, to_worst + b * b, product + a * b
            same &= a == b
        out[0, c], out[1, c] = math.sqrt(to_best), math.sqrt(to_worst)
        lengths = out[0, c] * out[1, c]
        if same or lengths == 0:
            out[2, c] = 0.0 if same else on_centre
        else:
            out[2, c] = math.degrees(math.acos(min(1.0, max(-1.0, product / lengths))))
        out[3, c] = y[worst] / 2 - y[best] / 2
    return out
