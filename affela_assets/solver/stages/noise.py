"""Noise: finding it, searching through it, and estimating the value of the answer."""

import math
from typing import ClassVar

import numpy as np

from affela_assets.core.records import Floats
from affela_assets.solver.knowledge import Knowledge
from affela_assets.solver.stage import Stage
from affela_assets.solver.stages.cmaes import Cmaes
from affela_assets.solver.stages.population import LARGEST
from affela_assets.solver.table import LEARNED

_NEAR = 1e-10
_SUSPECT, _HEAVY = 1e-7, 1e-3  # Of the spread of the sample's better half.
_DRAWS, _MOST_RESERVE = 4, 100
_TWINS, _STEEPEST = 1e-4, 1e3  # A distance in the cube, and a slope in spreads.
_MOST_SCANNED, _MOST_TRIES = 200, 4


def _spread(s: Knowledge) -> float:
    finite = s.sample_values[s.sample_values < math.inf]
    return finite.item(len(finite) // 2) / 2 - finite.item(0) / 2


def _note_noise(s: Knowledge, is_heavy: bool) -> None:
    s.noisy, s.reserve = True, min(max(s.planned // 40, 2 * _DRAWS), _MOST_RESERVE, s.left)
    s.is_averaging = is_heavy and not s.evaluations.form.residuals


class NoiseTest(Stage):
    """A point next to the sample's best. Only if its value is far off is that point repeated."""

    name, weighed = "noise_test", False

    def is_due(self) -> bool:
        s = self.known
        wanted = s.said_noisy is not False and not self.record.starts and s.left > 3 * _DRAWS
        return wanted and len(s.sample) > 0 and s.sample_values[0] < math.inf

    def capacity(self) -> int:
        return _DRAWS

    def begin(self) -> None:
        s, real = self.known, self.known.evaluations.space.level == 0
        self._x, self._draws = s.sample[0], [s.sample_values.item(0)]
        self.turn.repeats = bool(s.said_noisy) or not real.any()
        step = np.maximum(_NEAR, 4 * s.resolution) * np.where(self._x < 0.5, real, -1.0 * real)
        self.propose((self._x + step * (not self.turn.repeats))[None])

    def tell(self, y: Floats) -> None:
        s, first = self.known, self._draws[0]
        self._draws += y[y < math.inf].tolist() * self.turn.repeats
        differs = abs(y[0] - first) > _SUSPECT * _spread(s) and y[0] < math.inf
        if len(y) > 1:
            _note_noise(s, bool(np.std(self._draws) > _HEAVY * _spread(s)))
        elif differs or s.said_noisy:
            count, self.turn.repeats = 2 if self.turn.repeats else 1, 1
            self.propose(np.tile(self._x, (count, 1)))


class OutlierTest(Stage):
    """Rare outliers pass the first test. Once, two close points whose values jump are repeated."""

    name, weighed = "noise_test", False
    _scanned, _is_done = 0, False

    def is_due(self) -> bool:
        s, table = self.known, self.known.evaluations
        if self._is_done or s.said_noisy is False or s.reserve or s.typical == -math.inf:
            return False
        rows = np.arange(max(self._scanned, s.first), table.table.count)
        rows = rows[table.status[rows] == LEARNED][-_MOST_SCANNED:]
        if len(rows) < 2 or s.left < 3 * _DRAWS or s.sample_values[0] == math.inf:
            return False
        self._scanned, spread = rows.item(-1), _spread(s)
        apart = abs(np.diff(table.space.inward(table.X[rows]), axis=0)).max(axis=1)
        with np.errstate(all="ignore"):
            jumps = abs(np.diff(table.values(rows)))
            jumps[(apart > _TWINS) | ~(jumps > spread * (_STEEPEST * apart + _SUSPECT))] = 0
        jumps[jumps == math.inf] = 0
        self._pair = rows[jumps.argmax() :][:2]
        return bool(jumps.any())

    def capacity(self) -> int:
        return 2

    def begin(self) -> None:
        table, self.turn.repeats = self.known.evaluations, 1
        self.propose(table.space.inward(table.X[self._pair]))

    def tell(self, y: Floats) -> None:
        """Noise is proved only by two values at the very same point, which rounding may miss."""
        table, again = self.known.evaluations, self.turn.rows[:2]
        same = (table.X[again] == table.X[self._pair]).all(axis=1)
        with np.errstate(all="ignore"):
            change = abs(table.values(again) - table.values(self._pair))[same]
        self._is_done = same.all() or self.record.starts >= _MOST_TRIES
        if change[change < math.inf].max(initial=0) > _SUSPECT * _spread(self.known):
            _note_noise(self.known, True)  # An outlier of any size misleads a descent.


class NoisyCmaes(Cmaes):
    """Under heavy noise, one large CMA-ES. Its answer is the mean of its last generations."""

    name, weighed = "noisy_cmaes", False
    settings: ClassVar = {}

    def is_due(self) -> bool:
        return self.known.is_averaging

    def begin(self) -> None:
        s, m = self.known, self.method
        size = 1.5 * (4 + 3 * math.log(s.dim)) * math.sqrt(max(s.left / (100 * s.dim), 1))
        m.population, m.step, m.mirrored_share = min(int(size), LARGEST), 0.2, 1.0
        self.turn.repeats, self._means = 1, list[Floats]()
        self.propose(s.sample[:1], s.sample_values[:1])

    def turn_length(self) -> float:
        return self.known.planned

    def review(self) -> int:
        self._means.append(self.points[:, : self.method.count].mean(axis=1))
        return 1

    def ended(self) -> None:
        later = self._means[-max(len(self._means) // 4, 1) :]
        if later:
            self.known.answer = np.mean(later, axis=0)


class Estimate(Stage):
    """The latest answer races with the best draw. The winner's value is then measured anew."""

    name, weighed = "estimate", False

    def capacity(self) -> int:
        return _MOST_RESERVE

    def begin(self) -> None:
        s, self.turn.repeats = self.known, 1
        if s.answer is None or s.left < 2 * _DRAWS:
            return self._measure(s.best_point if s.answer is None else s.answer)
        self._rivals = np.array([s.answer, s.best_point])
        return self.propose(np.tile(self._rivals, (s.left // 4, 1)))

    def turn_length(self) -> float:
        return self.known.planned

    def tell(self, y: Floats) -> None:
        """The best draw was lucky, so it must now win by a standard error."""
        with np.errstate(all="ignore"):
            leads = y[::2] - y[1::2]
            wins = np.isinf(y[::2]).any() or leads.mean() > leads.std(ddof=1) / len(leads) ** 0.5
        self._measure(self._rivals[int(wins)])
        self.known.estimate_from -= int(wins)  # As in a journal, all the last repeats count.

    def _measure(self, x: Floats) -> None:
        s = self.known
        s.estimate_from = s.evaluations.table.count
        self.propose(np.tile(x, (s.left, 1)))
