"""The `problems` asset: which problems a study has, with their boxes and optima."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import partial

import numpy as np

from affela_assets.core.errors import InputError
from affela_assets.core.protocols import Problem
from affela_assets.core.records import Floats, ProblemSpec
from affela_assets.studies.fingerprints import digest
from affela_assets.studies.layout import Shard
from affela_assets.studies.sections import Component, at
from affela_assets.studies.stage import Check, Stage, Tables, Verdict, Work
from affela_assets.warehouse.tables import DOUBLE, INTEGER, TEXT, VECTOR, Column, Table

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
    ),
)


@dataclass(frozen=True)
class Source:
    """Builds the problems of any partition. Stages bind it, and so can be sent to a cluster."""

    suites: Mapping[str, Component]
    shards: Mapping[str, Shard]

    def problems(self, partition: str) -> Iterator[tuple[ProblemSpec, Problem]]:
        shard = self.shards[partition]
        for spec in shard.specs:
            yield spec, self.build(shard, spec)

    def build(self, shard: Shard, spec: ProblemSpec) -> Problem:
        with at(f"suite {shard.suite!r} on problem {spec.problem_id!r}"):
            return self.suites[shard.suite].instance.build(spec)


def evaluate(shard: Shard, spec: ProblemSpec, problem: Problem, X: Floats) -> Floats:
    with at(f"suite {shard.suite!r} on problem {spec.problem_id!r}"):
        y = np.asarray(problem(X.copy()), dtype=float)
        if y.shape != (len(X),):
            raise InputError(f"returned shape {y.shape} for {len(X)} points")
        return y


def identity(shard: Shard, spec: ProblemSpec) -> dict[str, object]:
    """The columns of `problems` that a spec gives."""
    return {"suite": shard.suite} | {
        name: getattr(spec, name) for name in ProblemSpec.__slots__[:6]
    }


def _compute(source: Source, work: Work) -> Tables:
    shard, rows = source.shards[work.partition], []
    for spec, problem in source.problems(work.partition):
        row = identity(shard, spec) | {
            "lower": np.asarray(problem.lower, dtype=float),
            "upper": np.asarray(problem.upper, dtype=float),
            "f_opt": problem.f_opt,
            "formula": getattr(problem, "formula", None),
        }
        if problem.x_opt is not None:
            row["x_opt"] = x_opt = np.asarray(problem.x_opt, dtype=float)
            row["f_at_x_opt"] = evaluate(shard, spec, problem, x_opt[None])[0]
        rows.append(row)
    return {"problems": PROBLEMS.from_rows(rows)}


def problem_count(shards: Mapping[str, Shard], work: Work, tables: Tables) -> Verdict:
    expected = [spec.problem_id for spec in shards[work.partition].specs]
    found = tables["problems"]["problem_id"].to_pylist()
    return Verdict(
        sorted(found) == sorted(set(expected)),
        f"{len(found)} rows, {len(set(found) & set(expected))} of {len(expected)} expected ids",
    )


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


def count_check(shards: Mapping[str, Shard]) -> Check:
    return Check("problem_count", "Each expected problem, once.", partial(problem_count, shards))


def stage(source: Source) -> Stage:
    def settings(partition: str) -> object:
        shard = source.shards[partition]
        specs = [list(identity(shard, spec).values()) for spec in shard.specs]
        return {"suite": source.suites[shard.suite].settings, "problems": digest(specs)}

    return Stage(
        name="problems",
        description="The study's problems, with their boxes and optima.",
        tables=(PROBLEMS,),
        partitions=tuple(source.shards),
        inputs=lambda partition: (),
        settings=settings,
        compute=partial(_compute, source),
        checks=(
            count_check(source.shards),
            Check("optimum_reached", "f(x_opt) equals f_opt, where known.", optimum_reached),
        ),
    )
