"""The `virtual_best` asset: the virtual best solver, with and without hindsight on the seeds."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from affela_assets.assets.performance.jobs.measures import RUN_MEASURES
from affela_assets.assets.runs.jobs.runs import runs_asset
from affela_assets.assets.selection.jobs.capped import best_within
from affela_assets.assets.selection.jobs.columns import INTERVAL, SPLIT, WEIGHT, estimate_rows
from affela_assets.assets.selection.jobs.evaluations import contenders, true_losses, weight_levels
from affela_assets.assets.selection.jobs.setups import ScoredSplit
from affela_assets.assets.selection.jobs.units import units_of
from affela_assets.assets.selection.keys import Units
from affela_assets.core.records import Floats, Ints
from affela_assets.core.sizes import size_at
from affela_assets.engine.job import Job, Output, Work
from affela_assets.frame.scopes import DIM, positions, read_problems, run_losses
from affela_assets.measures.relative import Aggregate, score
from affela_assets.selection.intervals import mean_interval
from affela_assets.selection.metrics import best_fixed
from affela_assets.selection.virtual_best import halves, reachable_share, without_hindsight
from affela_assets.warehouse.partitions import Key
from affela_assets.warehouse.tables import DOUBLE, TEXT, Column, Table

VIRTUAL_BEST = Table(
    "virtual_best",
    "The virtual best solver beside the best fixed algorithm, with and without hindsight.",
    (
        DIM,
        SPLIT,
        WEIGHT,
        Column(
            "metric",
            TEXT,
            "The mean losses `fixed` and `with_hindsight`, on all seeds; `fixed_on_half` and "
            "`without_hindsight`, on the seeds that did not choose; and `gap_reachable`.",
        ),
        Column("value", DOUBLE, "Over all test problems; NULL if there is no gap.", True),
        *INTERVAL,
    ),
)


@dataclass(frozen=True)
class VirtualBestJob(Job):
    """Runs are scored at `budget`, or at their last checkpoint within it if the split has caps."""

    split: ScoredSplit
    units: Units
    budget: int | str
    floor: float
    aggregate: Aggregate

    version = 1

    @property
    def key(self) -> Key:
        return Key(VIRTUAL_BEST.name, self.split.baselines.partition)

    def inputs(self) -> list[Key]:
        runs = ["measures"] if self.split.measure else map(runs_asset, self.split.algorithms)
        return [self.split.baselines, *self.split.scope.keys("problems", *runs)]

    def tables(self) -> list[Table]:
        return [VIRTUAL_BEST]

    def compute(self, work: Work) -> Output:
        every = contenders(work)
        tested, true = every["vbs", None], true_losses(every)
        ids = [problem.problem_id for problem in read_problems(work)]
        at, units = positions(tested["problem_id"], ids), units_of(self.units, work, tested)
        found = []
        if (each := self._runs(work, ids)[at]).shape[2] > 1:
            halved = np.array(halves(self._losses_of(each), each.shape[2]))
            for weight, rows in weight_levels(tested):
                losses, own = true[rows], list(map(tuple, halved[:, :, rows]))
                blind, rival = without_hindsight(own, fixed := best_fixed(losses))
                means = {
                    "fixed": losses[:, fixed],
                    "with_hindsight": losses.min(axis=1),
                    "fixed_on_half": rival,
                    "without_hindsight": blind,
                }
                estimates = {name: mean_interval(loss, units[rows]) for name, loss in means.items()}
                estimates["gap_reachable"] = reachable_share(losses, own, fixed), np.nan, np.nan
                place = {"dim": self.split.dim, "split": self.split.name, "unseen_weight": weight}
                found += estimate_rows(place, estimates)
        return {VIRTUAL_BEST.name: VIRTUAL_BEST.from_rows(found)}

    def _losses_of(self, each: Floats) -> Callable[[Ints], Floats]:
        if self.split.measure:
            return lambda seeds: each[..., seeds].mean(axis=2)
        return lambda seeds: score(each[..., seeds], None, self.aggregate)[0]

    def _runs(self, work: Work, ids: Sequence[str]) -> Floats:
        """`[problem, algorithm, run]`: the loss or the best value, of the seeds that all have."""
        algorithms = self.split.algorithms
        if measured := self.split.measure and self.split.measured:
            losses = run_losses(measured.rows(work.read(RUN_MEASURES.name)), ids, algorithms)
            return losses[..., ~np.isnan(losses).any(axis=(0, 1))]
        limits = [size_at(self.budget, problem.dim) for problem in read_problems(work)]
        column = "evaluations" if self.split.caps else "checkpoint"
        best, spent = best_within(work, ids, algorithms, column, np.array(limits), self.floor)
        return best[..., (spent > 0).all(axis=(0, 1))]
