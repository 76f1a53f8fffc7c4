"""Ways to divide problems into training and test folds, from forgiving to strict.

Every split tests a problem at most once, and none depends on the order of the problems.
"""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar

import numpy as np
from pydantic import Field, PositiveInt

from affela_assets.core.errors import InputError, unknown
from affela_assets.core.records import Bools, Floats, Fold, ProblemSpec
from affela_assets.selection.families import classes, deal, family, family_groups, parents

FoldCount = Annotated[int, Field(ge=2)]
Suites = Annotated[tuple[str, ...], Field(min_length=1)]
Numbers = Annotated[tuple[PositiveInt, ...], Field(min_length=1)]


@dataclass(frozen=True, slots=True)
class SuiteProblem(ProblemSpec):
    """A problem as a study hands it to a split: with the study's name for its suite."""

    suite: str | None = None


def _fold(name: object, train: Bools, test: Bools) -> Fold:
    for side, members in (("train", train), ("test", test)):
        if not members.any():
            raise InputError(f"fold {name} has no problem to {side} on")
    return Fold(str(name), np.flatnonzero(train), np.flatnonzero(test))


def _dealt_folds(groups: Sequence[Hashable], folds: int, seed: int, what: str) -> list[Fold]:
    if (count := len(set(groups))) < folds:
        raise InputError(f"{folds} folds need at least {folds} {what}, but there are {count}")
    part = deal(groups, folds, seed)
    return [_fold(i + 1, part != i, part == i) for i in range(folds)]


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
    """`k` folds that keep each family together: by default, all problems of the same functions.

    F(i, j, α) is a translate of F(j, i, 1 − α), and close to F at other weights and instances.
    """

    version: ClassVar[int] = 1
    k: FoldCount = 10

    def folds(self, problems: Sequence[ProblemSpec], seed: int) -> list[Fold]:
        return _dealt_folds(family_groups(problems), self.k, seed, "families")

    def relatives(self, tested: Sequence[ProblemSpec], others: Sequence[ProblemSpec]) -> Bools:
        return _of_their_families(tested, others)


def _of_their_families(tested: Sequence[ProblemSpec], others: Sequence[ProblemSpec]) -> Bools:
    held = set(map(family, tested))
    return np.array([family(problem) in held for problem in others], dtype=bool)


@dataclass(frozen=True)
class LeaveFamilyOut:
    """One fold per family."""

    version: ClassVar[int] = 1

    def folds(self, problems: Sequence[ProblemSpec], seed: int) -> list[Fold]:
        names = np.array(list(map(family, problems)))
        return [_fold(name, names != name, names == name) for name in np.unique(names)]

    def relatives(self, tested: Sequence[ProblemSpec], others: Sequence[ProblemSpec]) -> Bools:
        return _of_their_families(tested, others)


@dataclass(frozen=True)
class LeaveInstanceOut:
    """One fold per instance number."""

    version: ClassVar[int] = 1

    def folds(self, problems: Sequence[ProblemSpec], seed: int) -> list[Fold]:
        instance = _column(problems, "instance")
        return [_fold(i, instance != i, instance == i) for i in np.unique(instance)]

    def relatives(self, tested: Sequence[ProblemSpec], others: Sequence[ProblemSpec]) -> Bools:
        held = {(made, problem.instance) for problem in tested for made in classes(problem)}
        return np.array([any((c, p.instance) in held for c in classes(p)) for p in others], bool)


@dataclass(frozen=True)
class LeaveFunctionOut:
    """One fold per function: test where it is the heavier parent, train where it has no weight.

    A problem that names no function has its family for one. No family is on both sides.
    """

    version: ClassVar[int] = 1

    def folds(self, problems: Sequence[ProblemSpec], seed: int) -> list[Fold]:
        if lacking := [p for p in problems if p.function_1 is None and family(p) == p.problem_id]:
            raise InputError(
                "this split needs every problem's function_1 or family, and "
                f"{lacking[0].problem_id!r} has none"
            )
        heavier = [classes(problem)[0] for problem in problems]
        lighter = np.array([classes(problem)[-1] for problem in problems], dtype=object)
        kin = np.unique(list(map(family, problems)), return_inverse=True)[1]
        folds = []
        for held in sorted(set(heavier), key=lambda made: (isinstance(made, str), made)):
            test = np.array(heavier, dtype=object) == held
            folds.append(_fold(held, ~np.isin(kin, kin[test]) & (lighter != held), test))
        return folds

    def relatives(self, tested: Sequence[ProblemSpec], others: Sequence[ProblemSpec]) -> Bools:
        held = {classes(problem)[0] for problem in tested}
        made_of = np.array([not held.isdisjoint(classes(p)) for p in others], dtype=bool)
        return made_of | _of_their_families(tested, others)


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
        train = np.isin(instance, self.train_instances)
        test = np.isin(instance, self.test_instances)
        return [
            _fold(h, train & (first != h) & (second != h), test & (first != h) & (second == h))
            for h in np.unique(self.classes or second)
        ]

    def relatives(self, tested: Sequence[ProblemSpec], others: Sequence[ProblemSpec]) -> Bools:
        held = {problem.function_2 for problem in tested}
        return np.array([not held.isdisjoint(parents(p)) for p in others], dtype=bool)

    def unseen_weights(self, problems: Sequence[ProblemSpec]) -> Floats:
        """The held-out class's weight in each problem, were it tested: the paper's α."""
        return np.round(1 - _column(problems, "alpha"), 12)


@dataclass(frozen=True)
class AcrossSuites:
    """One fold: train on the suite, or suites, `train`, and test on `test`."""

    version: ClassVar[int] = 1
    train: str | Suites
    test: str | Suites

    def __post_init__(self) -> None:
        if set(_listed(self.train)) & set(_listed(self.test)):
            raise InputError("train and test must be different suites")

    def folds(self, problems: Sequence[ProblemSpec], seed: int) -> list[Fold]:
        suite, train, test = _column(problems, "suite"), _listed(self.train), _listed(self.test)
        for name in (*train, *test):
            if name not in suite:
                raise unknown("suite", name, np.unique(suite))
        return [_fold(", ".join(test), np.isin(suite, train), np.isin(suite, test))]


def _listed(suites: str | Sequence[str]) -> Sequence[str]:
    return [suites] if isinstance(suites, str) else suites
