"""Judging a selector on unseen classes, from its training problems alone."""

from collections.abc import Hashable, Sequence

import numpy as np

from affela_assets.core.errors import InputError
from affela_assets.core.protocols import Selector
from affela_assets.core.records import Fold, ProblemSpec
from affela_assets.core.seeds import derive_seed
from affela_assets.selection.families import classes, deal, family
from affela_assets.selection.metrics import pairwise_ranking_error
from affela_assets.selection.validation import Task, cross_loss, cross_predict, tested


def class_folds(problems: Sequence[ProblemSpec], count: int, most: int, seed: int) -> list[Fold]:
    """Divide the classes into `count` parts. A fold tests on problems made of one part's alone.

    It trains on those that name none of them, at any weight. Each side keeps `most` problems. A
    problem that names no function has its family for a class.
    """
    if lacking := [p for p in problems if p.function_1 is None and family(p) == p.problem_id]:
        raise InputError(
            "holding classes out needs a function_1 or a family, and "
            f"{lacking[0].problem_id!r} has none"
        )
    named = [_named(problem) for problem in problems]
    every = list({name for pair in named for name in pair})
    part_of, folds = dict(zip(every, deal(every, count, seed), strict=True)), []
    naming = np.array([[part_of[name] for name in pair] for pair in named])
    made = np.array([(part_of[made[0]], part_of[made[-1]]) for made in map(classes, problems)])
    kin = np.unique(list(map(family, problems)), return_inverse=True)[1]
    rng = np.random.default_rng(derive_seed(seed, "class folds"))
    for part in range(count):
        held = (made == part).all(axis=1)
        sides = (naming != part).all(axis=1) & ~np.isin(kin, kin[held]), held
        if not all(side.any() for side in sides):
            raise InputError(
                f"{len(every)} classes in {count} parts leave one with no problem to train or "
                "to test on; use fewer folds, or add problems of a single function"
            )
        train, test = (np.sort(rng.permutation(np.flatnonzero(side))[:most]) for side in sides)
        folds.append(Fold(f"inner {part + 1}", train, test))
    return folds


def _named(problem: ProblemSpec) -> tuple[Hashable, Hashable]:
    first = family(problem) if problem.function_1 is None else problem.function_1
    return first, first if problem.function_2 is None else problem.function_2


def inner_loss(
    selector: Selector, task: Task, folds: Sequence[Fold], ranks: bool, seed: int
) -> float:
    """The pairwise ranking error if the task's targets are `ranks`, else the picks' loss."""
    if not ranks:
        return cross_loss(selector, task, folds, seed)
    predicted = cross_predict(selector, task, folds, seed)
    return float(pairwise_ranking_error(predicted, task.targets[tested(folds)]).mean())
