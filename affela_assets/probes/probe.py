"""The feature set `probe`: a small sample, two descents, and a look around the best point."""

from dataclasses import dataclass
from typing import Annotated, ClassVar

import numpy as np
from pydantic import Field

from affela_assets.core.protocols import Problem
from affela_assets.core.records import Floats, ProbedFeatures
from affela_assets.probes.line_scan import LINE_SCAN, line_scan
from affela_assets.probes.progress import PROGRESS, STEPS, progress, steps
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
    "descent": PROGRESS,
    "steps": STEPS,
    "agreement": ("second_behind", "distance", "barrier"),
    "differences": SECOND_DIFFERENCES,
    "line": LINE_SCAN,
}
_SECOND_SHARE = 6


@dataclass(frozen=True)
class Probe:
    """Spends `per_dimension` evaluations for each variable that is not fixed."""

    per_dimension: Annotated[int, Field(ge=20, le=30)] = 30

    version: ClassVar[int] = 2  # Raise it too when the runs of bfgs change.

    def names(self) -> list[str]:
        return [f"probe_{group}.{name}" for group, names in _GROUPS.items() for name in names]

    def most_evaluations(self, dim: int) -> int:
        return self.per_dimension * dim

    def probe(self, problem: Problem, seed: int) -> ProbedFeatures:
        from affela_assets.optimizers.stepwise.bfgs import BFGS

        f, rng = RecordedProblem(problem), np.random.default_rng(seed)
        budget = self.most_evaluations(f.dim)
        directions, on_line = max(budget // 100, 1), min(max(budget // 12, 4), 24)
        X = design("lhs", max(2 * f.dim, 3), f.dim, seed)
        y, left = f(X), budget - len(X) - on_line - directions * POINTS_PER_DIRECTION - 1
        starts, short = X[np.argsort(y, kind="stable")[:2]], max(left // _SECOND_SHARE, 1)
        first, second = (
            f.run(BFGS(x0=(tuple(start),)), evaluations, seed)
            for start, evaluations in zip(starts, (left - short, short), strict=True)
        )
        ends = np.array([points[least(values)] for points, values in (first, second)])
        reached = np.array([values[least(values)] for _, values in (first, second)])
        end, best = ends[least(reached)], reached[least(reached)]
        # The unit of f: how far a good sample point lies above the best, or else how far any does.
        scale = next((gap for q in (0.25, 1) if (gap := quantile(y, q) - best) > 0), 0.0)
        found = {
            "sample": _sample_features(y, best, f.dim),
            "descent": progress(*first, scale),
            "steps": steps(*first, scale),
            "agreement": {
                "second_behind": log_ratio(reached[1] - best, quantile(first[1][:short], 0) - best),
                "distance": log_ratio(distance(*ends), 1),
                "barrier": log_ratio(f(ends.mean(axis=0)[None])[0] - reached.max(), scale),
            },
            "differences": second_differences(f, end, best, scale, directions, rng),
            "line": line_scan(f, rng.random(f.dim), end, on_line),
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
