"""The `features_<set>` assets: one feature set, on every sample."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
import pyarrow as pa

from affela_assets.core.errors import AffelaError, InputError
from affela_assets.core.protocols import FeatureSet
from affela_assets.core.records import FeatureBatch, Floats, SampleBatch
from affela_assets.core.seeds import derive_seed
from affela_assets.studies.layout import FeatureColumns, Layout
from affela_assets.studies.sections import Component, at
from affela_assets.studies.stage import Check, Stage, Tables, Verdict, Work, same_partition
from affela_assets.studies.stages import samples
from affela_assets.studies.stages.problems import PROBLEM_ID
from affela_assets.warehouse.tables import DOUBLE, TEXT, Column, Table

FEATURE_GAPS = Table(
    "feature_gaps",
    "Why a feature is NULL, for each value that is.",
    (
        PROBLEM_ID,
        samples.REPETITION,
        Column("feature_set", TEXT, "The set, as in `features_<set>`."),
        Column("feature", TEXT, "The column that is NULL."),
        Column("reason", TEXT, "What makes it undefined on this sample."),
    ),
)


def table(columns: FeatureColumns) -> Table:
    features = (
        Column(name, DOUBLE, f"The feature {name}; NULL where undefined.", nullable=True)
        for name in columns.names
    )
    return Table(
        columns.table,
        f"The feature set {columns.name}, one row per sample.",
        (PROBLEM_ID, samples.REPETITION, *features),
    )


def tables(columns: FeatureColumns) -> tuple[Table, Table]:
    return table(columns), FEATURE_GAPS


def describe(feature_set: FeatureSet, batch: SampleBatch) -> FeatureBatch:
    """The set's values, which it may give as a plain array."""
    result = feature_set.compute(batch)
    if not isinstance(result, FeatureBatch):
        result = FeatureBatch(np.asarray(result, dtype=float))
    if result.values.shape != (shape := (len(batch.Y), len(feature_set.names()))):
        raise InputError(f"returned shape {result.values.shape}, not {shape}")
    return result


def _on_design(
    columns: FeatureColumns, feature_set: FeatureSet, shared: samples.SharedDesign, seed: int
) -> FeatureBatch:
    batch = SampleBatch(shared.X, shared.Y, shared.lower, shared.upper, seed)
    try:
        return describe(feature_set, batch)
    except Exception as error:
        # Go through the batch singly, to name the problem at fault.
        for row, problem_id in enumerate(shared.problem_ids):
            with at(f"feature set {columns.name!r} on problem {problem_id!r}"):
                describe(feature_set, replace(batch, Y=batch.Y[[row]]))
        raise AffelaError(
            f"feature set {columns.name!r} on {len(batch.Y)} problems at once, from "
            f"{shared.problem_ids[0]!r}: {type(error).__name__}: {error}"
        ) from error


def compute(
    columns: FeatureColumns, load: Callable[[Work], FeatureSet], seed: int, work: Work
) -> Tables:
    feature_set = load(work)
    keys = work.read("sample_values", ["problem_id", "repetition"])
    values = np.empty((len(keys), len(columns.names)))
    reasons: dict[tuple[int, str], str] = {}
    for shared in samples.read(work):
        result = _on_design(columns, feature_set, shared, derive_seed(seed, shared.repetition))
        values[shared.rows] = result.values
        reasons |= {(shared.rows[row], name): why for (row, name), why in result.reasons.items()}
    return to_tables(columns, keys, values, lambda *at: reasons.get(at, "no reason was given"))


def to_tables(
    columns: FeatureColumns, keys: pa.Table, values: Floats, reason: Callable[[int, str], str]
) -> Tables:
    """The set's table and its gaps, for `values` at the rows of `keys`."""
    rows, missing = np.nonzero(np.isnan(values))
    names = [columns.names[column] for column in missing]
    gaps = {name: keys[name].take(rows) for name in keys.column_names} | {
        "feature_set": [columns.name] * len(names),
        "feature": names,
        "reason": list(map(reason, rows.tolist(), names)),
    }
    data = {name: keys[name] for name in keys.column_names}
    data |= dict(zip(columns.names, values.T, strict=True))
    return {columns.table: table(columns).conform(data), "feature_gaps": FEATURE_GAPS.conform(gaps)}


def missing_share(columns: FeatureColumns, limit: float, work: Work, tables: Tables) -> Verdict:
    data = tables[columns.table]
    missing = sum(data[name].null_count for name in columns.names)
    share = missing / max(1, len(data) * len(columns.names))
    return Verdict(share <= limit, f"{share:.1%} of values are missing; the limit is {limit:.1%}")


def missing_check(columns: FeatureColumns, limit: float) -> Check:
    return Check(
        "missing_share",
        "Few feature values are undefined.",
        partial(missing_share, columns, limit),
        blocking=False,
        settings=limit,
    )


def stage(layout: Layout, component: Component, max_missing: float) -> Stage:
    columns, instance = layout.feature_sets[component.name], component.instance
    settings = {**component.settings, "name": component.name, "seed": layout.seed}
    if hasattr(instance, "digest"):
        settings["weights"] = instance.digest()
    return Stage(
        name=columns.asset,
        description=f"The feature set {component.name} ({component.kind}) on every sample.",
        tables=tables(columns),
        partitions=layout.partitions(),
        inputs=same_partition("problems", "samples"),
        settings=lambda partition: settings,
        compute=partial(compute, columns, lambda work: instance, layout.seed),
        checks=(missing_check(columns, max_missing),),
    )
