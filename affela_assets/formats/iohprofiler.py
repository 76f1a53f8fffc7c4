"""IOHprofiler's logs: `.dat` files under the `.json` indexes of ioh, or the older `.info` ones.

Values are the format's `raw_y`: f − f_opt on BBOB, and the untransformed f on PBO.
"""

import json
import re
import shlex
from collections.abc import Collection, Iterable, Iterator
from functools import cache, partial
from itertools import groupby
from pathlib import Path
from typing import Any, TextIO

import numpy as np

from affela_assets.core.errors import InputError
from affela_assets.core.records import Floats
from affela_assets.formats import logs
from affela_assets.formats.logs import LogFiles, LoggedProblem, LoggedRun

_FORMAT = "0.3.18"  # The ioh whose layout is written. IOHanalyzer needs 0.3.3 or later.
_HEADERS = 'e"'  # `evaluations raw_y`, or `"function evaluation" "current f(x)" ...`.
_VALUES = ("raw_y", "best-so-far f(x)", "current f(x)")
_ROUNDING = 1e-10  # A data file has ten decimals, and the index has the best value in full.


def read(path: Path, dimensions: Collection[int] = ()) -> list[LoggedRun]:
    """The runs in a folder or archive; with `dimensions`, only those in one of them."""
    runs, indexes = list[LoggedRun](), 0
    for files in logs.log_files(path):
        for name in (*files.named(".json"), *files.named(".info")):
            with files.reading(name):
                for index in _indexes(files, name):
                    indexes += 1
                    runs += _runs(files, index, dimensions, files.folder(name))
    if not indexes:
        raise InputError(f"holds no .json or .info index of IOHprofiler's{logs.hint(path)}")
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
            "algorithm": {"name": keys["algId"]},
            "scenarios": [{"dimension": keys["DIM"], "path": entry.data_file, "runs": runs}],
        }


def _runs(
    files: LogFiles, index: dict[str, Any], dimensions: Collection[int], origin: str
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
                origin,
            )


def _suite(index: dict[str, Any], function: int, name: str) -> str:
    """ioh seldom records the suite, and gives SBOX's functions the numbers and names of BBOB's.

    So a best point is evaluated again, to see that the function is the one that its name suggests.
    """
    import ioh

    suite = str(index.get("suite", "unknown_suite")).lower()
    if suite != "unknown_suite":
        return suite
    if name != "ManyAffine" and ioh.problem.BBOB.problems.get(function) != name:
        return "ioh"
    for run in (run for scenario in index["scenarios"] for run in scenario["runs"][:1]):
        x, y = run.get("best", {}).get("x", ()), run.get("best", {}).get("y", np.nan)
        if 2 <= len(x) <= 40 and np.isfinite([*x, y]).all():
            make = (
                ioh.problem.ManyAffine
                if name == "ManyAffine"
                else partial(ioh.get_problem, function)
            )
            problem = make(int(run["instance"]), len(x))
            if not np.isclose(problem(x) - problem.optimum.y, y, rtol=1e-6, atol=1e-8):
                return "ioh"
            break
    return "ma_bbob" if name == "ManyAffine" else "bbob"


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


def write(folder: Path, runs: Iterable[LoggedRun], info: str) -> None:
    """One algorithm's runs, which come sorted by function and dimension, to be minimised."""
    for _, of_function in groupby(runs, lambda run: run.problem.function):
        own = list(of_function)
        problem, scenarios = own[0].problem, []
        for dim, of_dim in groupby(own, lambda run: run.problem.dim):
            name = f"IOHprofiler_f{problem.function}_DIM{dim}.dat"
            with (folder / name).open("w") as file:
                summaries = [_write_run(file, run) for run in of_dim]
            scenarios.append({"dimension": dim, "path": name, "runs": summaries})
        index = {
            "version": _FORMAT,
            "suite": problem.suite,
            "function_id": problem.function,
            "function_name": problem.name,
            "maximization": False,
            "algorithm": {"name": own[0].algorithm, "info": info},
            "attributes": ["evaluations", "raw_y"],
            "scenarios": scenarios,
        }
        (folder / f"IOHprofiler_f{problem.function}.json").write_text(json.dumps(index))


def _write_run(file: TextIO, run: LoggedRun) -> dict[str, Any]:
    """The format starts each run at evaluation 1. If that value is unknown, it is `inf`."""
    rows = {1: np.inf} | dict(zip(run.evaluations.tolist(), run.best.tolist(), strict=True))
    reached = min(rows, key=rows.__getitem__)
    rows[run.spent] = rows[reached]
    file.write("evaluations raw_y\n")
    file.writelines(f"{spent} {best!r}\n" for spent, best in rows.items())
    best = {"evals": reached, "y": rows[reached], "x": [] if run.x is None else run.x.tolist()}
    return {"instance": run.problem.instance, "evals": run.spent, "best": best}
