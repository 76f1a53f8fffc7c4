"""The `charged_evaluations` asset: a selector that pays for its features out of the budget.

The algorithm that it picks gets the evaluations that are left. Its rivals, the single best solver
and the virtual best, get the whole budget.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from affela_assets.assets.performance.jobs.measures import MeasureAt
from affela_assets.assets.performance.jobs.quantiles import QUANTILES
from affela_assets.assets.problems.jobs import PROBLEM_ID, published_keys
from affela_assets.assets.runs.jobs.runs import runs_asset
from affela_assets.assets.runs.jobs.tables import StoredRuns
from affela_assets.assets.selection.jobs.columns import (
    INTERVAL,
    OPTIMISTIC,
    PICKED,
    WHO,
    estimate_rows,
)
from affela_assets.assets.selection.jobs.evaluations import (
    contenders,
    picked_losses,
    true_losses,
)
from affela_assets.assets.selection.jobs.feature_costs import FeatureCost
from affela_assets.assets.selection.jobs.setups import SelectorSetup
from affela_assets.assets.selection.jobs.units import units_of
from affela_assets.assets.selection.keys import Units
from affela_assets.core.errors import InputError
from affela_assets.core.places import at
from affela_assets.core.records import Budget, Floats, Ints
from affela_assets.core.sizes import size_at
from affela_assets.engine.job import Check, Job, Output, Tables, Verdict, Work
from affela_assets.frame.layout import Shard
from affela_assets.frame.scopes import positions, read_problems
from affela_assets.measures.measure import PortfolioRuns, as_losses
from affela_assets.selection.intervals import gap_closed, mean_interval, share_interval
from affela_assets.selection.metrics import best_fixed
from affela_assets.studies.components import Component
from affela_assets.warehouse.partitions import Key
from affela_assets.warehouse.tables import DOUBLE, INTEGER, TEXT, Column, Table, labelled

_START = Column(
    "start", TEXT, "`cold` if the pick starts afresh; `warm` if at the features' best point."
)
CHARGED_EVALUATIONS = Table(
    "charged_evaluations",
    "How each selector did after paying for its features, against rivals with the whole budget.",
    (
        *WHO,
        _START,
        Column(
            "metric",
            TEXT,
            "`loss`; `loss_saved` against the best fixed algorithm; `gap_closed`, "
            "`gap_closed_fixed` and `gap_closed_by_choice`.",
        ),
        Column("value", DOUBLE, "Over all test problems; NULL if there is no gap to close.", True),
        *INTERVAL,
        OPTIMISTIC,
    ),
)
CHARGED_PICKS = Table(
    "charged_picks",
    "What each pick reached on each held-out problem, with the evaluations left to it.",
    (
        *WHO,
        _START,
        PROBLEM_ID,
        PICKED,
        Column("budget", INTEGER, "The evaluations for the features and the run together."),
        Column("feature_evaluations", INTEGER, "Those that the features took."),
        Column("run_evaluations", INTEGER, "Those that the algorithm was given."),
        Column("loss", DOUBLE, "The target's loss for the picked algorithm."),
        Column("fixed_loss", DOUBLE, "The best fixed algorithm's, if it pays and starts alike."),
    ),
    bulky=True,
)
_MOST_UNUSED = 0.1


@dataclass(frozen=True)
class ColdChargeJob(Job):
    """Each pick is scored at the largest of the study's budgets that fits in what is left."""

    setup: SelectorSetup
    measured: MeasureAt
    feature_cost: FeatureCost
    predictions: tuple[Key, ...]
    units: Units

    version = 3
    start: ClassVar[str] = "cold"

    @property
    def key(self) -> Key:
        return Key(CHARGED_EVALUATIONS.name, self.setup.partition(self.start))

    def inputs(self) -> list[Key]:
        own = self.setup.split.scope.keys("problems", "measures", *self.setup.view.assets)
        return [self.setup.split.baselines, *self.predictions, *own]

    def tables(self) -> list[Table]:
        return [CHARGED_EVALUATIONS, CHARGED_PICKS]

    def compute(self, work: Work) -> Output:
        setup, found, problems = self.setup, contenders(work), read_problems(work)
        own, single = found[setup.selector.name, setup.view.name], found["sbs", None]
        ids, dims = [p.problem_id for p in problems], [p.dim for p in problems]
        rows, tested = positions(own["problem_id"], ids), own["problem_id"].to_pylist()
        budget = np.array([size_at(self.measured.size, dim) for dim in dims])[rows]
        spent = self.feature_cost.spent(work, ids, dims)[rows]
        true, names = true_losses(found), setup.split.algorithms
        leader = best_fixed(true)
        picks = [(name, names[leader]) for name in own["algorithm"].to_pylist()]
        with at(str(setup)):
            given, (loss, unchosen) = self.outcomes(work, tested, picks, budget - spent)
        best, fixed = true.min(axis=1), true[:, leader]
        units, labels = units_of(self.units, work, own), setup.labels | {"start": self.start}
        estimates = {
            "loss": mean_interval(loss, units),
            "loss_saved": mean_interval(fixed - loss, units),
            "gap_closed_fixed": gap_closed(loss, fixed, best, units),
            "gap_closed": gap_closed(loss, picked_losses(single, true, names), best, units),
            "gap_closed_by_choice": share_interval(unchosen - loss, fixed - best, units),
        }
        summary = estimate_rows(labels | {"optimistic": setup.optimistic}, estimates)
        each = labelled(
            labels,
            problem_id=tested,
            algorithm=own["algorithm"],
            budget=budget,
            feature_evaluations=spent,
            run_evaluations=given,
            loss=loss,
            fixed_loss=unchosen,
        )
        return {
            CHARGED_EVALUATIONS.name: CHARGED_EVALUATIONS.from_rows(summary),
            CHARGED_PICKS.name: each,
        }

    def outcomes(
        self, work: Work, ids: Sequence[str], picks: Sequence[tuple[str, str]], left: Ints
    ) -> tuple[Ints, Floats]:
        """The evaluations that each problem's `picks` get, and their losses `[pick, problem]`."""
        table = work.read("measures", ["problem_id", "algorithm", "checkpoint", "loss", "measure"])
        table = table.filter(pc.field("measure") == self.measured.measure)
        losses: dict[tuple[str, str], dict[int, float]] = {}
        for problem_id, name, checkpoint, loss, _ in zip(*table.to_pydict().values(), strict=True):
            losses.setdefault((problem_id, name), {})[checkpoint] = loss
        given, found = [], []
        for problem_id, names, room in zip(ids, picks, left.tolist(), strict=True):
            if not (fitting := [c for c in losses[problem_id, names[0]] if c <= room]):
                raise _no_room(problem_id, room)
            given.append(max(fitting))
            found.append([losses[problem_id, name][given[-1]] for name in names])
        return np.array(given), np.array(found).T

    def checks(self) -> list[Check]:
        used = "The features and the run together use nearly the whole budget."
        return [Check("budget_used", used, budget_used, blocking=False)]


