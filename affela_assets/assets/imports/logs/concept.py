"""`tables.iohprofiler` and `tables.coco`: logged runs beside, or in place of, the study's own."""

import warnings
from collections.abc import Collection, Iterator
from functools import partial

from affela_assets.assets.imports.keys import OwnTableKeys
from affela_assets.assets.imports.logs import files
from affela_assets.assets.imports.logs.jobs import rows
from affela_assets.assets.imports.logs.jobs.budgets import settings_for
from affela_assets.assets.imports.tables.files import narrowed
from affela_assets.assets.imports.tables.jobs import OwnRowsJob
from affela_assets.assets.performance.jobs.performance import ScoringJob
from affela_assets.assets.problems.jobs import PROBLEMS, problem_checks
from affela_assets.assets.runs.jobs.runs import runs_asset
from affela_assets.assets.runs.jobs.tables import run_tables
from affela_assets.core.errors import InputError
from affela_assets.core.places import at
from affela_assets.core.records import ProblemSpec
from affela_assets.engine.job import Job
from affela_assets.frame.concept import Concept
from affela_assets.studies.keys import distinct


class LoggedRuns(Concept[OwnTableKeys]):
    keys = OwnTableKeys

    def declare(self) -> None:
        study, layout = self.study, self.layout
        self._logs = files.read(
            study.tables, layout.document, layout.dimensions or study.dimensions
        )
        if not self._logs.runs:
            return
        self._refuse_clashes()
        shared = self._ids_in_every_log()
        if study.problems:
            layout.listing = narrowed(layout.listing, shared)
        else:
            self._list_problems(shared)
        scored = {
            algorithm: [run for problem_id in shared for run in own[problem_id]]
            for algorithm, own in self._logs.runs.items()
        }
        layout.runs = settings_for(study.runs, scored, layout.suites, not study.algorithms)
        layout.algorithms += tuple(scored)
        layout.notes += self._logs.notes
        if not (study.runs and study.runs.sizes()):
            budget = layout.runs.sizes()[0]
            layout.notes.append(f"the logs are compared at the shortest one's budget, {budget}")

    def _refuse_clashes(self) -> None:
        for key in ("problems", "samples", "performance", "aslib"):
            if getattr(self.study.tables, key):
                raise InputError(
                    f"tables.{key}: leave it out, since the logs give problems and runs"
                )
        if self.study.algorithms and any("noisy" in p.suite for p in self._logs.problems.values()):
            raise InputError(
                "algorithms: under noise, COCO's logs credit the best point that a run visited, "
                "and the study's own runs only their answers, so the two cannot be compared"
            )
        try:
            distinct([*self.study.algorithms, *self._logs.runs])
        except InputError as error:
            raise InputError(
                f"tables: the algorithm {error}; give the log another, as {{folder: …, name: …}}"
            ) from None

    def _ids_in_every_log(self) -> set[str]:
        """The problems that every logged algorithm has, among those that the study lists."""
        listed = [spec.problem_id for specs in self.layout.listing.values() for spec in specs]
        wanted: Collection[str] = listed or self._logs.problems
        gaps = {name: [p for p in wanted if p not in own] for name, own in self._logs.runs.items()}
        shared = set(wanted).difference(*gaps.values())
        if len(shared) < len(wanted):
            lacking = [f"{name} lacks {len(g):,}, such as {g[0]}" for name, g in gaps.items() if g]
            report = f"{len(shared):,} of {len(wanted):,} problems are in every log: "
            report += "; ".join(lacking)
            tables = self.study.tables
            if not shared or (
                "unmatched" in tables.model_fields_set and tables.unmatched == "refuse"
            ):
                raise InputError(f"tables: {report}")
            warnings.warn(f"{report}. The others are left out.", stacklevel=1)
        return shared

    def _list_problems(self, ids: Collection[str]) -> None:
        """In the order of affela's own suites, so that stored runs on them are reused."""

        def order(problem: files.StudyProblem) -> tuple[object, ...]:
            spec = problem.spec
            return spec.dim, problem.suite, spec.instance, spec.function_1 or 0, spec.problem_id

        study, layout, found = self.study, self.layout, dict[tuple[str, int], list[ProblemSpec]]()
        for problem in sorted(map(self._logs.problems.__getitem__, ids), key=order):
            found.setdefault((problem.suite, problem.spec.dim), []).append(problem.spec)
        layout.listing = dict(found)
        # COCO's own suites need its package, so they are evaluated only if the study asks for that.
        wanted = files.OWN_SUITES if study.algorithms or study.features else ("bbob", "ma_bbob")
        own = {suite: dict[str, object]() for suite in layout.suites if suite in wanted}
        layout.sources |= layout.components("suite", "problems", own)
        others = [suite for suite in layout.suites if suite not in own]
        for key in ("algorithms", "features"):
            if others and getattr(study, key):
                raise InputError(
                    f"{key}: affela can evaluate the logs' COCO and MA-BBOB problems, but not "
                    f"those of the suite {others[0]!r}"
                )

    def jobs(self) -> Iterator[Job]:
        layout, logs, rules = self.layout, self._logs, self.study.performance
        if not (logs.runs and (settings := layout.runs)):
            return
        for shard in layout.shards.values():
            if shard.source is None:
                listed = partial(rows.logged_problem_rows, logs)
                checks = tuple(problem_checks(shard))
                yield OwnRowsJob(shard, "problems", (PROBLEMS,), listed, checks)
            with at("runs.checkpoints"):
                settings.budget(shard.dim, shard.suite)
            for algorithm, own in logs.runs.items():
                traces = partial(rows.logged_run_rows, algorithm, own, settings)
                yield OwnRowsJob(shard, runs_asset(algorithm), tuple(run_tables(True)), traces, ())
            if len(layout.algorithms) > 1:
                scoring = rules.checkpoint_at(settings, shard.dim), rules.floor, rules.aggregate
                yield ScoringJob(shard, layout.algorithms, *scoring)
