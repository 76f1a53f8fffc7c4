"""Publishing: `affela.duckdb` is updated on a copy, under a lock, and swapped in whole.

While a client has the file open for writing, a study's tables wait. The next command that finds
it closed publishes them.
"""

import tempfile
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from hashlib import sha256
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq

from affela_assets.core.errors import AffelaError, disk_fault
from affela_assets.core.names import identifier, literal, slug
from affela_assets.warehouse import database, database_file, lineage, results
from affela_assets.warehouse.database import WRITABLE, Connection
from affela_assets.warehouse.database_file import InUse
from affela_assets.warehouse.folder import FORMAT_VERSION, DataFolder
from affela_assets.warehouse.manifest import Manifest, manifests
from affela_assets.warehouse.partitions import Blob, PartitionStore
from affela_assets.warehouse.tables import View

# A smaller table is rebuilt in the study's order; a larger one only gains its new partitions.
_APPEND_FROM_BYTES = 20_000_000
_ATTEMPTS = 3
_EXPORTED = "exported:"

_BOOKS = f"""
CREATE SCHEMA IF NOT EXISTS _affela;
CREATE OR REPLACE TABLE _affela.format AS SELECT {FORMAT_VERSION} AS version;
COMMENT ON TABLE _affela.format IS 'The version of this file''s layout.';
COMMENT ON COLUMN _affela.format.version IS 'A release refuses a version newer than its own.';
CREATE TABLE IF NOT EXISTS _affela.published (study TEXT, name TEXT, is_view BOOL, parts TEXT[]);
COMMENT ON TABLE _affela.published IS 'What affela made. Anything else in the file is left alone.';
COMMENT ON COLUMN _affela.published.study IS 'The study, which is also the schema.';
COMMENT ON COLUMN _affela.published.name IS 'The table or view.';
COMMENT ON COLUMN _affela.published.is_view IS 'Whether it is a view.';
COMMENT ON COLUMN _affela.published.parts IS 'Hashes of what it was made from.';
"""


@dataclass(frozen=True)
class _Wanted:
    """A table or view: hashes of its sources, and how to make it given those it has already."""

    parts: list[str]
    make: Callable[[Connection, str, list[str]], None]
    is_view: bool = False


_Schemas = dict[str, dict[str, _Wanted]]


def publish(folder: DataFolder, manifest: Manifest) -> bool:
    """Make the study's schema hold its finished partitions. False if its tables have to wait.

    Other studies come too, if they wait or are absent from the file, and so do exported results.
    """
    folder.check_format()
    with folder.lock("publish"):
        held, study = inventory(folder), manifest.study
        manifest.save(folder)
        wanted, present = _wanted(folder, manifest), {name.lower() for name in held}
        others = {
            name.lower(): other
            for name, other in manifests(folder).items()
            if name.lower() not in present or folder.waiting_mark(name).exists()
        }
        others.pop(study.lower(), None)
        stale, exports = held.get(study) != _parts(wanted), _changed_exports(folder, held)
        try:
            if stale or others or exports or database_file.logs(folder.database):
                _rewrite(folder, {study: wanted}, list(others.values()), exports)
        except InUse:
            if stale:
                folder.waiting_mark(study).touch()
                return False
        folder.waiting_mark(study).unlink(missing_ok=True)
        return True


def withdraw(folder: DataFolder, study: str) -> None:
    """Take the study's published tables out of the file. The caller holds the lock `publish`."""
    if study in inventory(folder):
        _rewrite(folder, {study: {}})
    folder.waiting_mark(study).unlink(missing_ok=True)


def publish_waiting(folder: DataFolder) -> None:
    """If that can be done now: the folder may also be one that we can only read."""
    with suppress(InUse, OSError):
        if _waiting(folder):
            with folder.lock("publish"):
                _rewrite(folder, {}, _waiting(folder))


@contextmanager
def reading(folder: DataFolder) -> Iterator[Connection]:
    """The whole file, read-only. Tables that still have to wait are added to a copy of it."""
    folder.check_format()
    publish_waiting(folder)
    if not (waiting := _waiting(folder)):
        with database.reading(folder) as connection:
            yield connection
        return
    with tempfile.TemporaryDirectory() as aside:
        copy = Path(aside, folder.database.name)
        with database.attach_copy(folder.database, copy, WRITABLE).connection as connection:
            database.check_format(connection, folder.database)
            _update(connection, folder, {}, waiting)
        with database.attach(copy, "READ_ONLY") as connection:
            yield connection


