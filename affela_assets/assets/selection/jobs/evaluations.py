"""The `selector_evaluations` asset: summaries of the predictions."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from affela_assets.assets.selection.jobs.columns import (
    INTERVAL,
    OPTIMISTIC,
    PICKED,
    WEIGHT,
    WHO,
    estimate_rows,
)
from affela_assets.assets.selection.jobs.predictions import PREDICTIONS
from affela_assets.assets.selection.jobs.setups import ScoredSplit
from affela_assets.assets.selection.jobs.units import units_of
from affela_assets.assets.selection.keys import Units
from affela_assets.core.records import Floats, Ints
from affela_assets.engine.job import Check, Job, Output, Tables, Verdict, Work
from affela_assets.frame.layout import Judge
from affela_assets.frame.scopes import positions
from affela_assets.selection.intervals import gap_closed, ratio_interval
from affela_assets.selection.metrics import best_fixed, clear_pairs
from affela_assets.selection.validation import training_means
from affela_assets.warehouse.partitions import Key
from affela_assets.warehouse.tables import DOUBLE, INTEGER, TEXT, Column, Table

EVALUATIONS = Table(
    "selector_evaluations",
    "How well each selector and baseline did on held-out problems.",
    (
        *WHO,
        WEIGHT,
        Column(
            "metric",
            TEXT,
            "`gap_closed_fixed` and `gap_closed`, where higher is better; another target's `loss`, "
            "`normalized_precision`, `pre`, `clear_pre` and their `_ratio` to those of `mean`.",
        ),
        Column("value", DOUBLE, "Over all test problems; NULL if it would divide by 0.", True),
        *INTERVAL,
        Column("problems", INTEGER, "How many predictions it is taken over."),
        OPTIMISTIC,
    ),
)
PICKS = Table(
    "selector_picks",
    "How often each selector and baseline picked each algorithm.",
    (*WHO, PICKED, Column("problems", INTEGER, "Test problems for which it was picked.")),
)

Contenders = dict[tuple[str, str | None], pa.Table]
Ratios = Mapping[str, tuple[Floats, Floats]]
"""By metric, each prediction's part of its numerator and of its denominator."""


def contenders(work: Work) -> Contenders:
    """The predictions of each selector and feature set. Their rows match, problem for problem."""
    table = work.read("selector_predictions", PREDICTIONS.schema.names)
    rows: dict[tuple[str, str | None], list[int]] = {}
    names = table["selector"].to_pylist(), table["feature_set"].to_pylist()
    for row, who in enumerate(zip(*names, strict=True)):
        rows.setdefault(who, []).append(row)
    return {who: table.take(rows[who]) for who in sorted(rows, key=str)}


def true_losses(found: Contenders) -> Floats:
    """`[prediction, algorithm]`. They are what the virtual best solver predicts."""
    return predicted_losses(found["vbs", None])


def predicted_losses(predictions: pa.Table) -> Floats:
    values = predictions["predicted"].combine_chunks().flatten()
    return np.array(values).reshape(len(predictions), -1)


def picked_losses(predictions: pa.Table, losses: Floats, algorithms: Sequence[str]) -> Floats:
    return losses[np.arange(len(losses)), positions(predictions["algorithm"], algorithms)]


def labels(predictions: pa.Table) -> dict[str, object]:
    return {column.name: predictions[column.name][0].as_py() for column in WHO}


