"""The `capped_performance` asset: scores at equal numbers of evaluations.

A budget in generations lets one algorithm spend more evaluations than another. Cutting the same
runs at their checkpoints levels that, without running anything again.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from affela_assets.assets.performance.jobs.performance import PERFORMANCE
from affela_assets.assets.runs.jobs.runs import runs_asset
from affela_assets.assets.runs.jobs.tables import VIOLATIONS
from affela_assets.core.errors import InputError
from affela_assets.core.records import Floats, Ints
from affela_assets.engine.job import Job, Output, Work
from affela_assets.frame.scopes import Scope, partition_name, positions
from affela_assets.measures.relative import Aggregate, feasibility_first, score
from affela_assets.warehouse.partitions import Key
from affela_assets.warehouse.tables import DOUBLE, INTEGER, Column, Table, labelled

CAPPED_PERFORMANCE = Table(
    "capped_performance",
    "Scores when every run is cut at its last checkpoint within one number of evaluations.",
    (
        *PERFORMANCE.columns[:2],
        Column("cap", INTEGER, "The evaluations allowed."),
        Column("evaluations", DOUBLE, "The evaluations spent, as a mean over seeds."),
        *PERFORMANCE.columns[2:4],
    ),
)


def capped_key(dim: int, suite: str, evaluations: int) -> Key:
    return Key(CAPPED_PERFORMANCE.name, partition_name(dim, suite, evaluations))


def best_within(
    work: Work,
    ids: Sequence[str],
    algorithms: Sequence[str],
    column: str,
    limits: Ints,
    floor: float,
) -> tuple[Floats, Ints]:
    """Best values and evaluations `[problem, algorithm, seed]`, as far as `column` is in its limit.

    The floor holds where the optimum is known, and infeasible runs come after all others.
    """
    table = work.read("runs").sort_by("checkpoint")
    seeds, seed = np.unique(table["seed"], return_inverse=True)
    problem = positions(table["problem_id"], ids)
    algorithm = positions(table["algorithm"], algorithms)
    within = table[column].to_numpy() <= limits[problem]
    cells = problem[within], algorithm[within], seed[within]
    best = np.full((len(ids), len(algorithms), len(seeds)), np.inf)
    spent = np.zeros(best.shape, dtype=np.int64)
    # The last checkpoint wins. An earlier one may be of another run, to a smaller budget.
    best[cells], spent[cells] = (table[c].to_numpy()[within] for c in ("best", "evaluations"))
    solved = work.read("problems", ["problem_id", "f_opt"]).drop_null()
    known = positions(solved["problem_id"], ids)
    best[known] = np.maximum(best[known], floor)
    if VIOLATIONS.name not in work.tables():
        return best, spent
    keys, violation = VIOLATIONS.schema.names[:-1], np.zeros(best.shape)
    rows = table.select(keys).to_pandas().merge(work.read(VIOLATIONS.name).to_pandas(), how="left")
    violation[cells] = rows.violation.fillna(0).to_numpy()[within]
    return feasibility_first(best, violation), spent


@dataclass(frozen=True)
class CappedPerformanceJob(Job):
    """One suite's problems at one dimension, scored within `evaluations`."""

    scope: Scope
    suite: str
    evaluations: int
    algorithms: tuple[str, ...]
    floor: float
    aggregate: Aggregate

    version = 1

    @property
    def key(self) -> Key:
        return capped_key(self.scope.dim, self.suite, self.evaluations)

    def inputs(self) -> list[Key]:
        return self.scope.keys("problems", *map(runs_asset, self.algorithms))

    def tables(self) -> list[Table]:
        return [CAPPED_PERFORMANCE]

    def compute(self, work: Work) -> Output:
        ids = work.read("problems", ["problem_id"])["problem_id"].to_pylist()
        limits = np.full(len(ids), self.evaluations)
        best, spent = best_within(work, ids, self.algorithms, "evaluations", limits, self.floor)
        if not spent.all():
            name = self.algorithms[np.argwhere(spent == 0)[0, 1]]
            raise InputError(
                f"{name!r} has no checkpoint within {self.evaluations} evaluations; "
                "add an earlier one to runs.checkpoints"
            )
        precision, rank = score(best, None, self.aggregate)
        data = labelled(
            {"cap": self.evaluations},
            problem_id=np.repeat(ids, len(self.algorithms)),
            algorithm=list(self.algorithms) * len(ids),
            evaluations=spent.mean(axis=2).ravel(),
            normalized_precision=precision.ravel(),
            mean_rank=rank.ravel(),
        )
        return {"capped_performance": data}
