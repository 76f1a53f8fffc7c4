"""The assets `problems` and `published_optima`: a study's problems, their boxes and optima."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from affela_assets.assets.problems.kinds_table import PROBLEM_KINDS, kinds_row, kinds_tables
from affela_assets.core.errors import InputError
from affela_assets.core.places import at
from affela_assets.core.protocols import Problem
from affela_assets.core.records import ProblemSpec
from affela_assets.engine.job import Check, Output, Tables, Verdict, Work
from affela_assets.frame.layout import Shard
from affela_assets.frame.shard_job import ShardJob
from affela_assets.problems.kinds import from_cube, kinds_of, outputs_at, variable_kinds
from affela_assets.selection.families import family
from affela_assets.warehouse.partitions import Key
from affela_assets.warehouse.tables import BOOLEAN, DOUBLE, INTEGER, TEXT, VECTOR, Column, Table

PROBLEM_ID = Column("problem_id", TEXT, "The problem; a key of `problems`.")

PROBLEMS = Table(
    "problems",
    "One row per problem.",
    (
        Column("problem_id", TEXT, "Unique in the study."),
        Column("suite", TEXT, "The study's name for the suite that it comes from."),
        Column("dim", INTEGER, "Number of variables; 0 if an own table does not say."),
        Column("function_1", INTEGER, "The first, or only, function's number.", nullable=True),
        Column("function_2", INTEGER, "The second function of a combination.", nullable=True),
        Column("instance", INTEGER, "Instance number.", nullable=True),
        Column("alpha", DOUBLE, "Weight of function_1 in a combination.", nullable=True),
        Column("lower", VECTOR, "The box's lower corner.", nullable=True),
        Column("upper", VECTOR, "The box's upper corner.", nullable=True),
        Column("x_opt", VECTOR, "Where the optimum is, if known.", nullable=True),
        Column("f_opt", DOUBLE, "The optimal value, if known.", nullable=True),
        Column("f_at_x_opt", DOUBLE, "The objective evaluated at x_opt.", nullable=True),
        Column("formula", TEXT, "The objective as text, for generated functions.", nullable=True),
        Column("family", TEXT, "What grouped splits keep together; its own id, if nothing says."),
        Column("sealed", BOOLEAN, "Whether its suite keeps it for testing only."),
    ),
)


def spec_columns(shard: Shard, spec: ProblemSpec) -> dict[str, object]:
    """The columns of `problems` that a spec gives."""
    given = {name: getattr(spec, name) for name in ProblemSpec.__slots__}
    return given | {"suite": shard.suite, "family": family(spec), "sealed": shard.is_sealed(spec)}


def count_check(shard: Shard) -> Check:
    def test(work: Work, tables: Tables) -> Verdict:
        expected = [spec.problem_id for spec in shard.specs]
        found = tables["problems"]["problem_id"].to_pylist()
        return Verdict(
            sorted(found) == sorted(set(expected)),
            f"{len(found)} rows, {len(set(found) & set(expected))} of {len(expected)} expected ids",
        )

    return Check("problem_count", "Each expected problem, once.", test)


def optimum_reached(work: Work, tables: Tables) -> Verdict:
    known = [
        row
        for row in tables["problems"].to_pylist()
        if row["x_opt"] is not None and row["f_opt"] is not None
    ]
    for row in known:
        value, optimum = row["f_at_x_opt"], row["f_opt"]
        if value is None or abs(value - optimum) > 1e-8 * max(1.0, abs(optimum)):
            return Verdict(False, f"{row['problem_id']}: f(x_opt) is {value}, not {optimum}")
    return Verdict(True, f"{len(known)} known optima reached within 1e-8")


def noise_check(*shards: Shard) -> Check:
    """The bundled suites declare their noise, so only others' are evaluated."""

    def test(work: Work, tables: Tables) -> Verdict:
        from affela_assets.optimizers.noise import noise_found

        for shard in shards:
            own = shard.source and not shard.source.cls.__module__.startswith("affela_assets.")
            for spec in shard.specs if own else ():
                problem = shard.build(spec, any_kind=True)
                with at(shard.place(spec)):
                    if found := noise_found(problem):
                        return Verdict(False, f"{spec.problem_id} {found}")
        return Verdict(True, "no problem is noisy")

    return Check("not_noisy", "A point has the same value whenever it is evaluated.", test)


