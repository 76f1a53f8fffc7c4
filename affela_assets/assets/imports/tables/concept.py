"""From the `tables` section to the jobs that store a user's tables."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from affela_assets.assets.features.jobs.features import feature_tables, missing_check
from affela_assets.assets.imports.aslib.jobs import rows as scenario
from affela_assets.assets.imports.aslib.jobs.rules import NAME
from affela_assets.assets.imports.keys import OwnTableKeys
from affela_assets.assets.imports.tables import files, jobs
from affela_assets.assets.imports.tables.files import Imported
from affela_assets.assets.imports.tables.jobs import OWN_SUITE, OwnRowsJob
from affela_assets.assets.performance.jobs.performance import PERFORMANCE, finite_check, range_check
from affela_assets.assets.problems.jobs import PROBLEMS, count_check
from affela_assets.assets.problems.kinds_table import PROBLEM_KINDS
from affela_assets.assets.samples.jobs import (
    DESIGNS,
    SAMPLE_CONSTRAINTS,
    SAMPLE_VALUES,
    sample_checks,
)
from affela_assets.core.errors import InputError
from affela_assets.core.places import at
from affela_assets.core.records import ProblemSpec
from affela_assets.engine.job import Check, Tables
from affela_assets.frame.concept import Concept
from affela_assets.frame.layout import FeatureColumns, Shard
from affela_assets.studies.keys import distinct
from affela_assets.warehouse.tables import Table


class OwnTables(Concept[OwnTableKeys]):
    keys = OwnTableKeys

    def declare(self) -> None:
        layout = self.layout
        own = self._own = files.read(self.study.tables, layout.document)
        self._refuse_clashes(own)
        layout.notes += own.notes
        layout.columns = own.columns
        for name, matrix in own.features.items():
            with at(f"tables.features.{name}"):
                layout.feature_sets[name] = FeatureColumns.checked(name, matrix.names)
        if rules := own.scenario:
            layout.stated, layout.splits, usual = rules, rules.splits, rules.default_features
            layout.feature_sets[NAME] = replace(layout.feature_sets[NAME], usual=usual)
        layout.algorithms += tuple(own.performance.names if own.performance else ())
        if sources := own.ids_by_source():
            if layout.listing:
                listed = (spec for specs in layout.listing.values() for spec in specs)
                sources["problems"] = [spec.problem_id for spec in listed]
            ids = files.matched(sources, drop=self.study.tables.unmatched == "drop")
            layout.listing = files.narrowed(layout.listing, ids) or self._listed(own, ids)

    def _refuse_clashes(self, own: Imported) -> None:
        study = self.study
        if study.features and not (self.layout.sources or own.samples):
            raise InputError("features: they need a suite under problems, or tables.samples")
        if study.problems and (own.samples or own.specs):
            raise InputError(
                "problems: leave it out, since the study's own tables give the problems"
            )
        if study.algorithms and own.performance:
            raise InputError(
                "algorithms: leave it out, since the study's own tables give performance"
            )
        with at("tables.features"):
            distinct([*study.features, *own.features])

    def _listed(self, own: Imported, ids: Sequence[str]) -> files.Listing:
        study = self.study
        stated = study.dimensions[0] if len(study.dimensions) == 1 else 0
        by_dim: dict[int, list[ProblemSpec]] = {}
        for problem_id in ids:
            spec = own.specs.get(problem_id, ProblemSpec(problem_id, 0))
            dim = own.samples[problem_id][0].X.shape[1] if own.samples else spec.dim or stated
            by_dim.setdefault(dim, []).append(replace(spec, dim=dim))
        return {(OWN_SUITE, dim): by_dim[dim] for dim in sorted(by_dim)}

    def jobs(self) -> Iterator[OwnRowsJob]:
        own, shards = self._own, self.layout.shards.values()
        for shard in (shard for shard in shards if shard.source is None and not self.layout.runs):
            listed, check = partial(jobs.own_problem_rows, own), count_check(shard)
            yield OwnRowsJob(shard, "problems", (PROBLEMS, PROBLEM_KINDS), listed, (check,))
        for name, tables, rows, checks in self._assets(own):
            yield from (OwnRowsJob(shard, name, tables, rows, checks) for shard in shards)

    def _assets(
        self, own: Imported
    ) -> Iterator[tuple[str, tuple[Table, ...], Callable[[Shard], Tables], tuple[Check, ...]]]:
        if own.samples:
            tables = SAMPLE_VALUES, DESIGNS, SAMPLE_CONSTRAINTS
            yield "samples", tables, partial(jobs.own_sample_rows, own), sample_checks(None)
        for name, matrix in own.features.items():
            columns = self.layout.feature_sets[name]
            why = own.scenario.features.why_missing if own.scenario and name == NAME else None
            rows = partial(jobs.own_feature_rows, columns, matrix, why)
            check = missing_check(columns, self.study.checks.max_missing)
            yield columns.asset, feature_tables(columns), rows, (check,)
        if scores := own.performance:
            rows = partial(jobs.own_performance_rows, scores, self.study.performance)
            checks = range_check(len(scores.names)), finite_check(False)
            yield "performance", (PERFORMANCE,), rows, checks
        if own.scenario:
            shapes = scenario.SCENARIO_RUNS, scenario.SCENARIO_STEPS
            yield shapes[0].name, shapes, partial(scenario.rows, own.scenario), ()
