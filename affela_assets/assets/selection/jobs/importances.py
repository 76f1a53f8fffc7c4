"""The `permutation_importances` asset: what a selector loses when features are shuffled."""

from dataclasses import dataclass

import numpy as np

from affela_assets.assets.selection.jobs.columns import INTERVAL, WHO
from affela_assets.assets.selection.jobs.setups import SelectorSetup, TrueScores
from affela_assets.assets.selection.jobs.timing import SelectorTimer
from affela_assets.assets.selection.jobs.units import tested_units
from affela_assets.assets.selection.keys import Units
from affela_assets.core.places import at
from affela_assets.core.records import Floats, Ints
from affela_assets.engine.costs import Cost, Planner
from affela_assets.engine.job import Job, Output, Work
from affela_assets.selection.importance import column_groups, permutations, permuted_predictions
from affela_assets.selection.intervals import mean_interval
from affela_assets.selection.metrics import chosen_loss, pairwise_ranking_error
from affela_assets.selection.selectors.estimator import as_selector
from affela_assets.warehouse.partitions import Key
from affela_assets.warehouse.tables import DOUBLE, TEXT, Column, Table

IMPORTANCES = Table(
    "permutation_importances",
    "How much worse a selector does on held-out problems with a feature, or a group, shuffled.",
    (
        *WHO,
        Column("level", TEXT, "`feature`, or `group` for all whose names agree up to the dot."),
        Column("name", TEXT, "The feature or the group."),
        Column("metric", TEXT, "`pre`, or the `loss` of the picks."),
        Column("increase", DOUBLE, "The metric's mean with the shuffling, less that without."),
        *INTERVAL,
    ),
)
_METRICS = ("pre", "loss")


@dataclass(frozen=True)
class PermutationImportanceJob(Job):
    setup: SelectorSetup
    repeats: int
    units: Units

    version = 1

    @property
    def key(self) -> Key:
        return Key(IMPORTANCES.name, self.setup.partition())

    def inputs(self) -> list[Key]:
        return self.setup.inputs()

    def tables(self) -> list[Table]:
        return [IMPORTANCES]

    def blocks(self) -> dict[tuple[str, str], list[int]]:
        """The columns that are shuffled together, by level and name."""
        labels = self.setup.view.labels
        groups = {("group", name): columns for name, columns in column_groups(labels).items()}
        return groups | {("feature", name): [column] for column, name in enumerate(labels)}

    def compute(self, work: Work) -> Output:
        setup, scores, blocks = self.setup, self.setup.split.read(work), self.blocks()
        task, selector, folds = setup.task(work, scores), setup.model(work), scores.folds
        fold_of = np.repeat(np.arange(len(folds)), [len(fold.test) for fold in folds])
        donors, parts = permutations(folds, self.repeats, setup.seed), []
        shuffled = [[], *blocks.values()]
        for i, fold in enumerate(folds):
            with at(f"{setup}, fold {fold.name}"):
                own = donors[:, fold_of == i]
                found = permuted_predictions(selector, task, fold, own, shuffled, setup.seed)
                parts.append([_errors(predicted, scores, fold.test) for predicted in found])
        plain, *errors = np.concatenate(parts, axis=2)
        units = tested_units(self.units, scores.problems, folds)
        rows = [
            setup.labels
            | {"level": level, "name": name, "metric": metric}
            | dict(zip(("increase", "low", "high"), mean_interval(rise, units), strict=True))
            for (level, name), error in zip(blocks, errors, strict=True)
            for metric, rise in zip(_METRICS, error - plain, strict=True)
        ]
        return {IMPORTANCES.name: IMPORTANCES.from_rows(rows)}

    def cost(self, planner: Planner) -> Cost | None:
        """Only the fits are timed."""
        timer, model = SelectorTimer(planner, self.setup), as_selector(self.setup.selector.instance)
        if (task := timer.task()) is None:
            return None
        return Cost(timer.fits(model, task, timer.folds(), task.features.shape[1]), 0)


def _errors(predicted: Floats, scores: TrueScores, rows: Ints) -> Floats:
    """`[metric, problem]`, as means over the repeats."""
    ranks, loss = scores.mean_rank[rows], scores.loss[rows]
    each = [(pairwise_ranking_error(one, ranks), chosen_loss(one, loss)) for one in predicted]
    return np.asarray(np.mean(each, axis=0))
