"""A job: one partition of one asset, as a frozen record that knows nothing of Dagster."""

import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, ClassVar

import pyarrow as pa

from affela_assets.core.errors import AffelaError
from affela_assets.engine.costs import Cost, Planner
from affela_assets.engine.fingerprints import settings_of
from affela_assets.warehouse.partitions import Blob, Key
from affela_assets.warehouse.tables import Columns, Table

Tables = Mapping[str, pa.Table]
Output = Mapping[str, Columns]
"""What a job computes: the data of each of its tables, by name."""


@dataclass(frozen=True)
class Work:
    """What a job is given to compute its partition.

    `scratch` is a folder, not yet created, for this partition at these settings. It outlives a
    kill, so a long job can resume from it, and goes when the partition is committed.
    """

    inputs: tuple[Blob, ...]
    scratch: Path = Path()

    def read(self, table: str, columns: Sequence[str] | None = None) -> pa.Table:
        """The rows of `table` in all the inputs, in the inputs' order."""
        return pa.concat_tables(b.read(columns) for b in self.inputs if b.stored.table == table)

    def rows(self, table: str) -> list[dict[str, Any]]:
        """Those of a table that the inputs may lack."""
        return self.read(table).to_pylist() if table in self.tables() else []

    def tables(self) -> set[str]:
        return {blob.stored.table for blob in self.inputs}

    def within(self, partitions: Collection[str]) -> "Work":
        """The same work, with only the inputs that are one of these partitions."""
        return replace(self, inputs=tuple(b for b in self.inputs if b.key.partition in partitions))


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
class Job(ABC):
    """The one way to write a stage: a frozen dataclass with one instance for each partition.

    Its fingerprint covers its key, its `version`, its inputs' fingerprints and every field that
    `not_fingerprinted` does not name. So `compute` may depend on nothing else, and `version` must
    rise with any change that moves its results. A job is pickled and sent to a cluster, unless it
    is `local`. Jobs with one `key.asset` are that asset's partitions, and share its description,
    tables and the names of its checks.
    """

    version: ClassVar[int]
    local: ClassVar[bool] = False
    not_fingerprinted: ClassVar[tuple[str, ...]] = ()

    @property
    @abstractmethod
    def key(self) -> Key:
        """Both its parts are slugs (see `core.names.slug`)."""

    @abstractmethod
    def tables(self) -> Sequence[Table]:
        """The UI previews the first, and shows the pictures of one with `caption` and `png`."""

    @abstractmethod
    def inputs(self) -> Sequence[Key]: ...

    @abstractmethod
    def compute(self, work: Work) -> Output: ...

    def description(self) -> str:
        return self.tables()[0].description

    def checks(self) -> Sequence[Check]:
        return ()

    def settings(self) -> dict[str, object]:
        return settings_of(self)

    def cost(self, planner: Planner) -> Cost | None:
        """For `affela plan`, by timing a small part of the work. None if it is not timed."""
        return None

    def numbers(self) -> int:
        """About how many measured numbers it stores, if they are many: the disk must hold them."""
        return 0


@dataclass(frozen=True)
class Computed:
    """A partition's tables, computed here or on a cluster, and the time that took."""

    tables: Tables
    seconds: float


Produce = Callable[[Job, Work], Computed]


def compute(job: Job, work: Work, clock: Callable[[], float] = time.perf_counter) -> Computed:
    start = clock()
    try:
        data = job.compute(work)
    except SystemExit as error:
        raise AffelaError(f"{job.key}: its code calls sys.exit({error.code!r})") from error
    given = (table for table in job.tables() if table.name in data or not table.optional)
    conformed = {table.name: table.conform(data[table.name]) for table in given}
    return Computed(conformed, clock() - start)
