"""Cross-validation of a selector, and the baselines that it is measured against."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from affela_assets.core.errors import InputError
from affela_assets.core.protocols import Selector
from affela_assets.core.records import Floats, Fold, Ints, ProblemSpec
from affela_assets.core.seeds import derive_seed
from affela_assets.selection.metrics import chosen_loss


@dataclass(frozen=True)
class Task:
    """Per problem: its features, the losses that a selector learns, and those it is scored on."""

    problems: Sequence[ProblemSpec]
    features: Floats
    targets: Floats
    losses: Floats

    def columns(self, columns: Sequence[int]) -> "Task":
        return replace(self, features=self.features[:, list(columns)])

    def rows(self, rows: Ints) -> "Task":
        problems = [self.problems[row] for row in rows.tolist()]
        return Task(problems, self.features[rows], self.targets[rows], self.losses[rows])

    def joined(self, other: "Task") -> "Task":
        names = ("features", "targets", "losses")
        arrays = (np.vstack([getattr(self, name), getattr(other, name)]) for name in names)
        return Task([*self.problems, *other.problems], *arrays)


def predict_fold(selector: Selector, task: Task, fold: Fold, seed: int) -> Floats:
    """The predicted losses of a fold's test problems. The selector sees no test loss."""
    return predict_rows(selector, task, fold, seed, task.features[fold.test])


def predict_rows(
    selector: Selector, task: Task, fold: Fold, seed: int, rows: Floats, where: str = ""
) -> Floats:
    """What the fold's model predicts for any rows of features, which an error calls `where`."""
    train, seed = task.rows(fold.train), derive_seed(seed, fold.name)
    predicted = selector.predict(train.features, train.targets, rows, train.problems, seed)
    shape = len(rows), task.targets.shape[1]
    return checked_predictions(predicted, shape, where or f"fold {fold.name}")


def checked_predictions(given: object, shape: tuple[int, int], where: str) -> Floats:
    predicted = np.asarray(given, np.float64)
    if predicted.shape != shape:
        raise InputError(f"the selector returned shape {predicted.shape}, not {shape}")
    if not np.isfinite(predicted).all():
        raise InputError(f"the selector predicted NaN or infinity in {where}")
    return predicted


def cross_predict(selector: Selector, task: Task, folds: Sequence[Fold], seed: int) -> Floats:
    """Predictions for the test problems of one fold after another."""
    return np.concatenate([predict_fold(selector, task, fold, seed) for fold in folds])


def tested(folds: Sequence[Fold]) -> Ints:
    """The problem behind each row of `cross_predict`."""
    return np.concatenate([fold.test for fold in folds])


def cross_loss(selector: Selector, task: Task, folds: Sequence[Fold], seed: int) -> float:
    """The mean loss of the selector's choices on held-out problems."""
    predicted = cross_predict(selector, task, folds, seed)
    return float(chosen_loss(predicted, task.losses[tested(folds)]).mean())


def training_means(losses: Floats, folds: Sequence[Fold]) -> Floats:
    """What a selector without features predicts, in the rows of `cross_predict`."""
    means = [losses[fold.train].mean(axis=0) for fold in folds]
    return np.repeat(means, [len(fold.test) for fold in folds], axis=0)
