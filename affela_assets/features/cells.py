"""The grid over the box, shared by the cell-mapping groups. The first axis counts fastest."""

from dataclasses import dataclass

import numpy as np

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
    """`[d, n]`: each point's block on each axis.

    Both tools step back one block on the upper bound, even where rounding already has.
    """
    lower, upper, blocks = (a[:, None] for a in (design.lower, design.upper, design.blocks))
    width = (upper - lower) / blocks
    block = np.floor((design.columns - lower) / np.where(width > 0, width, 1.0))
    return np.clip(block - (design.columns == upper), 0, blocks - 1).astype(np.int64)


@per_design
def strides(design: Design) -> Ints:
    """What a step along each axis adds to a cell's number. Refuses too large a grid."""
    if reason := grid_too_large(design.blocks, len(design.X)):
        raise Undefined(reason)
    return design.blocks.cumprod() // design.blocks


@per_design
def filled(design: Design) -> Cells:
    number = strides(design) @ positions(design)
    order = number.argsort(kind="stable")
    counts = np.bincount(number)
    numbers = np.flatnonzero(counts)
    edges = np.concatenate([[0], counts[numbers].cumsum()])
    return Cells(numbers, order, edges, counts[numbers], design.columns.take(order, axis=1))


def positions_of(design: Design, numbers: Ints) -> Ints:
    """`[d, cells]`: the blocks of the cells with these numbers."""
    return numbers // strides(design)[:, None] % design.blocks[:, None]


def centres_of(design: Design, position: Ints) -> Floats:
    """`[d, cells]`: midway between the edges, rounded as in both tools."""
    lower, upper, blocks = (a[:, None] for a in (design.lower, design.upper, design.blocks))
    width = (upper - lower) / blocks
    far = np.where(position + 1 == blocks, upper, (position + 1) * width + lower)
    return (position * width + lower + far) / 2
