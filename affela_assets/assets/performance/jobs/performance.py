"""The `performance` asset: every algorithm's score on every problem."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from affela_assets.assets.problems.jobs import PROBLEM_ID
from affela_assets.assets.runs.jobs.runs import runs_asset
from affela_assets.assets.runs.jobs.tables import ALGORITHM, VIOLATIONS, StoredRuns
from affela_assets.core.records import Floats
from affela_assets.engine.job import Check, Output, Tables, Verdict, Work
from affela_assets.frame.shard_job import ShardJob
from affela_assets.measures.relative import Aggregate, relative_scores
from affela_assets.warehouse.tables import DOUBLE, Column, Table

PERFORMANCE = Table(
    "performance",
    "One row per problem and algorithm, at the checkpoint that the study scores.",
    (
        PROBLEM_ID,
        ALGORITHM,
        Column("normalized_precision", DOUBLE, "0 for the problem's best algorithm, 1 its worst."),
        Column("mean_rank", DOUBLE, "Rank per seed, 1 best and ties averaged; mean over seeds."),
        Column("mean_best", DOUBLE, "The best value, as a mean over seeds.", nullable=True),
    ),
)


def performance_rows(
    ids: Sequence[str], algorithms: Sequence[str], best: Floats, scores: Floats
) -> pa.Table:
    """The rows for `best[problem, algorithm, seed]` and `scores[precision or rank, ...]`."""
    return PERFORMANCE.conform(
        {
            "problem_id": [problem_id for problem_id in ids for _ in algorithms],
            "algorithm": list(algorithms) * len(ids),
            "normalized_precision": scores[0].ravel(),
            "mean_rank": scores[1].ravel(),
            "mean_best": best.mean(axis=2).ravel(),
        }
    )


def range_check(algorithms: int) -> Check:
    def test(work: Work, tables: Tables) -> Verdict:
        precision = tables["performance"]["normalized_precision"].to_numpy()
        rank = tables["performance"]["mean_rank"].to_numpy()
        inside = (precision >= 0) & (precision <= 1) & (rank >= 1) & (rank <= algorithms)
        return Verdict(bool(inside.all()), f"{(~inside).sum()} of {len(inside)} rows out of range")

    description = "Precisions lie from 0 to 1, and ranks from 1 to the number of algorithms."
    return Check("scores_in_range", description, test)


def finite_check(blocking: bool) -> Check:
    def test(work: Work, tables: Tables) -> Verdict:
        lowest = tables["performance"].group_by("problem_id").aggregate([("mean_best", "min")])
        failed = sorted(row["problem_id"] for row in lowest.to_pylist() if _failed(row))
        infeasible = (row for row in work.rows(VIOLATIONS.name) if row["violation"] < np.inf)
        failed = sorted(set(failed).difference(row["problem_id"] for row in infeasible))
        if not failed:
            return Verdict(True, f"each of {len(lowest)} problems has an algorithm to score")
        detail = f"on {len(failed)} problems, such as {failed[0]}, no algorithm has a finite value"
        return Verdict(False, f"{detail} in all its runs, so all would score as having solved it")

    description = "On each problem, some algorithm finds a finite value in every run."
    return Check("some_run_finite", description, test, blocking)


def _failed(row: dict[str, float | None]) -> bool:
    return row["mean_best_min"] in (None, np.inf)


@dataclass(frozen=True)
class ScoringJob(ShardJob):
    """Scores the runs at one checkpoint. In logs, algorithms may have unequal numbers of them."""

    algorithms: tuple[str, ...]
    checkpoint: int
    floor: float
    aggregate: Aggregate

    version = 1
    asset = "performance"

    def tables(self) -> list[Table]:
        return [PERFORMANCE]

    def reads(self) -> list[str]:
        return ["problems", *map(runs_asset, self.algorithms)]

    def compute(self, work: Work) -> Output:
        stored = StoredRuns(work, self.algorithms)
        portfolio = stored.at(self.checkpoint)
        scores = relative_scores(portfolio, self.floor, self.aggregate)
        mean = portfolio.mean(portfolio.best)[..., None]
        return {"performance": performance_rows(stored.ids, self.algorithms, mean, scores)}

    def checks(self) -> list[Check]:
        return [range_check(len(self.algorithms)), finite_check(blocking=False)]


@dataclass(frozen=True)
class PerformanceJob(ScoringJob):
    """Scores a study's own runs, of which every algorithm has one for each seed."""

    seeds: tuple[int, ...]

    def description(self) -> str:
        return "Normalised precision and mean rank of every algorithm on every problem."

    def checks(self) -> list[Check]:
        complete = "Every problem, algorithm and seed has exactly one run."
        return [
            Check("matrix_complete", complete, self._complete),
            range_check(len(self.algorithms)),
            finite_check(blocking=True),
        ]

    def _complete(self, work: Work, tables: Tables) -> Verdict:
        ids = work.read("problems", ["problem_id"])["problem_id"].combine_chunks()
        runs = work.read("runs").filter(pc.field("checkpoint") == self.checkpoint)
        axes = {"problem_id": ids, "algorithm": self.algorithms, "seed": self.seeds}
        cells = tuple(pc.index_in(runs[c], pa.array(axis)).to_numpy() for c, axis in axes.items())
        counts = np.zeros([len(axis) for axis in axes.values()], np.int64)
        np.add.at(counts, cells, 1)
        shape = " × ".join(map(str, counts.shape))
        missing, repeated = int((counts == 0).sum()), int((counts > 1).sum())
        return Verdict(
            not (missing or repeated),
            f"{shape} problems × algorithms × seeds: {missing} missing, {repeated} repeated",
        )
