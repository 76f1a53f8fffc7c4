"""The `selector_ranking` asset: the robust ranking of every contender under one split."""

from dataclasses import dataclass

import numpy as np

from affela_assets.assets.selection.jobs.columns import OPTIMISTIC, WHO
from affela_assets.assets.selection.jobs.evaluations import (
    contenders,
    labels,
    picked_losses,
    true_losses,
)
from affela_assets.assets.selection.jobs.predictions import BASELINES, BaselinesJob
from affela_assets.assets.selection.jobs.timing import planned_folds
from affela_assets.assets.selection.jobs.units import units_of
from affela_assets.assets.selection.keys import RankingRules, Units
from affela_assets.core.seeds import derive_seed
from affela_assets.engine.costs import Cost, Planner
from affela_assets.engine.job import Job, Output, Work
from affela_assets.frame.layout import Judge
from affela_assets.selection.ranking import by_unit, robust_ranking
from affela_assets.selection.validation import tested
from affela_assets.warehouse.partitions import Key
from affela_assets.warehouse.tables import DOUBLE, INTEGER, TEXT, Column, Table

_FEW_RESAMPLES = 1000

RANKING = Table(
    "selector_ranking",
    "Robust ranking of the selectors and baselines, by a bootstrap over what is tested.",
    (
        *WHO,
        Column(
            "metric", TEXT, "`pre` if ranks are learnt; else `normalized_precision`, or `loss`."
        ),
        Column("rank", INTEGER, "From 1, the best; those that share one are statistically tied."),
        Column("median", DOUBLE, "The median, over resamples, of the metric's mean."),
        Column("low", DOUBLE, "Its α/2 quantile."),
        Column("high", DOUBLE, "Its 1 − α/2 quantile."),
        OPTIMISTIC,
    ),
)


@dataclass(frozen=True)
class RankingJob(Job):
    """`optimistic` lists selectors and feature sets; `count` is of all that are no baseline.

    Whole `units` are resampled, or single problems if there are none.
    """

    baselines: BaselinesJob
    predictions: tuple[Key, ...]
    count: int
    optimistic: tuple[tuple[str, str], ...]
    metric: str
    rules: RankingRules
    units: Units | None
    judge: Judge | None = None

    version = 3

    @property
    def key(self) -> Key:
        return Key(RANKING.name, self.baselines.key.partition)

    def inputs(self) -> list[Key]:
        split = self.baselines.split
        return [split.baselines, *self.predictions, *split.folds.inputs(), *split.stated_runs]

    def tables(self) -> list[Table]:
        return [RANKING]

    def compute(self, work: Work) -> Output:
        every = contenders(work)
        if self.metric == "loss" and self.judge:
            losses = np.column_stack([self.judge.losses(work, own) for own in every.values()])
        elif self.metric == "loss":
            true, names = true_losses(every), self.baselines.split.algorithms
            losses = np.column_stack([picked_losses(own, true, names) for own in every.values()])
        else:
            losses = np.column_stack([own[self.metric].to_numpy() for own in every.values()])
        if self.units:
            labelled = units_of(self.units, work, every["vbs", None])[:, 0]
            losses = by_unit(losses, np.unique(labelled, return_inverse=True)[1])
        seed = derive_seed(self.baselines.split.folds.seed, "ranking")
        found = robust_ranking(losses, self.rules.resamples, self.rules.alpha, seed)
        rows = [
            labels(own)
            | {"metric": self.metric, "rank": found.group[i], "median": found.median[i]}
            | {"low": found.low[i], "high": found.high[i], "optimistic": who in self.optimistic}
            for i, (who, own) in enumerate(every.items())
        ]
        return {RANKING.name: RANKING.from_rows(rows)}

    def cost(self, planner: Planner) -> Cost:
        """Resampling takes as long whatever the losses are."""
        rows = len(tested(planned_folds(planner, self.baselines.split.folds)))
        losses = np.random.default_rng(0).random((rows, len(BASELINES) + self.count))
        some = planner.seconds(losses.shape, lambda: robust_ranking(losses, _FEW_RESAMPLES, 0.1, 0))
        fixed = planner.seconds((losses.shape, 1), lambda: robust_ranking(losses, 1, 0.1, 0))
        return Cost(fixed + max(some - fixed, 0) * self.rules.resamples / _FEW_RESAMPLES, 0)
