"""COCO's logs of one objective, from 2009 on: `.info` indexes with `.dat` and `.tdat` files.

A `.dat` file has a row for each target that was hit, and a `.tdat` file has rows at fixed
evaluations. Both count, so hitting times are exact at COCO's targets and upper bounds between them.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator
from pathlib import Path

import numpy as np

from affela_assets.core.errors import InputError
from affela_assets.core.records import Floats
from affela_assets.formats import logs
from affela_assets.formats.logs import IndexEntry, LogFiles, LoggedProblem, LoggedRun

_BEST, _FIRST_COORDINATE = 2, 5  # Columns, the same in the old layout and the new.


def read(path: Path, dimensions: Collection[int] = ()) -> list[LoggedRun]:
    """The runs in a folder or archive; with `dimensions`, only those in one of them."""
    runs, indexes = list[LoggedRun](), 0
    for files in logs.log_files(path):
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
        raise InputError(f"holds no .info file of COCO's{logs.hint(path)}")
    return runs


def _runs(
    files: LogFiles, name: str, entries: list[IndexEntry], origin: str
) -> Iterator[LoggedRun]:
    listed = [(entry.keys, *run) for entry in entries for run in entry.runs]
    if listed and files.text(name).lstrip().startswith(('"', "evaluations")):
        raise InputError("this is a log of IOHprofiler's: give it as `iohprofiler`")
    by_target = logs.listed_runs(files, name, "%", len(listed)) if listed else []
    timed = f"{name.removesuffix('.dat')}.tdat"
    by_time = logs.split_runs(files.text(timed), "%") if timed in files.readers else []
    for k, (keys, instance, spent) in enumerate(listed):
        lines = by_target[k][1] + (by_time[k][1] if len(by_time) == len(listed) else [])
        if not lines:
            continue
        problem, rows = _problem(keys, instance), logs.columns(name, lines, _BEST)
        evaluations, best = logs.improvements(rows)
        spent = max(spent, int(rows[:, 0].max()), 1)
        x = _best_point(lines[np.lexsort(rows.T)[0]], problem.dim)
        yield LoggedRun(keys["algId"], problem, evaluations, np.maximum(best, 0), spent, x, origin)


def _problem(keys: dict[str, str], instance: int) -> LoggedProblem:
    function = int(keys["funcId"])
    suite = keys.get("suite", "bbob" if function <= 24 else "bbob-noisy")
    if "constrained" in suite:
        raise InputError("these runs have constraints, and affela compares runs without")
    return LoggedProblem(suite, function, f"f{function}", instance, int(keys["DIM"]), True)


def _best_point(line: str, dim: int) -> Floats | None:
    """A row holds the point of its own evaluation, which need not be the best one."""
    cells = line.split()
    if len(cells) != _FIRST_COORDINATE + dim or float(cells[3]) != float(cells[4]):
        return None
    return np.array(cells[_FIRST_COORDINATE:], float)
