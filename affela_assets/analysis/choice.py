"""Judging a selector on unseen classes, from its training problems alone."""

from collections.abc import Sequence

import numpy as np

from affela_assets.analysis.metrics import pairwise_ranking_error
from affela_assets.analysis.splits import deal, parents
from affela_assets.analysis.validation import Task, cross_loss, cross_predict, tested
from affela_assets.core.errors import InputError
from affela_assets.core.protocols import Selector
from affela_assets.core.records import Fold, ProblemSpec
from affela_assets.core.seeds import derive_seed


def class_folds(problems: Sequence[ProblemSpec], count: int, most: int, seed: int) -> list[Fold]:
    """Deal the classes into `count` hands. A fold tests on problems made of one hand's alone.

    It trains on those that name none of them, at any weight. Each side keeps `most` problems.
    """
    if lacking := [p.problem_id for p in problems if p.function_1 is None]:
        raise InputError(f"holding classes out needs a function_1, and {lacking[0]!r} has none")
    named = np.array([(p.function_1, p.function_2 or p.function_1) for p in problems])
    made = np.array([(functions[0], functions[-1]) for functions in map(parents, problems)])
    classes = np.unique(named)
    hands, folds = deal(classes.tolist(), count, seed), []
    rng = np.random.default_rng(derive_seed(seed, "class folds"))
    for hand in range(count):
        held = classes[hands == hand]
        sides = ~np.isin(named, held).any(axis=1), np.isin(made, held).all(axis=1)
        if not all(side.any() for side in sides):
            raise InputError(
                f"{len(classes)} classes in {count} hands leave one with no problem to train or "
                "to test on; use fewer folds, or add problems of a single function"
            )
        train, test = (np.sort(rng.permutation(np.flatnonzero(side))[:most]) for side in sides)
        folds.append(Fold(f"inner {hand + 1}", train, test))
    return folds


def inner_loss(
    selector: Selector, task: Task, folds: Sequence[Fold], ranks: bool, seed: int
) -> float:
    """The pairwise ranking error if the task's targets are `ranks`, else the picks' precision."""
    if not ranks:
        return cross_loss(selector, task, folds, seed)
    predicted = cross_predict(selector, task, folds, seed)
    return float(pairwise_ranking_error(predicted, task.targets[tested(folds)]).mean())
