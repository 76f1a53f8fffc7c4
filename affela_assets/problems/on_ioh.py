"""Problems evaluated by ioh: the reference for the compiled ones, and ioh's other suites."""

from collections.abc import Callable
from typing import Any

import numpy as np

from affela_assets.core.errors import InputError
from affela_assets.core.records import Floats
from affela_assets.problems.identity import CEILING


class IohProblem:
    """A real-valued ioh problem, within its own bounds. One to be maximised is negated."""

    def __init__(self, name: str, inner: Any) -> None:
        self.name, self._inner = name, inner
        self._sign = -1.0 if inner.meta_data.optimization_type.name == "MAX" else 1.0
        self.dim = int(inner.meta_data.n_variables)
        self.lower, self.upper = np.array(inner.bounds.lb), np.array(inner.bounds.ub)
        x_opt, f_opt = np.array(inner.optimum.x), self._sign * float(inner.optimum.y)
        self.f_opt = f_opt if np.isfinite(f_opt) else None
        self.x_opt = x_opt if self.f_opt is not None and np.isfinite(x_opt).all() else None

    def __call__(self, X: Floats) -> Floats:
        X = np.asarray(X, dtype=float)
        if X.ndim != 2 or X.shape[1] != self.dim:  # ioh would answer NaN.
            raise InputError(f"{self.name} takes points of shape (n, {self.dim}), not {X.shape}")
        return self._sign * np.array(self._inner(X.tolist()) if len(X) else [], dtype=float)


def bbob(function: int, instance: int, dim: int) -> IohProblem:
    import ioh

    return IohProblem(f"f{function}", ioh.problem.BBOB.create(function, instance, dim))


def ma_bbob(instance: int, dim: int) -> IohProblem:
    import ioh

    return IohProblem("ManyAffine", ioh.problem.ManyAffine(instance, dim))


def affine(
    first: int, second: int, alpha: float, instance: int, dim: int, floor: float
) -> Callable[[Floats], Floats]:
    one: Any = bbob(first, instance, dim)
    two: Any = bbob(second, instance, dim)

    def values(X: Floats) -> Floats:
        gaps = one(X) - one.f_opt, two(X - one.x_opt + two.x_opt) - two.f_opt
        a, b = np.clip(gaps, floor, CEILING) / floor
        return np.asarray(floor * a**alpha * b ** (1 - alpha))

    return values
