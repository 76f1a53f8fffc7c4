"""Any scikit-learn regressor as a selector."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from affela_assets.core.errors import InputError
from affela_assets.core.protocols import Selector
from affela_assets.core.records import Floats, ProblemSpec
from affela_assets.selection.preparation import impute
from affela_assets.selection.selectors.forest import MAX_TREES


@dataclass(frozen=True)
class Estimator:
    """Fits a fresh copy of `model` on the features as they are, with missing values filled in.

    A model of one output is fitted once per algorithm.
    """

    version: ClassVar[int] = 2
    model: Any

    def predict(
        self,
        train: Floats,
        losses: Floats,
        test: Floats,
        problems: Sequence[ProblemSpec],
        seed: int,
    ) -> Floats:
        train, test = impute(train, test)
        return np.asarray(self.fitted(train, losses, seed).predict(test), dtype=np.float64)

    def fitted(self, train: Floats, losses: Floats, seed: int) -> Any:
        from sklearn.multioutput import MultiOutputRegressor
        from sklearn.utils import get_tags

        model = seeded_copy(self.model, seed)
        if get_tags(model).target_tags.multi_output:
            # A pipeline has its last step's tags, though SelectKBest before it takes one output.
            with suppress(ValueError):
                return model.fit(train, losses)
        return MultiOutputRegressor(model).fit(train, losses)


def seeded_copy(model: Any, seed: int) -> Any:
    """An unfitted copy, whose unset random states are the fold's seed."""
    from sklearn.base import clone

    model = clone(model)
    unset = [key for key, value in model.get_params().items() if value is None]
    return model.set_params(**{key: seed for key in unset if key.endswith("random_state")})


def refuse_too_many_trees(model: Any) -> None:
    if isinstance(trees := getattr(model, "n_estimators", 0), int) and trees > MAX_TREES:
        raise InputError(f"n_estimators: {trees:,} passes the limit of {MAX_TREES:,}")


def as_selector(component: Any) -> Selector:
    """The component itself, or the selector around it if it is a scikit-learn regressor."""
    name = type(component).__name__
    if not hasattr(component, "get_params"):
        if not isinstance(component, Selector):
            raise InputError(f"{name} is not a selector: it has no predict method")
        return component
    from sklearn.base import is_regressor

    if not hasattr(component, "__sklearn_tags__") or not is_regressor(component):
        raise InputError(f"{name} is not a regressor; a selector predicts each algorithm's loss")
    refuse_too_many_trees(component)
    return Estimator(component)
