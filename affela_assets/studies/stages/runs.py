"""The `runs_<algorithm>` assets: best-so-far values for every problem, seed and checkpoint."""

from functools import partial

import numpy as np
import pyarrow as pa

from affela_assets.core.names import slug
from affela_assets.studies.schema import Runs
from affela_assets.studies.sections import Component, at
from affela_assets.studies.stage import Check, Stage, Tables, Verdict, Work, same_partition
from affela_assets.studies.stages.problems import PROBLEM_ID, Source
from affela_assets.warehouse.tables import DOUBLE, INTEGER, TEXT, Column, Table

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
)


def asset(algorithm: str) -> str:
    return f"runs_{slug(algorithm)}"


def _compute(source: Source, algorithm: Component, settings: Runs, work: Work) -> Tables:
    shard = source.shards[work.partition]
    budget, seeds = settings.budget(shard.dim), settings.seed_list
    shape = (len(shard.specs), len(seeds), len(budget.checkpoints))
    best, evaluations = np.empty(shape), np.empty(shape, dtype=np.int64)
    for row, (spec, problem) in enumerate(source.problems(work.partition)):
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
    return {"runs": RUNS.conform(columns)}


def budget_kept(generations: bool, work: Work, tables: Tables) -> Verdict:
    order = ["problem_id", "seed", "checkpoint"]
    runs = tables["runs"].sort_by([(name, "ascending") for name in order])
    checkpoint, spent, best = (runs[c].to_numpy() for c in ("checkpoint", "evaluations", "best"))
    same_run = checkpoint[1:] > checkpoint[:-1]
    faults = {
        "spent nothing": spent < 1,
        "spent more than their checkpoint": (spent > checkpoint) & (not generations),
        "spent less than at an earlier checkpoint": same_run & (spent[1:] < spent[:-1]),
        "lost an earlier best value": same_run & (best[1:] > best[:-1]),
    }
    found = [f"{rows.sum()} rows {fault}" for fault, rows in faults.items() if rows.any()]
    return Verdict(not found, "; ".join(found) or f"at most {spent.max()} evaluations a run")


def stage(source: Source, algorithm: Component, settings: Runs) -> Stage:
    return Stage(
        name=asset(algorithm.name),
        description=f"Runs of {algorithm.name} ({algorithm.kind}) on every problem and seed.",
        tables=(RUNS,),
        partitions=tuple(source.shards),
        inputs=same_partition("problems"),
        settings=lambda partition: {
            **algorithm.settings,
            "name": algorithm.name,
            "engine": algorithm.options.get("engine", settings.engine),
            "budget": settings.budget(source.shards[partition].dim),
            "seeds": settings.seed_list,
        },
        compute=partial(_compute, source, algorithm, settings),
        checks=(
            Check(
                "budget_kept",
                "No run overspends, and its best value never gets worse.",
                partial(budget_kept, settings.generations is not None),
            ),
        ),
    )
