"""From `selection.charge` and `selection.importance` to the jobs that look into one setup."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from affela_assets.assets.performance.jobs.measures import MeasureAt, measured_budgets
from affela_assets.assets.problems.concept import without_dimensions
from affela_assets.assets.runs.concept import built_algorithms
from affela_assets.assets.selection.jobs.charges import ColdChargeJob, WarmChargeJob
from affela_assets.assets.selection.jobs.feature_costs import FeatureCost
from affela_assets.assets.selection.jobs.importances import PermutationImportanceJob
from affela_assets.assets.selection.jobs.setups import SelectorSetup
from affela_assets.assets.selection.keys import SelectionKeys, SelectionSettings, SetupFilter
from affela_assets.core.errors import InputError
from affela_assets.core.places import at
from affela_assets.core.sizes import size_at
from affela_assets.engine.job import Job
from affela_assets.frame.feature_views import FeatureView
from affela_assets.frame.layout import Layout
from affela_assets.frame.scopes import known
from affela_assets.measures.measure import RunMeasure
from affela_assets.studies.components import Component
from affela_assets.warehouse.partitions import Key


@dataclass(frozen=True)
class ChargeAndImportance:
    study: SelectionKeys
    section: SelectionSettings
    views: Mapping[str, FeatureView]
    layout: Layout

    def of(self, setup: SelectorSetup, predictions: Sequence[Key]) -> Iterator[Job]:
        rules, charge = self.section.importance, self.section.charge
        units = self.section.units(setup.split.name)
        with at("selection.importance"):
            if rules and self._covers(rules, setup) and not setup.forward:
                yield PermutationImportanceJob(setup, rules.repeats, units)
        with at("selection.charge"):
            cold = charge and self._covers(charge.cold, setup)
            warm = charge and charge.warm and self._covers(charge.warm, setup)
            if not (cold or warm):
                return
            measured, cost = self._measured(setup), self._cost(setup)
            given = setup, measured, cost, tuple(predictions), units
            self._refuse_lack_of_room(job := ColdChargeJob(*given), bool(cold))
            if cold:
                yield job
            if warm and self.layout.runs:
                shards = tuple(self.layout.shards[name] for name in setup.split.scope.partitions)
                seeds, measure = self.layout.runs.seed_list, self.layout.measures[measured.measure]
                yield WarmChargeJob(*given, shards, self._startable(), seeds, measure)

    def _covers(self, chosen: SetupFilter, setup: SelectorSetup) -> bool:
        splits = known("split", chosen.splits, self.section.splits)
        selectors = known("selector", chosen.selectors, self.section.selectors)
        views = known("feature set", chosen.feature_sets, self.views)
        return (
            setup.split.name in splits
            and setup.selector.name in selectors
            and setup.view.name in views
        )

    def _measured(self, setup: SelectorSetup) -> MeasureAt:
        measured, settings = setup.split.measured, self.layout.runs
        measure = measured and self.layout.measures[measured.measure].instance
        anytime = getattr(measure, "needs_improvements", False)
        if not (measured and settings and isinstance(measure, RunMeasure)) or anytime:
            raise InputError(
                "a shorter run must be scored by where it ends, on the same scale as a whole one; "
                "set selection.target to a measure such as scaled_log_precision or log_precision"
            )
        if settings.generations:
            raise InputError("needs a budget in evaluations")
        return measured

    def _cost(self, setup: SelectorSetup) -> FeatureCost:
        study, parts = self.study, setup.view.parts
        if given := [p.name for p in parts if (p.entry or p.name) not in study.features]:
            raise InputError(f"the features {given[0]!r} come from a table, at an unknown cost")
        if set(self.layout.suites) - set(self.layout.sources):
            raise InputError("needs problems that affela can evaluate")
        names = [part.name for part in parts if part.probes]
        entries = {n: without_dimensions("feature_set", n, study.features[n])[0] for n in names}
        sample, probed = setup.view.sampling() or study.samples, study.samples.most_repetitions()
        repetitions = probed if names else sample.repetitions
        if (
            setup.repetitions == "mean"
            and len(names) < len(parts)
            and sample.repetitions != repetitions
        ):
            raise InputError(f"{setup.view.name!r} repeats its probes more often than its samples")
        return FeatureCost(
            setup.view,
            sample.points if len(names) < len(parts) else None,
            tuple(self.layout.components("feature_set", "features", entries).values()),
            repetitions if setup.repetitions == "mean" else 1,
            self.layout.seed,
        )

    def _refuse_lack_of_room(self, job: ColdChargeJob, cold: bool) -> None:
        setup, cost = job.setup, job.feature_cost
        for shard in map(self.layout.shards.__getitem__, setup.split.scope.partitions):
            whole, spent = size_at(job.measured.size, shard.dim), cost.expected(shard.dim)
            told = f"at d={shard.dim}, {setup.view.name!r} takes {spent:,} of {whole:,} evaluations"
            if spent >= whole:
                raise InputError(f"{told}, which leaves none for a run")
            if cold and self.layout.runs:
                budgets = measured_budgets(self.layout.runs, self.study.performance, shard)
                if (left := whole - spent) < min(size_at(b, shard.dim) for b in budgets):
                    size = left if left % shard.dim else f"{left // shard.dim}d"
                    raise InputError(f"{told}; add what is left, {size}, to runs.budgets")

    def _startable(self) -> tuple[Component, ...]:
        algorithms = built_algorithms(self.study, self.layout)
        for name, algorithm in algorithms.items():
            if "x0" not in getattr(algorithm.instance, "__dataclass_fields__", ()):
                raise InputError(f"warm: {name!r} cannot start from a point, as it has no `x0`")
        return tuple(algorithms[name] for name in sorted(algorithms))
