"""The `uniform_quantiles` asset: the scale on which `scaled_log_precision` measures a problem."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from types import SimpleNamespace
from typing import Any

import numpy as np

from affela_assets.assets.problems.jobs import PROBLEM_ID
from affela_assets.core.places import at
from affela_assets.core.protocols import Problem
from affela_assets.core.records import Floats
from affela_assets.core.seeds import derive_seed
from affela_assets.engine.job import Output, Work
from affela_assets.frame.shard_job import ShardJob
from affela_assets.measures.fixed_budget import uniform_quantiles
from affela_assets.measures.measure import PortfolioRuns
from affela_assets.problems.kinds import kinds_of
from affela_assets.warehouse.tables import DOUBLE, Column, Table

_REFERENCE_BUDGET = 1000  # For each variable.

QUANTILES = Table(
    "uniform_quantiles",
    "Where uniform sampling gets on each problem, which `scaled_log_precision` scores 0.",
    (
        PROBLEM_ID,
        Column(
            "quantile", DOUBLE, "The 10% quantile of 1,000 points, on the scale of `runs`.", True
        ),
    ),
)
SCALES = Table(
    "score_scales",
    "What else `scaled_log_precision` needs on a constrained or noisy problem.",
    (
        PROBLEM_ID,
        Column("spread", DOUBLE, "With constraints, the interquartile range of the sample.", True),
        Column("reference", DOUBLE, "Without an f_opt, what a search without noise finds.", True),
    ),
    optional=True,
)


@dataclass(frozen=True)
class QuantilesJob(ShardJob):
    version = 1
    asset = QUANTILES.name

    def tables(self) -> list[Table]:
        return [QUANTILES, SCALES]

    def compute(self, work: Work) -> Output:
        rows, scales = list[dict[str, Any]](), list[dict[str, Any]]()
        for spec in self.shard.specs:
            problem, key = self.shard.build(spec, any_kind=True), {"problem_id": spec.problem_id}
            with at(self.shard.place(spec)):
                tenth, low, high = uniform_quantiles(
                    problem, derive_seed(*key.values(), "quantile")
                )
                kinds, own = kinds_of(problem), {}
                if "constraints" in kinds:
                    own["spread"] = high - low
                if "noise" in kinds and problem.f_opt is None:
                    own["reference"] = _without_noise(problem)
            rows.append(key | {"quantile": tenth - (problem.f_opt or 0)})
            scales += [key | own] * bool(own)
        found = {QUANTILES.name: QUANTILES.from_rows(rows)}
        return found | ({SCALES.name: SCALES.from_rows(scales)} if scales else {})


class _Exact(SimpleNamespace):
    def __call__(self, X: Floats) -> Floats:
        values: Floats = self.true_values(X)
        return values


def _without_noise(problem: Problem) -> float:
    """Noisy runs end so far from the optimum that the best of them is no point to measure from."""
    from affela_assets.optimizers.api import optimize

    hooks = "name", "variable_kinds", "constraint_values", "equality_tolerance"
    shared = {name: getattr(problem, name) for name in hooks if hasattr(problem, name)}
    box = {"dim": problem.dim, "lower": problem.lower, "upper": problem.upper}
    exact: Any = _Exact(true_values=problem, f_opt=None, deterministic=True, **box, **shared)
    algorithm = "minimize" if kinds_of(exact) else "bipop_cmaes"
    return float(optimize(exact, algorithm, evaluations=_REFERENCE_BUDGET * problem.dim).best[0])


def with_scale(runs: PortfolioRuns, work: Work, ids: Sequence[str]) -> PortfolioRuns:
    """`ids` are those of the runs' problems, which are all of the inputs' in order."""
    quantile, optimum = work.read(QUANTILES.name)["quantile"].to_numpy().copy(), runs.optimum.copy()
    for row in work.rows(SCALES.name):
        problem = ids.index(row["problem_id"])
        if row["reference"] is not None:
            optimum[problem] = min(optimum[problem], row["reference"])
        if row["spread"] is not None:
            quantile[problem] = optimum[problem] + row["spread"]
    return replace(runs, quantile=np.asarray(quantile), optimum=optimum)
