"""The objective of an optimiser that calls it, in place of being asked for points."""

import math
from typing import Any, NoReturn

import numpy as np

from affela_assets.core.errors import InputError
from affela_assets.core.records import Floats
from affela_assets.optimizers.hosted import Host, PointOutputs
from affela_assets.problems.kinds import discrete

_HUGE = 1e100  # Libraries square their values.
_FEW = 24  # Up to so many points, single calls of a compiled objective cost less than one batch.


class NotAPoint(InputError):
    """A proposal holds NaN. It is not evaluated."""


class CountedObjective:
    """One run's objective, as a library sees it: on the unit cube, and always finite.

    A failed evaluation is somewhat worse than the worst so far, so that a line search backs away
    from it and a model survives it.

    Whatever ended the run is kept in `ended` and raised again by every later call, because some
    libraries swallow an exception or turn it into another.
    """

    def __init__(self, host: Host) -> None:
        self.host, self.dim = host, len(host.lower)
        self.ended: BaseException | None = None
        self._lower, self._width = host.lower, host.upper - host.lower
        self._best, self._worst = math.inf, -math.inf
        self._largest: dict[int, Floats] = {}

    def __call__(self, point: Any) -> float:
        """The value at one point."""
        if self.ended:
            raise self.ended
        try:
            y = self.host.value(self._lower + self._width * point)
        except BaseException as error:
            self._fail(error, point)
        return self._finite(y)

    def outputs(self, point: Any) -> PointOutputs:
        """All outputs at one point. A failed one is twice the largest of its kind so far."""
        if self.ended:
            raise self.ended
        try:
            y, *vectors = self.host.outputs(self._lower + self._width * point)
        except BaseException as error:
            self._fail(error, point)
        for k, vector in enumerate(vectors):
            if len(vector):
                usable, largest = abs(vector) < _HUGE, self._largest.get(k, 0.0)
                self._largest[k] = np.maximum(largest, np.where(usable, abs(vector), 0.0))
                vectors[k] = np.where(usable, vector, 2 * self._largest[k] + (largest == 0))
        return PointOutputs(self._finite(y), *vectors)

    @property
    def steps(self) -> Floats:
        """For each discrete variable, the whole steps across its range. A real one has 1."""
        return np.where(discrete(self.host.variable_kinds), self._width, 1.0)

    def in_cube(self, x: Any) -> Floats:
        """For a library that is given the problem's own box."""
        return np.asarray((x - self._lower) / self._width)

    def recommend(self, point: Any) -> None:
        self.host.recommend(self._lower + self._width * point)

    def _finite(self, y: float) -> float:
        if y >= _HUGE:
            return self._stand_in()
        if y < self._best:
            self._best = y = max(y, -_HUGE)
        if y > self._worst:
            self._worst = y
        return y

    def batch(self, points: Any) -> list[float]:
        """The values at `points[n, d]`."""
        if self.ended:
            raise self.ended
        try:
            X = self._lower + self._width * np.asarray(points)
            if len(X) <= _FEW and self.host.compiled and not math.isnan(X.sum()):
                y = list(map(self.host.value, X))
            else:
                y = self.host.evaluate(X, False)[1].tolist()
        except BaseException as error:
            self._fail(error, points)
        lowest, highest = min(y), max(y)
        if lowest > -_HUGE and highest < _HUGE:
            self._best, self._worst = min(self._best, lowest), max(self._worst, highest)
            return y
        usable = [max(value, -_HUGE) for value in y if value < _HUGE]
        self._best, self._worst = min([self._best, *usable]), max([self._worst, *usable])
        return [max(value, -_HUGE) if value < _HUGE else self._stand_in() for value in y]

    def _fail(self, error: BaseException, points: Any) -> NoReturn:
        if isinstance(error, InputError) and np.isnan(points).any():
            raise NotAPoint(error) from None
        self.ended = error
        raise error

    def _stand_in(self) -> float:
        if self._worst == -math.inf:
            return _HUGE
        return min(self._worst + (self._worst - self._best or abs(self._worst) or 1.0), _HUGE)


def remaining(host: Host) -> int:
    """The evaluations that are left, as a number that any library can hold."""
    left = math.inf if host.budget.generations else host.budget.checkpoints[-1] - host.evaluations
    return int(min(left, 2**31 - 2))
