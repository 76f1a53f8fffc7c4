"""The `comparison` section: signal-to-noise, correlations, and predicting one set from another."""

from collections.abc import Iterator
from itertools import combinations, permutations
from math import ceil
from typing import Annotated

from affela_assets.assets.comparison import figures
from affela_assets.assets.comparison.findings import FINDINGS, TERMS
from affela_assets.assets.comparison.jobs import (
    CorrelationsJob,
    Prediction,
    RegressionsJob,
    SignalToNoiseJob,
)
from affela_assets.assets.concept import Concept, Summary
from affela_assets.assets.feature_views import FeatureView, Repetitions, feature_views
from affela_assets.assets.scopes import Scope, scopes
from affela_assets.core.errors import InputError
from affela_assets.core.places import at
from affela_assets.engine.job import Job
from affela_assets.studies.components import releases
from affela_assets.studies.keys import BARE, Entries, Names, Section, StudyKeys

# Rows × source features × targets in one partition: about a minute.
_WORK_A_PARTITION = 2e8


class ComparisonSettings(Section):
    feature_sets: Entries = {}  # noqa: RUF012
    suites: Names | None = None
    repetitions: Repetitions = "mean"
    prediction: Prediction | None = None
    pool_dimensions: bool = False


class ComparisonKeys(StudyKeys):
    comparison: Annotated[ComparisonSettings | None, BARE] = None


class Comparison(Concept[ComparisonKeys]):
    keys = ComparisonKeys
    findings, terms = FINDINGS, TERMS
    figures = (figures.SIGNAL_TO_NOISE, figures.CORRELATIONS, figures.IMPORTANCES)
    summaries = (
        Summary(
            "How well one feature set predicts another",
            "A linear SVR's held-out RMSE over the target's standard deviation, over the target "
            "set's features; below 1 beats their mean. After Seiler et al., table 1.",
            """SELECT dim, source_set, target_set, avg(nrmse) AS mean, median(nrmse) AS median,
       count(nrmse) AS targets
FROM {study}.feature_predictability
GROUP BY ALL
ORDER BY ALL""",
        ),
    )

    def jobs(self) -> Iterator[Job]:
        if (section := self.study.comparison) is None:
            return
        by_name = feature_views("comparison.feature_sets", section.feature_sets, self.layout)
        views, repetitions = [by_name[name] for name in sorted(by_name)], section.repetitions
        with at("comparison.suites"):
            places = scopes(self.layout, section.suites, section.pool_dimensions)
        for scope in places:
            yield from (SignalToNoiseJob(scope, (view,), repetitions) for view in views)
            yield from (CorrelationsJob(scope, p, repetitions) for p in combinations(views, 2))
            if section.prediction:
                yield from self._regressions(section.prediction, scope, views, repetitions)

    def _regressions(
        self, rules: Prediction, scope: Scope, views: list[FeatureView], repetitions: Repetitions
    ) -> Iterator[RegressionsJob]:
        rows = sum(len(self.layout.shards[name].specs) for name in scope.partitions)
        if len(views) < 2 or rows < rules.folds:
            raise InputError(
                f"comparison.prediction: needs two feature sets, and {rules.folds} problems at "
                "each dimension"
            )
        libsvm = rules.solver == "libsvm"
        fitting = rules, self.layout.seed, releases(["scikit-learn"]) if libsvm else None
        for pair in permutations(views, 2):
            sources, targets = (len(view.columns) for view in pair)
            work = rows * sources * targets * (300 if libsvm else 1)
            size = ceil(targets / ceil(work / _WORK_A_PARTITION))
            for start in range(0, targets, size):
                yield RegressionsJob(scope, pair, repetitions, start, start + size, *fitting)
