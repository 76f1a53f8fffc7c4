"""The assets that compare feature sets, with their tables."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from affela_assets.assets.comparison.keys import RegressionRules
from affela_assets.comparison.statistics import signal_to_noise, spearman
from affela_assets.comparison.svr import predictability
from affela_assets.core.records import Floats
from affela_assets.core.seeds import derive_seed
from affela_assets.engine.costs import Cost, Planner
from affela_assets.engine.job import Job, Output, Work
from affela_assets.engine.planning import BYTES_A_NUMBER
from affela_assets.frame.feature_views import FeatureView, Repetitions, read_samples
from affela_assets.frame.planned_rows import planned_features, planned_problems
from affela_assets.frame.scopes import DIM, Scope, partition_name, read_problems
from affela_assets.selection.splits import RandomFolds, SuiteProblem
from affela_assets.warehouse.partitions import Key
from affela_assets.warehouse.tables import DOUBLE, INTEGER, TEXT, Column, Table, labelled

_FEW_TARGETS = 3

SIGNAL_TO_NOISE = Table(
    "signal_to_noise",
    "Each feature's variance between functions over its variance within them.",
    (
        DIM,
        Column("feature_set", TEXT, "The set's name under `comparison`."),
        Column("feature", TEXT, "The feature."),
        Column("ratio", DOUBLE, "Within means over instances and samples; NULL if constant.", True),
    ),
)
CORRELATIONS = Table(
    "feature_correlations",
    "Spearman's correlation, over problems, of each feature of one set with each of another.",
    (
        DIM,
        Column("set_1", TEXT, "Of the two sets, the first in order of name."),
        Column("feature_1", TEXT, "Its feature."),
        Column("set_2", TEXT, "The other set."),
        Column("feature_2", TEXT, "Its feature."),
        Column("spearman", DOUBLE, "From −1 to 1; NULL if either is constant.", nullable=True),
    ),
)
_MODEL = (
    DIM,
    Column("source_set", TEXT, "The set that the linear SVR is given."),
    Column("target_set", TEXT, "The set that it predicts."),
    Column("target", TEXT, "The feature predicted."),
)
PREDICTABILITY = Table(
    "feature_predictability",
    "How well a linear SVR on one feature set predicts each feature of another.",
    (
        *_MODEL,
        Column("nrmse", DOUBLE, "Held-out RMSE over the target's SD; NULL if constant.", True),
    ),
)
IMPORTANCES = Table(
    "feature_importances",
    "Recursive feature elimination down to half the source set, for each target that varies.",
    (
        *_MODEL,
        Column("feature", TEXT, "A feature of the source set."),
        Column("rank", INTEGER, "1 if it was kept; the higher, the earlier it was dropped."),
        Column("importance", DOUBLE, "Its weight in the last model, on [0, 1] scales; else 0."),
    ),
)


@dataclass(frozen=True)
class _OnViews(Job):
    scope: Scope
    views: tuple[FeatureView, ...]
    repetitions: Repetitions

    def partition(self, *piece: object) -> str:
        return partition_name(self.scope.dim, *(view.name for view in self.views), *piece)

    def inputs(self) -> list[Key]:
        assets = dict.fromkeys(asset for view in self.views for asset in view.assets)
        return self.scope.keys("problems", *assets)

    def read(self, work: Work, problems: list[SuiteProblem]) -> list[Floats]:
        ids = [problem.problem_id for problem in problems]
        return [view.read(work, ids, self.repetitions) for view in self.views]


class SignalToNoiseJob(_OnViews):
    version = 1

    def tables(self) -> list[Table]:
        return [SIGNAL_TO_NOISE]

    @property
    def key(self) -> Key:
        return Key(SIGNAL_TO_NOISE.name, self.partition())

    def compute(self, work: Work) -> Output:
        [view], problems = self.views, read_problems(work)
        functions = [
            (p.suite, p.dim, p.family, p.function_1, p.function_2, p.alpha) for p in problems
        ]
        ratios = []
        for part in view.parts:
            rows, values = read_samples(work, part, [p.problem_id for p in problems])
            ratios.append(signal_to_noise(values, [functions[row] for row in rows.tolist()]))
        labels = {"dim": self.scope.dim, "feature_set": view.name}
        data = labelled(labels, feature=view.labels, ratio=np.concatenate(ratios))
        return {SIGNAL_TO_NOISE.name: data}


class CorrelationsJob(_OnViews):
    version = 1

    def tables(self) -> list[Table]:
        return [CORRELATIONS]

    @property
    def key(self) -> Key:
        return Key(CORRELATIONS.name, self.partition())

    def compute(self, work: Work) -> Output:
        first, second = self.views
        data = labelled(
            {"dim": self.scope.dim, "set_1": first.name, "set_2": second.name},
            feature_1=np.repeat(first.labels, len(second.labels)),
            feature_2=second.labels * len(first.labels),
            spearman=spearman(*self.read(work, read_problems(work))).ravel(),
        )
        return {CORRELATIONS.name: data}


@dataclass(frozen=True)
class RegressionsJob(_OnViews):
    """One model for each of the second view's columns from `start` up to `stop`."""

    start: int
    stop: int
    rules: RegressionRules
    seed: int
    libraries: Mapping[str, str | None] | None

    version = 1

    @property
    def key(self) -> Key:
        return Key(PREDICTABILITY.name, self.partition(self.start + 1))

    def tables(self) -> list[Table]:
        return [PREDICTABILITY, IMPORTANCES]

    def compute(self, work: Work) -> Output:
        (source, target), problems = self.views, read_problems(work)
        X, Y = self.read(work, problems)
        folds = RandomFolds(self.rules.folds).folds(problems, derive_seed(self.seed, "folds"))
        found = predictability(X, Y[:, self.start : self.stop], folds, self.rules.solver)
        errors, weights = [], [IMPORTANCES.from_rows([])]
        pair = {"dim": self.scope.dim, "source_set": source.name, "target_set": target.name}
        for name, model in zip(target.labels[self.start : self.stop], found, strict=True):
            labels = pair | {"target": name}
            errors.append(labels | {"nrmse": model.nrmse if model else None})
            if model:
                data = {"feature": source.labels, "rank": model.rank, "importance": model.weight}
                weights.append(IMPORTANCES.conform(labelled(labels, **data)))
        return {
            PREDICTABILITY.name: PREDICTABILITY.from_rows(errors),
            IMPORTANCES.name: pa.concat_tables(weights),
        }

    def cost(self, planner: Planner) -> Cost | None:
        sources, targets = (planned_features(planner, self.scope, view) for view in self.views)
        if sources is None or targets is None:
            return None
        folds = RandomFolds(self.rules.folds).folds(planned_problems(planner, self.scope), 0)
        few = targets[:, np.linspace(0, targets.shape[1] - 1, _FEW_TARGETS + 2, dtype=int)[1:-1]]
        seconds = planner.seconds(
            (self.scope, self.views),
            lambda: list(predictability(sources, few, folds, self.rules.solver)),
        )
        count = targets[:, self.start : self.stop].shape[1]
        return Cost(seconds * count / _FEW_TARGETS, count * sources.shape[1] * BYTES_A_NUMBER)
