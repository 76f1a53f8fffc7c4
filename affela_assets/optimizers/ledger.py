"""The one place that counts evaluations, keeps the budget, records the best and handles NaN."""

import math
from collections.abc import Sequence
from itertools import pairwise
from numbers import Integral

import numpy as np

from affela_assets.core.errors import InputError
from affela_assets.core.jit import kernel
from affela_assets.core.lanes import inline, routine
from affela_assets.core.protocols import Problem
from affela_assets.core.records import Budget, Floats, Improvements, Ints, Traces
from affela_assets.optimizers.objectives import FreeVariables
from affela_assets.optimizers.structs import FloatMatrix, Struct

MOST_IMPROVEMENTS = 2_000_000  # In one run. Their log takes 16 bytes each.


class Ledger(Struct):
    """The record of one run, which is now heading for `checkpoints[reached]`.

    `best` and `spent` have an entry per checkpoint. `lowest` is the best value so far, found at
    `x`. A row of `log` holds an improvement's evaluation number and its value.
    """

    by_generation: int
    floor: float
    reached: int
    generations: int
    evaluations: int
    improvements: int
    lowest: float
    checkpoints: Ints
    best: Floats
    spent: Ints
    x: Floats
    log: FloatMatrix


def is_whole(value: object, least: int, most: float = math.inf) -> bool:
    whole = isinstance(value, int | Integral) and not isinstance(value, bool)
    return whole and least <= value <= most  # type: ignore[operator]


def _check(marks: tuple[int, ...], seeds: Sequence[int]) -> None:
    if not marks or not all(is_whole(mark, 1, 2**62) for mark in marks):
        raise InputError(f"budgets and checkpoints must be positive whole numbers, not {marks}")
    if any(later <= earlier for earlier, later in pairwise(marks)):
        raise InputError(f"checkpoints must ascend, and end at the budget, not {marks}")
    for seed in seeds:
        if not is_whole(seed, 0):
            raise InputError(f"a seed must be a whole number from 0 up, not {seed!r}")


class TraceCollector:
    """Opens a ledger for each run on one problem, and makes `Traces` of the closed ones."""

    def __init__(self, problem: Problem, budget: Budget, seeds: Sequence[int]) -> None:
        self.variables = FreeVariables.of(problem)
        _check(budget.checkpoints, seeds)
        self._budget, self._f_opt = budget, getattr(problem, "f_opt", None) or 0.0
        self._floor = float(getattr(problem, "floor", -math.inf))
        self._best = np.empty((len(seeds), len(budget.checkpoints)))
        self._spent = np.empty(self._best.shape, np.int64)
        self._x = np.empty((len(seeds), self.variables.count))
        self._logs = [np.empty((0, 2))] * len(seeds)
        self._closed = 0
        self._views: dict[Ledger, tuple[Floats, Floats, Ints, Floats]] = {}

    def open(self) -> Ledger:
        """An empty ledger. Closing it empties it again, for another run."""
        marks, n = self._budget.checkpoints, len(self._budget.checkpoints)
        most = MOST_IMPROVEMENTS if self._budget.generations else min(marks[-1], MOST_IMPROVEMENTS)
        log = (most if self._budget.improvements else 0, 2)
        memory = Ledger.allocate(checkpoints=n, best=n, spent=n, x=self.variables.count, log=log)
        ledger = Ledger(memory)
        ledger.by_generation, ledger.floor = bool(self._budget.generations), self._floor
        best = ledger.best
        ledger.checkpoints[:], best[:], ledger.lowest = marks, math.inf, math.inf
        blank = memory[: len(memory) - 2 * log[0]].copy()
        self._views[ledger] = blank, best, ledger.spent, ledger.x
        return ledger

    def close(self, ledger: Ledger) -> None:
        """Keep the results of the next seed's run."""
        run, self._closed = self._closed, self._closed + 1
        blank, self._best[run], self._spent[run], self._x[run] = self._views[ledger]
        if self._budget.improvements:
            log, count = ledger.log, ledger.improvements
            if count > len(log):
                raise InputError(
                    f"a run improved more than {MOST_IMPROVEMENTS:,} times, which is the most that "
                    "can be recorded; lower the budget, or record checkpoints alone"
                )
            self._logs[run] = log[:count].copy()
        ledger.memory[: len(blank)] = blank

    def traces(self) -> Traces:
        best = self._precision(np.minimum.accumulate(self._best, axis=1))
        spent = np.maximum.accumulate(self._spent, axis=1)
        improvements = self._improvements() if self._budget.improvements else None
        return Traces(best, spent, self.variables.with_fixed(self._x), improvements)

    def _improvements(self) -> Improvements:
        runs = np.repeat(np.arange(len(self._logs)), [len(log) for log in self._logs])
        evaluations, values = np.concatenate([np.empty((0, 2)), *self._logs]).T
        return Improvements(runs, evaluations.astype(np.int64), self._precision(values))

    def _precision(self, values: Floats) -> Floats:
        return np.asarray(np.maximum(values, self._floor) - self._f_opt)


@inline
def allowance(ledger: Ledger, n: int) -> int:
    """How many of `n` more points the budget still covers."""
    return n if ledger.by_generation else min(n, ledger.checkpoints[-1] - ledger.evaluations)


@inline
def running(ledger: Ledger) -> bool:
    """False once the budget is spent, the floor is reached or the log has overflowed."""
    return (
        (ledger.reached < len(ledger.checkpoints))
        & (ledger.lowest > ledger.floor)
        & (ledger.improvements <= len(ledger.log))
    )


@routine
def enter(ledger: Ledger, X: Floats, y: Floats, first: int, stop: int) -> None:
    """Enter the points `X[:, first:stop]` and their values, in which NaN becomes infinity."""
    marks, log, at, spent = ledger.checkpoints, ledger.log, ledger.reached, ledger.evaluations
    lowest, leader = ledger.lowest, -1 if spent else first
    while first < stop:
        values = y[first : stop if ledger.by_generation else min(stop, first + marks[at] - spent)]
        for k in range(len(values)):
            if values[k] >= lowest:
                continue
            if math.isnan(values[k]):
                values[k] = math.inf
                continue
            lowest, leader, row = values[k], first + k, ledger.improvements
            if row < len(log):
                log[row, 0], log[row, 1] = spent + k + 1, lowest
            ledger.improvements += len(log) > 0
        first, spent = first + len(values), spent + len(values)
        ledger.best[at], ledger.spent[at] = lowest, spent
        at += (marks[at] == spent) & (not ledger.by_generation)
    ledger.lowest, ledger.reached, ledger.evaluations = lowest, at, spent
    if leader >= 0:
        for i in range(len(X)):
            ledger.x[i] = X[i, leader]


@inline
def end_generation(ledger: Ledger) -> None:
    ledger.generations += 1
    if ledger.by_generation:
        ledger.reached += ledger.checkpoints[ledger.reached] == ledger.generations


@kernel(_nrt=False)
def enter_points(memory: Floats, X: Floats, y: Floats, whole_generation: bool) -> bool:
    """`enter` for callers in Python. Returns whether the run goes on."""
    ledger = Ledger(memory)
    enter(ledger, X, y, 0, len(y))
    if whole_generation:
        end_generation(ledger)
    return running(ledger)
