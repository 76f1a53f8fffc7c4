"""From the `selection` section to its jobs."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import ceil
from typing import Any

from affela_assets.assets.performance.jobs.measures import (
    RELATIVE,
    MeasureAt,
    add_measure,
    measure_at,
)
from affela_assets.assets.selection.jobs import choices, leaks
from affela_assets.assets.selection.jobs.capped import CappedPerformanceJob
from affela_assets.assets.selection.jobs.charge_and_importance import ChargeAndImportance
from affela_assets.assets.selection.jobs.evaluations import EvaluationJob
from affela_assets.assets.selection.jobs.leads import FeatureSetLeadJob
from affela_assets.assets.selection.jobs.predictions import BASELINES, BaselinesJob, PredictionsJob
from affela_assets.assets.selection.jobs.ranking import RankingJob
from affela_assets.assets.selection.jobs.searches import SearchJob
from affela_assets.assets.selection.jobs.setups import ScoredSplit, SelectorSetup
from affela_assets.assets.selection.jobs.splits import PlannedSplit, planned_splits, with_splits
from affela_assets.assets.selection.jobs.virtual_best import VirtualBestJob
from affela_assets.assets.selection.keys import (
    ChoiceRules,
    ScoredSplitKeys,
    SelectionKeys,
    SelectionSettings,
    SelectorKeys,
)
from affela_assets.assets.selection.presentation import summaries
from affela_assets.assets.selection.presentation.contents import presentation
from affela_assets.core.errors import InputError
from affela_assets.core.places import at
from affela_assets.core.records import Fold
from affela_assets.core.sizes import size_at
from affela_assets.engine.job import Job
from affela_assets.frame.concept import Concept, Presentation
from affela_assets.frame.feature_views import feature_views, larger_samples
from affela_assets.frame.scopes import Scope, known, scopes
from affela_assets.measures.measure import RunMeasure
from affela_assets.selection.choice import class_folds
from affela_assets.selection.selectors.estimator import as_selector
from affela_assets.selection.selectors.forest import Forest, LightForest
from affela_assets.selection.selectors.guarded import Guarded
from affela_assets.selection.splits import GroupedFolds, SuiteProblem
from affela_assets.studies.components import Component
from affela_assets.studies.keys import taken_out
from affela_assets.warehouse.partitions import Key

# Trees × training rows × features in one partition: about a minute.
_WORK_A_PARTITION = 2.5e9

Planned = PlannedSplit[ScoredSplitKeys]


class Selection(Concept[SelectionKeys]):
    keys = SelectionKeys
    headline = summaries.SCORES

    def declare(self) -> None:
        if (section := self.study.selection) is None:
            return
        budgets = section.budget or any("budget" in split for split in section.splits.values())
        if budgets or section.target not in RELATIVE:
            with at("selection.target"):
                add_measure(section.target, self.study, self.layout)

    def presentation(self) -> Presentation:
        return presentation(self.study, self.layout)

    def jobs(self) -> Iterator[Job]:
        """Each split is tried on the problems now, so that it fails before any work."""
        if (section := self.study.selection) is None:
            return
        if len(self.layout.algorithms) < 2:
            raise InputError("selection: needs two or more algorithms to select among")
        self._views = feature_views("selection.feature_sets", section.feature_sets, self.layout)
        capped = dict[Key, Job]()
        section, stated = with_splits(section, self.layout), section.stated_measure(self.layout)
        views = {name: view.columns for name, view in self._views.items()}
        self._judge = stated.judge(views) if stated else None
        self._selectors = self._read_selectors(section)
        with at("selection.compare"):
            known("feature set", [name for pair in section.compare for name in pair], self._views)
        sizes = larger_samples(self._views, self.layout.dimensions)
        self._pairs = dict.fromkeys([*section.compare, *sizes])
        self._compared: set[tuple[str, str]] = set()
        with at("selection.ranking.by_problem"):
            known("split", section.ranking.by_problem if section.ranking else (), section.splits)
        if adviser := section.advice:
            with at("selection.advice"):
                known("selector", [adviser.selector], section.selectors)
                known("feature set", [adviser.feature_set], self._views)
        for planned in planned_splits("selection.splits", section, ScoredSplitKeys, self.layout):
            folds, keys, scope = planned.job, planned.keys, planned.job.scope
            with at(f"selection.splits.{folds.split.name}"):
                known("feature set", keys.feature_sets, self._views)
                caps, measured = self._caps(keys, scope), self._measured(section, keys, scope)
                algorithms = self.layout.sorted_portfolio(
                    scope.partitions, measured.size if measured else None
                )
                if len(algorithms) < 2:
                    raise InputError("needs two or more algorithms on its suites")
            capped |= {cap.key: cap for cap in caps}
            split = ScoredSplit(folds, algorithms, tuple(cap.key for cap in caps), measured)
            if stated:
                runs = tuple(scope.keys(stated.asset))
                split = replace(split, stated=stated.name, stated_runs=runs)
            yield folds
            yield from self._under(section, split, planned)
        for first, second in set(section.compare) - self._compared:
            raise InputError(
                f"selection.compare: no selector has both {first!r} and {second!r} under one split"
            )
        yield from (job for key, job in capped.items() if key not in self.layout.imported)

    def _under(
        self, section: SelectionSettings, split: ScoredSplit, planned: Planned
    ) -> Iterator[Job]:
        """The jobs of the baselines and of every selector, under one split."""
        keys, units = planned.keys, section.units(split.name)
        baselines = BaselinesJob(split, section.target == "mean_rank")

        def evaluation(name: str, jobs: Sequence[Job], optimistic: bool = False) -> EvaluationJob:
            read = tuple(job.key for job in jobs)
            return EvaluationJob(name, split, read, units, optimistic, self._judge, section.margin)

        yield baselines
        yield evaluation(baselines.key.partition, [])
        if budget := self._budget_of_runs(split, keys):
            rules = self.study.performance
            yield VirtualBestJob(split, units, budget, rules.floor, rules.aggregate)
        setups, predictions = list(self._setups(section, split, keys)), list[PredictionsJob]()
        self._refuse_leaks(setups, planned)
        charge_and_importance = ChargeAndImportance(self.study, section, self._views, self.layout)
        evaluated: dict[tuple[str, str], EvaluationJob] = {}
        for setup in setups:
            searches = _searches(setup, planned)
            predictions += (own := _predictions(setup, planned.folds, searches))
            scored = evaluation(setup.partition(), own, setup.optimistic)
            evaluated[setup.selector.name, setup.view.name] = scored
            yield from (*searches, *own, scored)
            yield from charge_and_importance.of(setup, [job.key for job in own])
        for (selector, name), job in evaluated.items():
            for other in (second for first, second in self._pairs if first == name):
                if rival := evaluated.get((selector, other)):
                    self._compared.add((name, other))
                    yield FeatureSetLeadJob(job, rival, (selector, name, other))
        inner, chosen = _choice(section.choice, predictions, planned)
        yield from (*inner, *chosen, *(evaluation(job.key.partition, [job]) for job in chosen))
        if section.ranking:
            loss = "loss" if split.measure else section.target
            yield RankingJob(
                baselines,
                tuple(job.key for job in (*predictions, *chosen)),
                len(setups) + len(chosen),
                tuple((s.selector.name, s.view.name) for s in setups if s.optimistic),
                "pre" if section.target == "mean_rank" else loss,
                section.ranking,
                None if split.name in section.ranking.by_problem else units,
                self._judge,
            )

    def _budget_of_runs(self, split: ScoredSplit, keys: ScoredSplitKeys) -> int | str | None:
        """Where the split scores the runs, if there are several and each has a loss of its own."""
        runs, measured = self.layout.runs, split.measured
        if runs is None or len(runs.seed_list) < 2:
            return None
        if measured is None:
            return keys.evaluations or self.study.performance.budget_at(runs, split.dim or 1)
        own = split.measure and self.layout.measures[split.measure].instance
        return None if own and not isinstance(own, RunMeasure) else measured.size

    def _read_selectors(self, section: SelectionSettings) -> list[tuple[Component, SelectorKeys]]:
        if not section.selectors:
            raise InputError("selection.selectors: name at least one")
        selectors = []
        for name, entry in section.selectors.items():
            with at(f"selection.selectors.{name}"):
                keys, options = taken_out(SelectorKeys, entry)
            built = self.layout.components("selector", "selection.selectors", {name: options})
            selectors.append((selector := built[name], keys))
            with at(f"selection.selectors.{name}"):
                if selector.name.lower() in BASELINES:
                    raise InputError("that name is a baseline's; the baselines are always included")
                if section.choice and selector.name.lower() == choices.NAME:
                    raise InputError("that name is taken by the result of `choice`")
                if section.choice and keys.learn_ranks:
                    raise InputError("learn_ranks: `choice` compares selectors of one target")
                as_selector(selector.instance)
                known("split", keys.only.splits, section.splits)
                known("feature set", keys.only.feature_sets, self._views)
        return selectors

    def _measured(
        self, section: SelectionSettings, keys: ScoredSplitKeys, scope: Scope
    ) -> MeasureAt | None:
        budget, other = keys.budget or section.budget, section.target not in RELATIVE
        if not (budget or other):
            return None
        if keys.evaluations:
            raise InputError("evaluations: with a budget or another target, give it as `budget`")
        shards = map(self.layout.shards.__getitem__, scope.partitions)
        measure = section.target if other else "normalized_precision"
        return measure_at(measure, budget, self.study.performance, self.layout, shards)

    def _caps(self, keys: ScoredSplitKeys, scope: Scope) -> list[CappedPerformanceJob]:
        if keys.evaluations is None:
            return []
        study, layout = self.study, self.layout
        shards, rules = map(layout.shards.__getitem__, scope.partitions), study.performance
        jobs = [
            CappedPerformanceJob(
                Scope(dim, layout.partitions(dim, suite)),
                suite,
                size_at(keys.evaluations, dim),
                layout.sorted_portfolio(layout.partitions(dim, suite)),
                rules.floor,
                rules.aggregate,
            )
            for dim, suite in dict.fromkeys((shard.dim, shard.suite) for shard in shards)
        ]
        run_here = study.runs and set(layout.algorithms) <= set(study.algorithms)
        if not (run_here or all(job.key in layout.imported for job in jobs)):
            raise InputError("evaluations: only the study's own runs can be cut at a budget")
        return jobs

    def _setups(
        self, section: SelectionSettings, split: ScoredSplit, limits: ScoredSplitKeys
    ) -> Iterator[SelectorSetup]:
        for selector, keys in self._selectors:
            if split.name in (keys.only.splits or section.splits):
                key = "train_on" if keys.train_on else "also_train_on"
                with at(f"selection.selectors.{selector.name}.{key}"):
                    extra = self._extra(keys, split, section.pool_dimensions, limits.dimensions)
                target = "mean_rank" if keys.learn_ranks else section.target
                learning = target, section.repetitions, keys.forward_selection, extra
                names = keys.only.feature_sets or self._views
                for view in (self._views[n] for n in names if n in (limits.feature_sets or names)):
                    yield SelectorSetup(
                        split, selector, view, *learning, bool(keys.train_on) or None
                    )

    def _extra(
        self, keys: SelectorKeys, split: ScoredSplit, pooled: bool, dimensions: Sequence[int]
    ) -> Scope | None:
        if (suites := keys.train_on or keys.also_train_on) is None:
            return None
        found = {s.dim: s for s in scopes(self.layout, suites, pooled, dimensions)}.get(split.dim)
        if keys.train_on and keys.also_train_on:
            raise InputError("give either this or also_train_on")
        if keys.train_on and not found:
            raise InputError(
                f"those suites have no problem of a dimension that {split.name!r} tests"
            )
        if keys.forward_selection or split.caps:
            raise InputError("does not combine with forward_selection, or a split's evaluations")
        if found and (own := split.measured):
            shards = map(self.layout.shards.__getitem__, found.partitions)
            measure_at(own.measure, own.size, self.study.performance, self.layout, shards)
        if found and set(found.partitions) & set(split.scope.partitions):
            raise InputError(
                f"the split {split.name!r} may test on those problems; give it other `suites`"
            )
        return found

    def _refuse_leaks(self, setups: Sequence[SelectorSetup], planned: Planned) -> None:
        """Each other source of training problems is looked at once, for one of its selectors."""
        layout, dim, others = self.layout, planned.job.scope.dim, list[Any]()
        for scope, setup in {one.extra: one for one in setups if one.extra}.items():
            what = "train_on" if setup.extra_only else "also_train_on"
            others.append((setup, what, scope.problems(layout)))
        for name, setup in {part.name: one for one in setups for part in one.view.parts}.items():
            if corpus := leaks.encoder_corpus(name, dim, self.study.features, layout):
                others.append((setup, *corpus))
        for setup, what, problems in others:
            with at(f"selection.selectors.{setup.selector.name}, split {setup.split.name!r}"):
                leaks.refuse_leak(what, problems, planned, layout)


def _least_training(planned: Planned) -> list[SuiteProblem]:
    """The smallest training set, on which inner folds are tried before any work."""
    smallest = min(planned.folds, key=lambda fold: len(fold.train))
    return [planned.problems[i] for i in smallest.train]


def _searches(setup: SelectorSetup, planned: Planned) -> list[SearchJob]:
    if setup.forward is None:
        return []
    if not setup.forward.nested:
        return [SearchJob(setup, setup.forward, None)]
    with at(f"selection.selectors.{setup.selector.name}.forward_selection.inner_folds"):
        GroupedFolds(setup.forward.inner_folds).folds(_least_training(planned), 0)
    return [SearchJob(setup, setup.forward, outer) for outer in range(len(planned.folds))]


def _predictions(
    setup: SelectorSetup, planned: Sequence[Fold], searches: Sequence[SearchJob]
) -> list[PredictionsJob]:
    """The setup's folds, in runs of about equal work. How they are cut changes no result."""
    model, width = setup.selector.instance, len(setup.view.columns)
    if setup.forward:
        width = min(width, setup.forward.max_features)
    work = _trees(model) * sum(len(fold.train) for fold in planned) * (width + 5)
    size = ceil(len(planned) / ceil(work / _WORK_A_PARTITION))
    spans = (range(len(planned))[start : start + size] for start in range(0, len(planned), size))
    return [
        PredictionsJob(
            setup, span.start, span.stop, tuple(s.key for s in searches if s.outer in (None, *span))
        )
        for span in spans
    ]


def _choice(
    rules: ChoiceRules | None, predictions: Sequence[PredictionsJob], planned: Planned
) -> tuple[list[choices.InnerScoresJob], list[choices.ChoiceJob]]:
    """The choice among the setups of one split that use all their features, if there are any."""
    if not (rules and (plain := [job for job in predictions if job.setup.forward is None])):
        return [], []
    with at("selection.choice"):
        class_folds(_least_training(planned), rules.folds, rules.problems, 0)
    inner = [choices.InnerScoresJob(job.setup, rules) for job in plain if job.start == 0]
    split, keys = plain[0].setup.split, (tuple(job.key for job in jobs) for jobs in (inner, plain))
    return inner, [choices.ChoiceJob(split.dim, split.name, *keys)]


def _trees(model: object) -> float:
    """A model's cost, in trees of `Forest`."""
    if isinstance(model, Forest | Guarded):
        return model.trees
    if isinstance(model, LightForest):
        return model.trees / 4
    # scikit-learn's trees cost about ten of ours, and so does most of what has no trees.
    count = getattr(model, "n_estimators", 1)
    return 10 * max(count, 1) if isinstance(count, int) else 10
