"""From `instance_space` and `selection.maps` to their jobs."""

from collections.abc import Iterator, Mapping
from typing import ClassVar

from affela_assets.assets.instance_space.jobs.footprints import FootprintsJob
from affela_assets.assets.instance_space.jobs.map import SPACE, MapJob
from affela_assets.assets.instance_space.jobs.measuring import Measuring
from affela_assets.assets.instance_space.jobs.new_problems import (
    NewProblemScoresJob,
    NewProblemsJob,
)
from affela_assets.assets.instance_space.jobs.subset import SubsetJob, SubsetScoresJob
from affela_assets.assets.instance_space.keys import (
    InstanceSpaceKeys,
    NewProblemRules,
    SpaceSettings,
)
from affela_assets.assets.instance_space.presentation import footprints, new_problems, subset
from affela_assets.assets.instance_space.presentation.map import MAP, NEIGHBORS
from affela_assets.assets.performance.jobs.measures import (
    RELATIVE,
    MeasureAt,
    add_measure,
    measure_at,
    measured_budgets,
)
from affela_assets.assets.problems.concept import without_dimensions
from affela_assets.assets.selection.keys import MapRules, SelectionSettings
from affela_assets.core.errors import InputError
from affela_assets.core.places import at
from affela_assets.core.seeds import derive_seed
from affela_assets.engine.job import Job
from affela_assets.frame.concept import Concept
from affela_assets.frame.feature_views import FeatureView, feature_views
from affela_assets.frame.layout import GridSampling, Shard
from affela_assets.frame.scopes import POOLED, Scope, known
from affela_assets.studies.keys import within_limit

MAX_PROBLEMS = 50_000
_MA_BBOB_DIMENSIONS = range(2, 41)


def _is_measured(space: SpaceSettings) -> bool:
    return bool(space.budget) or space.target != "normalized_precision"


