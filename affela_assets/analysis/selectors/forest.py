"""Random forest regression (Breiman, 2001), with scikit-learn's default settings."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from pydantic import PositiveInt

from affela_assets.analysis.preparation import impute
from affela_assets.core.records import Floats, ProblemSpec

_TREES_AT_ONCE = 50


@dataclass(frozen=True)
class Forest:
    """The mean of fully grown trees, each on a bootstrap sample and free to use every feature."""

    version: ClassVar[int] = 1
    trees: PositiveInt = 100

    def predict(
        self,
        train: Floats,
        losses: Floats,
        test: Floats,
        problems: Sequence[ProblemSpec],
        seed: int,
    ) -> Floats:
        from affela_assets.analysis.selectors.trees import tree_predictions

        train, test = impute(train, test)
        rng, n = np.random.default_rng(seed), len(train)
        total = np.zeros((len(test), losses.shape[1]))
        for grown in range(0, self.trees, _TREES_AT_ONCE):
            draws = rng.integers(n, size=(min(_TREES_AT_ONCE, self.trees - grown), n))
            counts = np.array([np.bincount(rows, minlength=n) for rows in draws])
            total += tree_predictions(train, losses, test, counts, seed + grown)
        return total / self.trees
