"""The tables of a `runs_<algorithm>` asset: writing them, and reading a portfolio's as arrays."""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from affela_assets.assets.problems.jobs import PROBLEM_ID, PUBLISHED_OPTIMA
from affela_assets.core.errors import InputError
from affela_assets.core.records import Budget, Floats, Improvements, Ints, Traces
from affela_assets.engine.job import Tables, Work
from affela_assets.frame.scopes import positions
from affela_assets.measures.measure import PortfolioRuns
from affela_assets.warehouse.tables import DOUBLE, INTEGER, TEXT, VECTOR, Column, Table

ALGORITHM = Column("algorithm", TEXT, "The study's name for the algorithm.")
SEED = Column("seed", INTEGER, "The run's seed; one seed gives every algorithm the same start.")
_END = Column("checkpoint", INTEGER, "The run's budget, in the study's unit.")

RUNS = Table(
    "runs",
    "One row per problem, algorithm, seed and checkpoint.",
    (
        PROBLEM_ID,
        ALGORITHM,
        SEED,
        Column("checkpoint", INTEGER, "The budget so far, in the study's unit."),
        Column("evaluations", INTEGER, "Evaluations spent by then; fewer if the run stopped."),
        Column("best", DOUBLE, "The best f − f_opt so far; the best f if f_opt is unknown."),
    ),
    bulky=True,
)
BEST_POINTS = Table(
    "best_points",
    "The best point of each run.",
    (
        PROBLEM_ID,
        ALGORITHM,
        SEED,
        _END,
        Column("best", DOUBLE, "Its f − f_opt; its f if f_opt is unknown."),
        Column("x", VECTOR, "The point; NULL if the algorithm or its log gives none.", True),
    ),
    bulky=True,
)
IMPROVEMENTS = Table(
    "improvements",
    "Each run's whole trace: every evaluation that lowered its best value.",
    (
        PROBLEM_ID,
        ALGORITHM,
        SEED,
        _END,
        Column("evaluations", pa.list_(INTEGER), "Their numbers, from 1."),
        Column("best", VECTOR, "Their f − f_opt; their f if f_opt is unknown."),
    ),
    bulky=True,
)
VIOLATIONS = Table(
    "violations",
    "The rows of `runs` whose answer is infeasible, and whose `best` is therefore infinite.",
    (
        PROBLEM_ID,
        ALGORITHM,
        SEED,
        Column("checkpoint", INTEGER, "The budget so far, in the study's unit."),
        Column("violation", DOUBLE, "By how much the least infeasible point misses a constraint."),
    ),
    bulky=True,
    optional=True,
)


def run_tables(improvements: bool) -> list[Table]:
    return [RUNS, BEST_POINTS, *[IMPROVEMENTS] * improvements, VIOLATIONS]


@dataclass(frozen=True)
class ProblemRuns:
    """One algorithm's runs on one problem, to one budget. NaN in `traces.x` means no point."""

    problem_id: str
    seeds: Sequence[int]
    budget: Budget
    traces: Traces


def stored_rows(algorithm: str, parts: Sequence[ProblemRuns]) -> Tables:
    def keys(repeats: Sequence[int]) -> dict[str, object]:
        rows = [len(part.seeds) * n for part, n in zip(parts, repeats, strict=True)]
        problem = np.repeat(np.arange(len(parts)), rows)
        seeds = [np.repeat(part.seeds, n) for part, n in zip(parts, repeats, strict=True)]
        return {
            "problem_id": pa.array([part.problem_id for part in parts]).take(problem),
            "algorithm": pa.repeat(algorithm, len(problem)),
            "seed": np.concatenate(seeds),
        }

    runs = keys([len(part.budget.checkpoints) for part in parts]) | {
        "checkpoint": np.concatenate([np.tile(p.budget.checkpoints, len(p.seeds)) for p in parts]),
        "evaluations": np.concatenate([part.traces.evaluations.ravel() for part in parts]),
        "best": np.concatenate([part.traces.best.ravel() for part in parts]),
    }
    ends = keys([1] * len(parts))
    ends["checkpoint"] = [part.budget.checkpoints[-1] for part in parts for _ in part.seeds]
    points = {
        "best": np.concatenate([part.traces.best[:, -1] for part in parts]),
        "x": pa.concat_arrays([_points(part) for part in parts]),
    }
    tables = {RUNS.name: RUNS.conform(runs), BEST_POINTS.name: BEST_POINTS.conform(ends | points)}
    violation = np.concatenate([_violations(part.traces).ravel() for part in parts])
    if violation.any():
        rows = tables[RUNS.name].select(VIOLATIONS.schema.names[:-1])
        tables[VIOLATIONS.name] = rows.append_column("violation", [violation]).filter(violation > 0)
    if parts[0].budget.improvements:
        lists = pa.concat_tables(map(_improvements, parts))
        traces = {name: lists[name] for name in lists.column_names}
        tables[IMPROVEMENTS.name] = IMPROVEMENTS.conform(ends | traces)
    return tables


def _violations(traces: Traces) -> Floats:
    return np.zeros(traces.best.shape) if traces.violation is None else traces.violation


