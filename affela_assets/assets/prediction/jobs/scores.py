"""The `prediction_scores` asset: one target's scores, paired differences and confusion."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from affela_assets.assets.prediction.jobs import tables
from affela_assets.assets.prediction.jobs.predictions import SplitTarget
from affela_assets.assets.prediction.jobs.tables import BEST_CONSTANT, MAJORITY
from affela_assets.assets.selection.jobs.units import tested_units
from affela_assets.assets.selection.keys import Units
from affela_assets.engine.job import Job, Output, Work
from affela_assets.frame.scopes import positions
from affela_assets.prediction import scores
from affela_assets.selection.validation import tested
from affela_assets.warehouse.partitions import Key
from affela_assets.warehouse.tables import Table

Row = dict[str, Any]
Who = tuple[str, str | None]


@dataclass(frozen=True)
class PredictionScoresJob(Job):
    """`predictions` are the baselines', and then each model's in the order of the feature sets."""

    asked: SplitTarget
    predictions: tuple[Key, ...]
    units: Units

    version = 1

    @property
    def key(self) -> Key:
        return Key(tables.SCORES.name, self.asked.partition())

    def inputs(self) -> list[Key]:
        return [*self.asked.inputs(), *self.predictions]

    def tables(self) -> list[Table]:
        return [tables.SCORES, tables.DIFFERENCES, tables.CONFUSION]

    def compute(self, work: Work) -> Output:
        truth, classes = self.asked.read(work), self.asked.target.classes
        rows, units = tested(truth.folds), tested_units(self.units, truth.problems, truth.folds)
        values = truth.values.argmax(axis=1)[:, None] if classes else truth.values
        said = dict(self._answers(work, len(rows)))
        score: Callable[..., Any] = scores.class_scores if classes else scores.number_scores
        lead: Callable[..., Any] = scores.class_leads if classes else scores.number_leads
        scored, leads = list[Row](), list[Row]()
        for column, algorithm in enumerate(self.asked.target.algorithms or [None]):
            actual, labels = values[rows, column], self.asked.labels | {"algorithm": algorithm}
            for who, answers in said.items():
                scored += _rows(labels, who, "value", score(actual, answers[:, column], units))
            for who, other in _pairs(list(said)):
                found = lead(actual, said[who][:, column], said[other][:, column], units)
                leads += _rows(labels | {"against": other[1]}, who, "difference", found)
        if classes:
            share = scores.unseen_share(truth.values.argmax(axis=1), truth.folds)
            unseen = {"model": MAJORITY, "metric": "unseen_classes", "value": share}
            scored.append(self.asked.labels | unseen)
        return {
            tables.SCORES.name: tables.SCORES.from_rows(scored),
            tables.DIFFERENCES.name: tables.DIFFERENCES.from_rows(leads),
            tables.CONFUSION.name: _confusion(work.read(tables.PREDICTIONS.name)),
        }

    def _answers(self, work: Work, problems: int) -> Iterator[tuple[Who, Any]]:
        """Each one's numbers `[problem, algorithm]`, or its classes' positions in one column."""
        classes = self.asked.target.classes
        for key in self.predictions:
            table = work.within([key.partition]).read(tables.PREDICTIONS.name)
            for model in table["model"].unique().to_pylist():
                own = table.filter(pc.equal(table["model"], model))
                said = positions(own["predicted_label"], classes) if classes else own["predicted"]
                yield (model, own["feature_set"][0].as_py()), np.reshape(said, (problems, -1))


def _pairs(every: list[Who]) -> Iterator[tuple[Who, Who]]:
    models = [who for who in every if who[1] is not None]
    yield from ((who, (BEST_CONSTANT, None)) for who in models)
    yield from ((later, first) for first, later in combinations(models, 2) if later[0] == first[0])


def _rows(labels: Row, who: Who, column: str, found: dict[str, scores.Estimate]) -> list[Row]:
    names = "model", "feature_set", "metric", column, "low", "high", "units"
    return [labels | dict(zip(names, (*who, m, *e), strict=True)) for m, e in found.items()]


def _confusion(predictions: pa.Table) -> pa.Table:
    *keys, count = tables.CONFUSION.schema.names
    labelled = predictions.select(keys).filter(predictions["actual_label"].is_valid())
    counted = labelled.group_by(keys, use_threads=False).aggregate([([], "count_all")])
    return counted.rename_columns({"count_all": count})
