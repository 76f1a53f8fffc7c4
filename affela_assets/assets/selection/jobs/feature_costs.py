"""The evaluations that a feature set spends on a problem, and the best point among them."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow.compute as pc

from affela_assets.assets.features.jobs.features import probe_seed
from affela_assets.assets.samples.jobs import read_shared_designs
from affela_assets.core.protocols import Problem
from affela_assets.core.records import Floats, Ints
from affela_assets.core.sizes import size_at
from affela_assets.engine.job import Work
from affela_assets.frame.feature_views import FeatureView
from affela_assets.frame.scopes import positions
from affela_assets.studies.components import Component
from affela_assets.studies.contracts import probed


@dataclass
class BestPoint:
    """The first of the lowest that it was offered; `x` is None until one has a finite value."""

    x: Floats | None = None
    y: float = np.inf

    def offer(self, X: Floats, y: Floats) -> None:
        values = np.where(np.isfinite(y), y, np.inf)
        if values.min(initial=np.inf) < self.y:
            self.x, self.y = X[values.argmin()].copy(), float(values.min())


@dataclass(frozen=True)
class FeatureCost:
    """The first `repetitions` are paid for. All sets that read a sample share its `points`."""

    view: FeatureView
    points: int | str | None
    probes: tuple[Component, ...]
    repetitions: int
    seed: int

    def expected(self, dim: int) -> int:
        """Before any work. A probe that does not state its cost is taken to spend 1."""
        stated = (getattr(p.instance, "most_evaluations", lambda _: 1)(dim) for p in self.probes)
        return self.repetitions * (size_at(self.points or 0, dim) + int(sum(stated)))

    def spent(self, work: Work, ids: Sequence[str], dims: Sequence[int]) -> Ints:
        total = self.repetitions * np.array([size_at(self.points or 0, dim) for dim in dims])
        for part in self.view.parts:
            if part.probes:
                rows = work.read(part.table, ["problem_id", "repetition", "evaluations"])
                rows = rows.filter(pc.field("repetition") < self.repetitions)
                np.add.at(total, positions(rows["problem_id"], ids), rows["evaluations"].to_numpy())
        return total

    def sampled_bests(self, work: Work) -> defaultdict[str, BestPoint]:
        """By problem, over the samples that are paid for."""
        found = defaultdict[str, BestPoint](BestPoint)
        for shared in read_shared_designs(work) if self.points else ():
            if shared.repetition < self.repetitions:
                for problem_id, y in zip(shared.problem_ids, shared.Y, strict=True):
                    found[problem_id].offer(shared.X, y)
        return found

    def best_point(self, problem_id: str, problem: Problem, best: BestPoint) -> Floats | None:
        """None if every evaluation failed. The probes are repeated, with the seeds they had."""
        watched = _Watched(problem, best)
        for probe in self.probes:
            for repetition in range(self.repetitions):
                probed(probe.instance, watched, probe_seed(self.seed, problem_id, repetition))
        return None if best.x is None else best.x.clip(problem.lower, problem.upper)


class _Watched:
    def __init__(self, problem: Problem, best: BestPoint) -> None:
        self._problem, self._best = problem, best

    def __call__(self, X: Floats) -> Floats:
        y = self._problem(X)
        self._best.offer(np.atleast_2d(X), np.atleast_1d(y))
        return y

    def __getattr__(self, attribute: str) -> Any:
        return getattr(self._problem, attribute)
