"""A trust-region descent that uses constraints and residuals, on finite differences.

One stencil gives the slopes of all outputs. With residuals the model is Gauss and Newton's, and
Broyden's updates stand in for stencils while steps succeed. Otherwise it is a damped BFGS model of
the Lagrangian (Powell, 1978). Steps are judged by the ℓ1 merit.
"""

import math
from collections.abc import Generator
from typing import NamedTuple

import numpy as np

from affela_assets.core.records import Bools, Floats
from affela_assets.solver.outcomes import Outcome
from affela_assets.solver.quadratic_program import constrained_step

_WIDENING, _WIDEST = 300.0, 0.05
_SECANT_SUFFICES = 0.02  # While steps gain this share of what the model expects.
_OVERSHOOT = 0.1  # A correction aims this share of a violation beyond its inequality.


class Point(NamedTuple):
    """Where the table put a point in the unit cube, and what it gave: None if it failed."""

    u: Floats
    outcome: Outcome | None


class Told(NamedTuple):
    points: list[Point]
    left: int  # Evaluations in the whole search.


Steps = Generator[Floats, Told, None]


class Variables(NamedTuple):
    """Per variable: its first `spacing`, its `level` as in `Space`, and whether it is `fixed`."""

    spacing: Floats
    level: Floats
    fixed: Bools


def _outputs(outcome: Outcome) -> Floats:
    """An equality counts as two inequalities."""
    objective = outcome.residuals if len(outcome.residuals) else [outcome.value]
    return np.concatenate(
        [objective, outcome.inequalities, outcome.equalities, -outcome.equalities]
    )


