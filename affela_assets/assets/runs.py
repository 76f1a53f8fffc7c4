"""The `runs_<algorithm>` assets: best-so-far values for every problem, seed and checkpoint."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated, Any, Literal, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pydantic import AfterValidator, Field, model_validator

from affela_assets.assets.concept import Concept
from affela_assets.assets.layout import Layout
from affela_assets.assets.problems import PROBLEM_ID
from affela_assets.assets.shard_job import ShardJob
from affela_assets.assets.suites import ProblemKeys
from affela_assets.core.errors import InputError
from affela_assets.core.names import slug
from affela_assets.core.places import at
from affela_assets.core.protocols import Optimizer
from affela_assets.core.records import Budget
from affela_assets.core.sizes import size_at
from affela_assets.engine.job import Check, Output, Tables, Verdict, Work
from affela_assets.studies.components import Component
from affela_assets.studies.keys import Count, Entries, Section, distinct, within_limit
from affela_assets.warehouse.tables import DOUBLE, INTEGER, TEXT, Column, Table

MAX_EVALUATIONS = 10**14
MAX_ROWS = 10**9
MAX_ROWS_A_PARTITION = 10**8

ALGORITHM = Column("algorithm", TEXT, "The study's name for the algorithm.")

RUNS = Table(
    "runs",
    "One row per problem, algorithm, seed and checkpoint.",
    (
        PROBLEM_ID,
        ALGORITHM,
        Column("seed", INTEGER, "The run's seed; one seed gives every algorithm the same start."),
        Column("checkpoint", INTEGER, "The budget so far, in the study's unit."),
        Column("evaluations", INTEGER, "Evaluations spent by then; fewer if the run stopped."),
        Column("best", DOUBLE, "The best f − f_opt so far; the best f if f_opt is unknown."),
    ),
    bulky=True,
)

Seed = Annotated[int, Field(ge=0, lt=2**63)]
Engine = Literal["native", "pymoo"]


class RunSettings(Section):
    evaluations: Count | None = None
    generations: Annotated[int, Field(ge=1, le=10**7)] | None = None
    checkpoints: tuple[Count, ...] = ()
    seeds: (
        Annotated[int, Field(ge=1, le=10_000)]
        | Annotated[
            tuple[Seed, ...], Field(min_length=1, max_length=10_000), AfterValidator(distinct)
        ]
    ) = 5
    engine: Engine = "native"

    @model_validator(mode="after")
    def _one_budget(self) -> Self:
        if (self.evaluations is None) == (self.generations is None):
            raise InputError("give the budget as either evaluations or generations")
        return self

    @property
    def seed_list(self) -> tuple[int, ...]:
        return tuple(range(self.seeds)) if isinstance(self.seeds, int) else self.seeds

    def budget(self, dim: int) -> Budget:
        last = size_at(self.evaluations or self.generations or 0, dim)
        checkpoints = {size_at(checkpoint, dim) for checkpoint in self.checkpoints}
        if max(checkpoints, default=0) > last:
            raise InputError(f"checkpoint {max(checkpoints)} lies past the budget of {last}")
        return Budget(tuple(sorted(checkpoints | {last})), self.generations is not None)


class RunKeys(ProblemKeys):
    algorithms: Entries = {}  # noqa: RUF012
    runs: RunSettings | None = None


def asset(algorithm: str) -> str:
    return f"runs_{slug(algorithm)}"


def optimum_not_beaten(work: Work, tables: Tables) -> Verdict:
    lowest = tables["runs"].group_by("problem_id").aggregate([("best", "min")])
    known = work.read("problems", ["problem_id", "f_opt"]).filter(pc.field("f_opt").is_valid())
    for row in known.join(lowest, "problem_id").sort_by("best_min").to_pylist():
        if row["best_min"] < -1e-8 * max(1.0, abs(row["f_opt"])):
            found = f"a run came {-row['best_min']:.3g} below f_opt, {row['f_opt']}"
            return Verdict(False, f"{row['problem_id']}: {found}; correct it, or make it None")
    return Verdict(True, f"no run passed any of {len(known)} known optima by more than 1e-8")


@dataclass(frozen=True)
class RunsJob(ShardJob):
    algorithm: Component
    engine: Engine
    budget: Budget
    seeds: tuple[int, ...]

    version = 1

    @property
    def asset(self) -> str:
        return asset(self.algorithm.name)

    def description(self) -> str:
        return f"Runs of {self.algorithm.name} ({self.algorithm.kind}) on every problem and seed."

    def tables(self) -> list[Table]:
        return [RUNS]

    def numbers(self) -> int:
        return len(self.shard.specs) * len(self.seeds) * len(self.budget.checkpoints)

    def compute(self, work: Work) -> Output:
        shard, algorithm, budget, seeds = self.shard, self.algorithm, self.budget, self.seeds
        shape = (len(shard.specs), len(seeds), len(budget.checkpoints))
        best, evaluations = np.empty(shape), np.empty(shape, dtype=np.int64)
        for row, spec in enumerate(shard.specs):
            problem = shard.build(spec)
            with at(f"algorithm {algorithm.name!r} on problem {spec.problem_id!r}"):
                traces = algorithm.instance.run(problem, budget, seeds)
                best[row], evaluations[row] = traces.best, traces.evaluations
        problem_at, seed_at, checkpoint_at = np.indices(shape).reshape(3, -1)
        columns = {
            "problem_id": pa.array([spec.problem_id for spec in shard.specs]).take(problem_at),
            "algorithm": pa.repeat(algorithm.name, best.size),
            "seed": np.array(seeds)[seed_at],
            "checkpoint": np.array(budget.checkpoints)[checkpoint_at],
            "evaluations": evaluations.ravel(),
            "best": best.ravel(),
        }
        return {"runs": columns}

    def checks(self) -> list[Check]:
        kept = "No run overspends, and its best value never gets worse."
        return [
            Check("budget_kept", kept, self._budget_kept),
            Check("optimum_not_beaten", "No run finds a value below f_opt.", optimum_not_beaten),
        ]

    def _budget_kept(self, work: Work, tables: Tables) -> Verdict:
        order = ["problem_id", "seed", "checkpoint"]
        runs = tables["runs"].sort_by([(name, "ascending") for name in order])
        checkpoint, spent, best = (
            runs[c].to_numpy() for c in ("checkpoint", "evaluations", "best")
        )
        same_run = checkpoint[1:] > checkpoint[:-1]
        faults = {
            "spent nothing": spent < 1,
            "spent more than their checkpoint": (spent > checkpoint)
            & (not self.budget.generations),
            "spent less than at an earlier checkpoint": same_run & (spent[1:] < spent[:-1]),
            "lost an earlier best value": same_run & (best[1:] > best[:-1]),
        }
        found = [f"{rows.sum()} rows {fault}" for fault, rows in faults.items() if rows.any()]
        return Verdict(not found, "; ".join(found) or f"at most {spent.max()} evaluations a run")


def algorithms(study: RunKeys, layout: Layout) -> dict[str, Component]:
    """The entries of `algorithms`, built."""

    def build(kind: str, options: dict[str, Any]) -> Optimizer:
        from affela_assets.optimizers.api import make_optimizer

        engine = options.pop("engine", study.runs.engine if study.runs else "native")
        return make_optimizer(kind, options, engine)

    return layout.components("optimizer", "algorithms", study.algorithms, build)


class Runs(Concept[RunKeys]):
    keys = RunKeys

    def declare(self) -> None:
        if self.study.algorithms and self.study.runs is None:
            raise InputError("runs: the algorithms need a budget, such as {evaluations: 1000}")
        if self.study.algorithms and not self.layout.sources:
            raise InputError("problems: name a suite for the algorithms to run on")
        self.layout.algorithms += tuple(self.study.algorithms)

    def jobs(self) -> list[RunsJob]:
        jobs = list(self._jobs(self.study.runs)) if self.study.runs else []
        rows = [job.numbers() for job in jobs]
        spent = (len(j.shard.specs) * len(j.seeds) * j.budget.checkpoints[-1] for j in jobs)
        with at("runs"):
            within_limit("evaluations in all", sum(spent), MAX_EVALUATIONS)
            within_limit("rows (runs × checkpoints)", sum(rows), MAX_ROWS)
        with at("problems_per_partition"):
            within_limit("rows of runs in one", max(rows, default=0), MAX_ROWS_A_PARTITION)
        return jobs

    def _jobs(self, settings: RunSettings) -> Iterator[RunsJob]:
        with at("runs.checkpoints"):
            budgets = {dim: settings.budget(dim) for dim in self.layout.dimensions}
        seeds = settings.seed_list
        for algorithm in algorithms(self.study, self.layout).values():
            with at(f"algorithms.{algorithm.name}"):
                algorithm.check_dimensions(budgets)
            engine = algorithm.options.get("engine", settings.engine)
            for shard in self.layout.buildable():
                yield RunsJob(shard, algorithm, engine, budgets[shard.dim], seeds)
