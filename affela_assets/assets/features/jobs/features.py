"""The `features_<set>` assets: one feature set, on every sample."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import pyarrow as pa

from affela_assets.assets.features.jobs.embedding_checks import embedding_checks
from affela_assets.assets.problems.jobs import PROBLEM_ID
from affela_assets.assets.samples.jobs import REPETITION, SharedDesign, read_shared_designs
from affela_assets.core.errors import AffelaError
from affela_assets.core.places import at
from affela_assets.core.protocols import FeatureSet
from affela_assets.core.records import FeatureBatch, Floats, Ints
from affela_assets.core.seeds import derive_seed
from affela_assets.encoders.feature_sets import Learned
from affela_assets.engine.job import Check, Output, Tables, Verdict, Work
from affela_assets.frame import wording
from affela_assets.frame.layout import FeatureColumns
from affela_assets.frame.shard_job import ShardJob
from affela_assets.studies.components import Component
from affela_assets.studies.contracts import describe, probed
from affela_assets.warehouse.tables import DOUBLE, INTEGER, TEXT, Column, Table

FEATURE_GAPS = Table(
    "feature_gaps",
    "Why a feature is NULL, for each value that is.",
    (
        PROBLEM_ID,
        REPETITION,
        Column("feature_set", TEXT, "The set, as in `features_<set>`."),
        Column("feature", TEXT, "The column that is NULL."),
        Column("reason", TEXT, "What makes it undefined on this sample."),
    ),
    bulky=True,
)
_NO_REASON = "no reason was given"
_EVALUATIONS = Column("evaluations", INTEGER, "Calls of the objective that these features cost.")


def feature_table(columns: FeatureColumns) -> Table:
    features = (
        Column(name, DOUBLE, f"The feature {name}; NULL where undefined.", nullable=True)
        for name in columns.names
    )
    return Table(
        columns.table,
        f"The feature set {columns.name}, one row per sample.",
        (PROBLEM_ID, REPETITION, *[_EVALUATIONS] * columns.probes, *features),
        bulky=True,
    )


def feature_tables(columns: FeatureColumns) -> tuple[Table, Table]:
    return feature_table(columns), FEATURE_GAPS


def _on_design(
    columns: FeatureColumns, feature_set: FeatureSet, shared: SharedDesign, seed: int
) -> FeatureBatch:
    batch = shared.batch(seed)
    try:
        return describe(feature_set, batch)
    except (Exception, SystemExit) as error:
        # Go through the batch singly, to name the problem at fault.
        for row, problem_id in enumerate(shared.problem_ids):
            with at(f"feature set {columns.name!r} on problem {problem_id!r}"):
                describe(feature_set, batch.alone(row))
        raise AffelaError(
            f"feature set {columns.name!r} on {len(batch.Y)} problems at once, from "
            f"{shared.problem_ids[0]!r}: {type(error).__name__}: {error}"
        ) from error


def feature_rows(
    columns: FeatureColumns,
    keys: pa.Table,
    values: Floats,
    reason: Callable[[int, str], str],
    evaluations: Ints | None = None,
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
    data |= {} if evaluations is None else {"evaluations": evaluations}
    return {
        columns.table: feature_table(columns).conform(data),
        "feature_gaps": FEATURE_GAPS.conform(gaps),
    }


def missing_check(columns: FeatureColumns, limit: float) -> Check:
    def test(work: Work, tables: Tables) -> Verdict:
        data = tables[columns.table]
        missing = sum(data[name].null_count for name in columns.names)
        share = missing / max(1, len(data) * len(columns.names))
        detail = f"{share:.1%} of values are missing; the limit is {limit:.1%}"
        return Verdict(share <= limit, detail)

    return Check("missing_share", "Few feature values are undefined.", test, False, limit)


@dataclass(frozen=True)
class FeaturesJob(ShardJob):
    """`columns` follow from the set, and `max_missing` only from its check."""

    feature_set: Component
    columns: FeatureColumns
    seed: int
    max_missing: float

    version = 1
    not_fingerprinted: ClassVar[tuple[str, ...]] = ("columns", "max_missing")

    @property
    def asset(self) -> str:
        return self.columns.asset

    def description(self) -> str:
        return f"{wording.component(self.feature_set)} {len(self.columns.names)} features a sample."

    def tables(self) -> tuple[Table, Table]:
        return feature_tables(self.columns)

    def reads(self) -> list[str]:
        return ["problems", self.columns.samples]

    def load(self, work: Work) -> FeatureSet:
        return self.feature_set.instance

    def compute(self, work: Work) -> Output:
        columns, feature_set = self.columns, self.load(work)
        keys = work.read("sample_values", ["problem_id", "repetition"])
        values = np.empty((len(keys), len(columns.names)))
        reasons: dict[tuple[int, str], str] = {}
        for shared in read_shared_designs(work):
            seed = derive_seed(self.seed, shared.repetition)
            result = _on_design(columns, feature_set, shared, seed)
            values[shared.rows] = result.values
            reasons |= {(shared.rows[i], name): why for (i, name), why in result.reasons.items()}
        return feature_rows(columns, keys, values, lambda *at: reasons.get(at, _NO_REASON))

    def checks(self) -> list[Check]:
        learned = isinstance(self.feature_set.instance, Learned)
        more = embedding_checks(self.columns) if learned else ()
        return [missing_check(self.columns, self.max_missing), *more]


def probe_seed(seed: int, problem_id: str, repetition: int) -> int:
    return derive_seed(seed, "probe", problem_id, repetition)


@dataclass(frozen=True)
class ProbesJob(FeaturesJob):
    """A set that evaluates the objective itself, once for each repetition of the samples."""

    repetitions: int

    def description(self) -> str:
        return f"The feature set {self.columns.name}, which probes each problem's objective."

    def reads(self) -> list[str]:
        return ["problems"]

    def compute(self, work: Work) -> Output:
        columns, rows, found = self.columns, [], []
        for spec in self.shard.specs:
            problem = self.shard.build(spec)
            for repetition in range(self.repetitions):
                with at(f"feature set {columns.name!r} on problem {spec.problem_id!r}"):
                    seed = probe_seed(self.seed, self.shard.original_id(spec), repetition)
                    found.append(probed(self.feature_set.instance, problem, seed))
                rows.append({"problem_id": spec.problem_id, "repetition": repetition})
        return feature_rows(
            columns,
            pa.Table.from_pylist(rows),
            np.array([one.values for one in found]),
            lambda row, name: found[row].reasons.get(name, _NO_REASON),
            np.array([one.evaluations for one in found]),
        )


@dataclass(frozen=True)
class UndefinedFeaturesJob(FeaturesJob):
    """The rows of a set at a dimension that its entry leaves out."""

    def compute(self, work: Work) -> Output:
        keys = work.read("sample_values", ["problem_id", "repetition"])
        values = np.full((len(keys), len(self.columns.names)), np.nan)
        why = f"the set's `dimensions` leave out {self.shard.dim}"
        spent = np.zeros(len(keys), np.int64) if self.columns.probes else None
        return feature_rows(self.columns, keys, values, lambda *_: why, spent)
