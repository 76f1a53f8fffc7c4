"""Warm worker processes on this machine, each materializing one partition at a time."""

import multiprocessing
import warnings
from collections.abc import Sequence
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from functools import cache
from pathlib import Path
from typing import Any

import dagster as dg

from affela_assets.assembly.study import StudyPipeline
from affela_assets.defs.connections import keep_open
from affela_assets.defs.instance import open_instance
from affela_assets.defs.launch import Outcome, launch
from affela_assets.defs.worker_start import start_worker
from affela_assets.studies.document import Document
from affela_assets.warehouse.folder import DataFolder
from affela_assets.warehouse.partitions import Key

MAX_DEATHS = 3


_pipelines: dict[Path, StudyPipeline] = {}


@cache
def _instance(folder: DataFolder) -> dg.DagsterInstance:
    keep_open(instance := open_instance(folder))
    return instance


def _materialize(document: Document, folder: DataFolder, key: Key, fingerprint: str) -> Outcome:
    if (path := document.path) not in _pipelines:
        with warnings.catch_warnings(action="ignore"):  # The parent has shown them.
            _pipelines[path] = StudyPipeline(document, folder)
    if _pipelines[path].fingerprints.get(key) != fingerprint:
        changed = "a component or a file that the study reads changed during the run; run again"
        return Outcome(error=changed, fatal=True)
    return launch(_pipelines[path], _instance(folder), key)


class LocalWorkers:
    """A pool of one process per worker, so that a death fails only that worker's partition."""

    def __init__(
        self, pipeline: StudyPipeline, count: int, started: Sequence[ProcessPoolExecutor] = ()
    ) -> None:
        self._pipeline, self._count = pipeline, count
        self._idle = list(started)
        self._busy: dict[Future[Any], ProcessPoolExecutor] = {}
        self._deaths: dict[Key, int] = {}

    def capacity(self) -> int:
        return self._count

    def submit(self, key: Key) -> Future[Any]:
        pool = self._idle.pop() if self._idle else start_worker()
        p = self._pipeline
        try:
            future = pool.submit(_materialize, p.document, p.folder, key, p.fingerprints[key])
        except BrokenProcessPool:  # it died while idle
            return self.submit(key)
        self._busy[future] = pool
        return future

    def finish(self, key: Key, future: Future[Any]) -> Outcome | None:
        pool, error = self._busy.pop(future), future.exception()
        if isinstance(error, BrokenProcessPool):
            self._deaths[key] = self._deaths.get(key, 0) + 1
            if self._deaths[key] < MAX_DEATHS:
                return None
            return Outcome(error=f"its worker died {MAX_DEATHS} times; is memory short?")
        self._idle.append(pool)
        return Outcome.of(error) if error else future.result()

    def close(self) -> None:
        """Whatever the workers still hold is uncommitted, so they are simply killed."""
        for process in multiprocessing.active_children():
            process.kill()
        for pool in (*self._idle, *self._busy.values()):
            pool.shutdown(cancel_futures=True)
