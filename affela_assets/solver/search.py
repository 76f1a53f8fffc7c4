"""`Search`: the one loop, which users, studies and training all drive."""

import math
import os
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike

from affela_assets.core.errors import InputError
from affela_assets.core.seeds import derive_seed
from affela_assets.solver.arguments import above, whole
from affela_assets.solver.evaluations import Evaluations
from affela_assets.solver.first_use import compile_ahead
from affela_assets.solver.journal import Journal
from affela_assets.solver.outcomes import Entry, Form
from affela_assets.solver.policy import Policy, read_policy
from affela_assets.solver.result import result_of
from affela_assets.solver.scheduler import Scheduler
from affela_assets.solver.space import Space
from affela_assets.solver.table import FINISHED, LEARNED, PENDING


class Search:
    """The search of `minimize`, driven by the caller.

        s = Search(bounds, budget=2000, seed=0)
        while not s.done:
            X = s.ask()
            s.tell(X, [f(x) for x in X])
        s.result

    The arguments are those of `minimize`. A search can be copied and pickled.
    """

    most_variables: ClassVar[int] = 500
    # If not 0, so many points are kept open, and `_next` learns their values oldest first.
    _ahead = 0
    _unasked: list[int]

    def __init__(
        self,
        bounds: Any,
        budget: int | None = None,
        seed: int | None = 0,
        *,
        x0: Any = None,
        integrality: Any = None,
        constraints: Any = (),
        residuals: bool = False,
        noisy: bool | None = None,
        known: tuple[Any, ArrayLike] | None = None,
        journal: str | os.PathLike[str] | None = None,
        target: float | None = None,
        policy: str | os.PathLike[str] | Policy = "default",
    ) -> None:
        if not isinstance(bounds, Form):
            bounds = Form.read(Space(bounds, x0, integrality), constraints, residuals)
        self._form = form = bounds
        self._space = space = form.space
        if (free := len(space.free)) > self.most_variables:
            raise InputError(f"at most {self.most_variables} variables can be free, not {free}")
        self.budget = whole(1000 * max(free, 1) if budget is None else budget, "budget", 1)
        if seed is None:
            if journal is not None:
                raise InputError("a search with a journal needs a seed, so that it can resume")
            seed = int.from_bytes(os.urandom(4))
        self.seed = whole(seed, "seed", 0, 2**128)
        self._target = above(target, "target", -math.inf, -math.inf)
        self._policy = policy if isinstance(policy, Policy) else read_policy(str(policy))
        nothing = self._known = np.empty((0, len(space.lower))), list[Entry]()
        if known is not None:
            X, y = space.known(known, form.residuals)
            self._known = X, form.entries(X, y)
        self._noisy = None if noisy is None else bool(noisy)
        self._notes: list[str] = []
        self._journal: Journal | None = None
        log = None if journal is None else Journal(journal, form, self.seed)
        self._begin(*nothing)
        if log and not self._replay(log.found.X, log.found.entries):
            self._begin(log.found.X, log.found.entries)
        self._journal = log
        if self._scheduler:
            compile_ahead(self._scheduler)

    @property
    def done(self) -> bool:
        table = self._evaluations.table
        return not self._open and table.count >= table.limit

    def ask(self, n: int | None = None) -> Any:
        """`n` points that were not handed out before, fewer only as the budget ends.

        Without `n`, the points that wait for their values or, if none does, the next batch.
        """
        if n is None:
            self._fill(0)
            rows, self._unasked = list(self._open), []
        else:
            n, had = whole(n, "n", 0, 10**6), len(self._open)
            self._unasked = [row for row in self._unasked if row in self._open]
            if n > len(self._unasked):
                self._fill(had + n - len(self._unasked))
            rows = self._unasked + list(self._open)[had:]
            rows, self._unasked = rows[:n], rows[n:]
        return self._space.listed(self._evaluations.X.take(rows, axis=0))

    def tell(self, X: Any, y: ArrayLike) -> None:
        """Give the values of some or all of the points asked for. NaN or infinity is a failure.

        With `residuals`, give a vector for each point. The constraints are called here.
        """
        points, waiting = self._space.points(X, "X"), defaultdict[bytes, list[int]](list)
        for row in reversed(self._open):
            waiting[self._evaluations.X[row].tobytes()].append(row)
        try:
            rows = [waiting[x.tobytes()].pop() for x in points]
        except IndexError:
            raise InputError(
                "tell takes the points that ask gave, unchanged and once each; give other "
                "evaluations to a new search as known=(X, y)"
            ) from None
        alone = self._form.residuals and len(rows) == 1 and np.ndim(y) < 2
        for row, entry in zip(rows, self._form.entries(points, [y] if alone else y), strict=True):
            self._enter(row, entry)
            self._learn(row)
        if self._is_at_target():
            self._open.clear()
        self._write()

    @property
    def result(self) -> Any:
        """scipy's `OptimizeResult` for the evaluations so far, which it holds as `X` and `y`."""
        known = self._scheduler.known if self._scheduler else None
        ended = self.done and not (self._journal and self._journal.unwritten)
        return result_of(self._evaluations, known, self.budget, self._target, ended, self._notes)

    def _begin(self, X: Any, entries: Sequence[Entry]) -> None:
        """Start from the known points, these paid ones, and the guesses."""
        space = self._space
        self._evaluations = table = Evaluations(self._form, self.budget, *self._known)
        table.add_finished(X, entries)
        first, self._scheduler = table.table.count, None
        if len(space.free):  # The known points may come from a search with this very seed.
            seed = derive_seed("minimize", self.seed, first)
            self._scheduler = Scheduler(table, self._policy, seed, self._noisy)
        if first and table.best(table.finished()).reaches(self._target):
            self._close()
        for x in space.guesses if len(space.free) else [space.lower]:
            if table.table.count < table.table.limit:
                table.row_of(x)
        if not len(space.free):
            self._close()
        self._open = dict.fromkeys(range(first, table.table.count))
        self._unasked = list(self._open)

    def _replay(self, X: Any, entries: Sequence[Entry]) -> bool:
        """Run the search on these values. False if it would now go another way."""
        paid = defaultdict[bytes, list[Entry]](list)
        for x, entry in zip(X, entries, strict=True):
            paid[bytes(x)].append(entry)
        while paid:
            self._fill(self._ahead)
            for row in self._pending():
                if (key := self._evaluations.X[row].tobytes()) in paid:
                    self._enter(row, paid[key].pop(0))
                    if not paid[key]:
                        del paid[key]
            if not self._next():
                break
        if not self._ahead:
            for row in self._open.keys() - self._pending():
                self._learn(row)
        self._unasked = list(self._open)
        return not paid

    def _fill(self, ahead: int) -> None:
        """Open points until so many are open. For 0, open one batch if none is."""
        first = self._evaluations.table.count
        if self._scheduler and ahead:
            self._scheduler.add(ahead - len(self._open))
        elif self._scheduler and not self._open:
            self._scheduler.add_batch()
        self._open.update(dict.fromkeys(range(first, self._evaluations.table.count)))

    def _pending(self) -> Iterable[int]:
        return [row for row in self._open if self._evaluations.status[row] == PENDING]

    def _enter(self, row: int, entry: Entry) -> None:
        table = self._evaluations
        table.y[row] = entry if isinstance(entry, float) else table.merit(row, entry)
        table.status[row] = FINISHED
        if self._journal:
            self._journal.add(table.X[row], entry)

    def _write(self) -> None:
        if self._journal:
            self._journal.write()

    def _learn(self, row: int) -> None:
        self._evaluations.status[row] = LEARNED
        del self._open[row]
        if -math.inf < self._evaluations.y[row] <= self._target and self._evaluations.is_feasible(
            row
        ):
            self._close()

    def _next(self) -> bool:
        """Learn the oldest open point's value, if it has one. So durations change no search."""
        row = next(iter(self._open), None)
        if finished := row is not None and self._evaluations.status[row] == FINISHED:
            self._learn(row)
        return finished

    def _close(self) -> None:
        """Open no more points."""
        self._evaluations.table.limit = self._evaluations.table.count

    def _is_at_target(self) -> bool:
        table = self._evaluations
        return (
            self._target > -math.inf
            and table.table.count == table.table.limit
            and table.best(table.finished()).reaches(self._target)
        )
