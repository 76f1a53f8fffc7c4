"""Narrowing down candidate features cheaply, in the manner of successive halving.

All candidates start on few trees and one half of the problems, and only the leaders go on to more.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np

from affela_assets.core.protocols import Selector
from affela_assets.core.records import Fold
from affela_assets.selection.selectors.forest import Forest, LightForest
from affela_assets.selection.selectors.guarded import Guarded
from affela_assets.selection.selectors.pairwise import PairwiseTrees
from affela_assets.selection.validation import Task, cross_loss, cross_predict, tested

# In standard deviations of the targets: how far behind an algorithm still gets some weight.
_SOFTNESS = 0.15
_LAST_TREES = 40


@dataclass(frozen=True)
class Heat:
    """A round: the model and folds that candidates are tried with, and how many go on."""

    selector: Selector
    folds: Sequence[Fold]
    survivors: int


def with_trees(selector: Selector, most: int) -> Selector:
    if isinstance(selector, Forest | LightForest | Guarded | PairwiseTrees):
        return replace(selector, trees=min(most, selector.trees))
    return selector


def stand_in(selector: Selector) -> Selector:
    """What a light search scores features with: for a forest, a small and light one."""
    if isinstance(selector, Forest):
        selector = LightForest(selector.trees)
    return with_trees(selector, _LAST_TREES)


def _merged(folds: Sequence[Fold]) -> Fold:
    """One fold that tests what several do, and trains only on what they all train on."""
    train, test = folds[0].train, [folds[0].test]
    for fold in folds[1:]:
        if 2 * len(shared := np.intersect1d(train, fold.train)) < len(folds[0].train):
            break
        train, test = shared, [*test, fold.test]
    return Fold(folds[0].name, train, reduce(np.union1d, test))


def heats(selector: Selector, folds: Sequence[Fold]) -> list[Heat]:
    halves = [_merged(half) for half in (folds[::2], folds[1::2]) if half]
    first = [
        Heat(with_trees(selector, 6), halves[:1], 16),
        Heat(with_trees(selector, 20), halves, 4),
    ]
    light = with_trees(selector, _LAST_TREES)
    # Where the last round would be the full model's, the caller's own scoring decides instead.
    return first if light == selector else [*first, Heat(light, folds, 1)]


def _soft_loss(selector: Selector, task: Task, folds: Sequence[Fold], seed: int) -> float:
    """The loss when close calls are shared, which is less noisy on few trees and problems."""
    predicted = cross_predict(selector, task, folds, seed)
    behind = predicted - predicted.min(axis=1, keepdims=True)
    weights = np.exp(-behind / (_SOFTNESS * task.targets.std() or 1))
    return float(np.average(task.losses[tested(folds)], axis=1, weights=weights).mean())


def race(
    selector: Selector,
    task: Task,
    folds: Sequence[Fold],
    seed: int,
    chosen: Sequence[int],
    candidates: Sequence[int],
) -> list[int]:
    """The few of `candidates` that add most to the columns `chosen`."""
    left = list(candidates)
    for heat in heats(selector, folds):
        if len(left) > heat.survivors:
            loss = cross_loss if heat.folds is folds else _soft_loss
            losses = [
                loss(heat.selector, task.columns([*chosen, c]), heat.folds, seed) for c in left
            ]
            left = sorted(left[i] for i in np.argsort(losses, kind="stable")[: heat.survivors])
    return left
