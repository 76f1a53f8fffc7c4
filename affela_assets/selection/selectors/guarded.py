"""A forest that falls back on the baseline ranking as a problem gets less familiar.

Selectors fail on functions unlike their training problems (Petelin and Cenikj, 2024). This one
measures how far a problem lies from them, and learns how much of the forest's advice holds at
each distance by holding classes out of its own training set.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from pydantic import PositiveInt

from affela_assets.core.errors import InputError
from affela_assets.core.records import Bools, Floats, Ints, ProblemSpec
from affela_assets.core.seeds import derive_seed
from affela_assets.selection.families import deal, family, parents
from affela_assets.selection.preparation import quantiles
from affela_assets.selection.selectors.forest import Forest, Trees
from affela_assets.selection.selectors.knn import nearest

_ROUNDS = 6
_TRIED_PER_KIND = 250
_DISTANCE_BANDS = 12


@dataclass(frozen=True)
class Advice:
    """What the guarded selector makes of `m` problems."""

    losses: Floats
    """`[m, a]`: each algorithm's expected loss, after shrinking."""
    baseline: Floats
    """`[a]`: the mean training losses, which are shrunk toward."""
    distance: Floats
    """`[m]`: from the training problems; 1 is typical of a new problem of a known class."""
    shrinkage: Floats
    """`[m]`: 0 leaves the forest's prediction, 1 gives the baseline."""
    nearest: Ints
    """`[m, neighbors]`: the most similar training rows, nearest first."""


@dataclass(frozen=True)
class Guarded:
    """A forest of `trees`, shrunk by the mean distance to the `neighbors` nearest problems."""

    version: ClassVar[int] = 1
    trees: Trees = 100
    neighbors: PositiveInt = 5

    def predict(
        self,
        train: Floats,
        losses: Floats,
        test: Floats,
        problems: Sequence[ProblemSpec],
        seed: int,
    ) -> Floats:
        return self.advise(train, losses, test, problems, seed).losses

    def advise(
        self,
        train: Floats,
        losses: Floats,
        test: Floats,
        problems: Sequence[ProblemSpec],
        seed: int,
    ) -> Advice:
        """`predict`, with the reasons for its answer."""
        typical, knots, trusts = self._calibrate(train, losses, problems, seed)
        distance, rows = self._distance(train, test)
        # Past the farthest band nothing was measured, so what trust is left fades out.
        fade = np.minimum(1, knots[-1] / np.maximum(distance, 1e-300)) ** 2
        trust = np.interp(distance, knots, trusts) * fade
        baseline = losses.mean(axis=0)
        departure = Forest(self.trees).predict(train, losses, test, problems, seed) - baseline
        shrunk = baseline + trust[:, None] * departure
        return Advice(shrunk, baseline, distance / typical, 1 - trust, rows)

    def _distance(self, train: Floats, test: Floats) -> tuple[Floats, Ints]:
        distances, rows = nearest(*quantiles(train, test), self.neighbors)
        return distances.mean(axis=1), rows

    def _calibrate(
        self, train: Floats, losses: Floats, problems: Sequence[ProblemSpec], seed: int
    ) -> tuple[float, Floats, Floats]:
        """The typical familiar distance, and the least-squares trust at rising distances."""
        from scipy.optimize import isotonic_regression

        forest, trials = Forest(max(1, self.trees // 4)), []
        for kept, tried, familiar in _holdouts(problems, seed):
            baseline = losses[kept].mean(axis=0)
            said = forest.predict(train[kept], losses[kept], train[tried], (), seed) - baseline
            true = losses[tried] - baseline
            # Only differences between algorithms bear on the ranking.
            said -= said.mean(axis=1, keepdims=True)
            distance, _ = self._distance(train[kept], train[tried])
            trials.append([distance, familiar, (said * true).sum(axis=1), (said**2).sum(axis=1)])
        if not trials:
            raise InputError("the guarded selector needs at least two training problems")
        distance, known, agreement, energy = np.concatenate(trials, axis=1)
        count = int(np.clip(len(distance) // 30, 1, _DISTANCE_BANDS))
        bands = np.array_split(np.argsort(distance, kind="stable"), count)
        weights = np.array([energy[band].sum() + 1e-300 for band in bands])
        slopes = np.array([agreement[band].sum() for band in bands]) / weights
        trusts = isotonic_regression(slopes, weights=weights, increasing=False).x.clip(0, 1)
        knots = np.array([*(distance[band].mean() for band in bands), distance.max()])
        usual = distance[known > 0] if known.any() else distance
        return max(float(np.median(usual)), 1e-9), knots, np.append(trusts, trusts[-1])


def _holdouts(problems: Sequence[ProblemSpec], seed: int) -> Iterator[tuple[Bools, Ints, Bools]]:
    """Rows to train on, rows to try, and which of those are of classes left in training.

    Each round holds out a share of the classes, and a share of the other problems as well.
    """
    # A family is a class too, if it has several problems and they name no function.
    sizes = Counter(map(family, problems))
    made: list[tuple[Any, ...]] = [
        parents(p) or (family(p),) * (sizes[family(p)] > 1) for p in problems
    ]
    classes = list({f for functions in made for f in functions})
    turn = dict(zip(classes, deal(classes, _ROUNDS, seed), strict=True))
    # Twins are dealt together: one left in training would make the other look easy.
    twins = [
        (sorted(functions), problem.instance) if functions else problem.problem_id
        for functions, problem in zip(made, problems, strict=True)
    ]
    hand = deal(list(map(str, twins)), _ROUNDS, seed)
    rng = np.random.default_rng(derive_seed(seed, "rehearsals"))
    for i in range(_ROUNDS):
        unseen = np.array([any(turn[f] == i for f in functions) for functions in made], dtype=bool)
        if (unseen | (hand == i)).all():
            unseen[:] = False
        familiar = (hand == i) & ~unseen
        picks = [rng.permutation(np.flatnonzero(kind)) for kind in (unseen, familiar)]
        tried = np.concatenate([rows[:_TRIED_PER_KIND] for rows in picks])
        kept = ~(unseen | familiar)
        if kept.any() and len(tried):
            yield kept, tried, familiar[tried]
