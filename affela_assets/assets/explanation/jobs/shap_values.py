"""The `shap_values` asset: what each feature adds to each held-out prediction."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa

from affela_assets.assets.explanation.jobs.subjects import Subject, Trained
from affela_assets.assets.problems.jobs import PROBLEM_ID
from affela_assets.assets.selection.jobs.columns import FOLD, INTERVAL, SPLIT
from affela_assets.assets.selection.jobs.units import tested_units
from affela_assets.assets.selection.keys import Units
from affela_assets.core.places import at
from affela_assets.core.records import Floats, Fold
from affela_assets.core.seeds import derive_seed
from affela_assets.engine.job import Check, Job, Output, Tables, Verdict, Work
from affela_assets.frame.scopes import DIM, partition_name
from affela_assets.prediction.shapley import shap_values
from affela_assets.selection.intervals import ratio_intervals
from affela_assets.selection.validation import predict_rows, tested
from affela_assets.warehouse.partitions import Key
from affela_assets.warehouse.tables import DOUBLE, TEXT, Column, Table, labelled

_WHO = (
    DIM,
    SPLIT,
    Column("explains", TEXT, "`prediction` or `selection`: the section that has the model."),
    Column("feature_set", TEXT, "The features that it sees."),
    Column("model", TEXT, "The study's name for the model or selector."),
    Column("target", TEXT, "What it predicts; for a selector, as a loss."),
    Column("algorithm", TEXT, "The algorithm whose prediction is explained.", nullable=True),
    Column("label", TEXT, "The class whose probability is explained.", nullable=True),
)
_FEATURE = Column("feature", TEXT, "The feature's name.")

VALUES = Table(
    "shap_values",
    "What each feature adds to the prediction for a held-out problem, per algorithm or class.",
    (
        *_WHO,
        FOLD,
        PROBLEM_ID,
        _FEATURE,
        Column("feature_value", DOUBLE, "The problem's value of it.", nullable=True),
        Column("shap_value", DOUBLE, "These and the base value add up to the prediction."),
        Column("base_value", DOUBLE, "The mean prediction for the fold's background problems."),
    ),
    bulky=True,
)
IMPORTANCES = Table(
    "shap_importances",
    "Each feature's mean absolute SHAP value; over all algorithms or classes where both are NULL.",
    (*_WHO, _FEATURE, Column("importance", DOUBLE, "In the target's unit."), *INTERVAL),
)
# Some models compute in single precision.
_TOLERANCE = 1e-6


@dataclass(frozen=True)
class ShapJob(Job):
    """A seeded choice of `problems`, against `background` training problems of their fold."""

    subject: Subject
    problems: int
    background: int
    units: Units
    seed: int
    shap_release: str | None

    version = 1

    @property
    def key(self) -> Key:
        names = (self.subject.labels[column.name] for column in _WHO[1:6])
        return Key(VALUES.name, partition_name(self.subject.scope.dim, *names))

    def inputs(self) -> list[Key]:
        return self.subject.inputs()

    def tables(self) -> list[Table]:
        return [VALUES, IMPORTANCES]

    def numbers(self) -> int:
        return self.problems * len(self.subject.view.columns) * len(self.subject.outputs)

    def compute(self, work: Work) -> Output:
        subject, trained = self.subject, self.subject.trained(work)
        task, names, outputs = trained.task, subject.view.labels, subject.outputs
        folds, parts, sizes = list(self._folds(trained)), [], []
        for fold in folds:
            columns = trained.columns(fold.name)
            with at(f"explaining {subject.labels['model']!r}, fold {fold.name}"):
                values, base = self._explain(trained, fold, columns)
            row, column, output = np.indices(values.shape).reshape(3, -1)
            data = labelled(
                subject.labels | {"fold": fold.name},
                problem_id=pa.array([task.problems[i].problem_id for i in fold.test]).take(row),
                feature=pa.array(names).take(columns).take(column),
                feature_value=task.features[fold.test][:, columns][row, column],
                shap_value=values.ravel(),
                base_value=base[row, output],
                **{c: pa.array([o[c] for o in outputs], TEXT).take(output) for c in outputs[0]},
            )
            parts.append(VALUES.conform(data))
            sizes.append(np.zeros((len(fold.test), len(names), len(outputs))))
            sizes[-1][:, columns] = abs(values)
        units = tested_units(self.units, task.problems, folds)
        importances = list(self._importances(np.concatenate(sizes), units))
        return {
            VALUES.name: pa.concat_tables(parts),
            IMPORTANCES.name: pa.concat_tables(importances),
        }

    def _folds(self, trained: Trained) -> Iterator[Fold]:
        """With only the problems to explain. Every model under a split gets the same ones."""
        problems, rows = trained.task.problems, np.unique(tested(trained.folds)).tolist()
        rows.sort(key=lambda row: derive_seed(self.seed, "explained", problems[row].problem_id))
        for fold in trained.folds:
            if (test := fold.test[np.isin(fold.test, rows[: self.problems])]).size:
                yield replace(fold, test=test)

    def _explain(self, trained: Trained, fold: Fold, columns: list[int]) -> tuple[Floats, Floats]:
        task = trained.task.columns(columns)
        predict = partial(predict_rows, trained.model, task, fold, trained.seed, where="a blend")
        known = task.features[fold.train] if trained.only_on is None else trained.only_on
        own = derive_seed(self.seed, "background", fold.name)
        background = known[np.random.default_rng(own).permutation(len(known))[: self.background]]
        return shap_values(predict, task.features[fold.test], background, own)

    def _importances(self, sizes: Floats, units: Any) -> Iterator[pa.Table]:
        """`sizes` are `[problem, feature, output]`."""
        names, outputs = self.subject.view.labels, self.subject.outputs
        each = list(zip(outputs, np.moveaxis(sizes, 2, 0), strict=True))
        overall = (dict.fromkeys(outputs[0]), sizes.mean(axis=2))
        features = np.tile(np.arange(len(names)), len(sizes))
        repeated, ones = units.repeat(len(names), axis=0), np.ones(len(features))
        for output, own in [overall, *each * any(outputs[0].values())]:
            value, low, high, _ = ratio_intervals(own.ravel(), ones, repeated, features)
            columns = {"feature": names, "importance": value, "low": low.clip(0), "high": high}
            yield IMPORTANCES.conform(labelled(self.subject.labels | output, **columns))

    def checks(self) -> list[Check]:
        description = "The base value and the SHAP values add up to the prediction that was scored."
        return [Check("adds_up_to_the_scored_prediction", description, self._adds_up)]

    def _adds_up(self, work: Work, tables: Tables) -> Verdict:
        stored, rows = self.subject.stored(work), tables[VALUES.name].to_pandas()
        keys = ["fold", "problem_id", "algorithm", "label"]
        groups = rows.assign(size=rows.shap_value.abs()).groupby(keys, sort=False, dropna=False)
        base, total, size = groups.base_value.first(), groups.shap_value.sum(), groups["size"].sum()
        scored = np.concatenate(
            [stored[place] for place in dict.fromkeys(k[:2] for k in base.index)]
        )
        errors = abs((base + total).to_numpy() - scored)
        wrong = int((errors > _TOLERANCE * (size + abs(base)).to_numpy() + 1e-12).sum())
        detail = f"{wrong} of {len(errors)} sums differ, by at most {errors.max():.2g}"
        why = "; given its seed, a model must predict a row the same whatever rows come with it"
        return Verdict(not wrong, detail + why * bool(wrong))
