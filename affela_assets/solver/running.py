"""A search that evaluates its own points: here, or on workers."""

import math
import time
import warnings
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, wait
from typing import Any

import numpy as np

from affela_assets.core.errors import InputError
from affela_assets.core.records import Floats
from affela_assets.core.seeds import derive_seed
from affela_assets.solver.arguments import above
from affela_assets.solver.first_use import compile_methods
from affela_assets.solver.outcomes import Entry, Outcome, value_of
from affela_assets.solver.search import Search
from affela_assets.solver.workers import Evaluator, Lost, submitting, worker_count

Report = Callable[[Any, float, int], bool]

_AHEAD = 1.5  # Open points for each worker. They keep it busy while an older one is slow.
_MOST_NOTES, _MOST_CHECKS = 3, 5


class ChangedFunction(InputError):
    """The journal's values are another function's, so they are no result."""


class Running(Search):
    """`report(best point, its value, evaluations)` may stop it."""

    def __init__(
        self,
        evaluator: Evaluator,
        workers: Any,
        report: Report | None,
        max_time: float | None,
        timeout: float | None,
        **search: Any,
    ) -> None:
        self._evaluator, self._workers, self._report = evaluator, workers, report
        self._count, self._timeout = worker_count(workers), above(timeout, "timeout", 0, math.inf)
        if timeout is not None and (callable(workers) or hasattr(workers, "submit")):
            raise InputError("a timeout ends a worker's process, so workers must be a number")
        seconds = above(max_time, "max_time", 0, math.inf)
        if self._count > 1 and not evaluator.vectorized:
            self._ahead = int(_AHEAD * self._count)
        self._lost, self._stopped = 0, False
        super().__init__(evaluator.form, **search)
        if max_time is not None:
            compile_methods()
        self._deadline = time.monotonic() + seconds
        self._reported, self._best = 0, list[int]()

    @property
    def done(self) -> bool:
        return super().done and not self._stopped

    def run(self) -> None:
        workers, evaluator = self._workers, self._evaluator
        if callable(workers) and not hasattr(workers, "submit"):
            self._check_journal(lambda X, seed: evaluator(X))
            self._in_batches(lambda X: (y for [y] in workers(evaluator, list(X[:, None]))))
        elif hasattr(workers, "submit") or self._count > 1 or self._timeout < math.inf:
            with submitting(evaluator, workers, self._count, self._timeout) as submit:
                self._check_journal(lambda X, seed: submit(X, seed).result())
                self._on_workers(submit)
        else:
            self._check_journal(lambda X, seed: evaluator(X))
            self._in_batches(evaluator if evaluator.vectorized else None)

    def _in_batches(self, evaluate: Callable[[Floats], Any] | None) -> None:
        f, args, shown = self._evaluator.f, self._evaluator.args, self._space.shown
        watched = self._journal or self._target > -math.inf or self._deadline < math.inf
        is_plain = self._form.is_plain
        while self._fill(0) or self._open:  # type: ignore[func-returns-value]
            X, rows = self._evaluations.X, list(self._open)
            values = iter(evaluate(X[rows])) if evaluate else None
            for row in rows:
                if values:
                    self._enter(row, next(values))
                elif isinstance(value := f(shown(X[row]), *args), float) and is_plain:
                    self._enter(row, float(value))
                else:
                    self._enter(row, self._form.entry(X[row], value))
                self._learn(row)
                if watched and (not values or not self._open):
                    self._write()
                    if self._is_at_target() or self._is_late():
                        self._open.clear()
                        break
                elif watched and callable(self._workers):
                    self._write()
            if self._report and self._is_stopped():
                return

    def _on_workers(self, submit: Callable[[Floats, int], Future[list[Entry]]]) -> None:
        """After an exception, the evaluations that are under way are waited for and entered."""
        tasks, sent = dict[Future[list[Entry]], list[int]](), set[int]()
        failure: BaseException | None = None

        def send(rows: list[int]) -> None:
            tasks[submit(self._evaluations.X[rows], derive_seed(self.seed, rows[0]))] = rows
            sent.update(rows)

        try:
            while self._fill(self._ahead) or self._open:  # type: ignore[func-returns-value]
                if rows := [row for row in self._pending() if row not in sent]:
                    pieces = self._count if self._evaluator.vectorized else len(rows)
                    for piece in np.array_split(rows, min(pieces, len(rows))):
                        send(piece.tolist())
                if self._next():
                    if self._report and (self._ahead or not self._open) and self._is_stopped():
                        self._close()
                    continue
                ending = False
                while tasks:
                    for task in wait(tasks, return_when=FIRST_COMPLETED).done:
                        failure = self._take(task, tasks.pop(task), send) or failure
                    self._write()
                    if not (ending := ending or bool(failure) or self._is_late()):
                        break
                    for task in [task for task in tasks if task.cancel()]:
                        del tasks[task]
                if failure:
                    raise failure
                if ending:
                    self._open.clear()
        finally:
            for task in tasks:
                task.cancel()

    def _take(self, task: Future[Any], rows: list[int], send: Any) -> BaseException | None:
        """Enter a finished task's values. Returns the objective's exception, if it raised one."""
        if (error := task.exception()) is None:
            for row, value in zip(rows, task.result(), strict=True):
                self._enter(row, value)
        elif not isinstance(error, Lost) and type(error).__name__ != "KilledWorker":  # Dask's.
            return error
        elif len(rows) > 1:
            for row in rows:
                send([row])
        else:
            x = self._evaluations.X[rows[0]]
            what = error if isinstance(error, Lost) else "crashed its worker"
            point = self._space.shown(x) if self._space.names else x.tolist()
            note, self._lost = f"The evaluation at {point} {what}, and failed.", self._lost + 1
            self._notes += [note] * (self._lost <= _MOST_NOTES)
            self._enter(rows[0], math.nan)
            warnings.warn(note, RuntimeWarning, stacklevel=6)
        return None

    def _is_late(self) -> bool:
        if late := time.monotonic() > self._deadline and not self.done:
            self._notes.insert(0, "The time was up.")
            self._close()
        return late

    def _is_stopped(self) -> bool:
        """Report the evaluations that the search has learned."""
        table, stop = self._evaluations, next(iter(self._open), self._evaluations.table.count)
        rows = np.array([*self._best, *range(self._reported, stop)], int)
        best = table.best(rows[table.status[rows] != 0])
        self._best, self._reported = [best.row] * (best.row >= 0), stop
        if self._report and not self._stopped:
            x, fun = self._space.shown(best.x), best.value
            self._stopped = self._report(x, fun, stop - table.known) and not self.done
        return self._stopped

    def _check_journal(self, evaluate: Callable[[Floats, int], list[Entry]]) -> None:
        """Evaluate the journal's best and worst points again. They may differ by noise alone."""
        if not self._journal or not len(y := self._journal.found.y):
            return
        found, finite = self._journal.found, np.flatnonzero(np.isfinite(y))
        rows = [finite[y[finite].argmin()], finite[y[finite].argmax()]] if len(finite) else [0]
        rows += [len(y) - 1] * bool(found.unended)
        slight = 1e-9 * min(float(y[rows[1]]) - float(y[rows[0]]), 1.0) if len(finite) else 0.0
        for row in dict.fromkeys(rows):
            old, new = found.entries[row], list[Entry]()
            while len(new) < (_MOST_CHECKS if len({*map(value_of, new)}) > 1 else 3):
                try:
                    seed = derive_seed(self.seed, "check", len(new))
                    new += evaluate(found.X[row : row + 1], seed)
                except Lost:
                    new.append(math.nan)
                if all(_agree(of(old), [*map(of, new)], slight) for of in (value_of, _constrained)):
                    break
            else:
                cut = f", or line {found.unended} was cut off" * bool(found.unended)
                raise ChangedFunction(
                    f"f has changed since {self._journal.path} was written{cut}: at "
                    f"{found.X[row].tolist()} it gave {_shown(old)}, and now gives "
                    f"{_shown(new[-1])}; give another path for the journal"
                )


def _constrained(entry: Entry) -> float:
    """One number that changes with the constraints."""
    return float(abs(np.concatenate(entry[1:3])).sum()) if isinstance(entry, Outcome) else 0.0


def _shown(entry: Entry) -> str:
    constraints = np.concatenate(entry[1:3])[:5].tolist() if isinstance(entry, Outcome) else []
    return f"{value_of(entry)!r}" + f" with constraints of {constraints}" * bool(constraints)


def _agree(old: float, new: list[float], slight: float) -> bool:
    """Within rounding, or within ten times the range of the new values."""
    values = [value for value in new if math.isfinite(value)]
    if not values or not math.isfinite(old):
        return not values and not math.isfinite(old)
    allowed = 1e-6 * abs(old) + slight + 10 * (max(values) - min(values))
    return abs(values[-1] - old) <= allowed
