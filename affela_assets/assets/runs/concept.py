"""From the sections `algorithms` and `runs` to their jobs."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from affela_assets.assets.problems.concept import without_shared
from affela_assets.assets.runs.jobs.agreement import (
    MOST_EVALUATIONS,
    MOST_GENERATIONS,
    PROBLEMS,
    AgreementJob,
)
from affela_assets.assets.runs.jobs.runs import RunsJob
from affela_assets.assets.runs.keys import AgreementKeys, OnlyKeys, RunKeys, WorkaroundKeys
from affela_assets.core.errors import InputError
from affela_assets.core.places import at
from affela_assets.core.protocols import Optimizer
from affela_assets.core.records import Budget
from affela_assets.frame.concept import Concept
from affela_assets.frame.layout import Layout, Shard
from affela_assets.frame.run_settings import NO_BUDGET, Reach, RunSettings
from affela_assets.frame.scopes import known
from affela_assets.studies.components import Component, releases
from affela_assets.studies.keys import within_limit

MAX_EVALUATIONS = 10**14
MAX_ROWS = 10**9
MAX_ROWS_A_PARTITION = 10**8


def _entry(name: str, given: dict[str, Any]) -> tuple[dict[str, Any], Reach, tuple[str, ...]]:
    """An algorithm's own options, where it runs, and its workarounds."""
    with at(f"algorithms.{name}"):
        options, reach = without_shared(OnlyKeys, "optimizer", name, given)
        options, workarounds = without_shared(WorkaroundKeys, "optimizer", name, options)
    return options, reach or Reach(), tuple(sorted(set(workarounds)))


def built_algorithms(study: RunKeys, layout: Layout) -> dict[str, Component]:
    """The entries of `algorithms`, built."""

    def build(kind: str, options: dict[str, Any]) -> Optimizer:
        from affela_assets.optimizers.api import make_optimizer

        engine = options.pop("engine", study.runs.engine if study.runs else "native")
        return make_optimizer(kind, options, engine)

    entries = {name: _entry(name, given)[0] for name, given in study.algorithms.items()}
    return layout.components("optimizer", "algorithms", entries, build)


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
        for name, given in study.algorithms.items():
            layout.reach[name] = _entry(name, given)[1]
            with at(f"algorithms.{name}.only"):
                known("suite", layout.reach[name].suites, layout.suites)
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
        for shard in layout.buildable():
            if layout.algorithms and not layout.portfolio(
                [shard], settings.ends(shard.dim, shard.suite)[-1]
            ):
                raise InputError(f"algorithms: none runs on {shard.suite!r} to its largest budget")
        for name, algorithm in built_algorithms(self.study, layout).items():
            _, reach, workarounds = _entry(name, self.study.algorithms[name])
            shards = [s for s in layout.buildable() if reach.covers(s.suite, s.dim)]
            with at(f"algorithms.{name}"):
                algorithm.check_dimensions({shard.dim for shard in shards})
                _refuse_unfit(algorithm, workarounds, shards)
            engine = algorithm.options.get("engine", settings.engine)
            plans = getattr(algorithm.instance, "plans_by_budget", False)
            for shard in shards:
                budget, suite, dim = budgets[shard.suite, shard.dim], shard.suite, shard.dim
                if not reach.covers(suite, dim, shared := settings.ends(dim)[-1]):
                    raise InputError(
                        f"algorithms.{name}.only.up_to: must reach {shared:,}, "
                        "the budget of every suite"
                    )
                ends = tuple(e for e in settings.ends(dim, suite) if reach.covers(suite, dim, e))
                budget = replace(
                    budget, checkpoints=tuple(m for m in budget.checkpoints if m <= ends[-1])
                )
                reruns = ends if plans and len(ends) > 1 else None
                yield RunsJob(shard, algorithm, engine, budget, seeds, reruns, workarounds or None)


def _refuse_unfit(algorithm: Component, workarounds: tuple[str, ...], shards: list[Shard]) -> None:
    """A suite that does not state its problems' kinds is refused at its first run."""
    from affela_assets.optimizers.handling import refuse_unhandled

    for shard in shards:
        for kinds, problem_id in shard.stated_kinds.items():
            place = f"the problem {problem_id!r} of {shard.suite!r}"
            refuse_unhandled(algorithm.instance, workarounds, kinds, place)


class EngineAgreement(Concept[AgreementKeys]):
    keys = AgreementKeys

    def jobs(self) -> Iterator[AgreementJob]:
        settings = self.layout.runs
        if not (self.study.checks.agreement and settings and self.study.algorithms):
            return
        from affela_assets.optimizers.twins import twin_of

        dim = min(shard.dim for shard in self.layout.buildable())
        full = settings.budget(dim)
        most = MOST_GENERATIONS if full.generations else MOST_EVALUATIONS
        budget, picks = (
            Budget((min(most, full.checkpoints[-1]),), full.generations),
            self._picks(dim),
        )
        for algorithm in built_algorithms(self.study, self.layout).values():
            engine = algorithm.options.get("engine", settings.engine)
            if engine == "native" and (twin := twin_of(algorithm.kind)):
                yield AgreementJob(algorithm, picks, budget, releases(twin.libraries))

    def _picks(self, dim: int) -> tuple[Shard, ...]:
        """Problems spread over those of one dimension."""
        listed = [(s, spec) for s in self.layout.buildable() if s.dim == dim for spec in s.specs]
        spread = np.unique(((np.arange(PROBLEMS) + 0.5) * len(listed) / PROBLEMS).astype(int))
        return tuple(replace(listed[i][0], specs=(listed[i][1],)) for i in spread)
