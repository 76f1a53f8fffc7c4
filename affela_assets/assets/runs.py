"""The `runs_<algorithm>` assets: best-so-far values for every problem, seed and checkpoint."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow.compute as pc

from affela_assets.assets import wording
from affela_assets.assets.concept import Concept
from affela_assets.assets.layout import Layout
from affela_assets.assets.run_settings import NO_BUDGET, Engine, RunSettings
from affela_assets.assets.run_tables import ProblemRuns, run_tables, to_tables
from affela_assets.assets.scopes import known
from affela_assets.assets.shard_job import ShardJob
from affela_assets.assets.suites import ProblemKeys
from affela_assets.core.errors import InputError
from affela_assets.core.names import slug
from affela_assets.core.places import at
from affela_assets.core.protocols import Optimizer
from affela_assets.core.records import Budget
from affela_assets.engine.job import Check, Output, Tables, Verdict, Work
from affela_assets.studies.components import Component
from affela_assets.studies.keys import Entries, within_limit
from affela_assets.warehouse.tables import Table

MAX_EVALUATIONS = 10**14
MAX_ROWS = 10**9
MAX_ROWS_A_PARTITION = 10**8


class RunKeys(ProblemKeys):
    algorithms: Entries = {}  # noqa: RUF012
    runs: RunSettings | None = None


def asset(algorithm: str) -> str:
    return f"runs_{slug(algorithm)}"


def optimum_not_beaten(work: Work, tables: Tables) -> Verdict:
    lowest = tables["runs"].group_by("problem_id").aggregate([("best", "min")])
    optima = work.read("problems", ["problem_id", "f_opt"]).filter(pc.field("f_opt").is_valid())
    for row in optima.join(lowest, "problem_id").sort_by("best_min").to_pylist():
        if row["best_min"] < -1e-8 * max(1.0, abs(row["f_opt"])):
            found = f"a run came {-row['best_min']:.3g} below f_opt, {row['f_opt']}"
            return Verdict(False, f"{row['problem_id']}: {found}; correct it, or make it None")
    return Verdict(True, f"no run passed any of {len(optima)} known optima by more than 1e-8")


@dataclass(frozen=True)
class RunsJob(ShardJob):
    """An algorithm that plans by its budget is run anew to each of the checkpoints `ends`."""

    algorithm: Component
    engine: Engine
    budget: Budget
    seeds: tuple[int, ...]
    ends: tuple[int, ...] | None = None

    version = 1

    @property
    def asset(self) -> str:
        return asset(self.algorithm.name)

    def description(self) -> str:
        unit = "generations" if self.budget.generations else "evaluations"
        return (
            f"{wording.component(self.algorithm)} The best values that {self.algorithm.name} finds "
            f"in {len(self.seeds)} runs on each problem, of {self.budget.checkpoints[-1]:,} {unit} "
            f"at d = {self.shard.dim}."
        )

    def tables(self) -> list[Table]:
        return run_tables(self.budget.improvements)

    def numbers(self) -> int:
        return self.rows() + self.runs() * self.shard.dim * len(self.budgets())

    def runs(self) -> int:
        return len(self.shard.specs) * len(self.seeds)

    def rows(self) -> int:
        return self.runs() * len(self.budget.checkpoints)

    def budgets(self) -> list[Budget]:
        """Each checkpoint belongs to the shortest run that reaches it."""
        marks = self.budget.checkpoints
        return [
            replace(self.budget, checkpoints=tuple(m for m in marks if start < m <= end))
            for start, end in pairwise((0, *(self.ends or marks[-1:])))
        ]

    def compute(self, work: Work) -> Output:
        algorithm, parts = self.algorithm, []
        for spec in self.shard.specs:
            problem = self.shard.build(spec)
            with at(f"algorithm {algorithm.name!r} on problem {spec.problem_id!r}"):
                for budget in self.budgets():
                    traces = algorithm.instance.run(problem, budget, self.seeds)
                    shape = len(self.seeds), len(budget.checkpoints)
                    best, spent = (
                        np.broadcast_to(a, shape) for a in (traces.best, traces.evaluations)
                    )
                    traces = replace(traces, best=best, evaluations=spent)
                    parts.append(ProblemRuns(spec.problem_id, self.seeds, budget, traces))
        with at(f"algorithm {algorithm.name!r}"):
            return to_tables(algorithm.name, parts)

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
        same_run = (checkpoint[1:] > checkpoint[:-1]) & ~np.isin(checkpoint[:-1], self.ends or ())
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
        study, layout = self.study, self.layout
        if study.algorithms and not (study.runs or layout.runs):
            raise InputError("runs: the algorithms need a budget, such as {evaluations: 1000}")
        if study.runs and not study.runs.sizes() and not layout.runs:
            raise InputError(f"runs: {NO_BUDGET}")
        if study.algorithms and not layout.sources:
            raise InputError("problems: name a suite for the algorithms to run on")
        with at("runs.budgets"):
            for entry in study.runs.budgets if study.runs else ():
                known("suite", entry.suites, layout.suites)
        layout.algorithms += tuple(study.algorithms)
        layout.runs = layout.runs or (study.runs if study.algorithms else None)

    def jobs(self) -> list[RunsJob]:
        jobs = list(self._jobs(self.layout.runs)) if self.layout.runs else []
        rows = [job.rows() for job in jobs]
        spent = (job.runs() * b.checkpoints[-1] for job in jobs for b in job.budgets())
        with at("runs"):
            within_limit("evaluations in all", sum(spent), MAX_EVALUATIONS)
            within_limit("rows (runs × checkpoints)", sum(rows), MAX_ROWS)
        with at("problems_per_partition"):
            within_limit("rows of runs in one", max(rows, default=0), MAX_ROWS_A_PARTITION)
        return jobs

    def _jobs(self, settings: RunSettings) -> Iterator[RunsJob]:
        layout, seeds = self.layout, settings.seed_list
        traced = bool(settings.targets) or any(
            getattr(m.instance, "needs_improvements", False) for m in layout.measures.values()
        )
        with at("runs.checkpoints"):
            budgets = {
                (suite, dim): replace(settings.budget(dim, suite), improvements=traced)
                for suite, dim in layout.listing
            }
        for algorithm in algorithms(self.study, layout).values():
            with at(f"algorithms.{algorithm.name}"):
                algorithm.check_dimensions(layout.dimensions)
            engine = algorithm.options.get("engine", settings.engine)
            plans = getattr(algorithm.instance, "plans_by_budget", False)
            for shard in layout.buildable():
                budget, ends = (
                    budgets[shard.suite, shard.dim],
                    settings.ends(shard.dim, shard.suite),
                )
                reruns = ends if plans and len(ends) > 1 else None
                yield RunsJob(shard, algorithm, engine, budget, seeds, reruns)
