"""For small budgets: one point at a time, where a local Gaussian process promises most."""

import math

import numpy as np

from affela_assets.core.records import Floats
from affela_assets.solver.gaussian_process import GaussianProcess
from affela_assets.solver.knowledge import Knowledge
from affela_assets.solver.stage import Stage
from affela_assets.solver.table import LEARNED

# Evaluations for each variable. With more, descents do as well at a thousandth of the cost.
_MOST = 15
_MOST_VARIABLES, _MOST_ROWS = 30, 2000
_ROUNDS, _CANDIDATES, _LAST_RESORT = 3, 100, 1e6


class Model(Stage):
    name, weighed, several = "model", False, True

    @classmethod
    def suits(cls, known: Knowledge) -> bool:
        is_small = known.planned <= _MOST * known.dim and known.dim <= _MOST_VARIABLES
        return is_small and known.evaluations.form.is_plain

    def is_due(self) -> bool:
        return self.known.typical > -math.inf and self.record.starts < 2 * self.known.planned

    def capacity(self) -> int:
        return 1

    def begin(self) -> None:
        """The model knows the points around the best, and is trusted as far as 2d of them."""
        s, table = self.known, self.known.evaluations
        space, rows = table.space, slice(table.table.count)
        U, y, learned = space.inward(table.X[rows]), table.y[rows], table.status[rows] == LEARNED
        centre, kernel = space.snapped(s.best_point[None]), s.kernel
        order = kernel.squares(U[learned], centre)[:, 0].argsort(kind="stable")
        near = np.flatnonzero(learned)[order[: 20 + 8 * s.dim]]
        model = GaussianProcess(U[near], _warped(y[near]), kernel)
        reach = np.sort(kernel.squares(U[near], centre)[:, 0])[: 2 * s.dim + 1][-1]
        base, best, least = centre[0], s.rng.random(s.dim), math.inf
        for k in range(_ROUNDS):
            points = self._candidates(base, math.sqrt(reach) * kernel.lengths * 0.4**k)
            score = np.subtract(*model.predict(points))
            apart = kernel.squares(points, U[-_MOST_ROWS:])
            real = kernel.squares(np.where(space.level > 0, centre, points), centre)[:, 0]
            is_crowded = (apart[:, ~learned[-_MOST_ROWS:]] < 0.1 * reach).any(axis=1)
            score += _LAST_RESORT * (is_crowded | (real > 4 * reach))
            score[~(apart.min(axis=1) > 1e-8 * reach) | np.isnan(score)] = math.inf
            if score.min() < least:
                base = best = points[score.argmin()]
                least = score.min()
        self.propose(best[None])

    def tell(self, y: Floats) -> None:
        """The next turn finds the value in the table."""

    def _candidates(self, base: Floats, widths: Floats) -> Floats:
        """Steps of several sizes in some or all variables. About one discrete one flips."""
        space, rng, shape = self.known.evaluations.space, self.known.rng, (_CANDIDATES, len(base))
        draw, d = rng.random, len(base)
        moves = draw(shape) < np.maximum(1.5 * draw((_CANDIDATES, 1)), 1.5 / d)
        sizes = np.minimum(widths / d**0.5, 0.4) * 10 ** (0.2 - draw((_CANDIDATES, 1)))
        steps = rng.standard_normal(shape) * sizes * (moves & ~space.unordered)
        flips = (draw(shape) < 1 / d) & (space.level > 0)
        steps += flips * space.level * np.sign(draw(shape) - 0.5)
        points = np.where(flips & space.unordered, draw(shape), base + steps)
        return space.snapped(points.clip(0.0, 1.0))


def _warped(y: Floats) -> Floats:
    """Linear among the low values and logarithmic among the high ones. A failure is the highest."""
    finite = np.isfinite(y)
    above = np.where(finite, y, y[finite].max()) / 2 - y[finite].min() / 2
    with np.errstate(over="ignore"):
        ratios = above / (np.quantile(above[finite], 0.5, method="lower") or above.max() or 1.0)
    return np.asarray(np.log1p(np.minimum(ratios, 1e12)) + 0.5 * ~finite)