def _waiting(folder: DataFolder) -> list[Manifest]:
    return [m for study, m in manifests(folder).items() if folder.waiting_mark(study).exists()]


@contextmanager
def snapshot(folder: DataFolder, manifest: Manifest) -> Iterator[Connection]:
    """The tables that publishing would give, to read. What is published does not change."""
    wanted = _wanted(folder, manifest)
    if folder.database.exists():
        with database.reading(folder) as connection:
            if _inventory(connection).get(manifest.study) == _parts(wanted):
                yield connection
                return
    with (
        tempfile.TemporaryDirectory() as aside,
        database.attach(Path(aside, folder.database.name), WRITABLE) as connection,
    ):
        connection.execute(_BOOKS)
        _sync(connection, manifest.study, wanted)
        yield connection


def inventory(folder: DataFolder) -> dict[str, dict[str, list[str]]]:
    if not folder.database.exists():
        return {}
    with database.reading(folder) as connection:
        return _inventory(connection)


def _parts(wanted: dict[str, _Wanted]) -> dict[str, list[str]]:
    return {name: table.parts for name, table in wanted.items()}


def _inventory(connection: Connection) -> dict[str, dict[str, list[str]]]:
    """Study -> table -> parts, for what was published and has not been dropped since."""
    held: dict[str, dict[str, list[str]]] = {}
    if database.has_table(connection, "_affela", "published"):
        rows = connection.execute(
            "SELECT study, name, parts FROM _affela.published SEMI JOIN information_schema.tables "
            "ON lower(table_schema) = lower(study) AND table_name = name"
        )
        for study, name, parts in rows.fetchall():
            held.setdefault(study, {})[name] = parts
    return held


def _wanted(folder: DataFolder, manifest: Manifest) -> dict[str, _Wanted]:
    store, receipts = PartitionStore(folder, manifest.study), manifest.receipts(folder)
    sources: dict[str, list[Blob]] = {}
    for blob in (blob for receipt in receipts for blob in store.blobs(receipt)):
        if blob.stored.published:
            sources.setdefault(blob.stored.table, []).append(blob)
    wanted = {
        name: _Wanted([_part(blob) for blob in blobs], partial(_load, blobs))
        for name, blobs in sources.items()
    }
    state = sha256("".join(r.model_dump_json() for r in receipts).encode()).hexdigest()
    for name, data in lineage.from_receipts(receipts).items():
        wanted[name] = _Wanted([state], partial(_create, data))
    for view in manifest.views:
        if set(view.tables) <= set(sources):
            state = sha256(repr(view).encode()).hexdigest()
            wanted[view.name] = _Wanted([state], partial(_view, view, manifest.study), True)
    return wanted


def _changed_exports(folder: DataFolder, held: dict[str, dict[str, list[str]]]) -> _Schemas:
    """The exported results of studies that never ran here, where the file does not yet match."""
    begun = set(map(slug, manifests(folder)))
    wanted: _Schemas = {
        study: {}
        for study, tables in held.items()
        if all(parts[0].startswith(_EXPORTED) for parts in tables.values())
    }
    for directory in results.exported(folder):
        wanted[directory.name] = {
            path.stem: _Wanted([_exported_part(path)], partial(_copy, path))
            for path in sorted(directory.glob("*.parquet"))
        }
    return {
        study: tables
        for study, tables in wanted.items()
        if slug(study) not in begun and held.get(study, {}) != _parts(tables)
    }


def _exported_part(path: Path) -> str:
    return f"{_EXPORTED}{path.name}:{path.stat().st_size}:{path.stat().st_mtime_ns}"


def _part(blob: Blob) -> str:
    return f"{blob.key.asset}/{blob.stored.file}:{blob.stored.sha256[:16]}"


def _rewrite(
    folder: DataFolder,
    wanted: _Schemas,
    others: Sequence[Manifest] = (),
    exports: _Schemas | None = None,
) -> None:
    """It starts again from what a client has written meanwhile."""
    for attempts_left in reversed(range(_ATTEMPTS)):
        try:
            with database.updating(folder.database) as connection:
                _update(connection, folder, wanted, others)
                for study, tables in (exports or {}).items():
                    _sync_other(connection, study, tables.copy)
            break
        except InUse:
            if not attempts_left:
                raise
    for other in others:
        folder.waiting_mark(other.study).unlink(missing_ok=True)


