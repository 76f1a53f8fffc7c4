"""Gradient homogeneity (Kerschke et al., 2014): whether a cell's local slopes point one way."""

import math

import numpy as np

from affela_assets.core.jit import kernel
from affela_assets.core.records import Floats, Ints
from affela_assets.features.cells import filled
from affela_assets.features.sample import Design, Sample, per_design
from affela_assets.features.values import Undefined, Value, explained, mean_and_sd

LEAST_POINTS = 3


def compute(sample: Sample) -> list[Value]:
    cells = filled(sample.design)
    if cells.sizes.max() < LEAST_POINTS:
        raise Undefined("no cell has three points")
    neighbour, directions = _neighbours(sample.design)
    y = sample.y[cells.order]
    uphill = np.where(y > y[neighbour], -1.0, 1.0) * directions
    sums = np.add.reduceat(uphill, cells.edges[:-1], axis=1)
    homogeneity = np.sqrt((sums * sums).sum(axis=0)) / cells.sizes
    return explained(
        mean_and_sd(homogeneity[cells.sizes >= LEAST_POINTS]), "only one cell has three points"
    )


@per_design
def _neighbours(design: Design) -> tuple[Ints, Floats]:
    cells = filled(design)
    return _within_cells(cells.columns, cells.edges)


@kernel
def _within_cells(columns: Floats, edges: Ints) -> tuple[Ints, Floats]:
    """Each point's nearest in its cell, and the unit vector to it: zero if they coincide."""
    dim, n = columns.shape
    neighbour, directions = np.empty(n, np.int64), np.zeros((dim, n))
    for c in range(len(edges) - 1):
        for i in range(edges[c], edges[c + 1]):
            neighbour[i], least = i, np.inf
            for j in range(edges[c], edges[c + 1]):
                squared = 0.0
                for k in range(dim):
                    squared += (columns[k, j] - columns[k, i]) ** 2
                if squared < least and j != i:
                    neighbour[i], least = j, squared
            for k in range(dim if least > 0 else 0):
                directions[k, i] = (columns[k, neighbour[i]] - columns[k, i]) / math.sqrt(least)
    return neighbour, directions
