"""Reading a study's logs, and giving their algorithms and problems the study's names."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath

from affela_assets.assets.imports.keys import LogFolder, TableFiles
from affela_assets.assets.problems.keys import MAX_DIMENSION
from affela_assets.core.errors import InputError
from affela_assets.core.places import at
from affela_assets.core.records import ProblemSpec
from affela_assets.formats import coco, ioh_suites, iohprofiler
from affela_assets.formats.logs import LoggedProblem, LoggedRun
from affela_assets.frame.wording import listing
from affela_assets.problems.outside.coco import BEHIND, coco_spec
from affela_assets.problems.suites import BbobSuite, MaBbobSuite
from affela_assets.studies.document import Document

OWN_SUITES = ("bbob", "ma_bbob", *BEHIND)
"""The suites whose logged problems affela can evaluate."""
_UNNAMED = ("", "algorithm_name", "algorithm", "ALG")  # What the loggers write by default.


@dataclass(frozen=True)
class StudyProblem:
    """A logged problem under the study's names. With `precision`, the logs hold f − f_opt."""

    suite: str
    spec: ProblemSpec
    precision: bool
    maximize: bool = False


@dataclass
class Logs:
    """`runs[algorithm][problem_id]` are in the order in which they were logged."""

    problems: dict[str, StudyProblem] = field(default_factory=dict)
    runs: dict[str, dict[str, list[LoggedRun]]] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


def read(tables: TableFiles, document: Document, dimensions: Collection[int]) -> Logs:
    """With `dimensions`, only the runs in one of them."""
    logs, seen = Logs(), set[object]()
    for key, reader in (("iohprofiler", iohprofiler.read), ("coco", coco.read)):
        for entry in getattr(tables, key):
            with at(f"tables.{key}: {entry.folder}"):
                if (path := document.find(entry.folder).resolve()) in seen:
                    raise InputError("is listed twice")
                seen.add(path)
                if not (runs := reader(path, dimensions)):
                    wanted = f" at d = {listing(sorted(dimensions))}" if dimensions else ""
                    raise InputError(f"holds no runs{wanted}")
                _refuse_dimensions({run.problem.dim for run in runs})
                for name, own in _by_algorithm(entry, [*map(_from_maximum, runs)]).items():
                    _add_runs(logs, name, own)
                    logs.notes.append(f"{entry.folder}: {name}: {_summary(own)}")
    return logs


def _refuse_dimensions(found: set[int]) -> None:
    if outside := sorted(dim for dim in found if not 1 <= dim <= MAX_DIMENSION):
        raise InputError(
            f"holds runs at d = {listing(outside)}, outside the limit of 1 to {MAX_DIMENSION}; "
            "choose the others with `dimensions`"
        )


def _from_maximum(run: LoggedRun) -> LoggedRun:
    """As distances from its function's maximum, if that is known."""
    if not run.problem.maximize or (maximum := ioh_suites.pbo_maximum(run.problem)) is None:
        return run
    problem = replace(run.problem, precision=True, maximize=False)
    return replace(run, problem=problem, best=maximum + run.best)


def _by_algorithm(entry: LogFolder, runs: Sequence[LoggedRun]) -> dict[str, list[LoggedRun]]:
    """Runs without a name of their own go by their folders, if they lie in several."""
    folders = {run.origin for run in runs if run.algorithm in _UNNAMED}
    tails = {folder: PurePosixPath(folder).name for folder in folders}
    found = defaultdict(list)
    for run in runs:
        name = run.algorithm
        if name in _UNNAMED and (len(folders) > 1 or not name):
            name = tails[run.origin] if len(set(tails.values())) == len(tails) else run.origin
        found[name].append(run)
    if entry.name is None:
        return found
    return {entry.name + f" {name}" * (len(found) > 1): own for name, own in found.items()}


def _add_runs(logs: Logs, algorithm: str, runs: Sequence[LoggedRun]) -> None:
    joined = {
        logged: _study_problem(logged) for logged in dict.fromkeys(run.problem for run in runs)
    }
    for run in runs:
        problem = joined[run.problem]
        problem_id = problem.spec.problem_id
        if logs.problems.setdefault(problem_id, problem) != problem:
            raise InputError(f"the logs disagree on what {problem_id} is, or on how f is logged")
        if problem.precision and run.best.min(initial=0) < -1e-8:
            raise InputError(
                f"{algorithm} reaches {run.best.min():.3g} on {problem_id}, so this log does not "
                "hold f − f_opt, as logs of that suite do"
            )
        logs.runs.setdefault(algorithm, {}).setdefault(problem_id, []).append(run)


def _study_problem(logged: LoggedProblem) -> StudyProblem:
    """One of affela's own problems where it is one; else a problem that only the logs know."""
    function, instance, dim = logged.function, logged.instance, logged.dim
    if logged.precision and 2 <= dim <= 40 and instance >= 1:
        if logged.suite == "bbob" and function and 1 <= function <= 24:
            return StudyProblem("bbob", BbobSuite((function,), (instance,)).specs(dim)[0], True)
        if logged.suite == "ma_bbob":
            return StudyProblem("ma_bbob", MaBbobSuite((instance,)).specs(dim)[0], True)
    if function in BEHIND.get(logged.suite, ()) and instance >= 1:
        return StudyProblem(
            logged.suite, coco_spec(logged.suite, function or 0, instance, dim), True
        )
    # ioh numbers a user's functions in the order of their wrapping, so only their names last.
    by_name = logged.suite == "ioh"
    suite = "logged" if by_name or logged.suite in OWN_SUITES else logged.suite
    name = logged.name if by_name or function is None else f"f{function}"
    problem_id = f"{suite}_{name}_i{instance}_d{dim}"
    family = f"{name}_i{instance}" if name == "ManyAffine" else name  # Each is another mixture.
    spec = ProblemSpec(problem_id, dim, None if by_name else function, None, instance, None, family)
    return StudyProblem(suite, spec, logged.precision, logged.maximize)


def _summary(runs: Sequence[LoggedRun]) -> str:
    problems = {run.problem for run in runs}
    dims = listing(sorted({problem.dim for problem in problems}), 8)
    longest = max(run.spent for run in runs)
    parts = [f"{len(runs):,} runs on {len(problems):,} problems at d = {dims}"]
    parts.append(f"at most {longest:,} evaluations")
    return "; ".join([*parts, *_remarks(runs)])


def _remarks(runs: Sequence[LoggedRun]) -> Iterator[str]:
    if any(run.problem.maximize for run in runs):
        yield "maximised values are negated"
    if any("noisy" in run.problem.suite for run in runs):
        yield "under noise, COCO credits a run with the best that it visited"
    if len({(run.origin, run.problem) for run in runs}) > len({run.problem for run in runs}):
        yield "several folders have this name and the same problems, and count as repeated runs"