def _points(part: ProblemRuns) -> pa.Array:
    if part.traces.x is None:
        return pa.nulls(len(part.seeds), VECTOR)
    x = np.asarray(part.traces.x, float)
    offsets, missing = np.arange(len(x) + 1) * x.shape[1], pa.array(np.isnan(x).any(axis=1))
    return pa.ListArray.from_arrays(offsets, x.ravel(), mask=missing)


def _improvements(part: ProblemRuns) -> pa.Table:
    if (steps := part.traces.improvements) is None:
        raise InputError(
            "hitting times need every improvement, and its `run` returned none: fill "
            "`Traces.improvements` when `budget.improvements` is set"
        )
    offsets = np.searchsorted(steps.run, np.arange(len(part.seeds) + 1))
    columns = {"evaluations": steps.evaluations.astype(np.int64), "best": steps.best.astype(float)}
    return pa.table({name: pa.ListArray.from_arrays(offsets, v) for name, v in columns.items()})


class StoredRuns:
    """The runs among a job's inputs, as `[problem, algorithm, seed]` in the order given here."""

    def __init__(self, work: Work, algorithms: Sequence[str]) -> None:
        self._work, self._runs = work, work.read(RUNS.name)
        problems = work.read("problems", ["problem_id", "f_opt"])
        self.ids: list[str] = problems["problem_id"].to_pylist()
        self.algorithms, self.seeds = algorithms, np.unique(self._runs["seed"])
        self._known = problems["f_opt"].is_valid().to_numpy()
        lowest = np.full(len(self.ids), np.inf)
        if PUBLISHED_OPTIMA.name in work.tables():
            published = work.read(PUBLISHED_OPTIMA.name)
            lowest[positions(published["problem_id"], self.ids)] = published["value"].to_numpy()
        problem = positions(self._runs["problem_id"], self.ids)
        np.minimum.at(lowest, problem, self._runs["best"].to_numpy())
        self._optimum = np.where(self._known, 0.0, lowest)

    def at(self, checkpoint: int, improvements: bool = False) -> PortfolioRuns:
        """An unknown optimum is the lowest value published, or found by any run at any time."""
        rows = self._runs.filter(pc.equal(self._runs["checkpoint"], checkpoint))
        best, spent = np.full(self._shape, np.inf), np.zeros(self._shape, np.int64)
        cells = self._cells(rows)
        best.flat[cells], spent.flat[cells] = (
            rows["best"].to_numpy(),
            rows["evaluations"].to_numpy(),
        )
        runs = PortfolioRuns(best, spent, checkpoint, self._known, self._optimum)
        runs = replace(runs, violation=self.violations(checkpoint))
        return replace(runs, improvements=self._steps(checkpoint, spent)) if improvements else runs

    def violations(self, checkpoint: int) -> Floats | None:
        """None if every run is feasible."""
        if VIOLATIONS.name not in self._work.tables():
            return None
        rows, found = self._work.read(VIOLATIONS.name), np.zeros(self._shape)
        rows = rows.filter(pc.equal(rows["checkpoint"], checkpoint))
        found.flat[self._cells(rows)] = rows["violation"].to_numpy()
        return found

    def reaching(self, checkpoint: int) -> "StoredRuns":
        """Those of the algorithms that were run so far. All runs still decide the optimum."""
        ran = self._runs.filter(pc.equal(self._runs["checkpoint"], checkpoint))["algorithm"]
        names, some = set(ran.unique().to_pylist()), copy(self)
        some.algorithms = [name for name in self.algorithms if name in names]
        return some

    @property
    def _shape(self) -> tuple[int, int, int]:
        return len(self.ids), len(self.algorithms), len(self.seeds)

    def labels(self, cells: Sequence[Ints]) -> dict[str, object]:
        """The columns `problem_id`, `algorithm` and, for a third axis, `seed`."""
        axes = {"problem_id": self.ids, "algorithm": self.algorithms, "seed": self.seeds}
        pairs = zip(axes.items(), cells, strict=False)
        return {name: pa.array(axis).take(at) for (name, axis), at in pairs}

    def _cells(self, rows: pa.Table) -> Ints:
        problem = positions(rows["problem_id"], self.ids)
        algorithm = positions(rows["algorithm"], self.algorithms)
        seed = np.searchsorted(self.seeds, rows["seed"].to_numpy())
        return np.ravel_multi_index((problem, algorithm, seed), self._shape)

    def _steps(self, checkpoint: int, spent: Ints) -> Improvements:
        """Those of the shortest runs that reach the checkpoint."""
        rows = self._work.read(IMPROVEMENTS.name)
        rows = rows.filter(pc.field("algorithm").isin(self.algorithms))
        ends, cells = rows["checkpoint"].to_numpy(), self._cells(rows)
        order = np.lexsort((ends, cells))
        order = order[ends[order] >= checkpoint]
        runs, first = np.unique(cells[order], return_index=True)
        rows = rows.take(order[first])
        run = np.repeat(runs, pc.list_value_length(rows["best"]).to_numpy())
        evaluations, best = (pc.list_flatten(rows[c]).to_numpy() for c in ("evaluations", "best"))
        kept = evaluations <= spent.ravel()[run]
        return Improvements(run[kept], evaluations[kept], best[kept])
