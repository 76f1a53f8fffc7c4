"""From samples to the networks' inputs.

This is done in float64, on values brought near 1 first, so that no finite input overflows.
"""

import math

import numpy as np
from numpy.typing import NDArray

from affela_assets.core.jit import kernel
from affela_assets.core.records import Floats, Ints

Tokens = NDArray[np.float32]

EPSILON = 1e-5
CLIP = 10.0


def _shrunk(rows: Floats) -> tuple[Floats, Floats]:
    """Each row divided by its largest magnitude where that exceeds 1, and the divisor."""
    scale = np.maximum(np.abs(rows).max(axis=-1, keepdims=True), 1.0)
    return np.ascontiguousarray(rows / scale), scale


def standardised(rows: Floats) -> Floats:
    """Deep-ELA's z-scores along the last axis, with the authors' two epsilons and their clip."""
    unit, scale = _shrunk(rows)
    variance = unit.var(axis=-1, ddof=1, keepdims=True)
    spread = np.sqrt(variance + EPSILON / scale / scale) + EPSILON / scale
    return np.clip((unit - unit.mean(axis=-1, keepdims=True)) / spread, -CLIP, CLIP)


def min_max(rows: Floats) -> Floats:
    """The last axis scaled to [0, 1]; a constant row becomes 0."""
    unit, _ = _shrunk(rows)
    above = unit - unit.min(axis=-1, keepdims=True)
    span = above.max(axis=-1, keepdims=True)
    return above / np.where(span > 0, span, 1.0)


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
            if squares[j] < kept[k - 1]:
                place = k - 1
                while place > 0 and squares[j] < kept[place - 1]:
                    kept[place], found[token, place] = kept[place - 1], found[token, place - 1]
                    place -= 1
                kept[place], found[token, place] = squares[j], j
    return found


def nearest(X: Floats, k: int, stride: int) -> Ints:
    """For rows 0, stride, …: the k ≤ n nearest rows, itself first, the earlier row on a tie."""
    exact_scale = np.frexp(np.abs(X).max())[1]
    return _nearest(np.ascontiguousarray(np.ldexp(X.T, -exact_scale)), k, stride)


class Neighbourhoods:
    """Deep-ELA's tokens at one design, whose neighbours are found once."""

    def __init__(self, X: Floats, k: int, stride: int) -> None:
        self.rows = nearest(X, k, stride)
        self.coordinates = self._relative(X.T).transpose(1, 0, 2)

    def __len__(self) -> int:
        return len(self.rows)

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
