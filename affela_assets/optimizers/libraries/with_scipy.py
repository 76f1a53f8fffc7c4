"""scipy.optimize: the methods of `minimize` that take bounds, its global ones, and its fits."""

import inspect
import re
from collections.abc import Callable
from functools import partial
from typing import Any, ClassVar

import numpy as np

from affela_assets.core.records import Floats
from affela_assets.optimizers.libraries import scipy_kinds
from affela_assets.optimizers.libraries.counted import CountedObjective, remaining
from affela_assets.optimizers.libraries.restarted import Library

_NO_LIMIT = 2**31 - 1
_FUNCTIONS = ("differential_evolution", "dual_annealing", "basinhopping", "direct", "least_squares")
_OURS = {
    *("func", "fun", "bounds", "x0", "args", "rng", "seed", "callback", "workers", "vectorized"),
    *("constraints", "integrality"),
}
_TYPES = {"bool": bool, "int": float, "float": float}
_DONORS = ("best1", "best2", "rand1", "rand2", "randtobest1", "currenttobest1")
_WORDS = {
    "strategy": [donor + crossover for donor in _DONORS for crossover in ("bin", "exp")],
    "init": ["latinhypercube", "sobol", "halton", "random"],
    "updating": ["immediate", "deferred"],
}
_STEPS = {"SLSQP": 2.0**-26, "L-BFGS-B": 1e-8}  # scipy's own `eps`.
_TOO_FLAT = 1e-3  # SLSQP's first step is the gradient, and it takes a short step for the end.
_RESCALED_SLOPE = 100.0
_SIMPLEX = 0.2  # scipy's first simplex scales with x0, so it would be flat near a face of the cube.


class Scipy(Library):
    """Tolerances are tighter than scipy's where those would end a descent at four digits."""

    libraries = ("scipy",)
    methods: ClassVar[dict[str, dict[str, Any]]] = {
        "SLSQP": {"ftol": 1e-10, "maxiter": 1000},
        "L-BFGS-B": {"maxfun": _NO_LIMIT},
        "Nelder-Mead": {"xatol": 1e-10, "fatol": 1e-11, "adaptive": True, "maxfev": _NO_LIMIT},
        "Powell": {"xtol": 1e-8, "ftol": 1e-12},
        "TNC": {"maxfun": _NO_LIMIT},
        "COBYLA": {"rhobeg": 0.2, "tol": 1e-10, "maxiter": 100_000},
        "COBYQA": {"initial_tr_radius": 0.2, "final_tr_radius": 1e-10},
        "trust-constr": {},
        "differential_evolution": {},
        "dual_annealing": {},
        "basinhopping": {"stepsize": 0.2},
        "direct": {"maxiter": 100_000, "vol_tol": 0.0, "len_tol": 0.0},
        "least_squares": {"ftol": 1e-10, "xtol": 1e-12, "gtol": None},
    }
    kinds: ClassVar = {
        **dict.fromkeys(("SLSQP", "COBYLA", "COBYQA", "trust-constr"), ("constraints",)),
        "differential_evolution": ("constraints", "integers"),
        "least_squares": ("residuals",),
    }

    def __init__(self, method: str = "SLSQP", **options: Any) -> None:
        from scipy import optimize

        super().__init__(method, options)
        self.has_generations = self.method == "differential_evolution"
        self.method_version = self.version + (self.method in ("SLSQP", "COBYLA", "COBYQA"))
        if self.method in _FUNCTIONS:
            parameters = inspect.signature(getattr(optimize, self.method)).parameters
            types = {name: type(p.default).__name__ for name, p in parameters.items()}
        else:
            manual = optimize.show_options("minimize", self.method, disp=False)
            lines = re.findall(r"^(\w[\w, ]*?) ?: (\w*)", manual, re.MULTILINE)
            types = {name: stated for names, stated in lines for name in names.split(", ")}
        self.accept([*{*types, *self.methods[self.method]} - _OURS])
        for name in (name for name, value in options.items() if isinstance(value, str)):
            self.require(name, _WORDS.get(name) or _TYPES.get(types.get(name, "")))

    def minimize(self, f: CountedObjective, rng: np.random.Generator) -> None:
        from scipy import optimize

        x0, options = rng.random(f.dim), dict(self.options)
        bounds = optimize.Bounds(np.zeros(f.dim), np.ones(f.dim))
        match self.method:
            case "differential_evolution" if f.host.kinds - {"noise", "residuals"}:
                scipy_kinds.evolve(f, rng, options)
            case "least_squares":
                optimize.least_squares(
                    lambda u: f.outputs(u).residuals, x0, bounds=bounds, **options
                )
            case method if method in ("COBYLA", "COBYQA") or "constraints" in f.host.kinds:
                scipy_kinds.descend(f, x0, self.method, options)
            case "differential_evolution":
                function, hook = (
                    _by_generation(f, options) if f.host.budget.generations else (f, None)
                )
                optimize.differential_evolution(function, bounds, rng=rng, callback=hook, **options)
            case "dual_annealing":
                optimize.dual_annealing(f, bounds, rng=rng, **options)
            case "basinhopping":
                local = {"method": "L-BFGS-B", "bounds": bounds}
                optimize.basinhopping(f, x0, rng=rng, **{"minimizer_kwargs": local} | options)
            case "direct":
                optimize.direct(f, bounds, **{"maxfun": remaining(f.host) + 1} | options)
            case "SLSQP" | "L-BFGS-B":
                both = _ForwardDifferences(f, options.get("eps", _STEPS[self.method]))
                shared = {"method": self.method, "bounds": bounds, "options": options}
                descend = partial(optimize.minimize, both.value, x0, jac=both.gradient, **shared)
                if self.method == "SLSQP":
                    _at_a_scale_that_moves(descend, both, x0)
                else:
                    descend()
            case _:
                if self.method == "Nelder-Mead":
                    steps = np.diag(np.where(x0 < 0.5, _SIMPLEX, -_SIMPLEX))
                    options.setdefault("initial_simplex", np.vstack([x0, x0 + steps]))
                optimize.minimize(f, x0, method=self.method, bounds=bounds, options=options)


