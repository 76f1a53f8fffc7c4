"""Stages that store a user's tables under the names and shapes of computed ones."""

from collections.abc import Callable, Mapping
from functools import cache, partial
from hashlib import sha256

import numpy as np
import pyarrow as pa

from affela_assets.analysis.performance import score
from affela_assets.files.matrices import Matrix
from affela_assets.studies.imports.reading import Imported
from affela_assets.studies.layout import FeatureColumns, Layout, Shard
from affela_assets.studies.schema import Study
from affela_assets.studies.stage import Check, Stage, Tables, same_partition
from affela_assets.studies.stages import features, performance, problems, samples
from affela_assets.warehouse.tables import Table


def _digest(tables: Tables) -> str:
    hashed = sha256()
    for table in tables.values():
        hashed.update(repr(table.column_names).encode())
        for batch in table.combine_chunks().to_batches():
            hashed.update(batch.serialize())
    return hashed.hexdigest()[:20]


def _stage(
    shards: Mapping[str, Shard],
    name: str,
    tables: tuple[Table, ...],
    rows: Callable[[Shard], Tables],
    checks: tuple[Check, ...],
) -> Stage:
    """The fingerprint is of the rows themselves, so saving a file another way changes nothing."""
    content = cache(lambda partition: rows(shards[partition]))
    return Stage(
        name=name,
        description=f"From the study's own files. {tables[0].description}",
        tables=tables,
        partitions=tuple(shards),
        inputs=same_partition() if name == "problems" else same_partition("problems"),
        settings=lambda partition: {"rows": _digest(content(partition))},
        compute=lambda work: content(work.partition),
        checks=checks,
        local=True,
    )


def _problems(own: Imported, shard: Shard) -> Tables:
    rows = [problems.identity(shard, spec) for spec in shard.specs]
    for row, spec in zip(rows, shard.specs, strict=True):
        for sample in own.samples.get(spec.problem_id, [])[:1]:
            row |= {"lower": sample.lower, "upper": sample.upper}
    return {"problems": problems.PROBLEMS.from_rows(rows)}


def _samples(own: Imported, shard: Shard) -> Tables:
    return samples.to_tables([s for spec in shard.specs for s in own.samples[spec.problem_id]])


def _features(
    columns: FeatureColumns, matrix: Matrix, rows: Mapping[str, list[int]], shard: Shard
) -> Tables:
    keys = [
        (spec.problem_id, repetition, row)
        for spec in shard.specs
        for repetition, row in enumerate(rows[spec.problem_id])
    ]
    ids, repetitions, order = map(list, zip(*keys, strict=True))
    values = matrix.values[order]
    data = pa.table({"problem_id": ids, "repetition": repetitions})
    return features.to_tables(columns, data, values, lambda row, name: "missing in the file")


def _performance(
    matrix: Matrix, rows: Mapping[str, list[int]], study: Study, shard: Shard
) -> Tables:
    ids = [spec.problem_id for spec in shard.specs]
    best = matrix.values[[rows[problem] for problem in ids]].transpose(0, 2, 1)
    # The values may be anything, so the floor holds only if the study asks for one.
    asked = "floor" in study.performance.model_fields_set
    scores = score(best, study.performance.floor if asked else None, study.performance.aggregate)
    return {"performance": performance.to_table(ids, matrix.names, best, np.array(scores))}


def problems_stage(own: Imported, shards: Mapping[str, Shard]) -> Stage:
    checks = (problems.count_check(shards),)
    return _stage(shards, "problems", (problems.PROBLEMS,), partial(_problems, own), checks)


def stages(own: Imported, study: Study, layout: Layout) -> list[Stage]:
    stage, made = partial(_stage, layout.shards), []
    if own.samples:
        tables = (samples.SAMPLE_VALUES, samples.DESIGNS)
        made.append(stage("samples", tables, partial(_samples, own), samples.checks(None)))
    for name, matrix in own.features.items():
        columns = layout.feature_sets[name]
        rows = partial(_features, columns, matrix, matrix.by_problem())
        check = features.missing_check(columns, study.checks.max_missing)
        made.append(stage(columns.asset, features.tables(columns), rows, (check,)))
    if own.performance:
        matrix = own.performance
        rows = partial(_performance, matrix, matrix.by_problem(), study)
        check = performance.range_check(len(matrix.names))
        made.append(stage("performance", (performance.PERFORMANCE,), rows, (check,)))
    return made
