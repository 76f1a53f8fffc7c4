"""Ways to evaluate a batch: point by point, as a whole, or on workers."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future, ProcessPoolExecutor, as_completed
from contextlib import contextmanager
from functools import partial
from multiprocessing.connection import wait
from typing import Any

import numpy as np

from affela_assets.core.records import Floats
from affela_assets.solver.search_box import read_values, whole

# Evaluates the rows of a matrix that have these numbers, and enters each value as it comes.
Evaluator = Callable[[Floats, list[int], Callable[[int, float], None]], None]
Function = Callable[[Floats], Any]

_inherited: list[Function] = []  # In a worker process, the objective.


@contextmanager
def evaluating(f: Function, vectorized: bool, workers: Any) -> Iterator[Evaluator]:
    """`workers` is a number of processes, −1 for one per core, an `Executor`, or a `map`."""
    cores = os.cpu_count() or 1
    if hasattr(workers, "submit"):
        yield partial(_on_workers, workers, f, cores if vectorized else 0)
    elif callable(workers):
        yield partial(_by_map, workers, f, vectorized)
    elif (count := cores if workers == -1 else whole(workers, "workers", 1, 1024)) == 1:
        yield partial(_together if vectorized else _one_by_one, f)
    else:
        # A forked worker inherits the objective, so it may be a lambda or a closure.
        context: Any = multiprocessing.get_context("fork" if sys.platform == "linux" else None)
        stopped, stop = context.Pipe(duplex=False)
        with stopped, stop, ProcessPoolExecutor(count, context, _prepare, (f, stopped)) as pool:
            try:
                yield partial(_on_workers, pool, _call_inherited, count if vectorized else 0)
            except KeyboardInterrupt:
                stop.send(True)
                raise


def _one_by_one(f: Function, points: Floats, rows: list[int], enter: Any) -> None:
    for k in rows:
        value = f(points[k].copy())
        enter(k, float(value) if isinstance(value, float) else read_values(value, 1)[0])


def _together(f: Function, points: Floats, rows: list[int], enter: Any) -> None:
    for k, value in zip(rows, read_values(f(points[rows]), len(rows)), strict=True):
        enter(k, value)


def _by_map(
    mapper: Any, f: Function, vectorized: bool, points: Floats, rows: list[int], enter: Any
) -> None:
    X = points[rows]
    for k, value in zip(rows, mapper(f, list(X[:, None] if vectorized else X)), strict=True):
        enter(k, read_values(value, 1)[0])


def _on_workers(
    pool: Executor, f: Function, pieces: int, points: Floats, rows: list[int], enter: Any
) -> None:
    """The batch goes out in so many `pieces`, or as single points if that is 0.

    After an exception, the evaluations that are under way are still waited for and entered.
    """
    tasks: dict[Future[Any], list[int]] = {}
    failure: BaseException | None = None
    try:
        for piece in np.array_split(rows, min(pieces or len(rows), len(rows))):
            tasks[pool.submit(f, points[piece] if pieces else points[piece][0])] = piece.tolist()
        for task in as_completed(tasks):
            if task.cancelled():
                continue
            if error := task.exception():
                failure = failure or error
                for other in tasks:
                    other.cancel()
                continue
            for k, value in zip(
                tasks[task], read_values(task.result(), len(tasks[task])), strict=True
            ):
                enter(k, value)
    finally:
        for task in tasks:
            task.cancel()
    if failure:
        raise failure


def _prepare(f: Function, stopped: Any) -> None:
    """A worker leaves Ctrl-C to the caller, and ends when that says so or is killed."""
    _inherited[:] = [f]
    signal.signal(signal.SIGINT, lambda *ignored: None)

    def watch() -> None:
        parent: Any = multiprocessing.parent_process()
        wait([parent.sentinel, stopped])
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def _call_inherited(x: Floats) -> Any:
    return _inherited[0](x)
