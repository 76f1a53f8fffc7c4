"""A descent on any variables: `Sqp` takes turns with polls of the discrete ones' neighbours."""

import math
from collections.abc import Generator

import numpy as np

from affela_assets.core.records import Floats
from affela_assets.solver.space import Space
from affela_assets.solver.sqp import Point, Sqp, Steps, Told, Variables

BATCH = 8  # The most points in one, for each variable.


class MixedDescent:
    """`spacing` is that of the real variables' first differences."""

    def __init__(self, start: Point, space: Space, spacing: Floats, radius: float) -> None:
        self._space, self._spacing, self._radius = space, spacing, radius
        self.sqp = self._sqp_from(start)

    def _sqp_from(self, start: Point, reals_only: bool = False) -> Sqp:
        level = self._space.level_at(start.u)
        fixed = level > 0 if reals_only else self._space.unordered
        spacing = np.where(level > 0, level, self._spacing)
        return Sqp(start, Variables(spacing, level, fixed), self._radius)

    def steps(self) -> Steps:
        while True:
            yield from self.sqp.steps()
            if self.sqp.integers_are_settled:
                self.sqp = self._sqp_from(self.sqp.point, reals_only=True)
                yield from self.sqp.steps()
            if (found := (yield from self._poll(start := self.sqp.point))) is start:
                return
            self.sqp = self._sqp_from(found)

    def _poll(self, here: Point) -> Generator[Floats, Told, Point]:
        """Try each variable's neighbours, then the best changes at once, while several help."""
        while len(points := self._neighbours(here.u)):
            found, size = list[Point](), BATCH * len(here.u)
            for first in range(0, len(points), size):
                found += (yield points[first : first + size]).points
            better = sorted((point for point in found if _rank(point) < _rank(here)), key=_rank)
            if len(better) < 2:
                return better[0] if better else here
            together = here.u
            for point in reversed(better):
                changed = (point.u != here.u) & (self._space.level > 0)
                together = np.where(changed, point.u, together)
            here = min([better[0], *(yield together[None]).points], key=_rank)
        return here

    def _neighbours(self, u: Floats) -> Floats:
        """The next whole numbers, and all other categories."""
        points, levels, unordered = [], self._space.level_at(u), self._space.unordered
        for i in np.flatnonzero(levels):
            level = levels[i]
            others = np.arange(level / 2, 1, level) if unordered[i] else u[i] + [-level, level]
            others = others[(abs(others - u[i]) > level / 2) & (abs(others - 0.5) < 0.5)]
            points += [np.where(np.arange(len(u)) == i, value, u) for value in others]
        return np.array(points)


def _rank(point: Point) -> tuple[float, float]:
    if not (outcome := point.outcome):
        return math.inf, math.inf
    return 0.0 if outcome.is_feasible else outcome.violations.sum(), outcome.value
