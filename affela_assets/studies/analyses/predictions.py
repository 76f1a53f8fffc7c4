"""The `selector_predictions` asset: selectors and baselines on held-out problems."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from affela_assets.analysis.metrics import chosen_loss, pairwise_ranking_error
from affela_assets.analysis.validation import predict_fold, tested, training_means
from affela_assets.core.records import Floats, Fold
from affela_assets.studies.analyses.inputs import labelled, partition_name, stage_of
from affela_assets.studies.analyses.searches import Search, kept_columns
from affela_assets.studies.analyses.tables import PREDICTIONS
from affela_assets.studies.analyses.trials import Arena, Trial, Truth
from affela_assets.studies.sections import at
from affela_assets.studies.stage import Stage, Tables, Work
from affela_assets.warehouse.partitions import Key

BASELINES = ("sbs", "vbs", "mean")


@dataclass(frozen=True)
class Piece:
    """A trial's predictions for the folds from `start` up to `stop`."""

    trial: Trial
    start: int
    stop: int
    searches: tuple[Search, ...]

    @property
    def key(self) -> Key:
        return Key("selector_predictions", self.trial.partition(self.start + 1))

    def inputs(self) -> list[Key]:
        return [*self.trial.inputs(), *(search.key for search in self.searches)]

    def settings(self) -> object:
        return self.trial.settings() | {"folds": [self.start, self.stop]}

    def compute(self, work: Work) -> Tables:
        trial = self.trial
        truth = trial.arena.read(work)
        task, folds = trial.task(work, truth), truth.folds[self.start : self.stop]
        selector, predicted = trial.model(work), []
        for fold in folds:
            seen = task.columns(kept_columns(work, trial, fold.name)) if self.searches else task
            with at(f"{trial}, fold {fold.name}"):
                predicted.append(predict_fold(selector, seen, fold, trial.seed))
        rows = _rows(trial.arena, truth, folds, trial.labels, np.concatenate(predicted))
        return {"selector_predictions": rows}


@dataclass(frozen=True)
class Baselines:
    """The single best solver, the mean ranking, and the virtual best solver.

    The first two are the training folds' mean precisions and mean ranks. The last knows the truth.
    """

    arena: Arena

    @property
    def key(self) -> Key:
        return Key("selector_predictions", partition_name(self.arena.dim, self.arena.split))

    def inputs(self) -> list[Key]:
        return self.arena.inputs()

    def settings(self) -> object:
        return BASELINES

    def compute(self, work: Work) -> Tables:
        arena, truth = self.arena, self.arena.read(work)
        folds, rows = truth.folds, tested(truth.folds)
        predictions = {
            "sbs": (training_means(truth.precision, folds), None),
            "vbs": (truth.precision[rows], truth.mean_rank[rows]),
            "mean": (training_means(truth.mean_rank, folds), None),
        }
        labels = {"dim": arena.dim, "split": arena.split, "feature_set": None}
        parts = (
            _rows(arena, truth, folds, labels | {"selector": name}, *predictions[name])
            for name in BASELINES
        )
        return {"selector_predictions": pa.concat_tables(parts)}


def _rows(
    arena: Arena,
    truth: Truth,
    folds: Sequence[Fold],
    labels: Mapping[str, object],
    predicted: Floats,
    ranking: Floats | None = None,
) -> pa.Table:
    rows = tested(folds)
    problems = [truth.problems[row] for row in rows.tolist()]
    weigh = getattr(arena.division.split.instance, "unseen_weights", None)
    ranking = predicted if ranking is None else ranking
    data = labelled(
        labels,
        fold=[fold.name for fold in folds for _ in fold.test],
        problem_id=[problem.problem_id for problem in problems],
        unseen_weight=weigh(problems) if weigh else np.full(len(rows), np.nan),
        algorithm=pa.array(arena.algorithms).take(predicted.argmin(axis=1)),
        normalized_precision=chosen_loss(predicted, truth.precision[rows]),
        pre=pairwise_ranking_error(ranking, truth.mean_rank[rows]),
        predicted=predicted.tolist(),
    )
    return PREDICTIONS.conform(data)


def stages(jobs: Sequence[Piece | Baselines]) -> list[Stage]:
    return stage_of(jobs, "Each selector's predictions for held-out problems.", (PREDICTIONS,))