def _by_generation(f: CountedObjective, options: dict[str, Any]) -> tuple[Any, Any]:
    """The objective and the callback. scipy makes no call after the first population."""
    filled = f.host.evaluations + max(5, options.get("popsize", 15) * f.dim)

    def value(x: Floats) -> float:
        y = f(x)
        if f.host.evaluations == filled:
            f.host.end_generation()
        return y

    return value, lambda intermediate_result: f.host.end_generation()


class _ForwardDifferences:
    """`scale` times f, and the gradient that scipy would take, from the same points but faster."""

    def __init__(self, f: CountedObjective, step: float) -> None:
        self._f, self._step, self.scale = f, step, 1.0
        self._x, self._y = b"", 0.0
        self._kept: dict[bytes, Floats] = {}

    def value(self, x: Floats) -> float:
        if (key := x.tobytes()) != self._x:
            self._x, self._y = key, self._f(x)
        return self.scale * self._y

    def gradient(self, x: Floats) -> Floats:
        kept = self._kept.get(x.tobytes())
        return self.scale * (self._differences(x.clip(0, 1)) if kept is None else kept)

    def steepest_slope(self, x: Floats) -> float:
        """The gradient at `x` is kept, so that a descent from there does not pay for it again."""
        self._kept[x.tobytes()] = gradient = self._differences(x)
        return float(abs(gradient).max())

    def _differences(self, x: Floats) -> Floats:
        self.value(x)
        moved = np.where(x + self._step > 1, x - self._step, x + self._step)
        points = np.repeat(x[None], len(x), axis=0)
        points.flat[:: len(x) + 1] = moved
        return np.asarray(np.subtract(self._f.batch(points), self._y) / (moved - x))


def _at_a_scale_that_moves(
    descend: Callable[[], Any], both: _ForwardDifferences, x0: Floats
) -> None:
    """SLSQP quits without a step where f is very steep or very flat. Only then is f rescaled."""
    slope = both.steepest_slope(x0)
    moved = slope >= _TOO_FLAT and abs(descend().x - x0).max() >= _STEPS["SLSQP"]
    if not moved and slope > 0:
        both.scale = _RESCALED_SLOPE / slope
        descend()
