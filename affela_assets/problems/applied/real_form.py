"""A family's problem as it really is: constraints, residuals, whole numbers and fresh noise."""

from functools import cached_property

import numpy as np

from affela_assets.core.errors import InputError
from affela_assets.core.records import Floats
from affela_assets.problems.applied import notes
from affela_assets.problems.applied.compilation import AppliedProblem, evaluate_with_notes
from affela_assets.problems.applied.family import Instance
from affela_assets.problems.applied.numerics import MODULUS
from affela_assets.problems.kinds import from_cube

# A noisy evaluation simulates one of these, so the true value is exactly their mean.
_SCENARIOS = np.random.default_rng(0).integers(1, MODULUS, 1000).astype(float)


class RealForm:
    """An integer variable counts its `step`s. Only the hooks of the family's kinds are set."""

    deterministic = True

    def __init__(self, box: AppliedProblem, instance: Instance) -> None:
        self.name, self.dim, self.family, self._box = box.name, box.dim, box.family, box
        step, kinds = np.full(box.dim, instance.step, float), box.family.real
        self._unit, self._is_noisy = np.where(step > 0, step, 1.0), "noise" in kinds
        self.lower = np.where(step > 0, np.ceil(box.lower / self._unit), box.lower)
        self.upper = np.where(step > 0, np.floor(box.upper / self._unit), box.upper)
        self.variable_kinds = ["integer" if size else "real" for size in step]
        self.x_opt, self.f_opt, self.floor = box.x_opt, box.f_opt, box.floor
        self.constraint_values = self._constraints if "constraints" in kinds else None
        self.residual_values = self._residuals if "residuals" in kinds else None
        self.noisy_values = self._draws if self._is_noisy else None

    def __call__(self, X: Floats) -> Floats:
        if self._is_noisy:
            points = self._points(X)[:, None].repeat(len(_SCENARIOS), axis=1)
            return np.array([self._simulated(same, _SCENARIOS)[0].mean() for same in points])
        y, costs, residuals = self._parts(X, notes.COST, notes.RESIDUAL)
        if self.residual_values:
            return np.vecdot(residuals, residuals)
        return costs[:, 0] if costs.size else y

    def _constraints(self, X: Floats) -> tuple[Floats, ...]:
        return self._parts(X, notes.INEQUALITY, notes.EQUALITY)[1:]

    def _residuals(self, X: Floats) -> Floats:
        return self._parts(X, notes.RESIDUAL)[1]

    def _draws(self, X: Floats, rng: np.random.Generator) -> Floats:
        points = self._points(X)
        return self._simulated(points, _SCENARIOS[rng.integers(len(_SCENARIOS), size=len(X))])[0]

    def _points(self, X: Floats) -> Floats:
        if np.ndim(X) != 2 or np.shape(X)[1] != self.dim:
            raise InputError(
                f"{self.name} takes points of shape (n, {self.dim}), not {np.shape(X)}"
            )
        return np.multiply(X, self._unit, order="C")

    def _simulated(self, X: Floats, scenarios: Floats) -> tuple[Floats, Floats]:
        """The box form's values, and each point's scratch space with its notes."""
        y, scratch = np.empty(len(X)), np.empty((len(X), notes.SIZE))
        evaluate_with_notes(self._box.objective(0).ints, self._box.floats, X, scenarios, y, scratch)
        return np.where(np.isfinite(y), y, np.nan), scratch

    def _noted(self, X: Floats) -> tuple[Floats, Floats]:
        return self._simulated(self._points(X), np.zeros(len(X)))

    def _parts(self, X: Floats, *parts: int) -> tuple[Floats, ...]:
        """The box form's values, and the notes of each part. All are NaN where the model fails."""
        y, scratch = self._noted(X)
        scratch[np.isnan(y)] = np.nan
        return y, *(scratch[:, self._columns[part]] for part in parts)

    @cached_property
    def _columns(self) -> list[np.ndarray]:
        """Where each part's values stand, as the first point that does not fail shows."""
        rng, y = np.random.default_rng(0), np.array([np.nan])
        while np.isnan(y).all():
            y, scratch = self._noted(from_cube(self, rng.random((20, self.dim))))
        row = scratch[np.nanargmin(y)]
        places = notes.FIRST + 2 * np.arange(int(row[notes.COUNT]))
        return [places[row[places] == part] + 1 for part in range(4)]
