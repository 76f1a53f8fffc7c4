"""Random forest regression (Breiman, 2001): with scikit-learn's settings, and a lighter kind."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Annotated, ClassVar

import numpy as np
from pydantic import Field

from affela_assets.core.records import Floats, Ints, ProblemSpec
from affela_assets.selection.preparation import impute

MAX_TREES = 100_000
Trees = Annotated[int, Field(ge=1, le=MAX_TREES)]

_TREES_AT_ONCE = 50


@dataclass(frozen=True)
class Forest:
    """The mean of fully grown trees, each on a bootstrap sample and free to use every feature."""

    version: ClassVar[int] = 1
    trees: Trees = 100

    def predict(
        self,
        train: Floats,
        losses: Floats,
        test: Floats,
        problems: Sequence[ProblemSpec],
        seed: int,
    ) -> Floats:
        from affela_assets.selection.selectors.trees import tree_predictions

        return _bagged(tree_predictions, self.trees, train, losses, test, seed)


@dataclass(frozen=True)
class LightForest:
    """A forest whose nodes try four cuts a feature, where `Forest` tries them all."""

    version: ClassVar[int] = 1
    trees: Trees = 100

    def predict(
        self,
        train: Floats,
        losses: Floats,
        test: Floats,
        problems: Sequence[ProblemSpec],
        seed: int,
    ) -> Floats:
        from affela_assets.selection.selectors.light_trees import light_predictions

        return _bagged(light_predictions, self.trees, train, losses, test, seed)


def _bagged(
    grow: Callable[[Floats, Floats, Floats, Ints, int], Floats],
    trees: int,
    train: Floats,
    losses: Floats,
    test: Floats,
    seed: int,
) -> Floats:
    train, test = impute(train, test)
    rng, n = np.random.default_rng(seed), len(train)
    total = np.zeros((len(test), losses.shape[1]))
    for grown in range(0, trees, _TREES_AT_ONCE):
        draws = rng.integers(n, size=(min(_TREES_AT_ONCE, trees - grown), n))
        counts = np.array([np.bincount(rows, minlength=n) for rows in draws])
        total += grow(train, losses, test, counts, seed + grown)
    return total / trees
