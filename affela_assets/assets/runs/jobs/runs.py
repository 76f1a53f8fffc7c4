"""The `runs_<algorithm>` assets: best-so-far values for every problem, seed and checkpoint."""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from affela_assets.assets.problems.kinds_table import read_kinds
from affela_assets.assets.runs.jobs.tables import ProblemRuns, run_tables, stored_rows
from affela_assets.core.names import slug
from affela_assets.core.places import at
from affela_assets.core.records import Budget
from affela_assets.engine.job import Check, Output, Tables, Verdict, Work
from affela_assets.frame import wording
from affela_assets.frame.run_settings import Engine
from affela_assets.frame.shard_job import ShardJob
from affela_assets.studies.components import Component
from affela_assets.warehouse.tables import Table


def runs_asset(algorithm: str) -> str:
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
    workarounds: tuple[str, ...] | None = None

    version = 1

    @property
    def asset(self) -> str:
        return runs_asset(self.algorithm.name)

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
        from affela_assets.optimizers.handling import run_on

        algorithm, parts, accepted = self.algorithm, [], self.workarounds or ()
        for spec in self.shard.specs:
            problem = self.shard.build(spec, any_kind=True)
            with at(f"algorithm {algorithm.name!r} on problem {spec.problem_id!r}"):
                for budget in self.budgets():
                    traces = run_on(algorithm.instance, problem, budget, self.seeds, accepted)
                    shape = len(self.seeds), len(budget.checkpoints)
                    best = np.broadcast_to(traces.best, shape)
                    spent = np.broadcast_to(traces.evaluations, shape)
                    traces = replace(traces, best=best, evaluations=spent)
                    parts.append(ProblemRuns(spec.problem_id, self.seeds, budget, traces))
        with at(f"algorithm {algorithm.name!r}"):
            return stored_rows(algorithm.name, parts)

    def checks(self) -> list[Check]:
        kept = "No run overspends, and only under noise can its best value get worse."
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
        noisy = [name for name, row in read_kinds(work).items() if row["noisy"]]
        exact = ~pc.is_in(runs["problem_id"], pa.array(noisy, pa.string())).to_numpy()[1:]
        faults = {
            "spent nothing": spent < 1,
            "spent more than their checkpoint": (spent > checkpoint)
            & (not self.budget.generations),
            "spent less than at an earlier checkpoint": same_run & (spent[1:] < spent[:-1]),
            "lost an earlier best value": same_run & exact & (best[1:] > best[:-1]),
        }
        found = [f"{rows.sum()} rows {fault}" for fault, rows in faults.items() if rows.any()]
        return Verdict(not found, "; ".join(found) or f"at most {spent.max()} evaluations a run")
