"""Dagster's SQLite stores with connections that stay open. The files are as Dagster makes them.

Dagster builds an engine, compiles its SQL and opens the file for each event, and creates all its
tables for each run. That takes several times as long as a small partition does.
"""

import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

import dagster as dg
from dagster._core.storage.event_log import SqliteEventLogStorage
from dagster._core.storage.runs import SqliteRunStorage
from dagster._core.storage.sqlite import SQLITE_BUSY_TIMEOUT_SECONDS
from sqlalchemy import Connection, NullPool, create_engine

from affela_assets.warehouse.folder import write_atomically


def keep_open(instance: dg.DagsterInstance) -> None:
    """For a worker, which has one run at a time. Stores of another kind are left as they are."""
    events: Any = instance.event_log_storage
    runs: Any = instance.run_storage
    if type(events) is SqliteEventLogStorage:
        vars(events)["_connect"] = _EventLogs(events).connect
    if type(runs) is SqliteRunStorage:
        waiting = {"timeout": SQLITE_BUSY_TIMEOUT_SECONDS}
        vars(runs)["connect"] = create_engine(runs._conn_string, connect_args=waiting).begin


class _EventLogs:
    """The index and the latest run's log are open, through one engine, which caches the SQL."""

    def __init__(self, storage: SqliteEventLogStorage) -> None:
        self._storage, self._path = storage, Path()
        self._open: dict[str, Connection] = {}
        self._engine = create_engine("sqlite://", creator=self._open_file, poolclass=NullPool)

    def _open_file(self) -> sqlite3.Connection:
        file = sqlite3.connect(self._path, SQLITE_BUSY_TIMEOUT_SECONDS, check_same_thread=False)
        # A power cut may then lose the last events, which the next run records again.
        file.execute("PRAGMA synchronous = NORMAL")
        return file

    @cached_property
    def _empty_log(self) -> bytes:
        with tempfile.TemporaryDirectory() as folder:
            self._path = Path(folder, "empty.db")
            self._storage._initdb(self._engine)
            return self._path.read_bytes()

    @contextmanager
    def connect(self, shard: str) -> Iterator[Connection]:
        if not shard:  # Of events without a run. Other processes may be creating that file.
            with SqliteEventLogStorage._connect(self._storage, shard) as connection:
                yield connection
            return
        with self._storage._db_lock:
            if shard not in self._open:
                for earlier in self._open.keys() - {"index"}:
                    self._open.pop(earlier).close()
                if not (path := Path(self._storage.path_for_shard(shard))).exists():
                    write_atomically(path, self._empty_log)
                self._path = path
                self._open[shard] = self._engine.connect()
            with self._open[shard].begin():
                yield self._open[shard]
