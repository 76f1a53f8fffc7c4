"""Selectors and scikit-learn's estimators as models of numbers, or of classes.

A model has a selector's `predict`. Its targets are `[problem, output]`: a column for each
algorithm, or a 1 in the column of the problem's class. It then predicts each class's probability.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from affela_assets.core.errors import InputError
from affela_assets.core.protocols import Selector
from affela_assets.core.records import Floats, ProblemSpec
from affela_assets.selection.preparation import impute
from affela_assets.selection.selectors.estimator import refuse_too_many_trees, seeded_copy
from affela_assets.selection.selectors.forest import Forest, LightForest
from affela_assets.selection.selectors.guarded import Guarded
from affela_assets.selection.selectors.pairwise import PairwiseLinear, PairwiseTrees

Problems = Sequence[ProblemSpec]


@dataclass(frozen=True)
class Regressor:
    """A copy for each output, on the features as they are, with missing values filled in."""

    model: Any

    def predict(
        self, train: Floats, targets: Floats, test: Floats, problems: Problems, seed: int
    ) -> Floats:
        train, test = impute(train, test)
        each = [seeded_copy(self.model, seed).fit(train, y).predict(test) for y in targets.T]
        return np.column_stack(each)


@dataclass(frozen=True)
class Classifier:
    """Where it has no probabilities, or decides against them, its decision has probability 1."""

    model: Any

    def predict(
        self, train: Floats, targets: Floats, test: Floats, problems: Problems, seed: int
    ) -> Floats:
        classes, certain = targets.argmax(axis=1), np.eye(targets.shape[1])
        if np.ptp(classes) == 0:
            return np.tile(targets[0], (len(test), 1))
        train, test = impute(train, test)
        model = seeded_copy(self.model, seed).fit(train, classes)
        decided, chances = model.predict(test), np.zeros((len(test), len(certain)))
        if not hasattr(model, "predict_proba"):
            return np.asarray(certain[decided])
        chances[:, model.classes_] = model.predict_proba(test)
        return np.where((chances.argmax(axis=1) == decided)[:, None], chances, certain[decided])


@dataclass(frozen=True)
class ForestPerOutput:
    """So that no algorithm's predictions depend on which others the study has."""

    forest: Selector

    def predict(
        self, train: Floats, targets: Floats, test: Floats, problems: Problems, seed: int
    ) -> Floats:
        each = [self.forest.predict(train, y[:, None], test, problems, seed) for y in targets.T]
        return np.hstack(each)


@dataclass(frozen=True)
class ForestOfClasses:
    """The squared error of class columns is Gini's impurity. Of two, one says it all."""

    forest: Selector

    def predict(
        self, train: Floats, targets: Floats, test: Floats, problems: Problems, seed: int
    ) -> Floats:
        if targets.shape[1] > 2:
            return self.forest.predict(train, targets, test, problems, seed)
        first = self.forest.predict(train, targets[:, :1], test, problems, seed)
        return np.hstack([first, 1 - first])


def as_model(component: Any, classifies: bool) -> Selector | None:
    """None if it is a scikit-learn estimator for the other kind of target."""
    name = type(component).__name__
    if isinstance(component, Guarded | PairwiseLinear | PairwiseTrees):
        raise InputError("it only ranks algorithms; take forest, light_forest, knn or an estimator")
    if isinstance(component, Forest | LightForest):
        return ForestOfClasses(component) if classifies else ForestPerOutput(component)
    if not hasattr(component, "get_params"):
        if not isinstance(component, Selector):
            raise InputError(f"{name} is not a model: it has no predict method")
        return component
    from sklearn.base import is_classifier, is_regressor

    tagged = hasattr(component, "__sklearn_tags__")
    if not (tagged and (is_classifier(component) or is_regressor(component))):
        raise InputError(f"{name} is neither a regressor nor a classifier")
    refuse_too_many_trees(component)
    if is_classifier(component) != classifies:
        return None
    return Classifier(component) if classifies else Regressor(component)
