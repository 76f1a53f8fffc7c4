"""A step of forward selection for k nearest neighbours, for all candidate features at once.

A further feature can only lengthen a distance. So the training rows are met in order of their
distance on the features chosen so far, until none that is left can be among the nearest. Each
candidate has a SIMD lane. A *key* is a squared distance whose lowest bits are replaced by the
training row's number, so that sorting keys sorts both.
"""

from collections.abc import Sequence

import numpy as np

from affela_assets.core.jit import kernel
from affela_assets.core.lanes import (
    WIDTH,
    bits,
    fma,
    load,
    maximum,
    minimum,
    reinterpret,
    spread,
    store,
    zeros,
)
from affela_assets.core.records import Floats, Fold, Ints
from affela_assets.selection.preparation import impute_and_scale
from affela_assets.selection.validation import Task

_TESTED_AT_ONCE = 64
# Added to every squared distance: a key of zero would be a subnormal number, and those are slow.
_LEAST = 1e-300


def losses_with_each(
    k: int, task: Task, folds: Sequence[Fold], chosen: Sequence[int], candidates: Sequence[int]
) -> Floats:
    """The `cross_loss` of `k` neighbours on `chosen` and each candidate; earlier rows win ties."""
    features, totals = task.features[:, [*chosen, *candidates]], np.zeros(len(candidates))
    for fold in folds:
        train, test = impute_and_scale(features[fold.train], features[fold.test])
        known, new = np.array(train[:, : len(chosen)].T, order="C"), _lanes(train[:, len(chosen) :])
        mask, targets = (1 << len(train).bit_length()) - 1, task.targets[fold.train]
        for start in range(0, len(test), _TESTED_AT_ONCE):
            rows = slice(start, start + _TESTED_AT_ONCE)
            keys = _keys(known, np.array(test[rows], order="C"), mask)
            keys.sort(axis=1)
            nearest = zeros(min(k, len(train)), WIDTH)
            picks = _picks(keys, new, _lanes(test[rows, len(chosen) :]), mask, targets, nearest)
            scores = np.take_along_axis(task.losses[fold.test[rows]], picks, axis=1)
            totals += scores[:, : len(candidates)].sum(axis=0)
    return totals / sum(len(fold.test) for fold in folds)


def _lanes(values: Floats) -> Floats:
    """`[group, row × lane]`: the columns, eight to a group."""
    padded = np.pad(values, ((0, 0), (0, -values.shape[1] % WIDTH)))
    grouped = zeros(padded.shape[1] // WIDTH, len(values) * WIDTH)
    grouped[:] = padded.reshape(len(values), -1, WIDTH).swapaxes(0, 1).reshape(grouped.shape)
    return grouped


@kernel
def _keys(known: Floats, test: Floats, mask: int) -> Ints:
    squares = np.full((len(test), known.shape[1]), _LEAST)
    keys = squares.view(np.int64)
    for query in range(len(test)):
        own = squares[query]
        for f in range(len(known)):
            centre, column = test[query, f], known[f]
            for row in range(len(own)):
                own[row] += (column[row] - centre) ** 2
        for row in range(len(own)):
            keys[query, row] = keys[query, row] & ~mask | row
    return keys


@kernel
def _picks(
    keys: Ints, train: Floats, test: Floats, mask: int, targets: Floats, nearest: Floats
) -> Ints:
    """`[test row, candidate]`: the algorithm with the lowest mean target among the neighbours."""
    picks, found = np.empty((len(keys), len(train) * WIDTH), np.int64), nearest.view(np.int64)
    for group in range(len(train)):
        for query in range(len(keys)):
            own, farthest = load(test, group, query * WIDTH), spread(np.inf)
            for slot in range(len(nearest)):
                store(nearest, slot, 0, farthest)
            for position in range(keys.shape[1]):
                key = keys[query, position]
                row, before = key & mask, reinterpret(spread(key & ~mask))
                if not bits(before < farthest):
                    break
                gap = load(train, group, row * WIDTH) - own
                entering = reinterpret(reinterpret(fma(gap, gap, before)) & ~mask | row)
                if bits(entering < farthest):
                    for slot in range(len(nearest)):
                        held = load(nearest, slot, 0)
                        farthest, entering = minimum(held, entering), maximum(held, entering)
                        store(nearest, slot, 0, farthest)
            for lane in range(WIDTH):
                least = np.inf
                for algorithm in range(targets.shape[1]):
                    total = 0.0
                    for slot in range(len(nearest)):
                        total += targets[np.uint64(found[slot, lane] & mask), algorithm]
                    if total < least:
                        picks[query, group * WIDTH + lane], least = algorithm, total
    return picks
