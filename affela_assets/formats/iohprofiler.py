"""IOHprofiler's logs: `.dat` files under the `.json` indexes of ioh, or the older `.info` ones.

Values are the format's `raw_y`: f − f_opt on BBOB, and the untransformed f on PBO.
"""

import json
import re
import shlex
import warnings
from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from affela_assets.core.errors import InputError
from affela_assets.core.records import Floats
from affela_assets.formats import logs
from affela_assets.formats.logs import LogFiles, LoggedProblem, LoggedRun

_HEADERS = 'e"'  # `evaluations raw_y`, or `"function evaluation" "current f(x)" ...`.
_VALUES = ("raw_y", "best-so-far f(x)", "current f(x)")
_ROUNDING = 1e-10  # A data file has ten decimals, and the index has the best value in full.


def read(path: Path, dimensions: Collection[int] = ()) -> list[LoggedRun]:
    """The runs in a folder or archive; with `dimensions`, only those in one of them."""
    runs, infos, indexes = list[LoggedRun](), defaultdict(set), 0
    for files in logs.log_files(path):
        for name in (*files.named(".json"), *files.named(".info")):
            with files.reading(name):
                for index in _indexes(files, name):
                    indexes += 1
                    for run in _runs(files, index, dimensions):
                        infos[run.algorithm, run.problem].add(str(index["algorithm"].get("info")))
                        runs.append(run)
    if not indexes:
        raise InputError("holds no .json or .info index, so it is no log of IOHprofiler's")
    for algorithm in sorted({name for (name, _), found in infos.items() if len(found) > 1}):
        warnings.warn(
            f"the runs named {algorithm!r} differ in their algorithm_info, and count as one "
            "algorithm; give variants names of their own",
            stacklevel=1,
        )
    return runs


def _indexes(files: LogFiles, name: str) -> Iterator[dict[str, Any]]:
    """In the layout of the `.json` files, with the data files' paths resolved."""
    if name.lower().endswith(".json"):
        text = files.text(name)
        if '"scenarios"' in text or "iohprofiler" in name.rpartition("/")[2].lower():
            # C++ writes inf and nan, which JSON lacks.
            index = json.loads(re.sub(r"(?<=[ \[,])-?(?:inf|nan)(?=[,\]}])", "NaN", text))
            for scenario in index["scenarios"]:
                scenario["path"] = logs.beside(name, scenario["path"])
            yield index
        return
    for entry in logs.index_entries(files, name):
        keys, suite = entry.keys, entry.keys.get("suite", "PBO")
        if "Precision" in keys:
            raise InputError("this is a log of COCO's: give it as `coco`")
        runs = [{"instance": instance, "evals": spent} for instance, spent in entry.runs]
        yield {
            "suite": suite,
            "function_id": keys["funcId"],
            "function_name": keys.get("funcName", f"f{keys['funcId']}"),
            "maximization": keys.get("maximization", str(suite == "PBO"))[:1] in "Tt1",
            "algorithm": {"name": keys["algId"], "info": keys.get("algInfo")},
            "scenarios": [{"dimension": keys["DIM"], "path": entry.data_file, "runs": runs}],
        }


def _runs(
    files: LogFiles, index: dict[str, Any], dimensions: Collection[int]
) -> Iterator[LoggedRun]:
    if "F2" in index.get("attributes", ()):
        raise InputError("these runs have several objectives, and affela compares one")
    function, name = int(index["function_id"]), str(index["function_name"])
    maximize, suite = bool(index["maximization"]), _suite(index, function, name)
    precision = not maximize and (suite == "bbob" or name.startswith(("ManyAffine", "CEC2022")))
    for scenario in index["scenarios"]:
        dim, path, listed = int(scenario["dimension"]), scenario["path"], scenario["runs"]
        if not listed or (dimensions and dim not in dimensions):
            continue
        blocks = logs.listed_runs(files, path, _HEADERS, len(listed))
        for run, (header, lines) in zip(listed, blocks, strict=True):
            if not lines:
                continue
            rows, best = logs.columns(path, lines, _value_column(header)), run.get("best", {})
            spent = max(int(run["evals"]), int(rows[:, 0].max()), 1)
            rows = _with_best(rows, best) * (1, -1 if maximize else 1)
            x = np.array(best.get("x", ()), float)
            yield LoggedRun(
                str(index["algorithm"]["name"]),
                LoggedProblem(
                    suite, function, name, int(run["instance"]), dim, precision, maximize
                ),
                *logs.improvements(rows),
                spent,
                x if x.shape == (dim,) else None,
            )


def _suite(index: dict[str, Any], function: int, name: str) -> str:
    """ioh leaves the suite unknown unless the logger was attached to one."""
    import ioh

    suite = str(index.get("suite", "unknown_suite")).lower()
    if suite != "unknown_suite":
        return suite
    return "bbob" if ioh.problem.BBOB.problems.get(function) == name else "ioh"


@cache
def _value_column(header: str) -> int:
    names = shlex.split(header)
    for name in _VALUES:
        if name in names:
            return names.index(name)
    raise InputError(f"a data file has no column raw_y, only {', '.join(names)}")


def _with_best(rows: Floats, best: dict[str, Any]) -> Floats:
    """The index's best value replaces its rounded copies, or adds a row that was not logged."""
    if not (best.get("evals") and np.isfinite(best.get("y", np.nan))):
        return rows
    if best["evals"] not in rows[:, 0]:
        rows = np.vstack([rows, (best["evals"], best["y"])])
    rounded = np.round(best["y"], 10)
    copies = (np.abs(rows[:, 1] - rounded) < _ROUNDING / 100) & (rows[:, 1] != best["y"])
    rows[copies, 1] = best["y"]
    return rows
