"""The descents of a problem with constraints, residuals or discrete variables.

They start as the plain ones do, and share their weights in a policy.
"""

import math
from contextlib import suppress
from typing import Any, ClassVar

import numpy as np

from affela_assets.core.records import Floats
from affela_assets.optimizers.stepwise.state import State
from affela_assets.solver.knowledge import Knowledge
from affela_assets.solver.polling import BATCH, MixedDescent
from affela_assets.solver.sqp import Point, Steps, Told
from affela_assets.solver.stage import Stage
from affela_assets.solver.stages.hops import NearHop, RedrawHop
from affela_assets.solver.stages.polish import Bfgs
from affela_assets.solver.stages.population import PopulationDescent
from affela_assets.solver.stages.restart import Restart

_NOISY_SPACING = 0.02


class Structured(Stage):
    """A generator cannot be pickled, so what it was `_told` is kept to run a new one."""

    state: ClassVar[type[State]] = State
    _steps: Steps | None = None

    @classmethod
    def suits(cls, known: Knowledge) -> bool:
        return known.is_structured

    def allocate(self) -> Floats:
        return Stage.allocate(self)

    def capacity(self) -> int:
        return BATCH * self.known.dim

    def start(self, step: float, points: Floats, *values: float) -> None:
        s = self.known
        spacing = np.maximum(np.sqrt(s.resolution), _NOISY_SPACING * s.noisy)
        self._given, self._told = (spacing, step), list[Told]()
        self._steps, self._reviewed = None, 0
        self.propose(points[: self.capacity()])

    def tell(self, y: Floats) -> None:
        s, table = self.known, self.known.evaluations
        rows = self.turn.rows[: len(y)]
        table.weigh_violations(rows[: len(rows) * (len(s.sample) > 0)])
        outcomes = [table.outcome(row) for row in rows.tolist()]
        points = [*map(Point, table.space.inward(table.X[rows]), outcomes)]
        if not self._told:
            points = [points[table.best_of(rows)]]
            if not points[0].outcome:
                return
        self._told.append(Told(points, s.left))
        with suppress(StopIteration, np.linalg.LinAlgError), np.errstate(all="ignore"):
            self.propose(self._next_batch())
        s.note_stencil(self._descent.sqp.stencil)

    def _next_batch(self) -> Floats:
        if self._steps:
            return self._steps.send(self._told[-1])
        space = self.known.evaluations.space
        self._descent = MixedDescent(self._told[0].points[0], space, *self._given)
        self._steps = self._descent.steps()
        batch = next(self._steps)
        for told in self._told[1:]:
            batch = self._steps.send(told)
        return batch

    def review(self) -> int:
        """It ends if its progress is small beside its lag, or it is bound for a known minimum."""
        s, m = self.known, self.method
        self._reviewed += m.count
        if self._reviewed > s.settings["window"] * (s.dim + 2):
            value, self._reviewed = m.best_value, 0
            if self.window_value < math.inf and value > s.best_value:
                progress, lag = self.window_value - value, value - s.best_value
                slow = progress < s.settings["patience"] * lag
                m.converged = slow or s.has_end(self.best_point, value)
            self.window_value = value
        return 2**60

    def outcomes(self) -> list[float]:
        return []

    def note_method(self) -> None:
        """It has no readings of slopes or noise."""

    def __getstate__(self) -> dict[str, Any]:
        return super().__getstate__() | {"_steps": None}


class StructuredRestart(Structured, Restart):
    pass


class StructuredRedrawHop(Structured, RedrawHop):
    pass


class StructuredNearHop(Structured, NearHop):
    pass


class StructuredPopulationDescent(Structured, PopulationDescent):
    pass


class StructuredPolish(Structured, Bfgs):
    pass