def _update(
    connection: Connection,
    folder: DataFolder,
    wanted: _Schemas,
    others: Sequence[Manifest],
) -> None:
    connection.execute("BEGIN;" + _BOOKS)
    for study, tables in wanted.items():
        _sync(connection, study, tables)
    connection.execute("COMMIT")
    for manifest in others:
        _sync_other(connection, manifest.study, partial(_wanted, folder, manifest))


def _sync_other(
    connection: Connection, study: str, wanted: Callable[[], dict[str, _Wanted]]
) -> None:
    """Another study's fault is only told of, so that it never stops the one that publishes."""
    connection.execute("BEGIN")
    try:
        _sync(connection, study, wanted())
    except (AffelaError, duckdb.Error, pa.ArrowInvalid) as error:
        if disk_fault(error):
            raise
        connection.execute("ROLLBACK")
        warnings.warn(f"the study {study!r} cannot be published: {error}", stacklevel=1)
    else:
        connection.execute("COMMIT")


def _sync(connection: Connection, study: str, wanted: dict[str, _Wanted]) -> None:
    """SQL ignores case, so the study replaces one whose name differs only in that."""
    held = _inventory(connection)
    for name in held:
        if name != study and name.lower() == study.lower():
            _sync_tables(connection, name, held[name], {})
    _sync_tables(connection, study, held.get(study, {}), wanted)


def _sync_tables(
    connection: Connection, study: str, held: dict[str, list[str]], wanted: dict[str, _Wanted]
) -> None:
    connection.execute(f"CREATE SCHEMA IF NOT EXISTS {identifier(study)}")
    query = (
        "SELECT lower(table_name), table_type FROM information_schema.tables "
        "WHERE lower(table_schema) = lower(?)"
    )
    present = dict(connection.execute(query, [study]).fetchall())
    for name in held.keys() - wanted.keys():
        kind = "VIEW" if present.pop(name.lower()) == "VIEW" else "TABLE"
        connection.execute(f"DROP {kind} {identifier(study, name)}")
    connection.execute("DELETE FROM _affela.published WHERE study = ?", [study])
    for name, table in wanted.items():
        if name not in held and name.lower() in present:
            raise AffelaError(
                f"{identifier(study, name)} is in the database but is not this study's, which "
                "needs that name. Rename one of them, then run again."
            )
        if held.get(name) != table.parts:
            table.make(connection, identifier(study, name), held.get(name, []))
        row = [study, name, table.is_view, table.parts]
        connection.execute("INSERT INTO _affela.published VALUES (?, ?, ?, ?)", row)


def _load(blobs: list[Blob], connection: Connection, name: str, held: list[str]) -> None:
    fresh = [blob for blob in blobs if _part(blob) not in held]
    only_grew = held and len(blobs) - len(fresh) == len(held)
    large = sum(blob.stored.size for blob in blobs) >= _APPEND_FROM_BYTES
    if not (only_grew and large):
        _create(blobs[0].read().slice(0, 0), connection, name, [])
        fresh = blobs
    batches = (batch for blob in fresh for batch in blob.read().to_batches())
    connection.register(
        "source", pa.RecordBatchReader.from_batches(fresh[0].read().schema, batches)
    )
    rows = (
        f"FROM source EXCEPT FROM {name} ORDER BY ALL"
        if blobs[0].stored.distinct
        else "FROM source"
    )
    connection.execute(f"INSERT INTO {name} {rows}")


def _create(data: pa.Table, connection: Connection, name: str, held: list[str]) -> None:
    connection.register("source", data)
    connection.execute(f"CREATE OR REPLACE TABLE {name} AS FROM source")
    columns = {field.name: _description(field) for field in data.schema}
    _comment(connection, "TABLE", name, _description(data.schema), columns)


def _description(part: pa.Field | pa.Schema) -> str:
    return str((part.metadata or {}).get(b"description", b"").decode())


def _copy(path: Path, connection: Connection, name: str, held: list[str]) -> None:
    _create(pq.read_table(path), connection, name, held)


def _view(view: View, study: str, connection: Connection, name: str, held: list[str]) -> None:
    query = view.query.format(schema=identifier(study))
    connection.execute(f"CREATE OR REPLACE VIEW {name} AS {query}")
    _comment(connection, "VIEW", name, view.description, view.columns)


def _comment(
    connection: Connection, kind: str, name: str, description: str, columns: dict[str, str]
) -> None:
    connection.execute(f"COMMENT ON {kind} {name} IS {literal(description)}")
    for column, text in columns.items():
        connection.execute(f"COMMENT ON COLUMN {name}.{identifier(column)} IS {literal(text)}")