class InstanceSpace(Concept[InstanceSpaceKeys]):
    keys = InstanceSpaceKeys
    terms: ClassVar[Mapping[str, str]] = {
        "footprint": "The region of a map of the problems in which an algorithm is good.",
        "purity": "The share of the problems in a footprint on which its algorithm is good.",
        "MA-BBOB": "Problems that mix several BBOB functions, each with a weight.",
    }
    findings = (footprints.FINDING, subset.FINDING, new_problems.FINDING, NEIGHBORS)
    figures = (footprints.FIGURE, subset.FIGURE, new_problems.FIGURE, MAP)
    summaries = (footprints.SUMMARY, subset.SUMMARY, new_problems.SUMMARY)

    def declare(self) -> None:
        section, space = self.study.selection, self.study.instance_space
        if section and any(rules.budget for rules in section.maps.values()):
            with at("selection.maps"):
                add_measure(section.target, self.study, self.layout)
        if space and _is_measured(space):
            with at(SPACE):
                add_measure(space.target, self.study, self.layout)

    def jobs(self) -> Iterator[Job]:
        if section := self.study.selection:
            for name, rules in section.maps.items():
                with at(f"selection.maps.{name}"):
                    job = self._selection_map(name, rules, section)
                yield job
        if space := self.study.instance_space:
            view = self._view(space)
            with at(SPACE):
                jobs = list(self._space_jobs(space, view))
            yield from jobs

    def _selection_map(self, name: str, rules: MapRules, section: SelectionSettings) -> MapJob:
        if name == SPACE:
            raise InputError("that is the name of the top-level key's map; choose another")
        layout, measured = self.layout, None
        views = feature_views("selection.feature_sets", section.feature_sets, layout)
        [view], shards = known("feature set", [rules.feature_set], views), [*layout.shards.values()]
        budget = rules.budget or section.budget
        if layout.runs and (budget or section.target not in RELATIVE):
            shards, measured = self._run_to(budget, section.target, shards)
        scope = self._scope(shards, rules.reference)
        algorithms = layout.sorted_portfolio(scope.partitions, budget)
        rest = algorithms, measured, section.margin or 0.0, rules.reference
        return MapJob(name, scope, views[view], section.repetitions, *rest)

    def _run_to(
        self, budget: int | str | None, target: str, shards: list[Shard]
    ) -> tuple[list[Shard], MeasureAt]:
        """A map is of the suites that were run to its budget."""
        runs, scoring = self.layout.runs, self.study.performance
        having = [s for s in shards if runs and budget in measured_budgets(runs, scoring, s)]
        return having or shards, measure_at(target, budget, scoring, self.layout, having or shards)

    def _scope(self, shards: list[Shard], reference: str | None) -> Scope:
        if reference:
            known("suite", [reference], dict.fromkeys(shard.suite for shard in shards))
            if len(self.layout.specs(suite=reference)) < 2:
                raise InputError("reference: needs a suite of two or more problems")
        return Scope(POOLED, tuple(shard.name for shard in shards))

    def _view(self, space: SpaceSettings) -> FeatureView:
        sets = self.layout.feature_sets
        if not space.feature_set and len(sets) > 1:
            raise InputError(f"{SPACE}.feature_set: choose from {', '.join(sets)}")
        with at(f"{SPACE}.feature_set"):
            names = known("feature set", [space.feature_set] if space.feature_set else None, sets)
        views = feature_views(SPACE, {n: {"columns": space.columns} for n in names}, self.layout)
        return views[names[0]]

    def _space_jobs(self, space: SpaceSettings, view: FeatureView) -> Iterator[Job]:
        layout, measured = self.layout, None
        suites = known("suite", space.suites, layout.suites)
        shards = [shard for shard in layout.shards.values() if shard.suite in suites]
        algorithms = layout.sorted_portfolio((shard.name for shard in shards), space.budget)
        algorithms = algorithms if len(algorithms) > 1 else ()
        if not algorithms and (space.footprints or _is_measured(space)):
            raise InputError("footprints, a target and a budget need two or more algorithms")
        if _is_measured(space):
            shards, measured = self._run_to(space.budget, space.target, shards)
        within_limit("problems", sum(len(shard.specs) for shard in shards), MAX_PROBLEMS)
        usable = [s for shard in shards for s in shard.specs if s.problem_id not in layout.sealed]
        if len(usable) < 3:
            raise InputError(
                f"a map needs three problems that are not sealed, and there are {len(usable)}"
            )
        scope, rest = self._scope(shards, space.reference), (space.margin, space.reference)
        yield (mapped := MapJob(SPACE, scope, view, "mean", algorithms, measured, *rest))
        if space.footprints:
            yield FootprintsJob(mapped, space.footprints, derive_seed(layout.seed, "footprints"))
        if space.subset:
            if space.subset.size >= len(usable):
                raise InputError(
                    f"subset.size: must be below the {len(usable)} problems that are not sealed"
                )
            seed = derive_seed(layout.seed, "subset")
            yield SubsetJob(mapped.without_scores(), space.subset.size, seed)
            yield SubsetScoresJob(mapped, seed)
        if space.new_problems:
            with at("new_problems"):
                jobs = self._new_problems(space.new_problems, mapped, {s.dim for s in usable})
            yield from jobs

    def _new_problems(self, rules: NewProblemRules, mapped: MapJob, dims: set[int]) -> list[Job]:
        layout, samples, [part] = self.layout, self.study.samples, mapped.view.parts
        name = part.entry or part.name
        if name not in self.study.features or part.name in layout.learns_from or not layout.sources:
            raise InputError(
                "their features must be measured like the map's, so it needs a suite under "
                "problems, and a set under features that the study does not train"
            )
        entry, own = without_dimensions("feature_set", name, self.study.features[name])
        dimensions = sorted(dims.intersection(own or dims, _MA_BBOB_DIMENSIONS))
        if not dimensions:
            raise InputError("the map has no features in MA-BBOB's dimensions, 2 to 40")
        feature_set = layout.components("feature_set", "features", {name: entry})[name]
        sampling = part.sampling or GridSampling(
            "", samples.design, samples.points, samples.most_repetitions(), samples.shared
        )
        measuring = Measuring(feature_set, part.names, part.probes, sampling)
        given = mapped.without_scores(), measuring, layout.seed
        return [
            NewProblemsJob(*given, tuple(dimensions), rules.count, rules.candidates),
            NewProblemScoresJob(*given, rules.fresh_samples),
        ]
