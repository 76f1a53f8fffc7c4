"""Rows to time an analysis on: the study's own if they are stored, else a slice's, stretched."""

from collections.abc import Sequence

import numpy as np

from affela_assets.core.records import Floats
from affela_assets.engine.costs import Planner
from affela_assets.engine.job import Work
from affela_assets.frame.feature_views import FeatureView
from affela_assets.frame.scopes import Scope, read_problems, score_matrix
from affela_assets.frame.shard_job import slices
from affela_assets.selection.splits import SuiteProblem


def planned_problems(planner: Planner, scope: Scope) -> list[SuiteProblem]:
    return planner.once(("problems", scope), lambda: scope.problems(planner.pipeline.layout))


def planned_features(planner: Planner, scope: Scope, view: FeatureView) -> Floats | None:
    def read() -> Floats | None:
        if (work := _inputs(planner, scope, view.assets)) is None:
            return None
        values = view.read(work, [p.problem_id for p in read_problems(work)], "mean")
        return _stretched(values, len(planned_problems(planner, scope)), 1)

    return planner.once(("features", scope, view), read)


def planned_losses(planner: Planner, scope: Scope, target: str) -> Floats | None:
    def read() -> Floats | None:
        if (work := _inputs(planner, scope, ["performance"])) is None:
            return None
        ids, table = [p.problem_id for p in read_problems(work)], work.read("performance")
        values = score_matrix(
            table, target, ids, planner.pipeline.layout.sorted_portfolio(scope.partitions)
        )
        return _stretched(values, len(planned_problems(planner, scope)), 2)

    return planner.once(("losses", scope, target), read)


def _inputs(planner: Planner, scope: Scope, assets: Sequence[str]) -> Work | None:
    """None if the assets need more than a slice can give, such as a trained model."""
    source, keys = planner.pipeline, scope.keys("problems", *assets)
    if not all(map(source.receipt, keys)):
        few = slices(planner, scope.partitions[0])
        source, keys = few.largest, Scope(scope.dim, (few.partition,)).keys("problems", *assets)
    work: Work | None = source.gather(keys) if source.jobs.keys() >= set(keys) else None
    return work


def _stretched(values: Floats, rows: int, seed: int) -> Floats:
    """`rows` stand-ins for a slice's rows: blends of two, each value blurred by a third's."""
    if len(values) == rows:
        return values
    rng, n = np.random.default_rng(0), len(values)
    first, second, share = rng.integers(n, size=rows), rng.integers(n, size=rows), rng.random(rows)
    blend = values[first] + share[:, None] * (values[second] - values[first])
    others = np.random.default_rng(seed).integers(n, size=blend.shape)
    return blend + 0.3 * (np.take_along_axis(values, others, axis=0) - blend)
