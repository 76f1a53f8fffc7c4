"""From samples to the networks' inputs.

This is done in float64, on values brought near 1 first, so that no finite input overflows or
underflows.
"""

import math

import numpy as np
from numpy.typing import NDArray

from affela_assets.core.jit import kernel
from affela_assets.core.records import Floats, Ints

Tokens = NDArray[np.float32]

CLIP = 10.0
TIE = 1 - 1e-9  # Squared distances this close are equal, so that rounding does not order them.
# The ranges of n points that fill a cube differ by less than this, over n.
CUBE_SLACK = 20


def _above_least(rows: Floats) -> Floats:
    """Each row less its minimum, in a unit that is a power of two and leaves it below 2."""
    unit = np.ldexp(rows, -np.frexp(np.abs(rows).max(axis=-1, keepdims=True))[1])
    return np.ascontiguousarray(unit - unit.min(axis=-1, keepdims=True))


def standardised(rows: Floats) -> Floats:
    """Deep-ELA's clipped z-scores along the last axis; a constant row becomes 0.

    The authors add 1e-5 to the variance and to its root, which makes theirs depend on units.
    """
    above = _above_least(rows)
    spread = above.std(axis=-1, ddof=1, keepdims=True)
    centred = above - above.mean(axis=-1, keepdims=True)
    return np.clip(centred / np.where(spread > 0, spread, 1.0), -CLIP, CLIP)


def min_max(rows: Floats) -> Floats:
    """The last axis scaled to [0, 1]; a constant row becomes 0."""
    above = _above_least(rows)
    span = above.max(axis=-1, keepdims=True)
    return above / np.where(span > 0, span, 1.0)


def in_cube(X: Floats, lower: Floats, upper: Floats) -> Floats:
    """The points with their box stretched to a cube, so that no variable's unit counts.

    Bounds that are only the sample's extremes are taken for a cube's if they could be.
    """
    if np.array_equal(lower, X.min(axis=0)) and np.array_equal(upper, X.max(axis=0)):
        halves = upper / 2 - lower / 2
        if halves.max() / (1 + CUBE_SLACK / len(X)) <= halves.min():
            return X
    return min_max(np.vstack([X, lower, upper]).T).T[:-2]


@kernel
def _nearest(columns: Floats, k: int, stride: int) -> Ints:
    d, n = columns.shape
    found = np.empty(((n + stride - 1) // stride, k), np.int64)
    squares, kept = np.empty(n), np.empty(k)
    for token in range(len(found)):
        i = token * stride
        squares[:] = 0.0
        for column in range(d):
            centre = columns[column, i]
            for j in range(n):
                squares[j] += (columns[column, j] - centre) ** 2
        squares[i] = -1.0  # Itself first, even among duplicates.
        kept[:] = np.inf
        for j in range(n):
            if squares[j] < TIE * kept[k - 1]:
                place = k - 1
                while place > 0 and squares[j] < TIE * kept[place - 1]:
                    kept[place], found[token, place] = kept[place - 1], found[token, place - 1]
                    place -= 1
                kept[place], found[token, place] = squares[j], j
    return found


def nearest(X: Floats, k: int, stride: int) -> Ints:
    """For rows 0, stride, …: the k ≤ n nearest rows, itself first, the earlier row on a tie."""
    exact_scale = np.frexp(np.abs(X).max())[1]
    return _nearest(np.ascontiguousarray(np.ldexp(X.T, -exact_scale)), k, stride)


class Neighbourhoods:
    """Deep-ELA's tokens at one design in a cube, whose neighbours are found once."""

    def __init__(self, X: Floats, k: int, stride: int) -> None:
        self.rows = nearest(X, k, stride)
        self.coordinates = self._relative(X.T).transpose(1, 0, 2)

    def _relative(self, values: Floats) -> Tokens:
        z = standardised(values)[:, self.rows]
        z[..., 1:] = (z[..., 1:] - z[..., :1]) / math.sqrt(2)
        return z.astype(np.float32)

    def tokens(self, Y: Floats) -> tuple[Tokens, Tokens]:
        """The coordinates' part `[tokens, d, k]`, and the part `[m, tokens, k]` from `Y[m, n]`."""
        return self.coordinates, self._relative(Y)


def scaled_rows(X: Floats, Y: Floats) -> Tokens:
    """TransOpt's tokens `[m, n, d + 1]`, from `Y[m, n]` and `X[n, d]` or `X[m, n, d]`."""
    rows = np.empty((*Y.shape, X.shape[-1] + 1), np.float32)
    rows[..., :-1] = min_max(X.swapaxes(-1, -2)).swapaxes(-1, -2)
    rows[..., -1] = min_max(Y)
    return rows
