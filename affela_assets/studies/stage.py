"""A stage: one asset of a study, as plain functions that know nothing of Dagster."""

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import pyarrow as pa

from affela_assets.warehouse.partitions import Blob, Key
from affela_assets.warehouse.tables import Columns, Table

Tables = Mapping[str, pa.Table]


@dataclass(frozen=True)
class Work:
    """What a stage is given to compute one partition.

    `scratch` is a folder, not yet created, for this partition at these settings. It outlives a
    kill, so a long stage can resume from it, and goes when the partition is committed.
    """

    partition: str
    inputs: tuple[Blob, ...]
    scratch: Path

    def read(
        self, table: str, columns: Sequence[str] | None = None, asset: str | None = None
    ) -> pa.Table:
        """The rows of `table` in all the inputs, or in those of one asset, in the inputs' order."""
        return pa.concat_tables(
            blob.read(columns)
            for blob in self.inputs
            if blob.stored.table == table and asset in (None, blob.asset)
        )

    def tables(self) -> set[str]:
        return {blob.stored.table for blob in self.inputs}

    def portable(self) -> "Work":
        """The same work with its inputs in memory, for a machine that lacks the files."""
        return replace(self, inputs=tuple(replace(b, source=b.content()) for b in self.inputs))


@dataclass(frozen=True)
class Verdict:
    passed: bool
    detail: str


@dataclass(frozen=True)
class Check:
    """A test of a partition's tables. If it is blocking and fails, they are not stored.

    When its `settings` change, the check runs again on the stored tables.
    """

    name: str
    description: str
    test: Callable[[Work, Tables], Verdict]
    blocking: bool = True
    settings: object = None


@dataclass(frozen=True)
class Stage:
    """One asset. Its name and its partitions' are slugs (see `core.names.slug`).

    A partition's fingerprint covers `version`, `settings(partition)` as JSON, and the fingerprints
    of `inputs(partition)`; so `compute` may depend on nothing else. `compute` returns every one of
    `tables` by name. It may be pickled and sent to a cluster: bind it, with `functools.partial`,
    to just what it needs. The first table is the one that the UI previews; in a table with the
    columns `caption` and `png`, the UI shows the pictures. A `local` stage is never sent away.
    An analysis lists its `jobs` by partition, so that `affela plan` can rehearse them.
    """

    name: str
    description: str
    tables: tuple[Table, ...]
    partitions: tuple[str, ...]
    inputs: Callable[[str], Sequence[Key]]
    settings: Callable[[str], object]
    compute: Callable[[Work], Mapping[str, Columns]]
    checks: tuple[Check, ...] = ()
    version: str = "1"
    local: bool = False
    jobs: Mapping[str, object] = field(default_factory=dict)

    def keys(self) -> list[Key]:
        return [Key(self.name, partition) for partition in self.partitions]


@dataclass(frozen=True)
class Result:
    """A partition's tables, computed here or on a cluster, and the time that took."""

    tables: Tables
    seconds: float


def timed(
    compute: Callable[[Work], Mapping[str, Columns]], tables: Sequence[Table], work: Work
) -> Result:
    start = time.perf_counter()
    data = compute(work)
    conformed = {table.name: table.conform(data[table.name]) for table in tables}
    return Result(conformed, time.perf_counter() - start)


def same_partition(*assets: str) -> Callable[[str], list[Key]]:
    """Inputs for a stage that is partitioned like the assets it reads."""
    return lambda partition: [Key(asset, partition) for asset in assets]
