"""A box problem with some variables made discrete, or with noise added."""

import numpy as np

from affela_assets.core.protocols import Problem
from affela_assets.core.records import Floats, VariableKind

# In turn, each variable's kind and its number of values.
_VARIABLES: tuple[tuple[VariableKind, int], ...] = (
    *(("integer", 12), ("real", 0), ("categorical", 4), ("integer", 5)),
    *(("real", 0), ("categorical", 6), ("integer", 30)),
)
DISCRETIZED_KINDS = tuple(kind for kind, _ in _VARIABLES)
_LEAST_NOISE, _MOST_NOISE = 0.003, 0.3


class Discretized:
    """A discrete variable picks one of a few evenly spaced values. Categories are shuffled."""

    x_opt = f_opt = None
    deterministic = True

    def __init__(self, name: str, box: Problem, rng: np.random.Generator) -> None:
        self.name, self.dim, self._box = name, box.dim, box
        self.lower, self.upper, self.variable_kinds = box.lower.copy(), box.upper.copy(), []
        self._values: dict[int, Floats] = {}
        for i in range(box.dim):
            kind, count = _VARIABLES[i % len(_VARIABLES)]
            self.variable_kinds.append(kind)
            if count:
                places = rng.permutation(count) if kind == "categorical" else np.arange(count)
                shares = (places + rng.uniform(0.2, 0.8)) / count
                self._values[i] = box.lower[i] + shares * (box.upper[i] - box.lower[i])
                self.lower[i], self.upper[i] = 0, count - 1

    def __call__(self, X: Floats) -> Floats:
        points = np.array(X, float)
        for i, values in self._values.items():
            points[:, i] = values.take(np.rint(points[:, i]).astype(int), mode="clip")
        return self._box(points)


class WithNoise:
    """Normal errors, of 0.3% to 30% of the fall from a sample's 10% quantile to its best value."""

    deterministic = True

    def __init__(self, name: str, box: Problem, rng: np.random.Generator) -> None:
        self.name, self.dim, self._box = name, box.dim, box
        self.lower, self.upper, self.x_opt, self.f_opt = box.lower, box.upper, box.x_opt, box.f_opt
        y = box(rng.uniform(box.lower, box.upper, (1000, box.dim)))
        share = _LEAST_NOISE * (_MOST_NOISE / _LEAST_NOISE) ** rng.random()
        self.deviation = share * float(np.nanquantile(y, 0.1) - np.nanmin(y))

    def __call__(self, X: Floats) -> Floats:
        return self._box(X)

    def noisy_values(self, X: Floats, rng: np.random.Generator) -> Floats:
        return self._box(X) + self.deviation * rng.standard_normal(len(X))
