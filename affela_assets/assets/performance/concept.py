"""From a study's runs to the jobs that score them."""

from collections.abc import Iterator
from dataclasses import replace

from affela_assets.assets.performance import presentation
from affela_assets.assets.performance.jobs.hitting_times import HittingTimesJob
from affela_assets.assets.performance.jobs.measures import (
    MeasuresJob,
    add_measure,
    measured_budgets,
)
from affela_assets.assets.performance.jobs.performance import PerformanceJob
from affela_assets.assets.performance.jobs.quantiles import QuantilesJob
from affela_assets.assets.performance.keys import MeasureKeys, PerformanceKeys
from affela_assets.assets.runs.concept import MAX_ROWS_A_PARTITION
from affela_assets.assets.runs.keys import RunKeys
from affela_assets.core.places import at
from affela_assets.frame.concept import Concept, Presentation
from affela_assets.frame.shard_job import ShardJob
from affela_assets.studies.keys import within_limit


class Performance(Concept[PerformanceKeys]):
    keys = PerformanceKeys
    findings = (presentation.BEST_ALGORITHM,)
    terms = presentation.TERMS
    summaries, headline = (presentation.SCORES,), presentation.HEADLINE

    def presentation(self) -> Presentation:
        """Standings answer the same question, in the study's own measure."""
        shown = super().presentation()
        return replace(shown, findings=()) if self.layout.has_standings else shown

    def jobs(self) -> Iterator[PerformanceJob]:
        study, names = self.study, tuple(self.study.algorithms)
        if study.runs and len(names) == len(self.layout.algorithms) > 1:
            seeds, rules = study.runs.seed_list, study.performance
            for shard in self.layout.buildable():
                checkpoint = rules.checkpoint_at(study.runs, shard.dim)
                own = self.layout.portfolio([shard])
                yield PerformanceJob(shard, own, checkpoint, rules.floor, rules.aggregate, seeds)


class HittingTimes(Concept[RunKeys]):
    keys = RunKeys

    def jobs(self) -> Iterator[HittingTimesJob]:
        if (settings := self.layout.runs) is None or not settings.targets:
            return
        seeds = len(settings.seed_list)
        for shard in self.layout.shards.values():
            longest = settings.ends(shard.dim, shard.suite)[-1]
            algorithms = self.layout.sorted_portfolio([shard.name], longest)
            job = HittingTimesJob(shard, algorithms, longest, settings.targets, seeds)
            with at("problems_per_partition"):
                within_limit("hitting times in one", job.numbers(), MAX_ROWS_A_PARTITION)
            yield job


class Measures(Concept[MeasureKeys]):
    keys = MeasureKeys

    def declare(self) -> None:
        names, settings = list(self.study.measures), self.layout.runs
        if not names and settings and (settings.budgets or settings.targets):
            anytime = settings.targets and not settings.generations
            names = ["log_precision", *["aocc"] * bool(anytime)]
        for name in names:
            add_measure(name, self.study, self.layout)

    def jobs(self) -> Iterator[ShardJob]:
        layout = self.layout
        if not (layout.runs and layout.measures):
            return
        measures = tuple(layout.measures[name] for name in sorted(layout.measures))
        for shard in layout.shards.values():
            self.study.performance.checkpoint_at(layout.runs, shard.dim)
            budgets = sorted(measured_budgets(layout.runs, self.study.performance, shard), key=str)
            job = MeasuresJob(
                shard, layout.sorted_portfolio([shard.name]), measures, tuple(budgets)
            )
            yield from (*[QuantilesJob(shard)] * job.needs("quantile"), job)
