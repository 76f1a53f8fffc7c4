"""Permutation importance (Breiman, 2001): how much worse a selector does without a feature."""

from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np

from affela_assets.core.protocols import Selector
from affela_assets.core.records import Floats, Fold, Ints
from affela_assets.core.seeds import derive_seed
from affela_assets.selection.validation import Task, predict_rows, tested

_VALUES_AT_ONCE = 20_000_000


def column_groups(names: Sequence[str]) -> dict[str, list[int]]:
    """The columns of each group: those whose names agree up to the first dot."""
    groups: dict[str, list[int]] = {}
    for column, name in enumerate(names):
        groups.setdefault(name.partition(".")[0], []).append(column)
    return groups


def permutations(folds: Sequence[Fold], repeats: int, seed: int) -> Ints:
    """`[repeat, prediction]`: the problem that lends each prediction its shuffled columns.

    They are shuffled over all the folds' test problems, since one fold's may all be alike.
    """
    rng = np.random.default_rng(derive_seed(seed, "permutations"))
    return np.array([rng.permutation(tested(folds)) for _ in range(repeats)])


def permuted_predictions(
    selector: Selector,
    task: Task,
    fold: Fold,
    donors: Ints,
    blocks: Sequence[Sequence[int]],
    seed: int,
) -> Iterator[Floats]:
    """For each block of columns, predictions `[repeat, test problem, algorithm]` with it shuffled.

    The model is the one that `predict_fold` fits, on training rows that stay as they are.
    """
    own, lent = task.features[fold.test], task.features[donors]
    columns, left = np.arange(own.shape[1]), iter(blocks)
    while batch := list(islice(left, max(_VALUES_AT_ONCE // lent.size, 1))):
        test = np.array([np.where(np.isin(columns, block), lent, own) for block in batch])
        predicted = predict_rows(selector, task, fold, seed, test.reshape(-1, len(columns)))
        yield from predicted.reshape(*test.shape[:3], -1)
