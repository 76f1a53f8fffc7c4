"""The grid over the box, shared by the cell-mapping groups. The first axis counts fastest."""

import math
from dataclasses import dataclass

import numpy as np

from affela_assets.core.jit import kernel
from affela_assets.core.records import Floats, Ints
from affela_assets.features.inputs import grid_too_large
from affela_assets.features.sample import Design, per_design
from affela_assets.features.values import Undefined


@dataclass(frozen=True)
class Cells:
    """The filled cells. Cell `c` holds rows `order[edges[c] : edges[c + 1]]`, in row order."""

    numbers: Ints
    order: Ints
    edges: Ints
    sizes: Ints
    columns: Floats  # the points in that order, as [d, n]


@per_design
def positions(design: Design) -> Ints:
    """`[d, n]`: each point's block on each axis."""
    return _positions(design.columns, design.lower, design.upper, design.blocks)


@kernel
def _positions(columns: Floats, lower: Floats, upper: Floats, blocks: Ints) -> Ints:
    """Both tools step back one block on the upper bound, even where rounding already has."""
    found = np.empty(columns.shape, np.int64)
    for k in range(len(columns)):
        low, high, last = lower[k], upper[k], blocks[k] - 1
        width = (high - low) / blocks[k]
        width = width if width > 0 else 1.0
        for i in range(columns.shape[1]):
            block = math.floor((columns[k, i] - low) / width) - (columns[k, i] == high)
            found[k, i] = min(max(block, 0), last)
    return found


@per_design
def strides(design: Design) -> Ints:
    """What a step along each axis adds to a cell's number. Refuses too large a grid."""
    if reason := grid_too_large(design.blocks, len(design.X)):
        raise Undefined(reason)
    return design.blocks.cumprod() // design.blocks


@per_design
def filled(design: Design) -> Cells:
    number = strides(design) @ positions(design)
    # Every grid that is allowed numbers its cells in 16 bits, which NumPy sorts by counting.
    order = number.astype(np.uint16).argsort(kind="stable")
    counts = np.bincount(number)
    numbers = counts.nonzero()[0]
    edges = np.zeros(len(numbers) + 1, np.int64)
    (sizes := counts[numbers]).cumsum(out=edges[1:])
    return Cells(numbers, order, edges, sizes, design.columns.take(order, axis=1))


def grid(design: Design, numbers: Ints) -> tuple[Ints, Floats]:
    """For the cells with these numbers, their blocks and their centres, both as `[d, cells]`."""
    return _grid(numbers, design.lower, design.upper, design.blocks)


@kernel
def _grid(numbers: Ints, lower: Floats, upper: Floats, blocks: Ints) -> tuple[Ints, Floats]:
    """A centre is midway between the cell's edges, rounded as in both tools."""
    shape = len(blocks), len(numbers)
    position, centres = np.empty(shape, np.int64), np.empty(shape)
    for c in range(len(numbers)):
        rest = numbers[c]
        for k in range(len(blocks)):
            rest, block = divmod(rest, blocks[k])
            width = (upper[k] - lower[k]) / blocks[k]
            far = upper[k] if block + 1 == blocks[k] else (block + 1) * width + lower[k]
            position[k, c], centres[k, c] = block, (block * width + lower[k] + far) / 2
    return position, centres