class Sqp:
    """`stencil` is the latest point with its neighbours.

    It ends early if a step to the next whole numbers fails, since their slopes then mislead it.
    """

    def __init__(self, start: Point, variables: Variables, radius: float) -> None:
        assert start.outcome
        self._moving = moving = np.flatnonzero(~variables.fixed)
        self._spacing, self._level = variables.spacing[moving], variables.level[moving]
        self._u, self._outcome, self._v = start.u, start.outcome, _outputs(start.outcome)
        self._fits, self._k = len(start.outcome.residuals) > 0, len(start.outcome.residuals) or 1
        self._first_radius = self._radius = 1.5 * radius
        self._weights = self._multipliers = np.zeros(len(self._v) - self._k)
        self._hessian: Floats | None = None
        self._left, self._is_settled = 2**62, False
        self.stencil: list[Point] = []
        self.integers_are_settled = False

    @property
    def point(self) -> Point:
        return Point(self._u, self._outcome)

    def steps(self) -> Steps:
        """Yields batches of points until it has converged."""
        before: tuple[Floats, Floats] | None = None
        while len(self._moving):
            yield from self._differences()
            if not np.isfinite(self._slopes).all() or not self._slopes.any():
                if not self._widen():
                    return
                continue
            if not self._fits:
                self._update_hessian(before)
            before, fresh = (self._u, self._slopes.copy()), True
            while True:
                ratio = yield from self._try_step(fresh)
                if self.integers_are_settled:
                    return
                if ratio is None or (ratio <= 0 and not fresh):
                    break
                fresh &= ratio <= 0
                if not fresh and not (self._fits and ratio > _SECANT_SUFFICES):
                    break
            if fresh and (self._is_settled or not self._widen()):
                return

    def _widen(self) -> bool:
        """No step helps, though the model says so. Wider differences see through noise."""
        real = self._level == 0
        if not real.any() or self._spacing[real].max() >= _WIDEST:
            return False
        self._spacing = np.where(real, np.minimum(_WIDENING * self._spacing, _WIDEST), self._level)
        self._radius = min(self._first_radius, 100 * self._spacing[real].max())
        return True

    def _differences(self) -> Steps:
        """A failed neighbour is tried on the other side, and then bars its variable's step."""
        x, n = self._u[self._moving], len(self._moving)
        h = np.where(x + self._spacing <= 1.0, self._spacing, -self._spacing)
        self._slopes, self._least, self._most = np.zeros((len(self._v), n)), -x, 1.0 - x
        self.stencil, todo = [self.point], list(range(n))
        for sign in (1, -1):
            points = yield from self._evaluate(np.diag(sign * h)[todo])
            for i, point in zip(list(todo), points, strict=True):
                moved = point.u[self._moving[i]] - x[i]
                if point.outcome and moved:
                    self._slopes[:, i] = (_outputs(point.outcome) - self._v) / moved
                    self.stencil.append(point)
                    todo.remove(i)
                else:
                    (self._most if sign * h[i] > 0 else self._least)[i] = 0.0
            if not todo:
                break
        self._exact = self._slopes

    def _evaluate(self, steps: Floats) -> Generator[Floats, Told, list[Point]]:
        points = np.tile(self._u, (len(steps), 1))
        points[:, self._moving] += steps
        told = yield points.clip(0.0, 1.0)
        self._left = told.left
        return told.points

    def _update_hessian(self, before: tuple[Floats, Floats] | None) -> None:
        if self._hessian is None or before is None:
            slopes = abs(self._slopes[0])
            steepest = slopes.max() or 1.0
            self._hessian = np.diag(np.maximum(slopes, 0.01 * steepest) / self._radius)
            return
        s = (self._u - before[0])[self._moving]
        y = np.append(1.0, self._multipliers) @ (self._slopes - before[1])
        Bs = self._hessian @ s
        if not 0 < (sBs := s @ Bs) < math.inf or not np.isfinite(y).all():
            return
        if s @ y < 0.2 * sBs:
            y = Bs + 0.8 * sBs / (sBs - s @ y) * (y - Bs)
        self._hessian = self._hessian + np.outer(y / (s @ y), y) - np.outer(Bs / sBs, Bs)

    def _model(self, among: Bools) -> tuple[Floats, Floats]:
        """For some variables: a root of the inverse Hessian, and the best step without bounds.

        A fit's Hessian gets the least damping that keeps that step within the radius.
        """
        J = self._slopes[: self._k, among]
        if self._hessian is not None:
            bends, axes = np.linalg.eigh(self._hessian[np.ix_(among, among)])
            root = axes / np.sqrt(np.maximum(bends, 1e-14 * bends[-1] + 1e-300))
            return root, -root @ (J[0] @ root)
        norms = np.linalg.norm(J, axis=0)
        scale = np.sqrt(np.maximum(norms / (norms.max() or 1.0), 1e-6))
        gradient = 2 * self._v[: self._k] @ J / scale
        bends, axes = np.linalg.eigh(2 * (J / scale).T @ (J / scale))
        dampings = (bends[-1] or 1.0) * np.logspace(-15, 15, 181)[:, None]
        room = np.where(gradient > 0, self._least[among], self._most[among]) != 0
        steps = (gradient * room @ axes / (abs(bends) + dampings)) @ axes.T / scale
        fitting = abs(steps).max(axis=1) <= self._radius
        root = axes / np.sqrt(abs(bends) + dampings[fitting.argmax()])
        return root / scale[:, None], -root @ (gradient @ root) / scale

    def _step(self, c: Floats, start: Floats | None = None) -> tuple[Floats, Floats]:
        """The model's best step, or the shortest on from `start`, for constraints that are `c`.

        Integers are then rounded, and the real variables make up for that.
        """
        whole, A = self._level > 0, self._slopes[self._k :]
        reach = np.maximum(self._radius, self._level * (self._radius > 0.3 * self._level))
        least, most = np.maximum(self._least, -reach), np.minimum(self._most, reach)
        step, multipliers = np.zeros(len(whole)), np.zeros(len(c))
        if start is not None:
            least, most = self._least - start, self._most - start
        elif whole.any():
            relaxed = constrained_step(*self._model(whole | True), A, c, least, most)[0]
            step[whole] = np.round(relaxed[whole] / self._level[whole]) * self._level[whole]
        if not whole.all():
            root, free = self._model(~whole)
            if start is not None:
                free = 0 * free
            elif step.any():
                free = free - root @ (self._bend(step)[~whole] @ root)
            limits = least[~whole], most[~whole]
            step[~whole], multipliers = constrained_step(
                root, free, A[:, ~whole], c + A @ step, *limits
            )
        return step, multipliers

    def _bend(self, step: Floats) -> Floats:
        """The model's Hessian times a step."""
        J = self._slopes[: self._k]
        return 2 * (J @ step) @ J if self._hessian is None else self._hessian @ step

    def _merit(self, v: Floats) -> float:
        value = v[: self._k] @ v[: self._k] if self._fits else v[0]
        return float(value + self._weights @ np.maximum(v[self._k :], 0.0))

    def _try_step(self, fresh: bool) -> Generator[Floats, Told, float | None]:
        """The gain as a share of the model's, or None if no step is worth an evaluation."""
        k, margin = self._k, self._margin()
        step, multipliers = self._step(c := self._v[k:] + margin)
        if (c > 0).any() and (mended := (-self._slopes[k:] @ step / c)[c > 0].min()) < 0.99:
            # All that the region allows would take every multiplier to infinity.
            step, multipliers = self._step(np.where(c > 0, 0.8 * max(mended, 0) * c, c))
        least = np.maximum(1.5 * multipliers, self._least_weights())
        self._weights = np.maximum(least, (self._weights + multipliers) / 2)
        merit, length = self._merit(self._v), abs(step).max()
        expected = merit - self._merit(self._v + self._slopes @ step)
        expected -= 0.0 if self._fits else float(step @ self._bend(step)) / 2
        slight = 1e-13 * abs(self._outcome.value) + 1e-15 * abs(self._slopes[0]).max() * (k == 1)
        smallest = self._spacing.min() * (1e-4 if self._fits else 0.3)
        self._is_settled = length < 0.5 * self._radius or expected <= 1e3 * slight
        if not expected > slight or length < (smallest if self._outcome.is_feasible else 1e-15):
            return None
        [trial] = yield from self._evaluate(step[None])
        if trial.outcome and self._fits:
            self._secant(trial)
        trial = yield from self._corrected(trial, margin)
        gain = merit - self._merit(_outputs(trial.outcome)) if trial.outcome else -math.inf
        if not (ratio := gain / expected) > 0.0:
            whole = self._level > 0
            if fresh and 0 < abs(step[whole] / self._level[whole]).max(initial=0) < 1.5:
                self.integers_are_settled = not whole.all()
            if fresh:
                self._radius = (0.2 if self._fits else 0.5) * min(length, self._radius)
                self._slopes = self._exact
            return -1.0
        assert trial.outcome
        self._u, self._outcome, self._v = trial.u, trial.outcome, _outputs(trial.outcome)
        x, self._multipliers = self._u[self._moving], multipliers
        self._least, self._most = -x, 1.0 - x
        if ratio > 0.6:
            self._radius = min(max(self._radius, 2.5 * length), 1.0)
        elif ratio < 0.1 and fresh:
            self._radius = 0.7 * length
        return float(ratio)

    def _least_weights(self) -> Floats:
        """A constraint has no multiplier until a step meets it, but is not to be crossed freely."""
        k, J = self._k, self._slopes
        steepness = np.linalg.norm(2 * self._v[:k] @ J[:k] if self._fits else J[0]) or 1.0
        norms = np.linalg.norm(J[k:], axis=1)
        return np.asarray(0.5 * steepness / np.where(norms > 0, norms, np.inf))

    def _margin(self) -> Floats:
        """Steps aim a hair inside the inequalities, so that rounding leaves them met."""
        A = self._slopes[self._k :]
        inequality = np.arange(len(A)) < len(self._outcome.inequalities)
        return np.asarray(1e-12 * abs(A).sum(axis=1) * inequality)

    def _secant(self, trial: Point) -> None:
        assert trial.outcome
        s = (trial.u - self._u)[self._moving]
        if s.any():
            error = _outputs(trial.outcome) - self._v - self._slopes @ s
            self._slopes = self._slopes + np.outer(error, s / (s @ s))

    def _corrected(self, trial: Point, margin: Floats) -> Generator[Floats, Told, Point]:
        """Step back over the constraints that curved away: once, or more as the budget ends."""
        for attempt in range(8):
            ending = self._left <= len(self._moving) + 4
            if not trial.outcome or trial.outcome.is_feasible or (attempt and not ending):
                break
            v, start = _outputs(trial.outcome), (trial.u - self._u)[self._moving]
            c = v[self._k :]
            beyond = _OVERSHOOT * np.maximum(c, 0.0) * (margin > 0)
            back = self._step(c + margin + beyond, start)[0]
            if not 1e-16 < abs(back).max() < abs(start).max() + ending:
                break
            [other] = yield from self._evaluate((start + back)[None])
            if (
                not other.outcome
                or other.outcome.violations.sum() >= trial.outcome.violations.sum()
            ):
                break
            if ending or self._merit(_outputs(other.outcome)) < self._merit(v):
                trial = other
        return trial
