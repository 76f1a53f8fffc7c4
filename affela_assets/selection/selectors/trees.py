"""Fully grown regression trees of several outputs: CART (Breiman et al., 1984), squared error.

The splits are exact, as scikit-learn's are. Three things make them cheaper. Each feature is sorted
once per forest, and stays sorted as nodes divide. A bound rules out whole blocks of cuts. And the
test rows go down the tree while it grows, so a branch that none of them enters is never grown.
"""

from typing import Any

import numpy as np
from numba import uint32
from numba.cpython.unsafe import tuple as tuples
from numpy.typing import NDArray

from affela_assets.core.jit import kernel
from affela_assets.core.records import Floats, Ints
from affela_assets.selection.selectors.block_sums import BLOCK, add_block
from affela_assets.selection.selectors.node_draws import draw_below, first_state

Rows = NDArray[np.uint32]
Singles = NDArray[np.float32]
# One zero per output. Its length is part of its type, so the sums over outputs stay in registers.
Zeros = tuple[float, ...]
# A row's weighted residuals, its weight and the residuals' length, padded to whole vectors.
Sums = tuple[np.float32, ...]
# In small nodes many features give the very same split. The first in a random order takes it,
# and a later one must be better by more than rounding.
_MARGIN = np.float32(1 + 1e-5)
_ZERO, _QUARTER = np.float32(0), np.float32(0.2501)  # With room for rounding.
tuple_setitem: Any = tuples.tuple_setitem


def tree_predictions(
    train: Floats, losses: Floats, test: Floats, counts: Ints, seed: int
) -> Floats:
    """The sum over trees of the test rows' predictions; tree t sees row i `counts[t, i]` times."""
    columns = np.ascontiguousarray(train.T)
    order = np.argsort(columns, axis=1).astype(np.uint32)
    zeros = (0.0,) * losses.shape[1]
    sums = (np.float32(0),) * (len(zeros) + 2 + -(len(zeros) + 2) % 4)
    losses, test = np.array(losses, np.float64, order="C"), np.array(test, order="C")
    return _forest(columns, order, losses, test, counts.astype(np.float32), seed, zeros, sums)


@kernel
def _forest(
    columns: Floats,
    order: Rows,
    losses: Floats,
    test: Floats,
    counts: Singles,
    seed: int,
    zeros: Zeros,
    sums: Sums,
) -> Floats:
    k, n = columns.shape
    total = np.zeros((len(test), len(zeros)))
    # A node's rows, sorted by each feature, are rows[depth % 2, :, start:stop].
    rows = np.empty((2, k, n + 1), np.uint32)
    residuals = np.zeros((n, len(sums)), np.float32)
    mean = np.empty(len(zeros))
    goes_left = np.empty(n, np.uint8)
    queries = np.arange(len(test))
    features = np.arange(k)
    stack = np.empty((n + 1, 5), np.int64)
    for tree, weights in enumerate(counts):
        size = 0
        for f in range(k):
            size = 0
            for row in order[f]:
                rows[0, f, size] = row
                size += weights[row] > 0
        _push(stack, 0, 0, size, 0, len(test), 0)
        pending = 1
        while pending:
            pending -= 1
            start, stop, first = stack[pending, 0], stack[pending, 1], stack[pending, 2]
            last, side = stack[pending, 3], stack[pending, 4]
            weight, mixed = _centre(
                rows[side, 0, start:stop], losses, weights, mean, residuals, zeros
            )
            feature, cut, gain = -1, 0, np.float32(-1)
            _shuffle(features, ((seed + tree) * n + start) * n + stop)
            for f in features[: k * mixed]:
                at, gain = _scan(
                    rows, side, f, start, stop, columns, residuals, weight, gain, zeros, sums
                )
                if at:
                    feature, cut, gain = f, at, gain * _MARGIN
                    if stop - start == 2:
                        break
            if feature < 0:
                for q in range(first, last):
                    for output in range(len(zeros)):
                        total[queries[q], output] += mean[output]
                continue
            below = columns[feature, rows[side, feature, cut - 1]]
            above = columns[feature, rows[side, feature, cut]]
            threshold = (below + above) / 2 if (below + above) / 2 < above else below
            middle = first
            for q in range(first, last):
                query = queries[q]
                queries[q], queries[middle] = queries[middle], query
                middle += test[query, feature] <= threshold
            for i in range(start, stop):
                goes_left[rows[side, feature, i]] = i < cut
            _divide(rows, side, start, cut, stop, goes_left)
            if middle < last:
                _push(stack, pending, cut, stop, middle, last, 1 - side)
                pending += 1
            if first < middle:
                _push(stack, pending, start, cut, first, middle, 1 - side)
                pending += 1
    return total


