"""The feature set `trajectory`: how the start of one optimiser's run went."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Annotated, Any, ClassVar

import numpy as np
from pydantic import Field

from affela_assets.core.protocols import Optimizer, Problem
from affela_assets.core.records import Floats, ProbedFeatures
from affela_assets.probes.progress import PROGRESS, progress
from affela_assets.probes.recording import RecordedProblem, in_order, least, log_ratio, quantile

_THIRDS = ("early", "middle", "late")
_SPREADS = ("x_spread", "y_spread", "y_above")
_SHAPE = ("log_dim", "tail", "distance_correlation", "anisotropy", "quadratic_fit")


@dataclass(frozen=True)
class Trajectory:
    """Runs `algorithm`, with its `options`, for `per_dimension` evaluations a free variable."""

    algorithm: str = "bipop_cmaes"
    per_dimension: Annotated[int, Field(ge=5, le=1000)] = 30
    options: dict[str, Any] = field(default_factory=dict)

    version: ClassVar[int] = 1

    def __post_init__(self) -> None:
        _ = self._optimizer  # A wrong name or option is refused before anything runs.

    @cached_property
    def _optimizer(self) -> Optimizer:
        from affela_assets.optimizers.api import make_optimizer

        return make_optimizer(self.algorithm, self.options)

    def names(self) -> list[str]:
        spreads = [f"{measure}_{third}" for measure in _SPREADS for third in _THIRDS]
        return [f"trajectory.{name}" for name in (*PROGRESS, *spreads, *_SHAPE)]

    def most_evaluations(self, dim: int) -> int:
        return self.per_dimension * dim

    def probe(self, problem: Problem, seed: int) -> ProbedFeatures:
        f = RecordedProblem(problem)
        X, y = f.run(self._optimizer, self.most_evaluations(f.dim), seed)
        best, median = quantile(y, 0), quantile(y, 0.5)
        scale = quantile(y[: len(y) // 3 + 1], 0.5) - best
        found = progress(X, y, scale)
        for third, rows in zip(_THIRDS, np.array_split(np.arange(max(len(y), 3)), 3), strict=True):
            points, values = X.take(rows, axis=0, mode="clip"), y.take(rows, mode="clip")
            found[f"x_spread_{third}"] = log_ratio(points.std(axis=0).mean(), 1)
            spread = quantile(values, 0.75) - quantile(values, 0.25)
            found[f"y_spread_{third}"] = log_ratio(spread, scale)
            found[f"y_above_{third}"] = log_ratio(quantile(values, 0.5) - best, scale)
        deviations = X[len(X) // 2 :].std(axis=0)
        offsets, ranks = X - X[least(y)], _ranks(np.nan_to_num(y, nan=np.inf))
        terms = np.column_stack([np.ones(len(X)), offsets, offsets**2])
        found |= {
            "log_dim": np.log10(f.dim),
            "tail": log_ratio(quantile(y, 1) - median, median - best),
            "distance_correlation": _correlation(_ranks((offsets**2).sum(axis=1)), ranks),
            "anisotropy": log_ratio(deviations.max(), deviations.min()),
            "quadratic_fit": _correlation(terms @ np.linalg.lstsq(terms, ranks)[0], ranks) ** 2,
        }
        return in_order(self.names(), {f"trajectory.{k}": v for k, v in found.items()}, len(y))


def _ranks(values: Floats) -> Floats:
    return np.searchsorted(np.sort(values), values).astype(float)


def _correlation(a: Floats, b: Floats) -> float:
    """Pearson's, or 0 if either is constant."""
    return float(np.corrcoef(a, b)[0, 1]) if np.ptp(a) and np.ptp(b) else 0.0
