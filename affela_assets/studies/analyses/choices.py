"""The `inner_scores` and `selector_choices` assets: a selector per fold, chosen blind."""

from collections.abc import Sequence
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc

from affela_assets.analysis.choice import class_folds, inner_loss
from affela_assets.analysis.validation import Task
from affela_assets.core.records import Fold
from affela_assets.core.seeds import derive_seed
from affela_assets.studies.analyses.inputs import labelled, partition_name, stage_of
from affela_assets.studies.analyses.predictions import Piece
from affela_assets.studies.analyses.sections import Choice
from affela_assets.studies.analyses.tables import CHOICES, INNER_SCORES, PREDICTIONS
from affela_assets.studies.analyses.trials import Trial
from affela_assets.studies.sections import at
from affela_assets.studies.stage import Stage, Tables, Work
from affela_assets.warehouse.partitions import Key

NAME = "chosen"


@dataclass(frozen=True)
class Audition:
    """A trial's loss on classes held out of each fold's training problems."""

    trial: Trial
    rules: Choice

    @property
    def key(self) -> Key:
        return Key(INNER_SCORES.name, self.trial.partition())

    def inputs(self) -> list[Key]:
        return self.trial.inputs()

    def settings(self) -> object:
        return self.trial.settings() | {"choice": self.rules}

    def inner(self, task: Task, outer: Fold) -> tuple[Task, list[Fold]]:
        """The training problems and their folds, which are the same for every trial."""
        known, seed = task.rows(outer.train), derive_seed(self.trial.seed, outer.name)
        return known, class_folds(known.problems, self.rules.folds, self.rules.problems, seed)

    def compute(self, work: Work) -> Tables:
        trial, truth = self.trial, self.trial.arena.read(work)
        task, selector = trial.task(work, truth), trial.model(work)
        ranks, losses = trial.target == "mean_rank", []
        for outer in truth.folds:
            with at(f"{trial}, inside fold {outer.name}"):
                losses.append(inner_loss(selector, *self.inner(task, outer), ranks, trial.seed))
        rows = labelled(trial.labels, fold=[fold.name for fold in truth.folds], loss=losses)
        return {INNER_SCORES.name: INNER_SCORES.conform(rows)}


@dataclass(frozen=True)
class Chosen:
    """For each fold, the predictions of the trial with the lowest inner loss."""

    auditions: tuple[Audition, ...]
    pieces: tuple[Piece, ...]

    @property
    def key(self) -> Key:
        arena = self.auditions[0].trial.arena
        return Key(CHOICES.name, partition_name(arena.dim, arena.split, NAME))

    def inputs(self) -> list[Key]:
        return [job.key for job in self.auditions] + [piece.key for piece in self.pieces]

    def settings(self) -> object:
        return NAME

    def compute(self, work: Work) -> Tables:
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
        return {
            CHOICES.name: CHOICES.from_rows(winners),
            PREDICTIONS.name: PREDICTIONS.conform(columns),
        }


def stages(chosen: Sequence[Chosen]) -> list[Stage]:
    auditions = [audition for job in chosen for audition in job.auditions]
    return [
        *stage_of(auditions, INNER_SCORES.description, (INNER_SCORES,)),
        *stage_of(chosen, CHOICES.description, (CHOICES, PREDICTIONS)),
    ]
