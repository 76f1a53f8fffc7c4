"""`Search`: the budget, the record of evaluations, known points and the journal."""

import math
import os
from array import array
from collections import defaultdict, deque
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from affela_assets.core.errors import InputError
from affela_assets.core.records import Floats
from affela_assets.solver import search_box
from affela_assets.solver.evaluation_log import EvaluationLog
from affela_assets.solver.evaluators import Evaluator
from affela_assets.solver.findings import best_of, describe, spending
from affela_assets.solver.proposals import Proposals

Report = Callable[[Floats, float, int], bool]

MOST_VARIABLES = 500
_MOST_REPEATS = 10_000  # So many batches of known points in a row show that the box has no others.


class Search:
    """The search of `minimize`, driven by the caller.

        s = Search(bounds, budget=2000, seed=0)
        while not s.done:
            X = s.ask()
            s.tell(X, [f(x) for x in X])
        s.result

    The arguments are those of `minimize`. A search can be copied and pickled.
    """

    def __init__(
        self,
        bounds: Any,
        budget: int | None = None,
        seed: int | None = 0,
        *,
        x0: ArrayLike | None = None,
        known: tuple[ArrayLike, ArrayLike] | None = None,
        journal: str | os.PathLike[str] | None = None,
    ) -> None:
        self._lower, self._upper = box = search_box.read_bounds(bounds)
        if (free := int((self._lower < self._upper).sum())) > MOST_VARIABLES:
            raise InputError(f"at most {MOST_VARIABLES} variables can be free, not {free}")
        self.budget = search_box.whole(
            1000 * max(free, 1) if budget is None else budget, "budget", 1
        )
        if seed is None:
            if journal is not None:
                raise InputError("a search with a journal needs a seed, so that it can resume")
            seed = int.from_bytes(os.urandom(4))
        self.seed = search_box.whole(seed, "seed", 0, 2**128)
        self._x0 = None if x0 is None else search_box.read_start(x0, *box)
        if not free:
            self._x0 = self._lower + 0.0
        self._known = search_box.read_known(([], []) if known is None else known, *box)
        self._log = None if journal is None else EvaluationLog(journal, *box, self.seed)
        self._resume(self._log.rows if self._log else np.empty((0, len(self._lower) + 1)))

    @property
    def done(self) -> bool:
        return not self._waiting

    def ask(self) -> Floats:
        """The points `X[n, d]` to evaluate next, in any order, without those told."""
        return self._points.take(self._waiting, axis=0)

    def tell(self, X: ArrayLike, y: ArrayLike) -> None:
        """Give the values of some or all of the points asked for. NaN or infinity is a failure."""
        points = np.atleast_2d(search_box.numbers(X, "X"))
        values, places = search_box.read_values(y, len(points)), self._waiting[:]
        if points.shape[1:] != self._lower.shape or points.tobytes() != self.ask().tobytes():
            open_places = defaultdict[bytes, deque[int]](deque)
            for k in self._waiting:
                open_places[self._points[k].tobytes()].append(k)
            try:
                places = [open_places[x.tobytes()].popleft() for x in points]
            except IndexError:
                raise InputError(
                    "tell takes the points that ask gave, unchanged and once each; give other "
                    "evaluations to a new search as known=(X, y)"
                ) from None
        for k, value in zip(places, values, strict=True):
            self._enter(k, value)
        self._go_on()

    @property
    def result(self) -> Any:
        """scipy's `OptimizeResult` for the evaluations so far, which it holds as `X` and `y`."""
        from scipy.optimize import OptimizeResult

        X, y = self._evaluations()
        x, fun = best_of(np.vstack([self._known[0], X]), np.append(self._known[1], y))
        state = self._proposals.state if self._proposals else None
        spent = spending(state, self._earlier, len(y))
        message = describe(state, x, y, fun, (self._lower, self._upper), self.budget, spent)
        success = self.done and fun < math.inf
        fields = {
            "x": x,
            "fun": fun,
            "nfev": len(y),
            "success": success,
            "status": int(not success),
        }
        return OptimizeResult(**fields, message=message, spent=spent, X=X, y=y)

    def _run(self, evaluator: Evaluator, report: Report | None) -> None:
        """Go on to the end, or until `report(best point, its value, evaluations)` says to stop."""
        reported, x, fun = 0, *best_of(*self._known)
        while self._waiting:
            evaluator(self._points, self._waiting[:], self._enter)
            self._go_on()
            if report:
                X, y = self._newest(reported)
                reported += len(y)
                x, fun = best_of(np.vstack([x, X]), np.append(fun, y))
                if report(x, fun, reported):
                    return

    def _newest(self, skipped: int) -> tuple[Floats, Floats]:
        """The evaluations of the finished batches, without the first so many."""
        d = len(self._lower)
        X = np.frombuffer(self._X[8 * d * skipped :]).reshape(-1, d)
        return X, np.array(self._y[skipped:])

    def __getstate__(self) -> dict[str, Any]:
        """The compiled state holds addresses, so a copy replays the evaluations instead."""
        kept = ("budget", "seed", "_lower", "_upper", "_x0", "_known", "_log")
        return {name: vars(self)[name] for name in kept} | {
            "rows": np.column_stack(self._evaluations())
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        rows = state.pop("rows")
        vars(self).update(state)
        self._resume(rows)

    def _evaluations(self) -> tuple[Floats, Floats]:
        (X, y), told = self._newest(0), sorted(self._told)
        return np.vstack([X, self._points[told]]), np.append(y, self._values[told])

    def _resume(self, rows: Floats) -> None:
        """Replay `rows`. A search that would now go another way starts anew from them all."""
        self._X, self._y, self._earlier = bytearray(), array("d"), 0
        self._free_values = dict(zip(map(bytes, self._known[0]), self._known[1], strict=True))
        self._begin()
        paid = defaultdict[bytes, deque[float]](deque)
        for row in rows:
            paid[row[:-1].tobytes()].append(row[-1])
        left, log, self._log = len(rows), self._log, None
        while left and (places := [k for k in self._waiting if paid[self._points[k].tobytes()]]):
            for k in places:
                if values := paid[self._points[k].tobytes()]:
                    self._enter(k, values.popleft())
                    left -= 1
            self._go_on()
        if left:
            self._X, self._y = bytearray(rows[:, :-1].tobytes()), array("d", rows[:, -1])
            self._free_values |= zip(map(bytes, rows[:, :-1]), rows[:, -1], strict=True)
            self._begin()
        self._log = log

    def _begin(self) -> None:
        """The first batch is `x0` alone, or empty."""
        self._proposals: Proposals | None = None
        self._points = np.array([self._lower if self._x0 is None else self._x0])
        self._values, self._told = np.empty(1), list[int]()
        self._open(int(self._x0 is not None))
        self._go_on()

    def _open(self, size: int) -> None:
        """Wait for the batch's points that are not known, as far as the budget covers them."""
        self._waiting = list(range(size))
        if self._free_values:
            for k in range(size):
                if (value := self._free_values.get(self._points[k].tobytes())) is not None:
                    self._values[k] = value
                    self._waiting.remove(k)
        del self._waiting[max(self.budget - len(self._y), 0) :]

    def _enter(self, k: int, value: float) -> None:
        self._values[k] = value
        self._told.append(k)
        self._waiting.remove(k)
        if self._log:
            self._log.add(self._points[k], value)

    def _go_on(self) -> None:
        """Once a batch is told, record it in its own order and open the next."""
        if self._waiting:
            return
        told = sorted(self._told)
        X = self._points.take(told, axis=0).tobytes()
        y = array("d", self._values.take(told).tobytes())
        self._X += X  # No call comes between these three lines, so neither can a Ctrl-C.
        self._y += y
        self._told = []
        for _ in range(_MOST_REPEATS):
            if self._waiting or len(self._y) >= self.budget:
                return
            if self._proposals:
                self._proposals.next()
            elif (self._lower < self._upper).any():
                self._proposals = self._propose()
                self._points, self._values = self._proposals.points, self._proposals.values
            else:
                return
            self._open(self._proposals.size)

    def _propose(self) -> Proposals:
        X, y = self._evaluations()
        self._earlier = len(y)
        given = np.vstack([self._known[0], X]), np.append(self._known[1], y)
        return Proposals(self._lower, self._upper, self.budget - len(y), self.seed, *given)