@dataclass(frozen=True)
class WarmChargeJob(ColdChargeJob):
    """Each pick is run anew for every seed, from the best point that the features found."""

    shards: tuple[Shard, ...]
    algorithms: tuple[Component, ...]
    seeds: tuple[int, ...]
    measure: Component

    start = "warm"

    def inputs(self) -> list[Key]:
        assets = [runs_asset(algorithm.name) for algorithm in self.algorithms]
        assets += {part.samples for part in self.feature_cost.view.parts if not part.probes}
        assets += [QUANTILES.name] * getattr(self.measure.instance, "needs_quantile", False)
        published = published_keys(self.shards)
        return [*super().inputs(), *self.setup.split.scope.keys(*assets), *published]

    def outcomes(
        self, work: Work, ids: Sequence[str], picks: Sequence[tuple[str, str]], left: Ints
    ) -> tuple[Ints, Floats]:
        listed = {spec.problem_id: (shard, spec) for shard in self.shards for spec in shard.specs}
        sampled = self.feature_cost.sampled_bests(work)
        best = np.empty((len(ids), 2, len(self.seeds)))
        for row, (problem_id, names, room) in enumerate(
            zip(ids, picks, left.tolist(), strict=True)
        ):
            if room < 1:
                raise _no_room(problem_id, room)
            shard, spec = listed[problem_id]
            problem, reached = shard.build(spec), {}
            x = self.feature_cost.best_point(shard.original_id(spec), problem, sampled[problem_id])
            for algorithm in self.algorithms:
                if algorithm.name in names:
                    started = replace(algorithm.instance, x0=None if x is None else (tuple(x),))
                    traces = started.run(problem, Budget((room,)), self.seeds)
                    reached[algorithm.name] = traces.best[:, -1]
            best[row] = [reached[name] for name in names]
        return left, self._losses(work, ids, best, left).T

    def _losses(self, work: Work, ids: Sequence[str], best: Floats, left: Ints) -> Floats:
        """On the scale of the study's own runs. A new best value scores as the old one does."""
        stored = StoredRuns(work, self.setup.split.algorithms)
        rows = positions(pa.chunked_array([ids]), stored.ids)
        scale, spent = stored.at(0), np.broadcast_to(left[:, None, None], best.shape)
        own = PortfolioRuns(best, spent, int(left.max()), scale.known[rows], scale.optimum[rows])
        if QUANTILES.name in work.tables():
            own = replace(own, quantile=work.read(QUANTILES.name)["quantile"].to_numpy()[rows])
        return as_losses(self.measure.instance, self.measure.instance.values(own))


def _no_room(problem_id: str, room: int) -> InputError:
    return InputError(
        f"the features leave {max(room, 0):,} evaluations on {problem_id!r}, and no run fits in "
        "those; add a smaller budget to runs.budgets, or use cheaper features"
    )


def budget_used(work: Work, tables: Tables) -> Verdict:
    rows = tables[CHARGED_PICKS.name]
    used = rows["feature_evaluations"].to_numpy() + rows["run_evaluations"].to_numpy()
    unused = float((1 - used / rows["budget"].to_numpy()).mean())
    if unused <= _MOST_UNUSED:
        return Verdict(True, f"{unused:.1%} of the budget is unused")
    return Verdict(
        False,
        f"{unused:.0%} of the budget is unused, which overcharges the selector; add what the "
        "features leave to runs.budgets",
    )
