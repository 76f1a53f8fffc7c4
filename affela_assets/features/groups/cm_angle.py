"""Cell angles (Kerschke et al., 2014): each cell's best and worst point, seen from its centre."""

import math

import numpy as np

from affela_assets.core.jit import kernel
from affela_assets.core.records import Floats, Ints
from affela_assets.features.cells import filled, grid
from affela_assets.features.sample import Design, Sample, per_design
from affela_assets.features.values import CONSTANT_Y, Value, mean_and_sd

ONE_CELL = "only one cell is filled"


def compute(sample: Sample) -> list[Value]:
    cells = filled(sample.design)
    # pflacco calls the angle 0 when a point is on the centre; flacco leaves it undefined.
    on_centre = math.nan if sample.flacco else 0.0
    to_best, to_worst, angles, half_gaps = _per_cell(
        cells.columns, _centres(sample.design), cells.edges, sample.y[cells.order], on_centre
    )
    half_range = sample.ascending[-1] / 2 - sample.ascending[0] / 2
    return [
        *_summary(to_best),
        *_summary(to_worst),
        *_summary(angles, "a cell's best or worst point is its centre"),
        *_summary(half_gaps / half_range, CONSTANT_Y),
    ]


def _summary(per_cell: Floats, if_undefined: str = "") -> tuple[Value, Value]:
    mean, sd = mean_and_sd(per_cell)
    if if_undefined and math.isnan(mean):
        return if_undefined, if_undefined
    return mean, sd if len(per_cell) > 1 else ONE_CELL


@per_design
def _centres(design: Design) -> Floats:
    return grid(design, filled(design).numbers)[1]


@kernel
def _per_cell(
    columns: Floats, centres: Floats, edges: Ints, y: Floats, on_centre: float
) -> tuple[Floats, Floats, Floats, Floats]:
    """The distances to the best and the worst point, their angle, and half their gap in y."""
    count = len(edges) - 1
    to_best, to_worst = np.empty(count), np.empty(count)
    angles, half_gaps = np.empty(count), np.empty(count)
    for c in range(count):
        best = worst = edges[c]
        for i in range(edges[c] + 1, edges[c + 1]):
            best = i if y[i] < y[best] else best
            worst = i if y[i] > y[worst] else worst
        aa = bb = ab = 0.0
        same = True
        for k in range(len(columns)):
            a, b = columns[k, best] - centres[k, c], columns[k, worst] - centres[k, c]
            aa, bb, ab = aa + a * a, bb + b * b, ab + a * b
            same &= a == b
        to_best[c], to_worst[c] = math.sqrt(aa), math.sqrt(bb)
        lengths = to_best[c] * to_worst[c]
        if same or lengths == 0:
            angles[c] = 0.0 if same else on_centre
        else:
            angles[c] = math.degrees(math.acos(min(1.0, max(-1.0, ab / lengths))))
        half_gaps[c] = y[worst] / 2 - y[best] / 2
    return to_best, to_worst, angles, half_gaps
