"""The feature set `pflacco_probes`, for studies."""

from dataclasses import dataclass
from typing import Annotated, ClassVar

import numpy as np
from numpy.random import RandomState
from pydantic import Field

from affela_assets.core.errors import InputError, unknown
from affela_assets.core.protocols import Problem
from affela_assets.core.records import Floats, ProbedFeatures
from affela_assets.core.seeds import derive_seed
from affela_assets.features.engine import collect
from affela_assets.features.objective import (
    convexity,
    derivatives,
    gradient_walk,
    hill_climbing,
    length_scales,
    local_searches,
    optima_network,
    sobol_indices,
)
from affela_assets.features.objective.counted import FAILED, CountedFunction
from affela_assets.features.objective.unit_samples import unit_sample
from affela_assets.features.values import Undefined, Value, or_reason

GROUPS = {
    "ela_conv": convexity.NAMES,
    "ela_curv": derivatives.NAMES,
    "ela_local": local_searches.NAMES,
    "fla_metrics": sobol_indices.NAMES,
    "gradient": gradient_walk.NAMES,
    "hill_climbing": hill_climbing.NAMES,
    "length_scale": length_scales.NAMES,
    "lon": optima_network.NAMES,
}
# pflacco's step sizes are meant for BBOB's box.
_HALF_WIDTH = 5.0
Size = Annotated[int, Field(ge=2, le=100_000)]


class _InBbobBox(CountedFunction):
    """A problem's free variables, stretched onto ±5. Beyond that it is NaN, at no cost."""

    def __init__(self, problem: Problem) -> None:
        self._problem, self._low = problem, np.asarray(problem.lower, float)
        self._high = np.asarray(problem.upper, float)
        self._free = self._high > self._low
        if not self._free.any():
            raise InputError("a problem whose variables are all fixed cannot be probed")
        corner = np.full(self._free.sum(), _HALF_WIDTH)
        super().__init__(problem, -corner, corner)
        self._middle = self._low / 2 + self._high / 2
        self._stretch = (self._high - self._low)[self._free] / (2 * _HALF_WIDTH)

    def __call__(self, x: Floats) -> float:
        return self.at(x[None]).item()

    def at(self, X: Floats) -> Floats:
        y, inside = np.full(len(X), np.nan), (np.abs(X) <= _HALF_WIDTH).all(axis=1)
        if count := np.count_nonzero(inside):
            points = self._middle[None].repeat(count, axis=0)
            points[:, self._free] += X[inside] * self._stretch
            y[inside] = self._problem(np.minimum(np.maximum(points, self._low), self._high))
            y[np.isinf(y)] = np.nan
            self.evaluations += int(count)
        return y


@dataclass(frozen=True, kw_only=True)
class PflaccoProbes:
    """pflacco's groups that evaluate the objective. The sizes have pflacco's names."""

    version: ClassVar[int] = 2
    libraries: ClassVar[tuple[str, ...]] = ("numdifftools", "scipy")

    groups: tuple[str, ...] = tuple(GROUPS)
    sample_coefficient: Size = 50
    ela_conv_nsample: Size = 1000
    sample_size_factor: Size = 5
    ela_local_local_searches_factor: Size = 10
    n_runs: Size = 20
    budget_factor_per_dim: Size = 20
    sampling_coefficient: Size = 1000
    basin_hopping_iteration: Size = 5
    stopping_threshold: Size = 10

    def __post_init__(self) -> None:
        for group in self.groups or [""]:
            if group not in GROUPS:
                raise unknown("group", group, GROUPS)
        too_many = self.ela_local_local_searches_factor > self.sample_coefficient
        if too_many and "ela_local" in self.groups:
            raise InputError("ela_local_local_searches_factor may be at most sample_coefficient")

    def names(self) -> list[str]:
        return [name for group in GROUPS if group in self.groups for name in GROUPS[group]]

    def probe(self, problem: Problem, seed: int) -> ProbedFeatures:
        """Each group has a stream of its own, so it does not depend on which others are chosen."""
        f, found = _InBbobBox(problem), list[Value]()
        unit = unit_sample("lhs", self.sample_coefficient * f.dim, f.dim, _stream(seed, "sample"))
        X = unit * (f.upper - f.lower) + f.lower
        with np.errstate(all="ignore"):
            for group in (group for group in GROUPS if group in self.groups):
                count, random = len(GROUPS[group]), _stream(seed, group)
                found += or_reason(count, self._group, group, f, X, random, problem.f_opt)
        batch = collect([(0, found)], 1, self.names())
        reasons = {name: why for (_, name), why in batch.reasons.items()}
        return ProbedFeatures(batch.values[0], f.evaluations, reasons)

    def _group(
        self, group: str, f: CountedFunction, X: Floats, random: RandomState, f_opt: float | None
    ) -> list[Value]:
        dim, walked = f.dim, self.budget_factor_per_dim * f.dim
        match group:
            case "ela_conv":
                if not (known := np.isfinite(y := f.at(X))).any():
                    raise Undefined(FAILED)
                return convexity.compute(
                    f, X[known], y[known], random, self.ela_conv_nsample, 1e-10
                )
            case "ela_curv":
                return derivatives.compute(f, X, random, self.sample_size_factor * dim)
            case "ela_local":
                searches = self.ela_local_local_searches_factor * dim
                return local_searches.compute(
                    f, X, random, searches, "single", {"method": "L-BFGS-B"}
                )
            case "fla_metrics":
                return sobol_indices.compute(f, random, self.sampling_coefficient, 20, 1.5)
            case "gradient":
                return gradient_walk.compute(f, random, max(walked, 3), None)
            case "hill_climbing":
                return hill_climbing.compute(f, random, self.n_runs, 1000 * dim, "L-BFGS-B", 2)
            case "length_scale":
                return length_scales.compute(f, random, walked * dim, 500)
        sizes = self.basin_hopping_iteration, self.stopping_threshold
        network = optima_network.explore(f, random, *sizes, 2.0, optima_network.LOCAL_SEARCH)
        return optima_network.compute(optima_network.merge_plateaus(network, 1e-5), f_opt)


def _stream(seed: int, name: str) -> RandomState:
    return RandomState(derive_seed(seed, name) % 2**32)
