"""COCO's logs of one objective, from 2009 on: `.info` indexes with `.dat` and `.tdat` files.

A `.dat` file has a row for each target that was hit, and alone says when. A `.tdat` file has rows
at fixed evaluations, which fill in between the targets. The values are free of noise. So a noisy
run is credited with the best point that it visited: `.mdat` files have only noisy values.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator
from pathlib import Path

import numpy as np

from affela_assets.core.errors import InputError
from affela_assets.core.records import Floats
from affela_assets.formats import logs
from affela_assets.formats.log_files import LogFiles, hint, log_files
from affela_assets.formats.logs import IndexedRun, IndexEntry, LoggedProblem, LoggedRun

_BEST, _DIGITS, _FIRST_COORDINATE = 2, 4, 5  # Columns, the same in the old layout and the new.
_TARGETS_PER_DECADE, _LAST_TARGET = 5, 1e-8


def read(path: Path, dimensions: Collection[int] = ()) -> list[LoggedRun]:
    """The runs in a folder or archive; with `dimensions`, only those in one of them."""
    runs, indexes = list[LoggedRun](), 0
    for files in log_files(path):
        for index in files.named(".info"):
            indexes += 1
            with files.reading(index):
                by_file = defaultdict(list)
                for entry in logs.index_entries(files, index):
                    if not dimensions or int(entry.keys["DIM"]) in dimensions:
                        by_file[entry.data_file].append(entry)
                for name, entries in by_file.items():
                    runs += _runs(files, name, entries, files.folder(index))
    if not indexes:
        raise InputError(f"holds no .info file of COCO's{hint(path)}")
    return runs


def _runs(
    files: LogFiles, name: str, entries: list[IndexEntry], origin: str
) -> Iterator[LoggedRun]:
    listed = [(_problem(entry.keys, run), entry, run) for entry in entries for run in entry.runs]
    if not listed:
        return
    if files.text(name).lstrip().startswith(('"', "evaluations")):
        raise InputError("this is a log of IOHprofiler's: give it as `iohprofiler`")
    by_target = [lines for _, lines in logs.listed_runs(files, name, "%", len(listed))]
    timed_name = f"{name.removesuffix('.dat')}.tdat"
    by_time = _timed_runs(files, timed_name)
    by_time = by_time if len(by_time) == len(listed) else [[] for _ in listed]
    for (problem, entry, run), hit_lines, timed_lines in zip(
        listed, by_target, by_time, strict=True
    ):
        hits = logs.columns(name, hit_lines, _BEST)
        timed = logs.columns(timed_name, timed_lines, _BEST)
        rows, lines = np.vstack([hits, timed]), hit_lines + timed_lines
        rows[len(hits) :][~_between_targets(hits, timed), 1] = np.nan
        lowest, last = logs.lowest(rows[:, 1]), int(rows[:, 0].max(initial=1))
        agrees = _is_listed(run, lowest) and last <= max(run.spent, 1)
        if np.isfinite(run.best) and not (agrees or _lists_current_value(files, name, run, timed)):
            raise run.contradicted(name, f"has {lowest:.10g} in {last:,}")
        spent = max(run.spent, last)
        if not len(hits):
            continue
        x = _best_point(lines[np.lexsort(rows.T)[0]], problem)
        if "constrained" in problem.suite:
            rows = _feasible_rows(name, hit_lines)
            spent = max(spent, int(logs.columns(name, lines, 1)[:, 1].max()))
        evaluations, best = logs.improvements(rows)
        algorithm = entry.keys["algId"]
        yield LoggedRun(algorithm, problem, evaluations, np.maximum(best, 0), spent, x, origin)


def _feasible_rows(name: str, lines: list[str]) -> Floats:
    """COCO credits infeasible points too. A digit for each constraint says if it is within 1e-7.

    An evaluation is f with the constraints, so it counts whichever was called more often.
    """
    feasible = [
        line for line in lines if not "".join(line.split()[_DIGITS : _DIGITS + 1]).strip("01")
    ]
    rows = logs.columns(name, feasible, 1, _BEST)
    return np.column_stack([rows[:, :2].max(axis=1, initial=0), rows[:, 2]])


def _timed_runs(files: LogFiles, name: str) -> list[list[str]]:
    text = files.text(name) if name in files.readers else ""
    return [lines for _, lines in logs.split_runs(text, "%")]


def _problem(keys: dict[str, str], run: IndexedRun) -> LoggedProblem:
    function, name = logs.function_and_name(keys["funcId"])
    suite = keys.get("suite", "bbob-noisy" if function and function > 24 else "bbob")
    return LoggedProblem(suite, function, name, run.instance, int(keys["DIM"]), True)


def _between_targets(hits: Floats, timed: Floats) -> np.ndarray:
    """Which `timed` rows pass no target that the `hits` have yet to reach."""
    evaluations, best = logs.improvements(hits)
    then = np.append(np.inf, best)[np.searchsorted(evaluations, timed[:, 0], "right")]
    return timed[:, 1] >= _next_target(then)


def _next_target(best: Floats) -> Floats:
    """The first target below each value, less the rounding of a row that lies on it."""
    steps = np.log10(np.maximum(best, _LAST_TARGET)) * _TARGETS_PER_DECADE
    target = 10 ** ((np.ceil(steps - 1e-8) - 1) / _TARGETS_PER_DECADE)
    return np.where(best > _LAST_TARGET, target * (1 - 1e-9), -np.inf)


def _is_listed(run: IndexedRun, value: float) -> bool:
    """The older loggers list a run's value less the last target."""
    gap = min(abs(value - run.best), abs(value - _LAST_TARGET - run.best))
    return gap <= run.rounding + 1e-9 * abs(run.best) + 1e-12


def _lists_current_value(files: LogFiles, name: str, run: IndexedRun, timed: Floats) -> bool:
    """One published logger times current values, which can rise, and lists the last of them."""
    siblings = (n for n in files.named(".tdat") if files.folder(n) == files.folder(name))
    values = (logs.columns(n, own, _BEST)[:, 1] for n in siblings for own in _timed_runs(files, n))
    listed = len(timed) > 0 and _is_listed(run, timed[-1, 1])
    return listed and any((np.diff(own) > 0).any() for own in values)


def _best_point(line: str, problem: LoggedProblem) -> Floats | None:
    """A row holds the point of its own evaluation, which need not be the best one."""
    cells = line.split()
    if len(cells) != _FIRST_COORDINATE + problem.dim or problem.suite.endswith(
        ("noisy", "constrained")
    ):
        return None
    return (
        np.array(cells[_FIRST_COORDINATE:], float) if float(cells[3]) == float(cells[4]) else None
    )
