"""Opening `affela.duckdb` without ever standing in a user's way, nor they in ours."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import duckdb

from affela_assets.core.errors import AffelaError
from affela_assets.core.names import literal
from affela_assets.warehouse.folder import DataFolder, refuse_newer

Connection = duckdb.DuckDBPyConnection

# DuckDB 2's default files do not open in 1.4 or 1.5.
WRITABLE = "STORAGE_VERSION 'v1.4.0'"
_CONFIG: dict[str, str | bool | int | float | list[str]] = {
    "autoinstall_known_extensions": False,
    "memory_limit": "2GB",
}


def log_of(path: Path) -> Path:
    """The write-ahead log that a read-write connection keeps beside a database."""
    return path.with_name(f"{path.name}.wal")


def blank() -> Connection:
    return duckdb.connect(config=_CONFIG)


def attach(path: Path, options: str) -> Connection:
    """A connection of its own: `duckdb.connect(path)` would share a file already swapped out."""
    connection = blank()
    try:
        connection.execute(f"ATTACH {literal(str(path))} AS affela ({options}); USE affela")
    except duckdb.Error:
        connection.close()
        raise
    return connection


def attach_copy(source: Path, copy: Path, options: str) -> Connection:
    """Open a copy of `source`, with what its log holds if the log belongs to it."""
    shutil.copyfile(source, copy)
    try:
        shutil.copyfile(log_of(source), log_of(copy))
        return attach(copy, options)
    except (FileNotFoundError, duckdb.Error):
        log_of(copy).unlink(missing_ok=True)
    try:
        return attach(copy, options)
    except duckdb.Error as error:
        raise AffelaError(
            f"cannot open {source}: {error}\nMove it away and run a study again: every study's "
            "tables are rebuilt from the partition files."
        ) from None


def tables(connection: Connection, schema: str) -> set[str]:
    query = (
        "SELECT table_name FROM duckdb_tables() "
        "WHERE database_name = 'affela' AND lower(schema_name) = lower(?)"
    )
    return {name for (name,) in connection.execute(query, [schema]).fetchall()}


def has_table(connection: Connection, schema: str, table: str) -> bool:
    return table in tables(connection, schema)


def check_format(connection: Connection, path: Path) -> None:
    if has_table(connection, "_affela", "format"):
        for (version,) in connection.execute("SELECT version FROM _affela.format").fetchall():
            refuse_newer(version, path)


def refuse_newer_file(folder: DataFolder) -> None:
    """Before any work: stop if a newer release wrote the database."""
    if folder.database.exists():
        with reading(folder):
            pass


@contextmanager
def reading(folder: DataFolder) -> Iterator[Connection]:
    """A read-only connection; to a copy, if someone has the file open for writing."""
    folder.check_format()
    if not folder.database.exists():
        raise AffelaError(f"there is no {folder.database} yet; `affela run demo` makes one")
    with ExitStack() as stack:
        try:
            connection = attach(folder.database, "READ_ONLY")
        except duckdb.Error:
            copy = Path(stack.enter_context(tempfile.TemporaryDirectory())) / "copy.duckdb"
            connection = attach_copy(folder.database, copy, "READ_ONLY")
        stack.enter_context(connection)
        check_format(connection, folder.database)
        yield connection
