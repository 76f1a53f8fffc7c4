"""The `comparison` section: signal-to-noise, correlations, and predicting one set from another."""

from dataclasses import dataclass
from itertools import combinations, permutations
from math import ceil

import numpy as np
import pyarrow as pa

from affela_assets.analysis.comparison import signal_to_noise, spearman
from affela_assets.analysis.splits import RandomFolds
from affela_assets.analysis.svr import predictability
from affela_assets.core.errors import InputError
from affela_assets.core.records import Floats, ProblemSpec
from affela_assets.core.seeds import derive_seed
from affela_assets.studies.analyses.inputs import (
    FeatureView,
    Scope,
    feature_views,
    labelled,
    partition_name,
    read_problems,
    read_samples,
    scopes,
    stage_of,
)
from affela_assets.studies.analyses.sections import Comparison, Prediction, Repetitions
from affela_assets.studies.analyses.tables import DIM
from affela_assets.studies.layout import Layout
from affela_assets.studies.sections import at
from affela_assets.studies.stage import Stage, Work
from affela_assets.warehouse.partitions import Key
from affela_assets.warehouse.tables import DOUBLE, INTEGER, TEXT, Column, Columns, Table

# Rows × source features × targets in one partition: about a minute.
_PIECE = 2e8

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
class _OnViews:
    scope: Scope
    views: tuple[FeatureView, ...]
    repetitions: Repetitions

    def partition(self, *piece: object) -> str:
        return partition_name(self.scope.dim, *(view.name for view in self.views), *piece)

    def inputs(self) -> list[Key]:
        assets = dict.fromkeys(asset for view in self.views for asset in view.assets)
        return self.scope.keys("problems", *assets)

    def settings(self) -> object:
        return [self.views, self.repetitions]

    def read(self, work: Work, problems: list[ProblemSpec]) -> list[Floats]:
        ids = [problem.problem_id for problem in problems]
        return [view.read(work, ids, self.repetitions) for view in self.views]


class Stability(_OnViews):
    @property
    def key(self) -> Key:
        return Key(SIGNAL_TO_NOISE.name, self.partition())

    def compute(self, work: Work) -> dict[str, Columns]:
        [view], problems = self.views, read_problems(work)
        functions = [
            p.problem_id if p.function_1 is None else (p.suite, p.function_1, p.function_2, p.alpha)
            for p in problems
        ]
        ratios = []
        for part in view.parts:
            rows, values = read_samples(work, part, [p.problem_id for p in problems])
            ratios.append(signal_to_noise(values, [functions[row] for row in rows.tolist()]))
        labels = {"dim": self.scope.dim, "feature_set": view.name}
        data = labelled(labels, feature=view.labels, ratio=np.concatenate(ratios))
        return {SIGNAL_TO_NOISE.name: data}


class Correlation(_OnViews):
    @property
    def key(self) -> Key:
        return Key(CORRELATIONS.name, self.partition())

    def compute(self, work: Work) -> dict[str, Columns]:
        first, second = self.views
        data = labelled(
            {"dim": self.scope.dim, "set_1": first.name, "set_2": second.name},
            feature_1=np.repeat(first.labels, len(second.labels)),
            feature_2=second.labels * len(first.labels),
            spearman=spearman(*self.read(work, [*read_problems(work)])).ravel(),
        )
        return {CORRELATIONS.name: data}


@dataclass(frozen=True)
class Regressions(_OnViews):
    """One model for each of the second view's columns from `start` up to `stop`."""

    start: int
    stop: int
    rules: Prediction
    seed: int

    @property
    def key(self) -> Key:
        return Key(PREDICTABILITY.name, self.partition(self.start + 1))

    def settings(self) -> object:
        return [super().settings(), self.start, self.stop, self.rules, self.seed]

    def compute(self, work: Work) -> dict[str, Columns]:
        (source, target), problems = self.views, read_problems(work)
        X, Y = self.read(work, [*problems])
        folds = RandomFolds(self.rules.folds).folds(problems, derive_seed(self.seed, "folds"))
        found = predictability(X, Y[:, self.start : self.stop], folds, self.rules.solver)
        errors, weights = [], [IMPORTANCES.from_rows([])]
        for name, model in zip(target.labels[self.start : self.stop], found, strict=True):
            labels = {"source_set": source.name, "target_set": target.name, "target": name}
            labels_at = labels | {"dim": self.scope.dim}
            errors.append(labels_at | {"nrmse": model.nrmse if model else None})
            if model:
                data = {"feature": source.labels, "rank": model.rank, "importance": model.weight}
                weights.append(IMPORTANCES.conform(labelled(labels_at, **data)))
        return {
            PREDICTABILITY.name: PREDICTABILITY.from_rows(errors),
            IMPORTANCES.name: pa.concat_tables(weights),
        }


def stages(section: Comparison, layout: Layout) -> list[Stage]:
    by_name = feature_views("comparison.feature_sets", section.feature_sets, layout)
    views = [by_name[name] for name in sorted(by_name)]
    with at("comparison.suites"):
        places = scopes(layout, section.suites)
    stability = [Stability(s, (view,), section.repetitions) for s in places for view in views]
    pairs = [Correlation(s, p, section.repetitions) for s in places for p in combinations(views, 2)]
    with at("comparison.prediction"):
        regressions = [job for s in places for job in _regressions(section, s, views, layout)]
    return [
        *stage_of(stability, SIGNAL_TO_NOISE.description, (SIGNAL_TO_NOISE,)),
        *stage_of(pairs, CORRELATIONS.description, (CORRELATIONS,)),
        *stage_of(regressions, PREDICTABILITY.description, (PREDICTABILITY, IMPORTANCES)),
    ]


def _regressions(
    section: Comparison, scope: Scope, views: list[FeatureView], layout: Layout
) -> list[Regressions]:
    if (rules := section.prediction) is None:
        return []
    rows = sum(len(layout.shards[name].specs) for name in scope.partitions)
    if len(views) < 2 or rows < rules.folds:
        raise InputError(f"needs two feature sets, and {rules.folds} problems at each dimension")
    jobs = []
    for pair in permutations(views, 2):
        sources, targets = (len(view.columns) for view in pair)
        work = rows * sources * targets * (300 if rules.solver == "libsvm" else 1)
        size = ceil(targets / ceil(work / _PIECE))
        jobs += [
            Regressions(scope, pair, section.repetitions, start, start + size, rules, layout.seed)
            for start in range(0, targets, size)
        ]
    return jobs
