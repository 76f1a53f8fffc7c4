"""The `selection_paths` asset: forward selection, which resumes from its last finished step."""

import json
from collections.abc import Sequence
from dataclasses import astuple, dataclass

import numpy as np

from affela_assets.analysis.forward import Step, forward_selection, kept
from affela_assets.analysis.selectors.estimator import as_selector
from affela_assets.analysis.splits import GroupedFolds
from affela_assets.studies.analyses.inputs import labelled, stage_of
from affela_assets.studies.analyses.sections import ForwardSelection
from affela_assets.studies.analyses.tables import SELECTION_PATHS
from affela_assets.studies.analyses.trials import Trial
from affela_assets.studies.sections import at
from affela_assets.studies.stage import Stage, Work
from affela_assets.warehouse.folder import write_atomically
from affela_assets.warehouse.partitions import Key
from affela_assets.warehouse.tables import Columns


@dataclass(frozen=True)
class Search:
    """One search: on the split's own folds, or nested in the training problems of fold `outer`."""

    trial: Trial
    rules: ForwardSelection
    outer: int | None

    @property
    def key(self) -> Key:
        piece = [] if self.outer is None else [self.outer + 1]
        return Key("selection_paths", self.trial.partition(*piece))

    def inputs(self) -> list[Key]:
        return self.trial.inputs()

    def settings(self) -> object:
        return self.trial.settings() | {"outer": self.outer}

    def compute(self, work: Work) -> dict[str, Columns]:
        trial, rules = self.trial, self.rules
        truth = trial.arena.read(work)
        task, folds = trial.task(work, truth), truth.folds
        saved = work.scratch / "steps.json"
        path = [Step(*step) for step in json.loads(saved.read_bytes())] if saved.exists() else []
        with at(str(trial)):
            if self.outer is not None:
                task = task.rows(folds[self.outer].train)
                folds = GroupedFolds(rules.inner_folds).folds(task.problems, trial.seed)
            selector = as_selector(trial.selector.instance)
            limits = rules.search, rules.max_features, rules.patience
            for step in forward_selection(selector, task, folds, trial.seed, *limits, tuple(path)):
                path.append(step)
                write_atomically(saved, json.dumps(list(map(astuple, path))).encode())
        sets, features = zip(*(trial.view.columns[step.column] for step in path), strict=True)
        fold = None if self.outer is None else truth.folds[self.outer].name
        data = labelled(
            trial.labels | {"fold": fold},
            step=np.arange(len(path)) + 1,
            source_set=sets,
            feature=features,
            loss=[step.loss for step in path],
            kept=np.arange(len(path)) < len(kept(path)),
        )
        return {"selection_paths": data}


def kept_columns(work: Work, trial: Trial, fold: str) -> list[int]:
    """The columns that the searches among the inputs kept for a fold."""
    return [
        trial.view.columns.index((row["source_set"], row["feature"]))
        for row in work.read("selection_paths").to_pylist()
        if row["kept"] and row["fold"] in (None, fold)
    ]


def stages(searches: Sequence[Search]) -> list[Stage]:
    description = "Forward selection of features: each step's choice and loss."
    return stage_of(searches, description, (SELECTION_PATHS,))
