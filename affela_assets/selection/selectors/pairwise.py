"""Ranking by duels: learn how often each algorithm beats each other one, whatever the margin."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from pydantic import PositiveFloat, PositiveInt

from affela_assets.core.records import Floats, ProblemSpec
from affela_assets.selection.preparation import quantiles
from affela_assets.selection.selectors.forest import Trees


def _outcomes(losses: Floats, margin: float | None = None) -> Floats:
    """`[n, pair]`: 1 where the first of the pair loses, −1 where it wins, 0 for a tie.

    A difference of less than the `margin` counts as that share of a win.
    """
    first, second = np.triu_indices(losses.shape[1], 1)
    differences = losses[:, first] - losses[:, second]
    return (differences / margin).clip(-1, 1) if margin else np.sign(differences)


def _expected_losses(outcomes: Floats, losses: Floats, margin: float | None = None) -> Floats:
    """Each algorithm's summed outcomes, put on the scale of the training `losses` by a line."""
    identity = np.eye(losses.shape[1])
    first, second = np.triu_indices(len(identity), 1)
    sides = identity[first] - identity[second]
    known = _outcomes(losses, margin) @ sides
    slope = (known * losses).sum() / max((known**2).sum(), 1)
    return losses.mean() + slope * outcomes.reshape(-1, len(sides)).clip(-1, 1) @ sides


@dataclass(frozen=True)
class PairwiseLinear:
    """Ridge regression on the features' quantiles. `penalty` is per training problem."""

    version: ClassVar[int] = 1
    libraries: ClassVar[tuple[str, ...]] = ("scikit-learn",)
    penalty: PositiveFloat = 0.01

    def predict(
        self,
        train: Floats,
        losses: Floats,
        test: Floats,
        problems: Sequence[ProblemSpec],
        seed: int,
    ) -> Floats:
        from sklearn.linear_model import Ridge

        train, test = quantiles(train, test)
        model = Ridge(self.penalty * len(train)).fit(train, _outcomes(losses))
        return _expected_losses(model.predict(test.clip(0, 1)), losses)


@dataclass(frozen=True)
class PairwiseTrees:
    """Extremely randomised trees, each on at most `rows` problems, with `leaf` or more a leaf.

    A split tries the square root of the features, so that no one of them names a training class.
    """

    version: ClassVar[int] = 1
    libraries: ClassVar[tuple[str, ...]] = ("scikit-learn",)
    trees: Trees = 100
    rows: PositiveInt = 4000
    leaf: PositiveInt = 5
    margin: PositiveFloat | None = None

    def predict(
        self,
        train: Floats,
        losses: Floats,
        test: Floats,
        problems: Sequence[ProblemSpec],
        seed: int,
    ) -> Floats:
        from sklearn.ensemble import ExtraTreesRegressor

        train, test = quantiles(train, test)
        model = ExtraTreesRegressor(
            self.trees,
            min_samples_leaf=self.leaf,
            max_features="sqrt",
            bootstrap=True,
            max_samples=min(self.rows, len(train)),
            random_state=seed,
        )
        outcomes = _outcomes(losses, self.margin)
        model.fit(train, outcomes if outcomes.shape[1] > 1 else outcomes[:, 0])
        return _expected_losses(model.predict(test), losses, self.margin)
