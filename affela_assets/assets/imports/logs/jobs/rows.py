"""Logged runs as the rows of `problems`, `runs_<algorithm>` and `performance`."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from affela_assets.assets.imports.logs.files import Logs
from affela_assets.assets.problems.jobs import PROBLEMS, spec_columns
from affela_assets.assets.runs.jobs.tables import ProblemRuns, stored_rows
from affela_assets.core.records import Budget, Improvements, Traces
from affela_assets.engine.job import Tables
from affela_assets.formats.logs import LoggedRun
from affela_assets.frame.layout import Shard
from affela_assets.frame.run_settings import RunSettings
from affela_assets.measures.anytime import best_so_far


def logged_problem_rows(logs: Logs, shard: Shard) -> Tables:
    """A function that is logged as f − f_opt has its optimum at 0."""
    rows = [
        spec_columns(shard, spec)
        | {"f_opt": 0.0 if logs.problems[spec.problem_id].precision else None}
        for spec in shard.specs
    ]
    return {"problems": PROBLEMS.from_rows(rows)}


def logged_run_rows(
    algorithm: str, logged: Mapping[str, Sequence[LoggedRun]], settings: RunSettings, shard: Shard
) -> Tables:
    """A problem's runs get the seeds 0, 1, 2 and so on."""
    budget, parts = replace(settings.budget(shard.dim, shard.suite), improvements=True), []
    for spec in shard.specs:
        own = logged[spec.problem_id]
        parts.append(ProblemRuns(spec.problem_id, range(len(own)), budget, _traces(own, budget)))
    return stored_rows(algorithm, parts)


def _traces(logged: Sequence[LoggedRun], budget: Budget) -> Traces:
    """Cut at the budget. A best point that was found later is left out."""
    marks, x = np.array(budget.checkpoints), np.full((len(logged), logged[0].problem.dim), np.nan)
    for row, own in enumerate(logged):
        if own.x is not None and own.evaluations.max(initial=0) <= marks[-1]:
            x[row] = own.x
    run = np.repeat(np.arange(len(logged)), [len(own.best) for own in logged])
    evaluations = np.concatenate([own.evaluations for own in logged])
    best, kept = np.concatenate([own.best for own in logged]), evaluations <= marks[-1]
    steps = Improvements(run[kept], evaluations[kept], best[kept])
    spent = np.minimum.outer([own.spent for own in logged], marks)
    return Traces(best_so_far(steps, len(logged), marks), spent, x, steps)