@dataclass(frozen=True)
class EvaluationJob(Job):
    """The metrics of one selector's `predictions`; of the baselines, if there are none.

    The gaps are in the split's loss, to which an import's `judge` adds what the features cost.
    With a `margin`, `clear_pre` is taken over the pairs whose losses differ by more.
    """

    partition: str
    split: ScoredSplit
    predictions: tuple[Key, ...]
    units: Units
    optimistic: bool = False
    judge: Judge | None = None
    margin: float | None = None

    version = 4

    @property
    def key(self) -> Key:
        return Key(EVALUATIONS.name, self.partition)

    def inputs(self) -> list[Key]:
        split, whole = self.split, self.judge or self.margin is not None
        scores = split.inputs() if whole else split.scope.keys("problems")
        return [split.baselines, *self.predictions, *scores]

    def tables(self) -> list[Table]:
        return [EVALUATIONS, PICKS]

    def compute(self, work: Work) -> Output:
        found, algorithms = contenders(work), self.split.algorithms
        true, baseline = true_losses(found), found["mean", None]
        single = picked_losses(found["sbs", None], true, algorithms)
        units, metrics, picks = units_of(self.units, work, baseline), [], []
        for (_, feature_set), own in found.items():
            if self.predictions and feature_set is None:
                continue
            loss, ones = self.losses(work, own, true), np.ones(len(own))
            ratios = {"normalized_precision": (own["normalized_precision"].to_numpy(), ones)}
            ratios |= {"loss": (loss, ones)} if self.split.measure else {}
            ratios |= self._errors(work, own, baseline, true)
            for weight, rows in weight_levels(own):
                fixed, best = true[rows, best_fixed(true[rows])], true[rows].min(axis=1)
                estimates = {
                    "gap_closed_fixed": gap_closed(loss[rows], fixed, best, units[rows]),
                    "gap_closed": gap_closed(loss[rows], single[rows], best, units[rows]),
                } | {
                    m: ratio_interval(a[rows], b[rows], units[rows]) for m, (a, b) in ratios.items()
                }
                if own is found["vbs", None]:  # It closes the whole gap by definition.
                    estimates |= {m: (e[0],) * 3 for m, e in estimates.items() if "gap" in m}
                marks = {
                    "unseen_weight": weight,
                    "problems": len(rows),
                    "optimistic": self.optimistic,
                }
                metrics += estimate_rows(labels(own) | marks, estimates)
            counts = Counter(own["algorithm"].to_pylist())
            picks += [labels(own) | {"algorithm": a, "problems": counts[a]} for a in algorithms]
        return {
            EVALUATIONS.name: EVALUATIONS.from_rows(metrics),
            PICKS.name: PICKS.from_rows(picks),
        }

    def losses(self, work: Work, predictions: pa.Table, true: Floats) -> Floats:
        if self.judge and predictions["feature_set"][0].is_valid:
            return self.judge.losses(work, predictions)
        return picked_losses(predictions, true, self.split.algorithms)

    def _errors(self, work: Work, own: pa.Table, baseline: pa.Table, true: Floats) -> Ratios:
        pre = own["pre"].to_numpy()
        errors = {"pre": (pre, np.ones(len(pre))), "pre_ratio": (pre, baseline["pre"].to_numpy())}
        if self.margin is not None:
            scores = self.split.read(work)
            ranks = training_means(scores.mean_rank, scores.folds)
            order = ranks if own is baseline else predicted_losses(own)
            wrong, clear = clear_pairs(order, true, self.margin)
            usual, _ = clear_pairs(ranks, true, self.margin)
            errors |= {"clear_pre": (wrong, clear), "clear_pre_ratio": (wrong, usual)}
        return errors

    def checks(self) -> list[Check]:
        inside = "Precisions and ranking errors lie from 0 to 1, and none beats the virtual best."
        # Features that solve a scenario's instance can be quicker than the virtual best.
        return [Check("scores_in_range", inside, scores_in_range, blocking=not self.judge)]


def weight_levels(predictions: pa.Table) -> Iterator[tuple[float, Ints]]:
    """Each weight of the unseen class, with its rows. Without weights there is one, NaN."""
    weights, level = np.unique(predictions["unseen_weight"].to_numpy(), return_inverse=True)
    return ((weight, np.flatnonzero(level == i)) for i, weight in enumerate(weights))


def scores_in_range(work: Work, tables: Tables) -> Verdict:
    rows = tables[EVALUATIONS.name]
    value = rows["value"].to_numpy()
    gap = np.isin(rows["metric"].to_numpy(), ["gap_closed", "gap_closed_fixed"])
    # A selector may do worse than the single best solver, but never better than the virtual best.
    inside = np.where(gap, ~(value > 1 + 1e-9), (value >= 0) & (value <= 1))
    inside |= np.isin(rows["metric"].to_numpy(), ["loss", "pre_ratio", "clear_pre_ratio"])
    inside |= np.isnan(value) & (rows["metric"].to_numpy() == "clear_pre")
    return Verdict(bool(inside.all()), f"{(~inside).sum()} of {len(inside)} scores out of range")
