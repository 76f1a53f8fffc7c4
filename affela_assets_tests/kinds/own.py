"""Problems of every kind, and optimisers for them, as a researcher would write them."""

import numpy as np

from affela_assets.core.records import ProblemSpec

CENTRE = np.array([1, 2, 0.3, -1.1])


class Bowl:
    """With constraints, the optimum has x0 = x1 and x2 = 1, and the value 0.99."""

    x_opt, dim, deterministic = None, 4, True

    def __init__(self, *kinds, scale=1.0):
        self.lower, self.upper, self.scale = np.full(4, -3.0), np.full(4, 7.0), scale
        self.f_opt, self.seen, self.draws = 0.99 * scale * ("constraints" in kinds), [], []
        if "constraints" in kinds:
            self.constraint_values = lambda X: (1 - X[:, 2], X[:, 0] - X[:, 1])
        if "residuals" in kinds:
            self.residual_values = lambda X: self.seen.extend(X) or scale**0.5 * (X - CENTRE)
        if "integers" in kinds:
            second = "categorical" if "categories" in kinds else "integer"
            self.variable_kinds = ["integer", second, "real", "real"]
        if "noise" in kinds:
            self.noisy_values = self._noisy

    def true(self, X):
        return self.scale * np.square(X - CENTRE).sum(axis=-1)

    def __call__(self, X):
        self.seen.extend(X)
        return self.true(X)

    def _noisy(self, X, rng):
        y = self.true(X) + self.scale * rng.normal(0, 0.3, len(X))
        self.draws += zip(y, X.tolist(), strict=True)
        return y


class Ring(Bowl):
    """Feasible outside a ball around the centre, of a radius that may leave nothing."""

    def __init__(self, radius):
        super().__init__("integers", "categories")
        self.f_opt, self.radius = None, radius

    def constraint_values(self, X):
        return self.radius**2 - self.true(X), None


class Rings:
    def specs(self, dim):
        return [ProblemSpec(f"ring{k}", 4, function_1=k) for k in (1, 2, 3, 99)]

    def build(self, spec):
        return Ring(spec.function_1)


class NoisyBowls:
    def specs(self, dim):
        return [ProblemSpec(f"noisy{k}", 4, function_1=k) for k in (1, 2, 3)]

    def build(self, spec):
        problem = Bowl("noise", scale=spec.function_1)
        problem.f_opt = None
        return problem


class Sampler:
    """Uniform points. Its answer under noise is the centre of its ten best."""

    handles = ("integers", "categories", "constraints", "noise")

    def __init__(self, shrink: float = 1.0):
        self.shrink = shrink

    def start(self, lower, upper, rng, variable_kinds):
        self.box, self.rng, self.rows = (self.shrink * lower, self.shrink * upper), rng, []
        assert len(variable_kinds) == len(lower)

    def ask(self):
        return self.rng.uniform(*self.box, (5, len(self.box[0])))

    def tell(self, X, y, inequalities, equalities):
        assert len(inequalities) == len(equalities) == len(X)
        self.rows += zip(y, X.tolist(), strict=True)

    def recommend(self):
        return np.mean([x for _, x in sorted(self.rows)[:10]], axis=0)


def slsqp(f, x0, bounds, constraint_values):
    from scipy.optimize import minimize

    constraints = [
        {"type": "ineq", "fun": lambda x: -constraint_values(x)[0]},
        {"type": "eq", "fun": lambda x: constraint_values(x)[1]},
    ]
    minimize(f, x0, method="SLSQP", bounds=bounds, constraints=constraints, tol=1e-12)
