"""Ways to divide problems into training and test folds, from forgiving to strict.

Every split tests a problem at most once, and none depends on the order of the problems.
"""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Annotated, Any, ClassVar

import numpy as np
from pydantic import Field, PositiveInt

from affela_assets.core.errors import InputError, unknown
from affela_assets.core.records import Bools, Floats, Fold, Ints, ProblemSpec
from affela_assets.core.seeds import derive_seed

FoldCount = Annotated[int, Field(ge=2)]
Numbers = Annotated[tuple[PositiveInt, ...], Field(min_length=1)]


@dataclass(frozen=True, slots=True)
class SuiteProblem(ProblemSpec):
    """A problem as a study hands it to a split: with the study's name for its suite."""

    suite: str | None = None


def parents(problem: ProblemSpec) -> tuple[int, ...]:
    """The functions that have any weight in a problem, the heavier first."""
    return _parents(problem.function_1, problem.function_2, problem.alpha)


@lru_cache(maxsize=2**14)
def _parents(first: int | None, second: int | None, alpha: float | None) -> tuple[int, ...]:
    alpha = 1.0 if second is None else 0.5 if alpha is None else alpha
    weighted = [(alpha, first), (1 - alpha, second)]
    weighted.sort(key=lambda pair: -pair[0])
    return tuple(dict.fromkeys(f for weight, f in weighted if f is not None and weight > 0))


def family(problem: ProblemSpec) -> Hashable:
    """What a problem shares with its twin and with its other weights and instances."""
    return tuple(sorted(parents(problem))) or problem.problem_id


def deal(groups: Sequence[Hashable], hands: int, seed: int) -> Ints:
    """Shuffle the distinct groups and deal them round; return each member's hand."""
    shuffled = sorted(set(groups), key=lambda group: (derive_seed(seed, group), str(group)))
    hand = {group: position % hands for position, group in enumerate(shuffled)}
    return np.array([hand[group] for group in groups], dtype=np.int64)


def _fold(name: object, train: Bools, test: Bools) -> Fold:
    for side, members in (("train", train), ("test", test)):
        if not members.any():
            raise InputError(f"fold {name} has no problem to {side} on")
    return Fold(str(name), np.flatnonzero(train), np.flatnonzero(test))


def _dealt_folds(groups: Sequence[Hashable], folds: int, seed: int, what: str) -> list[Fold]:
    if (count := len(set(groups))) < folds:
        raise InputError(f"{folds} folds need at least {folds} {what}, but there are {count}")
    hand = deal(groups, folds, seed)
    return [_fold(i + 1, hand != i, hand == i) for i in range(folds)]


def _column(problems: Sequence[ProblemSpec], name: str) -> Any:
    values = [getattr(problem, name, None) for problem in problems]
    if None in values:
        lacking = problems[values.index(None)].problem_id
        raise InputError(f"this split needs every problem's {name}, and {lacking!r} has none")
    return np.array(values)


@dataclass(frozen=True)
class RandomFolds:
    """Plain `k`-fold cross-validation. A test problem's twin is usually among the training ones."""

    version: ClassVar[int] = 1
    k: FoldCount = 10

    def folds(self, problems: Sequence[ProblemSpec], seed: int) -> list[Fold]:
        return _dealt_folds([problem.problem_id for problem in problems], self.k, seed, "problems")


@dataclass(frozen=True)
class GroupedFolds:
    """`k` folds that keep together all the problems made of the same functions.

    F(i, j, α) is a translate of F(j, i, 1 − α), and close to F at other weights and instances.
    """

    version: ClassVar[int] = 1
    k: FoldCount = 10

    def folds(self, problems: Sequence[ProblemSpec], seed: int) -> list[Fold]:
        return _dealt_folds([family(problem) for problem in problems], self.k, seed, "families")


@dataclass(frozen=True)
class LeaveInstanceOut:
    """One fold per instance number."""

    version: ClassVar[int] = 1

    def folds(self, problems: Sequence[ProblemSpec], seed: int) -> list[Fold]:
        instance = _column(problems, "instance")
        return [_fold(i, instance != i, instance == i) for i in np.unique(instance)]


@dataclass(frozen=True)
class LeaveFunctionOut:
    """One fold per function: test where it is the heavier parent, train where it has no weight."""

    version: ClassVar[int] = 1

    def folds(self, problems: Sequence[ProblemSpec], seed: int) -> list[Fold]:
        _column(problems, "function_1")
        heavier, lighter = np.array([(made[0], made[-1]) for made in map(parents, problems)]).T
        return [_fold(f, (heavier != f) & (lighter != f), heavier == f) for f in np.unique(heavier)]


@dataclass(frozen=True)
class UnseenClass:
    """Petelin and Cenikj (2024): train on pairs without class h, test on pairs (i, h), i ≠ h.

    `classes` limits the classes that are held out in turn.
    """

    version: ClassVar[int] = 1
    train_instances: Numbers = (1, 2, 3, 4, 5)
    test_instances: Numbers = (6, 7, 8, 9, 10)
    classes: Numbers | None = None

    def folds(self, problems: Sequence[ProblemSpec], seed: int) -> list[Fold]:
        first, second = _column(problems, "function_1"), _column(problems, "function_2")
        instance = _column(problems, "instance")
        train, test = (
            np.isin(instance, self.train_instances),
            np.isin(instance, self.test_instances),
        )
        return [
            _fold(h, train & (first != h) & (second != h), test & (first != h) & (second == h))
            for h in np.unique(self.classes or second)
        ]

    def unseen_weights(self, problems: Sequence[ProblemSpec]) -> Floats:
        """The held-out class's weight in each problem, were it tested: the paper's α."""
        return np.round(1 - _column(problems, "alpha"), 12)


@dataclass(frozen=True)
class AcrossSuites:
    """One fold: train on the suite `train`, test on the suite `test`."""

    version: ClassVar[int] = 1
    train: str
    test: str

    def __post_init__(self) -> None:
        if self.train == self.test:
            raise InputError("train and test must be different suites")

    def folds(self, problems: Sequence[ProblemSpec], seed: int) -> list[Fold]:
        suite = _column(problems, "suite")
        for name in (self.train, self.test):
            if name not in suite:
                raise unknown("suite", name, np.unique(suite))
        return [_fold(self.test, suite == self.train, suite == self.test)]
