"""For discrete variables: points near good ones, where no bad one lies (Bergstra et al., 2011)."""

import math

import numpy as np

from affela_assets.core.records import Floats
from affela_assets.solver.gaussian_process import squared_distances
from affela_assets.solver.knowledge import Knowledge
from affela_assets.solver.stage import Stage
from affela_assets.solver.table import LEARNED

_SHARE, _MOST = 0.65, 100  # Of the budget, and evaluations for each variable.
_MOST_VARIABLES, _MOST_ROWS, _MOST_GOOD, _CANDIDATES = 30, 500, 20, 20
_REDRAWN, _NARROW, _CATEGORIES_APART = 2.5, 0.4, 2.0


class Parzen(Stage):
    """It settles the discrete variables early, and leaves its best point to a descent."""

    name, weighed, several = "parzen", False, True

    @classmethod
    def suits(cls, known: Knowledge) -> bool:
        table = known.evaluations
        return table.space.level.any() and table.form.is_plain and known.dim <= _MOST_VARIABLES

    def is_due(self) -> bool:
        s = self.known
        is_early = s.planned - s.left < min(_SHARE * s.planned, _MOST * s.dim)
        is_barren = self.record.starts > s.planned - s.left  # A small space has no new points.
        return s.typical > -math.inf and is_early and not is_barren

    def capacity(self) -> int:
        return max(int(0.4 * self.known.dim), 2)

    def begin(self) -> None:
        """Each point is the one of some candidates at which good points are densest beside bad."""
        table, n = self.known.evaluations, self.capacity()
        rows = np.flatnonzero(table.status[: table.table.count] == LEARNED)[-_MOST_ROWS:]
        y = np.where(np.isfinite(table.y[rows]), table.y[rows], np.inf)
        U = table.space.inward(table.X[rows[y.argsort(kind="stable")]])
        good, bad = np.split(U, [min(max(len(U) // 10, 3), _MOST_GOOD)])
        widths = np.maximum(2 / (len(good) + 2), 0.3 * table.space.level)
        points = self._candidates(good, widths, n * _CANDIDATES)
        unordered = table.space.unordered
        near, far = (
            squared_distances(
                points, known, np.where(unordered, 1 / _CATEGORIES_APART, h), unordered
            )
            for known, h in ((good, widths), (bad, _NARROW * widths))
        )
        ratio = np.exp(-near / 2).sum(axis=1) / (np.exp(-far / 2).sum(axis=1) + 1e-4)
        ratio[np.hstack([near, far]).min(axis=1) < 1e-9] = 0
        self.propose(points[ratio.reshape(n, -1).argmax(axis=1) + _CANDIDATES * np.arange(n)])

    def tell(self, y: Floats) -> None:
        """The next turn finds the values in the table."""

    def ended(self) -> None:
        if (s := self.known).best_value < self.best_before:
            s.offer = s.best_point.copy(), s.best_value

    def _candidates(self, good: Floats, widths: Floats, n: int) -> Floats:
        """Steps from good points. A few variables are drawn anew, mostly discrete ones."""
        space, rng, shape = self.known.evaluations.space, self.known.rng, (n, len(widths))
        steps = widths * rng.standard_normal(shape) * ~space.unordered
        points = good[rng.integers(len(good), size=n)] + steps
        redrawn = rng.random(shape) < _REDRAWN / len(widths) * np.where(space.level > 0, 1, 0.3)
        points = np.where(redrawn, rng.random(shape), np.minimum(abs(points), 2 - points))
        return space.snapped(points.clip(0.0, 1.0))
