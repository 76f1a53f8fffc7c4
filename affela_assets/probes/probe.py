"""The feature set `probe`: a small sample, two short descents, and a look around their ends."""

from dataclasses import dataclass
from typing import Annotated, ClassVar

import numpy as np
from pydantic import Field

from affela_assets.core.protocols import Problem
from affela_assets.core.records import Floats, ProbedFeatures
from affela_assets.probes.progress import PROGRESS, progress
from affela_assets.probes.recording import (
    RecordedProblem,
    distance,
    in_order,
    least,
    log_ratio,
    quantile,
    repeated_share,
)
from affela_assets.probes.second_differences import (
    POINTS_PER_DIRECTION,
    SECOND_DIFFERENCES,
    second_differences,
)
from affela_assets.problems.sampling import design

_GROUPS = {
    "sample": ("log_dim", "failed", "repeated", "tail", "gain"),
    "bfgs": PROGRESS,
    "nelder_mead": PROGRESS,
    "agreement": ("bfgs_behind", "nelder_mead_behind", "distance", "barrier"),
    "differences": SECOND_DIFFERENCES,
}


@dataclass(frozen=True)
class Probe:
    """Spends `per_dimension` evaluations for each variable that is not fixed."""

    per_dimension: Annotated[int, Field(ge=15, le=30)] = 30

    version: ClassVar[int] = 1  # Raise it too when the runs of bfgs or nelder_mead change.

    def names(self) -> list[str]:
        return [f"probe_{group}.{name}" for group, names in _GROUPS.items() for name in names]

    def most_evaluations(self, dim: int) -> int:
        return self.per_dimension * dim

    def probe(self, problem: Problem, seed: int) -> ProbedFeatures:
        from affela_assets.optimizers.stepwise.bfgs import BFGS
        from affela_assets.optimizers.stepwise.nelder_mead import NelderMead

        f, rng = RecordedProblem(problem), np.random.default_rng(seed)
        budget = self.most_evaluations(f.dim)
        directions, between = max(budget // 100, 1), min(1 + budget // 50, 5)
        X = design("lhs", max(budget // 10, 3), f.dim, seed)
        y, left = f(X), budget - len(X) - between - directions * POINTS_PER_DIRECTION
        start, simplex_share = (tuple(X[least(y)]),), max(left * 45 // 100, 1)
        runs = {
            "bfgs": f.run(BFGS(x0=start), left - simplex_share, seed),
            "nelder_mead": f.run(NelderMead(x0=start), simplex_share, seed),
        }
        ends = np.array([points[least(values)] for points, values in runs.values()])
        reached = np.array([values[least(values)] for _, values in runs.values()])
        end, best = ends[least(reached)], reached[least(reached)]
        # The unit of f: how far a good sample point lies above the best, or else how far any does.
        scale = next((gap for q in (0.25, 1) if (gap := quantile(y, q) - best) > 0), 0.0)
        segment = f(np.linspace(ends[0], ends[1], between + 2)[1:-1])
        found = {name: progress(*run, scale) for name, run in runs.items()} | {
            "sample": _sample_features(y, best, f.dim),
            "agreement": {
                "bfgs_behind": log_ratio(reached[0] - best, scale),
                "nelder_mead_behind": log_ratio(reached[1] - best, scale),
                "distance": log_ratio(distance(*ends), 1),
                "barrier": log_ratio(quantile(segment, 1) - reached.max(), scale),
            },
            "differences": second_differences(f, end, best, scale, directions, rng),
        }
        flat = {f"probe_{g}.{name}": v for g, group in found.items() for name, v in group.items()}
        return in_order(self.names(), flat, f.evaluations)


def _sample_features(y: Floats, best: float, dim: int) -> dict[str, float]:
    lowest, median, highest = (quantile(y, share) for share in (0, 0.5, 1))
    return {
        "log_dim": np.log10(dim),
        "failed": np.isnan(y).mean(),
        "repeated": repeated_share(y),
        "tail": log_ratio(highest - median, median - lowest),
        "gain": log_ratio(lowest - best, median - best),
    }
