"""Jobs that store a user's tables under the names and shapes of computed ones."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from typing import Any

import numpy as np
import pyarrow as pa

from affela_assets.assets.features.jobs.features import feature_rows
from affela_assets.assets.imports.tables.files import Imported
from affela_assets.assets.performance.jobs.performance import performance_rows
from affela_assets.assets.performance.keys import Scoring
from affela_assets.assets.problems.jobs import PROBLEMS, spec_columns
from affela_assets.assets.problems.kinds_table import kinds_row, kinds_tables
from affela_assets.assets.samples.jobs import sample_rows
from affela_assets.engine.job import Check, Output, Tables, Work
from affela_assets.formats.matrices import Matrix
from affela_assets.frame.layout import FeatureColumns, Shard
from affela_assets.frame.shard_job import ShardJob
from affela_assets.measures.measure import PortfolioRuns
from affela_assets.measures.relative import relative_scores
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


def own_problem_rows(own: Imported, shard: Shard) -> Tables:
    rows, kinds = [spec_columns(shard, spec) for spec in shard.specs], []
    for row, spec in zip(rows, shard.specs, strict=True):
        for sample in own.samples.get(spec.problem_id, [])[:1]:
            row |= {"lower": sample.lower, "upper": sample.upper}
            if sample.variable_kinds or sample.constraints:
                variables: Any = sample.variable_kinds or ("real",) * spec.dim
                kinds.append(kinds_row(spec.problem_id, variables, sample.constraints))
    return {"problems": PROBLEMS.from_rows(rows), **kinds_tables(kinds)}


def own_sample_rows(own: Imported, shard: Shard) -> Tables:
    return sample_rows([s for spec in shard.specs for s in own.samples[spec.problem_id]])


def own_feature_rows(
    columns: FeatureColumns,
    matrix: Matrix,
    why_missing: Callable[[int, str], str] | None,
    shard: Shard,
) -> Tables:
    keys = [
        (spec.problem_id, repetition, row)
        for spec in shard.specs
        for repetition, row in enumerate(matrix.by_problem[spec.problem_id])
    ]
    ids, repetitions, order = map(list, zip(*keys, strict=True))
    values = matrix.values[order]
    data = pa.table({"problem_id": ids, "repetition": repetitions})

    def reason(row: int, name: str) -> str:
        return why_missing(order[row], name) if why_missing else "missing in the file"

    return feature_rows(columns, data, values, reason)


def own_performance_rows(matrix: Matrix, rules: Scoring, shard: Shard) -> Tables:
    ids, rows = [spec.problem_id for spec in shard.specs], matrix.by_problem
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
    return {"performance": performance_rows(ids, matrix.names, means, scores)}
