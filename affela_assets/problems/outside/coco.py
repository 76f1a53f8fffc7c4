"""COCO's constrained, mixed-integer and noisy suites, evaluated by coco-experiment.

Problems have the ids that their logs give them. A family is the BBOB function behind a problem.
"""

import re
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from itertools import product
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from affela_assets.core.records import Floats, Kind, ProblemSpec
from affela_assets.problems.identity import InstanceNumber, bbob_family
from affela_assets.problems.outside.adapter import OutsideFunction, OutsideProblem, OutsideSuite
from affela_assets.problems.suites import require_distinct

# The BBOB function behind each of a suite's, which are numbered from 1, or 101 if noisy.
BEHIND = {
    "bbob-constrained": dict(enumerate(np.repeat([1, 2, 5, 10, 11, 12, 14, 3, 15], 6).tolist(), 1)),
    "bbob-mixint": {function: function for function in range(1, 25)},
    "bbob-noisy": dict(enumerate(np.repeat([1, 8, 1, 8, 7, 10, 14, 17, 19, 21], 3).tolist(), 101)),
}
_LAST_MODERATE = 106
_FLOOR = 1.01e-8  # COCO adds this to every noisy value.


def coco_spec(suite: str, function: int, instance: int, dim: int) -> ProblemSpec:
    name, family = f"{suite}_f{function}_i{instance}_d{dim}", bbob_family(BEHIND[suite][function])
    return ProblemSpec(name, dim, function, instance=instance, family=family)


@dataclass(frozen=True)
class CocoSuite(OutsideSuite):
    instances: tuple[InstanceNumber, ...] = (1,)

    libraries = ("coco-experiment",)
    module = "cocoex"
    listing: ClassVar = (*OutsideSuite.listing, "instances")  # type: ignore[assignment]
    has: ClassVar[Kind]
    own_dimensions: ClassVar[tuple[int, ...]] = (2, 3, 5, 10, 20, 40)

    def __post_init__(self) -> None:
        require_distinct(instances=self.instances)
        super().__post_init__()

    def available(self) -> list[OutsideFunction]:
        behind = BEHIND[self.kind]
        return [
            OutsideFunction(function, dim, bbob_family(behind[function]), (self.has,), instance)
            for instance, function, dim in product(self.instances, behind, self.own_dimensions)
        ]

    def _spec(self, function: OutsideFunction) -> ProblemSpec:
        return coco_spec(self.kind, int(function.key), function.instance or 1, function.dim)

    def build(self, spec: ProblemSpec) -> OutsideProblem:
        """Any of the suite's problems, so that a log can name them."""
        key = self.kind, spec.function_1, spec.instance, spec.dim
        theirs = _problem(*key)
        box = theirs.lower_bounds.copy(), theirs.upper_bounds.copy()
        given: dict[str, Any] = {"evaluate": lambda X: [*map(theirs, X)]}
        given |= self._hooks(theirs, spec)
        return OutsideProblem(
            spec.problem_id, lower=box[0], upper=box[1], f_opt=_optimum(*key), **given
        )

    def problem_kinds(self, spec: ProblemSpec) -> tuple[Kind, ...]:
        return (self.has,)

    def published_optimum(self, spec: ProblemSpec) -> None:
        return None

    def _hooks(self, theirs: Any, spec: ProblemSpec) -> dict[str, Any]:
        raise NotImplementedError


class BbobConstrainedSuite(CocoSuite):
    """Nine objectives, each under six sets of inequalities (Dufossé et al., 2022)."""

    kind, has = "bbob-constrained", "constraints"

    def _hooks(self, theirs: Any, spec: ProblemSpec) -> dict[str, Any]:
        return {"constraint_values": lambda X: ([theirs.constraint(x).copy() for x in X], None)}


class BbobMixintSuite(CocoSuite):
    """BBOB's functions with four fifths of the variables as integers (Tušar et al., 2019)."""

    kind, has = "bbob-mixint", "integers"
    own_dimensions = (5, 10, 20, 40, 80, 160)

    def _hooks(self, theirs: Any, spec: ProblemSpec) -> dict[str, Any]:
        count = theirs.number_of_integer_variables
        return {"variable_kinds": ["integer"] * count + ["real"] * (spec.dim - count)}


class BbobNoisySuite(CocoSuite):
    """Eight functions under Gaussian, uniform and Cauchy noise (Hansen et al., 2009).

    The package gives no true value, and its noise depends on all that a process has evaluated. So
    the true value is read from the function's Cauchy variant, and the noise is drawn here.
    """

    kind, has = "bbob-noisy", "noise"

    def _hooks(self, theirs: Any, spec: ProblemSpec) -> dict[str, Any]:
        function = spec.function_1 or 0
        model, moderate = (function - 101) % 3, function <= _LAST_MODERATE
        key = self.kind, function + 2 - model, spec.instance, spec.dim
        cauchy, f_opt, strength = _problem(*key), _optimum(*key), 0.01 if moderate else 1.0

        def true(X: Floats) -> Floats:
            usual = np.array([*map(partial(_usual_value, cauchy), X)])
            return np.maximum(usual - 1000 * strength - _FLOOR, f_opt)

        def noisy(X: Floats, rng: np.random.Generator) -> Floats:
            f, n = true(X) - f_opt, len(X)
            if model == 0:
                f = f * np.exp(strength * rng.standard_normal(n))
            elif model == 1:
                power = strength * (0.49 + 1 / spec.dim) * rng.random(n)
                f = f * rng.random(n) ** strength * np.maximum(1, (1e9 / (f + 1e-99)) ** power)
            else:
                outliers = rng.standard_cauchy(n) * (rng.random(n) < (0.05 if moderate else 0.2))
                f = f + strength * np.maximum(1000 + outliers, 0)
            return f + _FLOOR + f_opt

        return {"evaluate": true, "noisy_values": noisy}


def _usual_value(cauchy: Callable[[Floats], float], x: Floats) -> float:
    """Without an outlier, Cauchy noise is a constant, so this is the value that comes thrice."""
    draws: list[float] = []
    while draws.count(value := float(cauchy(x))) < 2 and value == value:
        draws.append(value)
    return value


def _problem(*key: Any) -> Any:
    return _suite_of(*key)[0]


@cache
def _suite_of(suite: str, function: int, instance: int, dim: int) -> Any:
    """It is kept, because its problem points into it."""
    import cocoex

    index = list(BEHIND[suite]).index(function) + 1
    options = f"dimensions: {dim} function_indices: {index}"
    return cocoex.Suite(suite, f"instances: {instance}", options)


@cache
def _optimum(*key: Any) -> float:
    """The package tells it only in the header of a log."""
    import cocoex

    theirs, level = _problem(*key), cocoex.log_level()
    cocoex.log_level("error")
    with tempfile.TemporaryDirectory() as folder:
        observer = cocoex.Observer(key[0], f'outer_folder: "{folder}" result_folder: log')
        theirs.observe_with(observer)(theirs.initial_solution)
        theirs.free()
        cocoex.log_level(level)
        header = next(Path(folder).rglob("*.dat")).read_text()
    return float(re.findall(r"Fopt \((.*?)\)", header)[0])