def problem_checks(shard: Shard, with_runs: bool = True) -> list[Check]:
    """Dagster declares checks for a whole asset, so logged problems have the same as built ones."""
    reached = Check("optimum_reached", "f(x_opt) equals f_opt, where known.", optimum_reached)
    return [count_check(shard), reached, *[noise_check(shard)] * with_runs]


@dataclass(frozen=True)
class ProblemsJob(ShardJob):
    with_runs: bool = False

    version = 1
    asset = "problems"
    not_fingerprinted = ("with_runs",)

    def description(self) -> str:
        return "The study's problems, with their boxes and optima."

    def tables(self) -> list[Table]:
        return [PROBLEMS, PROBLEM_KINDS]

    def reads(self) -> list[str]:
        return []

    def compute(self, work: Work) -> Output:
        rows, kinds = [], []
        for spec in self.shard.specs:
            rows.append(self._row(spec, problem := self.shard.build(spec, any_kind=True)))
            with at(self.shard.place(spec)):
                if own := kinds_of(problem):
                    centre = outputs_at(problem, from_cube(problem, np.full((1, spec.dim), 0.5)))
                    counts = centre.constraints, centre.residuals.shape[1], "noise" in own
                    kinds.append(kinds_row(spec.problem_id, variable_kinds(problem), *counts))
        return {"problems": PROBLEMS.from_rows(rows), **kinds_tables(kinds)}

    def _row(self, spec: ProblemSpec, problem: Problem) -> dict[str, object]:
        with at(self.shard.place(spec)):
            row = spec_columns(self.shard, spec) | {
                "lower": np.asarray(problem.lower, dtype=float),
                "upper": np.asarray(problem.upper, dtype=float),
                "f_opt": problem.f_opt,
                "formula": getattr(problem, "formula", None),
            }
            if problem.f_opt is not None and not np.isfinite(problem.f_opt):
                raise InputError(f"f_opt is {problem.f_opt}; if it is unknown, it must be None")
            if problem.x_opt is not None:
                row["x_opt"] = x_opt = np.asarray(problem.x_opt, dtype=float)
                row["f_at_x_opt"] = outputs_at(problem, x_opt[None]).y[0]
        return row

    def checks(self) -> list[Check]:
        return problem_checks(self.shard, self.with_runs)


PUBLISHED_OPTIMA = Table(
    "published_optima",
    "What precision is measured from where f_opt is unknown, unless a run finds a lower value.",
    (PROBLEM_ID, Column("value", DOUBLE, "The lowest value that has been published.")),
)


@dataclass(frozen=True)
class PublishedOptimaJob(ShardJob):
    version = 1
    asset = PUBLISHED_OPTIMA.name

    def settings(self) -> dict[str, object]:
        return super().settings() | {"values": self.shard.published_optima}

    def tables(self) -> list[Table]:
        return [PUBLISHED_OPTIMA]

    def compute(self, work: Work) -> Output:
        optima = self.shard.published_optima
        for name, value in optima.items():
            if not math.isfinite(value):
                raise InputError(f"{name}: its published optimum is {value}; give None if unknown")
        rows = [{"problem_id": name, "value": value} for name, value in optima.items()]
        return {PUBLISHED_OPTIMA.name: PUBLISHED_OPTIMA.from_rows(rows)}


def published_keys(shards: Iterable[Shard]) -> list[Key]:
    """The partitions that a job must read to measure these shards' runs from their optima."""
    return [Key(PUBLISHED_OPTIMA.name, shard.name) for shard in shards if shard.published_optima]
