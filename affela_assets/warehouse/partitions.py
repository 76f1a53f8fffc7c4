"""Partition files, the source of truth.

A partition is one Parquet file per table and a receipt, all named by the partition's fingerprint.
The receipt is renamed into place last: until then the partition does not exist.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq
from pydantic import BaseModel, ValidationError

from affela_assets.core.errors import AffelaError
from affela_assets.core.names import slug
from affela_assets.warehouse.folder import DataFolder, write_atomically
from affela_assets.warehouse.tables import Table


class Key(NamedTuple):
    """One partition of one asset."""

    asset: str
    partition: str

    def __str__(self) -> str:
        return f"{self.asset}/{self.partition}"

    @property
    def kind(self) -> str:
        """What assets that do like work share: `runs` for `runs_ga` and `runs_de`."""
        return self.asset.partition("_")[0]


class StoredTable(BaseModel, frozen=True):
    table: str
    file: str
    rows: int
    size: int
    sha256: str
    published: bool
    distinct: bool


class CheckResult(BaseModel, frozen=True):
    name: str
    passed: bool
    blocking: bool
    detail: str


class Receipt(BaseModel, frozen=True):
    """What a finished partition holds and how it came to be."""

    asset: str
    partition: str
    fingerprint: str
    inputs: dict[str, str]
    code_version: str
    settings: str
    tables: tuple[StoredTable, ...]
    seconds: float
    dagster_run: str | None
    checks: tuple[CheckResult, ...]
    checks_fingerprint: str


@dataclass(frozen=True)
class Blob:
    """A stored table of `asset`: its file, or the file's bytes on their way to another machine."""

    asset: str
    stored: StoredTable
    source: Path | bytes

    def content(self) -> bytes:
        content = self.source.read_bytes() if isinstance(self.source, Path) else self.source
        if sha256(content).hexdigest() != self.stored.sha256:
            raise AffelaError(
                f"{self.asset}/{self.stored.file} is damaged. `affela verify --repair` discards "
                "it, and the next run computes it again."
            )
        return content

    def read(self, columns: Sequence[str] | None = None) -> pa.Table:
        return pq.ParquetFile(pa.BufferReader(self.content())).read(columns, use_threads=False)


def encode(table: pa.Table) -> bytes:
    sink = pa.BufferOutputStream()
    # Measured values rarely repeat, so only text and integers are worth a dictionary.
    repeating = [f.name for f in table.schema if f.type in (pa.string(), pa.int64())]
    pq.write_table(table, sink, compression="zstd", use_dictionary=repeating)
    return sink.getvalue().to_pybytes()


def _whole(path: Path) -> Receipt | None:
    try:
        receipt = Receipt.model_validate_json(path.read_bytes())
        whole = all(path.with_name(t.file).stat().st_size == t.size for t in receipt.tables)
    except (FileNotFoundError, ValidationError):
        return None
    return receipt if whole else None


@dataclass(frozen=True)
class PartitionStore:
    """One study's partitions. Those of earlier settings stay until `affela clean`."""

    folder: DataFolder
    study: str

    def directory(self, asset: str) -> Path:
        return self.folder.of_study(self.study) / asset

    def path(self, key: Key, fingerprint: str, suffix: str) -> Path:
        return self.directory(key.asset) / f"{key.partition}.{fingerprint}.{suffix}"

    def receipt(self, key: Key, fingerprint: str) -> Receipt | None:
        """The partition's receipt, if it and every file that it lists are there at full size."""
        return _whole(self.path(key, fingerprint, "json"))

    def elsewhere(self, key: Key, fingerprint: str) -> tuple[Receipt, list[Blob]] | None:
        """The same partition in another study: equal fingerprints mean equal rows."""
        own = self.path(key, fingerprint, "json")
        for path in sorted(self.folder.partitions.glob(f"*/{key.asset}/{own.name}")):
            if path != own and (receipt := _whole(path)):
                return receipt, [Blob(key.asset, t, path.with_name(t.file)) for t in receipt.tables]
        return None

    def adopt(self, key: Key, fingerprint: str) -> Receipt | None:
        """Copy the partition from another study, if one has it undamaged."""
        if (found := self.elsewhere(key, fingerprint)) is None:
            return None
        receipt, blobs = found
        try:
            contents = [blob.content() for blob in blobs]
        except (AffelaError, FileNotFoundError):
            return None
        for blob, content in zip(blobs, contents, strict=True):
            write_atomically(self.directory(key.asset) / blob.stored.file, content)
        self.commit(receipt)
        return receipt

    def blobs(self, receipt: Receipt) -> list[Blob]:
        directory = self.directory(receipt.asset)
        return [Blob(receipt.asset, t, directory / t.file) for t in receipt.tables]

    def write(self, key: Key, fingerprint: str, table: Table, data: pa.Table) -> StoredTable:
        content = encode(data)
        path = self.path(key, fingerprint, f"{slug(table.name)}.parquet")
        write_atomically(path, content)
        return StoredTable(
            table=table.name,
            file=path.name,
            rows=data.num_rows,
            size=len(content),
            sha256=sha256(content).hexdigest(),
            published=table.published,
            distinct=table.distinct,
        )

    def commit(self, receipt: Receipt) -> None:
        path = self.path(Key(receipt.asset, receipt.partition), receipt.fingerprint, "json")
        write_atomically(path, receipt.model_dump_json().encode())
