"""The `performance` asset: every algorithm's score on every problem."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from affela_assets.analysis.performance import score
from affela_assets.core.errors import unknown
from affela_assets.core.records import Floats, Ints
from affela_assets.studies.layout import Layout
from affela_assets.studies.schema import Performance, Runs, count_at
from affela_assets.studies.sections import at
from affela_assets.studies.stage import Check, Stage, Tables, Verdict, Work, same_partition
from affela_assets.studies.stages import runs
from affela_assets.studies.stages.problems import PROBLEM_ID
from affela_assets.warehouse.tables import DOUBLE, Column, Table

PERFORMANCE = Table(
    "performance",
    "One row per problem and algorithm, at the checkpoint that the study scores.",
    (
        PROBLEM_ID,
        runs.ALGORITHM,
        Column("normalized_precision", DOUBLE, "0 for the problem's best algorithm, 1 its worst."),
        Column("mean_rank", DOUBLE, "Rank per seed, 1 best and ties averaged; mean over seeds."),
        Column("mean_best", DOUBLE, "The best value, as a mean over seeds.", nullable=True),
    ),
)


@dataclass(frozen=True)
class Matrix:
    """The runs that a partition is scored on."""

    algorithms: tuple[str, ...]
    seeds: tuple[int, ...]
    checkpoints: dict[str, int]

    def read(self, work: Work) -> tuple[Floats, Ints]:
        """Best values `[problem, algorithm, seed]`, and how many runs gave each of them."""
        ids = work.read("problems", ["problem_id"])["problem_id"].combine_chunks()
        table = work.read("runs")
        table = table.filter(pc.equal(table["checkpoint"], self.checkpoints[work.partition]))
        axes = {"problem_id": ids, "algorithm": self.algorithms, "seed": self.seeds}
        cells = tuple(pc.index_in(table[c], pa.array(axis)).to_numpy() for c, axis in axes.items())
        best = np.full([len(axis) for axis in axes.values()], np.inf)
        counts = np.zeros(best.shape, dtype=np.int64)
        best[cells] = table["best"].to_numpy()
        np.add.at(counts, cells, 1)
        return best, counts


def to_table(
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


def _compute(matrix: Matrix, settings: Performance, work: Work) -> Tables:
    problems = work.read("problems", ["problem_id", "f_opt"])
    best, _ = matrix.read(work)
    # A floor applies to a distance from the optimum, so only where the optimum is known.
    known = problems["f_opt"].is_valid().to_numpy()
    scores = np.empty((2, *best.shape[:2]))
    for rows, floor in ((known, settings.floor), (~known, None)):
        if rows.any():
            scores[:, rows] = score(best[rows], floor, settings.aggregate)
    ids = problems["problem_id"].to_pylist()
    return {"performance": to_table(ids, matrix.algorithms, best, scores)}


def matrix_complete(matrix: Matrix, work: Work, tables: Tables) -> Verdict:
    _, counts = matrix.read(work)
    shape = " × ".join(map(str, counts.shape))
    missing, repeated = int((counts == 0).sum()), int((counts > 1).sum())
    return Verdict(
        not (missing or repeated),
        f"{shape} problems × algorithms × seeds: {missing} missing, {repeated} repeated",
    )


def scores_in_range(algorithms: int, work: Work, tables: Tables) -> Verdict:
    precision = tables["performance"]["normalized_precision"].to_numpy()
    rank = tables["performance"]["mean_rank"].to_numpy()
    inside = (precision >= 0) & (precision <= 1) & (rank >= 1) & (rank <= algorithms)
    return Verdict(bool(inside.all()), f"{(~inside).sum()} of {len(inside)} rows out of range")


def range_check(algorithms: int) -> Check:
    return Check(
        "scores_in_range",
        "Precisions lie from 0 to 1, and ranks from 1 to the number of algorithms.",
        partial(scores_in_range, algorithms),
    )


def _checkpoint(settings: Performance, budgets: Runs, dim: int) -> int:
    stored = budgets.budget(dim).checkpoints
    chosen = stored[-1] if settings.checkpoint is None else count_at(settings.checkpoint, dim)
    if chosen not in stored:
        with at("performance.checkpoint"):
            raise unknown("checkpoint", chosen, stored)
    return chosen


def stage(layout: Layout, settings: Performance, budgets: Runs) -> Stage:
    checkpoints = {name: _checkpoint(settings, budgets, s.dim) for name, s in layout.shards.items()}
    matrix = Matrix(layout.algorithms, budgets.seed_list, checkpoints)
    return Stage(
        name="performance",
        description="Normalised precision and mean rank of every algorithm on every problem.",
        tables=(PERFORMANCE,),
        partitions=layout.partitions(),
        inputs=same_partition("problems", *map(runs.asset, layout.algorithms)),
        settings=lambda partition: {
            "checkpoint": checkpoints[partition],
            "floor": settings.floor,
            "aggregate": settings.aggregate,
            "algorithms": layout.algorithms,
        },
        compute=partial(_compute, matrix, settings),
        checks=(
            Check(
                "matrix_complete",
                "Every problem, algorithm and seed has exactly one run.",
                partial(matrix_complete, matrix),
            ),
            range_check(len(layout.algorithms)),
        ),
    )
