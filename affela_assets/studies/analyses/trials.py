"""A selector on a feature set under a split, and reading what it is trained and scored on."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from affela_assets.analysis.selectors.estimator import as_selector
from affela_assets.analysis.selectors.supplemented import Supplemented
from affela_assets.analysis.splits import SuiteProblem
from affela_assets.analysis.validation import Task
from affela_assets.core.errors import InputError
from affela_assets.core.protocols import Selector
from affela_assets.core.records import Floats, Fold
from affela_assets.core.seeds import derive_seed
from affela_assets.studies.analyses.capped import Cap
from affela_assets.studies.analyses.folds import Division, read_folds
from affela_assets.studies.analyses.inputs import (
    FeatureView,
    Scope,
    partition_name,
    read_problems,
    score_matrix,
)
from affela_assets.studies.analyses.sections import ForwardSelection, Repetitions, Target
from affela_assets.studies.sections import Component
from affela_assets.studies.stage import Work
from affela_assets.warehouse.partitions import Key


@dataclass(frozen=True)
class Truth:
    """The problems, their folds, and both scores `[problem, algorithm]`."""

    problems: list[SuiteProblem]
    folds: list[Fold]
    precision: Floats
    mean_rank: Floats


@dataclass(frozen=True)
class Arena:
    """What all the selectors under one split and dimension share. `algorithms` are sorted."""

    division: Division
    algorithms: tuple[str, ...]
    caps: tuple[Cap, ...]

    @property
    def dim(self) -> int:
        return self.division.scope.dim

    @property
    def split(self) -> str:
        return self.division.split.name

    def inputs(self) -> list[Key]:
        scores = [cap.key for cap in self.caps] or self.division.scope.keys("performance")
        return [*self.division.inputs(), self.division.key, *scores]

    def read(self, work: Work) -> Truth:
        own = self.division.scope.within(work)
        problems = read_problems(own)
        table = work.read("capped_performance") if self.caps else own.read("performance")
        folds = read_folds(work, [problem.problem_id for problem in problems])
        return self.truth(problems, folds, table)

    def truth(self, problems: list[SuiteProblem], folds: list[Fold], table: pa.Table) -> Truth:
        """With the scores in `table`, which must be complete."""
        ids = [problem.problem_id for problem in problems]
        precision = score_matrix(table, "normalized_precision", ids, self.algorithms)
        if (lacking := np.argwhere(np.isnan(precision))).size:
            problem, algorithm = ids[lacking[0, 0]], self.algorithms[lacking[0, 1]]
            raise InputError(
                f"{len(lacking)} scores are missing, such as {algorithm!r} on {problem!r}"
            )
        return Truth(
            problems, folds, precision, score_matrix(table, "mean_rank", ids, self.algorithms)
        )


@dataclass(frozen=True)
class Trial:
    """`extra` are problems that join every training set, and are never tested on."""

    arena: Arena
    selector: Component
    view: FeatureView
    target: Target
    repetitions: Repetitions
    forward: ForwardSelection | None
    extra: Scope | None = None

    @property
    def labels(self) -> dict[str, object]:
        names = {"selector": self.selector.name, "feature_set": self.view.name}
        return {"dim": self.arena.dim, "split": self.arena.split, **names}

    @property
    def seed(self) -> int:
        return derive_seed(self.arena.division.seed, "selector")

    def __str__(self) -> str:
        return f"selector {self.selector.name!r} on {self.view.name!r}, split {self.arena.split!r}"

    def partition(self, *piece: object) -> str:
        arena = self.arena
        return partition_name(arena.dim, arena.split, self.view.name, self.selector.name, *piece)

    def inputs(self) -> list[Key]:
        assets = self.view.assets
        extra = self.extra.keys("problems", "performance", *assets) if self.extra else []
        return [*self.arena.inputs(), *self.arena.division.scope.keys(*assets), *extra]

    def settings(self) -> dict[str, object]:
        return {
            **self.labels,
            "model": self.selector.settings,
            "columns": {part.name: part.names for part in self.view.parts},
            "sets": self.view.assets,
            "target": self.target,
            "repetitions": self.repetitions,
            "forward_selection": self.forward,
        }

    def task(self, work: Work, truth: Truth) -> Task:
        return self._task(self.arena.division.scope.within(work), truth)

    def model(self, work: Work) -> Selector:
        selector = as_selector(self.selector.instance)
        if self.extra is None:
            return selector
        own = self.extra.within(work)
        truth = self.arena.truth(read_problems(own), [], own.read("performance"))
        return Supplemented(selector, self._task(own, truth))

    def _task(self, work: Work, truth: Truth) -> Task:
        ids = [problem.problem_id for problem in truth.problems]
        targets = truth.mean_rank if self.target == "mean_rank" else truth.precision
        features = self.view.read(work, ids, self.repetitions)
        return Task(truth.problems, features, targets, truth.precision)
