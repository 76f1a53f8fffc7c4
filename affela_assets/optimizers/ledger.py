"""The one place that counts evaluations, keeps the budget, records the best and handles NaN."""

import math
from collections.abc import Sequence
from itertools import pairwise
from numbers import Integral
from typing import NamedTuple

import numpy as np

from affela_assets.core.errors import InputError
from affela_assets.core.jit import kernel
from affela_assets.core.protocols import Problem
from affela_assets.core.records import Budget, Floats, Ints, Traces

_ROW, _CHECKPOINT, _GENERATIONS, _EVALUATIONS = range(4)


class Ledger(NamedTuple):
    """The books of one problem's runs, a row per seed. `cursor` says where the current run is."""

    checkpoints: Ints
    by_generation: bool
    floor: float
    best: Floats
    spent: Ints
    cursor: Ints

    def begin(self, row: int) -> None:
        self.cursor[:] = row, 0, 0, 0

    def traces(self, problem: Problem) -> Traces:
        best = np.maximum(np.minimum.accumulate(self.best, axis=1), self.floor)
        f_opt = getattr(problem, "f_opt", None) or 0.0
        return Traces(best - f_opt, np.maximum.accumulate(self.spent, axis=1))


def is_whole(value: object, least: int, most: float = math.inf) -> bool:
    whole = isinstance(value, int | Integral) and not isinstance(value, bool)
    return whole and least <= value <= most  # type: ignore[operator]


def open_ledger(problem: Problem, budget: Budget, seeds: Sequence[int]) -> Ledger:
    """Empty books, once the budget and the seeds are known to make sense."""
    marks = budget.checkpoints
    if not marks or not all(is_whole(mark, 1, 2**62) for mark in marks):
        raise InputError(f"budgets and checkpoints must be positive whole numbers, not {marks}")
    if any(later <= earlier for earlier, later in pairwise(marks)):
        raise InputError(f"checkpoints must ascend, and end at the budget, not {marks}")
    for seed in seeds:
        if not is_whole(seed, 0):
            raise InputError(f"a seed must be a whole number from 0 up, not {seed!r}")
    shape = len(seeds), len(marks)
    return Ledger(
        np.array(marks, dtype=np.int64),
        bool(budget.generations),
        float(getattr(problem, "floor", -math.inf)),
        np.full(shape, math.inf),
        np.zeros(shape, dtype=np.int64),
        np.zeros(4, dtype=np.int64),
    )


@kernel(_nrt=False)
def allowance(ledger: Ledger, n: int) -> int:
    """How many of a generation's `n` points the budget still covers."""
    if ledger.by_generation:
        return n
    return min(n, ledger.checkpoints[-1] - ledger.cursor[_EVALUATIONS])


@kernel(_nrt=False)
def record(ledger: Ledger, y: Floats, n: int) -> bool:
    """Enter a generation's values `y[:n]`, turning NaN into infinity. True if the run goes on."""
    cursor, marks = ledger.cursor, ledger.checkpoints
    row, at, spent = cursor[_ROW], cursor[_CHECKPOINT], cursor[_EVALUATIONS]
    cursor[_GENERATIONS] += 1
    start, reached_floor = 0, False
    while start < n:
        stop = n if ledger.by_generation else min(n, start + marks[at] - spent)
        best, values = ledger.best[row, at], y[start:stop]
        for k in range(len(values)):
            if math.isnan(values[k]):
                values[k] = math.inf
            best = values[k] if values[k] < best else best
        start, spent = stop, spent + len(values)
        ledger.best[row, at], ledger.spent[row, at] = best, spent
        reached_floor |= best <= ledger.floor
        at += marks[at] == (cursor[_GENERATIONS] if ledger.by_generation else spent)
    cursor[_CHECKPOINT], cursor[_EVALUATIONS] = at, spent
    return at < len(marks) and not reached_floor
