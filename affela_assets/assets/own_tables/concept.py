"""Jobs that store a user's tables under the names and shapes of computed ones."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from hashlib import sha256

import numpy as np
import pyarrow as pa

from affela_assets.assets import features, performance, problems, samples
from affela_assets.assets.concept import Concept
from affela_assets.assets.layout import FeatureColumns, Shard
from affela_assets.assets.own_tables import reading, scenario
from affela_assets.assets.own_tables.keys import OwnTableKeys
from affela_assets.assets.own_tables.reading import Imported
from affela_assets.assets.scenario_rules import NAME
from affela_assets.assets.shard_job import ShardJob
from affela_assets.core.errors import InputError
from affela_assets.core.places import at
from affela_assets.core.records import ProblemSpec
from affela_assets.engine.job import Check, Output, Tables, Work
from affela_assets.formats.matrices import Matrix
from affela_assets.measures.measure import PortfolioRuns
from affela_assets.measures.relative import relative_scores
from affela_assets.studies.keys import distinct
from affela_assets.warehouse.tables import Table

OWN_SUITE = "own"


def rows_digest(tables: Tables) -> str:
    hashed = sha256()
    for table in tables.values():
        hashed.update(repr(table.column_names).encode())
        for batch in table.combine_chunks().to_batches():
            hashed.update(batch.serialize())
    return hashed.hexdigest()[:20]


@dataclass(frozen=True)
class OwnRowsJob(ShardJob):
    """The fingerprint is of the rows themselves, so saving a file another way changes nothing."""

    name: str
    shapes: tuple[Table, ...]
    make_rows: Callable[[Shard], Tables]
    tests: tuple[Check, ...]

    version = 1
    local = True

    @property
    def asset(self) -> str:
        return self.name

    @cached_property
    def rows(self) -> Tables:
        return self.make_rows(self.shard)

    def settings(self) -> dict[str, object]:
        return {"rows": rows_digest(self.rows)}

    def description(self) -> str:
        return f"From the study's own files. {self.shapes[0].description}"

    def tables(self) -> Sequence[Table]:
        return self.shapes

    def reads(self) -> list[str]:
        return [] if self.name == "problems" else ["problems"]

    def compute(self, work: Work) -> Output:
        return self.rows

    def checks(self) -> Sequence[Check]:
        return self.tests


def _problems(own: Imported, shard: Shard) -> Tables:
    rows = [problems.identity(shard, spec) for spec in shard.specs]
    for row, spec in zip(rows, shard.specs, strict=True):
        for sample in own.samples.get(spec.problem_id, [])[:1]:
            row |= {"lower": sample.lower, "upper": sample.upper}
    return {"problems": problems.PROBLEMS.from_rows(rows)}


def _samples(own: Imported, shard: Shard) -> Tables:
    return samples.to_tables([s for spec in shard.specs for s in own.samples[spec.problem_id]])


def _features(
    columns: FeatureColumns,
    matrix: Matrix,
    rows: Mapping[str, list[int]],
    why_missing: Callable[[int, str], str] | None,
    shard: Shard,
) -> Tables:
    keys = [
        (spec.problem_id, repetition, row)
        for spec in shard.specs
        for repetition, row in enumerate(rows[spec.problem_id])
    ]
    ids, repetitions, order = map(list, zip(*keys, strict=True))
    values = matrix.values[order]
    data = pa.table({"problem_id": ids, "repetition": repetitions})

    def reason(row: int, name: str) -> str:
        return why_missing(order[row], name) if why_missing else "missing in the file"

    return features.to_tables(columns, data, values, reason)


def _performance(
    matrix: Matrix, rows: Mapping[str, list[int]], rules: performance.Scoring, shard: Shard
) -> Tables:
    ids = [spec.problem_id for spec in shard.specs]
    # NaN stands for a repetition that another algorithm has, and this one lacks.
    best = np.full((len(ids), len(matrix.names), max(len(rows[i]) for i in ids)), np.nan)
    for own, problem in zip(best, ids, strict=True):
        own[:, : len(rows[problem])] = matrix.values[rows[problem]].T
    exists = ~np.isnan(best)
    # The values may be anything, so the floor holds only if the study asks for one.
    floored = np.full(len(ids), "floor" in rules.model_fields_set)
    runs = PortfolioRuns(best, exists.astype(np.int64), 1, floored, np.zeros(len(ids)))
    scores = relative_scores(runs, rules.floor, rules.aggregate)
    means = best.mean(axis=2, keepdims=True, where=exists)
    return {"performance": performance.to_table(ids, matrix.names, means, scores)}


class OwnTables(Concept[OwnTableKeys]):
    keys = OwnTableKeys

    def declare(self) -> None:
        layout = self.layout
        own = self._own = reading.read(self.study.tables, layout.document)
        self._refuse_clashes(own)
        layout.notes += own.notes
        for name, matrix in own.features.items():
            with at(f"tables.features.{name}"):
                layout.feature_sets[name] = FeatureColumns.checked(name, matrix.names)
        if rules := own.scenario:
            layout.scenario, usual = rules, rules.default_features
            layout.feature_sets[NAME] = replace(layout.feature_sets[NAME], usual=usual)
        layout.algorithms += tuple(own.performance.names if own.performance else ())
        if sources := own.ids_by_source():
            if layout.listing:
                listed = (spec for specs in layout.listing.values() for spec in specs)
                sources["problems"] = [spec.problem_id for spec in listed]
            ids = reading.matched(sources, drop=self.study.tables.unmatched == "drop")
            layout.listing = self._matched(set(ids)) if layout.listing else self._listed(own, ids)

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

    def _matched(self, ids: set[str]) -> dict[tuple[str, int], Sequence[ProblemSpec]]:
        listing = self.layout.listing
        return {key: [s for s in specs if s.problem_id in ids] for key, specs in listing.items()}

    def _listed(
        self, own: Imported, ids: Sequence[str]
    ) -> dict[tuple[str, int], Sequence[ProblemSpec]]:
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
            check = problems.count_check(shard)
            yield OwnRowsJob(
                shard, "problems", (problems.PROBLEMS,), partial(_problems, own), (check,)
            )
        for name, tables, rows, checks in self._assets(own):
            yield from (OwnRowsJob(shard, name, tables, rows, checks) for shard in shards)

    def _assets(
        self, own: Imported
    ) -> Iterator[tuple[str, tuple[Table, ...], Callable[[Shard], Tables], tuple[Check, ...]]]:
        if own.samples:
            tables = samples.SAMPLE_VALUES, samples.DESIGNS
            yield "samples", tables, partial(_samples, own), samples.checks(None)
        for name, matrix in own.features.items():
            columns = self.layout.feature_sets[name]
            why = own.scenario.features.why_missing if own.scenario and name == NAME else None
            rows = partial(_features, columns, matrix, matrix.by_problem(), why)
            check = features.missing_check(columns, self.study.checks.max_missing)
            yield columns.asset, features.tables(columns), rows, (check,)
        if scores := own.performance:
            rows = partial(_performance, scores, scores.by_problem(), self.study.performance)
            checks = performance.range_check(len(scores.names)), performance.finite_check(False)
            yield "performance", (performance.PERFORMANCE,), rows, checks
        if own.scenario:
            shapes = scenario.SCENARIO_RUNS, scenario.SCENARIO_STEPS
            yield shapes[0].name, shapes, partial(scenario.rows, own.scenario), ()