@kernel(inline="always")
def _push(stack: Ints, at: int, start: int, stop: int, first: int, last: int, side: int) -> None:
    stack[at, 0], stack[at, 1], stack[at, 2] = start, stop, first
    stack[at, 3], stack[at, 4] = last, side


@kernel(_nrt=False)
def _shuffle(features: Ints, key: int) -> None:
    """A permutation decided by the node alone, whichever other branches have been grown."""
    state = first_state(key)
    for i in range(len(features)):
        state, j = draw_below(state, i + 1)
        features[i] = features[j]
        features[j] = i


@kernel(_nrt=False)
def _centre(
    node: Rows, losses: Floats, weights: Singles, mean: Floats, residuals: Singles, zeros: Zeros
) -> tuple[np.float32, bool]:
    """Fill in the node's mean and weighted residuals; return its weight and if its rows differ."""
    weight, mixed, totals, outputs = _ZERO, False, zeros, len(zeros)
    for row in node:
        weight += weights[row]
        for output in range(outputs):
            total = totals[output] + weights[row] * losses[row, output]
            totals = tuple_setitem(totals, output, total)
        if not mixed:
            for output in range(outputs):
                mixed |= losses[row, output] != losses[node[0], output]
    for output in range(outputs):
        mean[output] = totals[output] / weight
    for row in node:
        square = np.float32(0)
        for output in range(outputs):
            value = np.float32(weights[row] * (losses[row, output] - mean[output]))
            residuals[row, output] = value
            square += value * value
        residuals[row, outputs], residuals[row, outputs + 1] = weights[row], np.sqrt(square)
    return weight, mixed


@kernel(_nrt=False, fastmath={"contract"}, forceinline=True)
def _scan(
    rows: Rows,
    side: int,
    f: int,
    start: int,
    stop: int,
    columns: Floats,
    residuals: Singles,
    weight: np.float32,
    gain: np.float32,
    zeros: Zeros,
    sums: Sums,
) -> tuple[int, np.float32]:
    """Where feature `f` splits the node with more than `gain` (0 if nowhere), and the new gain.

    Residuals sum to zero, so a split lowers the squared error in proportion to
    |left sum|² / (left weight × right weight). Within a block, the left sum is no longer than half
    of its lengths at the two ends plus the lengths of the block's rows.
    """
    node, cut, size, outputs = rows[side, f], 0, _ZERO, len(zeros)
    for first in range(start, stop - 1, BLOCK):
        if first + BLOCK < stop:
            after = add_block(tuple_setitem(sums, outputs + 1, _ZERO), residuals, node, first)
            before, size = size, np.sqrt(_square(after, outputs))
            reach = before + size + after[outputs + 1]
            low, high = sums[outputs], after[outputs]
            if reach * reach * _QUARTER < gain * min(low * (weight - low), high * (weight - high)):
                sums = after
                continue
        for position in range(first, min(first + BLOCK, stop - 1)):
            row = node[uint32(position)]
            for column in range(outputs + 1):
                sums = tuple_setitem(sums, column, sums[column] + residuals[row, column])
            square, balance = _square(sums, outputs), sums[outputs] * (weight - sums[outputs])
            if square > gain * balance and columns[f, row] < columns[f, node[position + 1]]:
                cut, gain = position + 1, square / balance
    return cut, gain


@kernel(_nrt=False, fastmath={"contract"}, forceinline=True)
def _square(sums: Sums, outputs: int) -> np.float32:
    square = np.float32(0)
    for output in range(outputs):
        square += sums[output] * sums[output]
    return square


@kernel(_nrt=False)
def _divide(
    rows: Rows, side: int, start: int, cut: int, stop: int, goes_left: NDArray[np.uint8]
) -> None:
    """Copy the node's rows to the other side, the left child's first, keeping each order."""
    for f in range(rows.shape[1]):
        source, target, left, right = rows[side, f], rows[1 - side, f], start, cut
        for position in range(start, stop):
            row = source[uint32(position)]
            flag: Any = np.int64(goes_left[row])
            target[uint32(right + (left - right & -flag))] = row
            left += flag
            right += 1 - flag
