"""The `inner_scores` and `selector_choices` assets: a selector per fold, chosen blind."""

from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc

from affela_assets.assets.selection.jobs.columns import FOLD, WHO
from affela_assets.assets.selection.jobs.predictions import PREDICTIONS
from affela_assets.assets.selection.jobs.setups import SelectorSetup
from affela_assets.assets.selection.jobs.timing import SelectorTimer
from affela_assets.assets.selection.keys import ChoiceRules
from affela_assets.core.places import at
from affela_assets.core.records import Fold
from affela_assets.core.seeds import derive_seed
from affela_assets.engine.costs import Cost, Planner
from affela_assets.engine.job import Job, Output, Work
from affela_assets.frame.scopes import partition_name
from affela_assets.selection.choice import class_folds, inner_loss
from affela_assets.selection.selectors.estimator import as_selector
from affela_assets.selection.validation import Task
from affela_assets.warehouse.partitions import Key
from affela_assets.warehouse.tables import DOUBLE, Column, Table, labelled

INNER_SCORES = Table(
    "inner_scores",
    "How each selector did on classes held out of a fold's own training problems.",
    (
        *WHO,
        FOLD,
        Column("loss", DOUBLE, "`pre` if the selectors learn ranks, else `normalized_precision`."),
    ),
)
CHOICES = Table(
    "selector_choices",
    "The selector and feature set that stand as `chosen` in each fold: the lowest inner loss.",
    INNER_SCORES.columns,
)

NAME = "chosen"


@dataclass(frozen=True)
class InnerScoresJob(Job):
    """A setup's loss on classes held out of each fold's training problems."""

    setup: SelectorSetup
    rules: ChoiceRules

    version = 1

    @property
    def key(self) -> Key:
        return Key(INNER_SCORES.name, self.setup.partition())

    def inputs(self) -> list[Key]:
        return self.setup.inputs()

    def tables(self) -> list[Table]:
        return [INNER_SCORES]

    def inner(self, task: Task, outer: Fold) -> tuple[Task, list[Fold]]:
        """The training problems and their folds, which are the same for every setup."""
        known, seed = task.rows(outer.train), derive_seed(self.setup.seed, outer.name)
        return known, class_folds(known.problems, self.rules.folds, self.rules.problems, seed)

    def compute(self, work: Work) -> Output:
        setup, scores = self.setup, self.setup.split.read(work)
        task, selector = setup.task(work, scores), setup.model(work)
        ranks, losses = setup.target == "mean_rank", []
        for outer in scores.folds:
            with at(f"{setup}, inside fold {outer.name}"):
                losses.append(inner_loss(selector, *self.inner(task, outer), ranks, setup.seed))
        rows = labelled(setup.labels, fold=[fold.name for fold in scores.folds], loss=losses)
        return {INNER_SCORES.name: rows}

    def cost(self, planner: Planner) -> Cost | None:
        timer, model = SelectorTimer(planner, self.setup), as_selector(self.setup.selector.instance)
        if (task := timer.task()) is None:
            return None
        outer = timer.folds()
        each = timer.fits(model, *self.inner(task, outer[0]), task.features.shape[1])
        return Cost(each * len(outer), 0)


@dataclass(frozen=True)
class ChoiceJob(Job):
    """For each fold, the predictions of the setup with the lowest inner loss."""

    dim: int
    split: str
    inner_scores: tuple[Key, ...]
    predictions: tuple[Key, ...]

    version = 1

    @property
    def key(self) -> Key:
        return Key(CHOICES.name, partition_name(self.dim, self.split, NAME))

    def inputs(self) -> list[Key]:
        return [*self.inner_scores, *self.predictions]

    def tables(self) -> list[Table]:
        return [CHOICES, PREDICTIONS]

    def compute(self, work: Work) -> Output:
        scores, predictions = work.read(INNER_SCORES.name), work.read(PREDICTIONS.name)
        rows, winners, parts = scores.to_pylist(), [], []
        for fold in scores["fold"].unique().to_pylist():
            rivals = (row for row in rows if row["fold"] == fold)
            best = min(rivals, key=lambda row: (row["loss"], row["selector"], row["feature_set"]))
            fold_is, selector_is, set_is = (
                pc.field(name) == best[name] for name in ("fold", "selector", "feature_set")
            )
            winners.append(best)
            parts.append(predictions.filter(fold_is & selector_is & set_is))
        own = pa.concat_tables(parts)
        columns = {name: own[name] for name in own.column_names}
        columns |= dict.fromkeys(("selector", "feature_set"), pa.repeat(NAME, len(own)))
        return {CHOICES.name: CHOICES.from_rows(winners), PREDICTIONS.name: columns}
