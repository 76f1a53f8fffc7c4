"""What the readers of IOHprofiler's and COCO's logs share: index lines, runs and their rows."""

import re
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

import numpy as np

from affela_assets.core.errors import InputError
from affela_assets.core.records import Floats, Ints
from affela_assets.formats.log_files import LogFiles, beside

MOST_EVALUATIONS = 2**53


@dataclass(frozen=True)
class LoggedProblem:
    """A problem as a log names it. With `precision`, the log's values are f − f_opt."""

    suite: str
    function: int | None
    name: str
    instance: int
    dim: int
    precision: bool
    maximize: bool = False


@dataclass(frozen=True)
class LoggedRun:
    """One run's improvements, negated if it maximised, and its best point if the log has it.

    `origin` is the folder of its index.
    """

    algorithm: str
    problem: LoggedProblem
    evaluations: Ints
    best: Floats
    spent: int
    x: Floats | None = None
    origin: str = ""


@dataclass(frozen=True)
class IndexedRun:
    """What an index says of a run. `best` is NaN where it says nothing, as of an interrupted run.

    `rounding` is the most that writing `best` can have changed it. Only a `.json` index gives the
    evaluation `best_at` and the point `x`.
    """

    instance: int
    spent: int
    best: float
    rounding: float = 0.0
    best_at: int = 0
    x: Sequence[float] = ()

    def __post_init__(self) -> None:
        if not (0 <= self.instance < 2**31 and 0 <= self.spent < MOST_EVALUATIONS):
            raise InputError(
                f"no run has the instance {self.instance} and {self.spent} evaluations"
            )

    def contradicted(self, data_file: str, found: str) -> InputError:
        return InputError(
            f"it lists a run on instance {self.instance} with a best value of {self.best:.10g} in "
            f"{self.spent:,} evaluations, but {data_file} {found}. One of the two files is cut "
            "short, damaged or from another experiment"
        )


@dataclass(frozen=True)
class IndexEntry:
    """The keys of a `.info` file's header line, and the runs of one data file."""

    keys: dict[str, str]
    data_file: str
    runs: list[IndexedRun]


def index_entries(files: LogFiles, index: str) -> list[IndexEntry]:
    """A `.info` file, in which a header line comes before each `file, 1:500|1e-3, ...` line."""
    entries, keys = [], dict[str, str]()
    for line in map(str.strip, files.text(index).splitlines()):
        if line.startswith("%"):
            continue
        if "=" in line:
            pairs = re.findall(r"""(\w+)\s*=\s*(?:'([^']*)'|"([^"]*)"|([^,\s]*))""", line)
            keys = {key: "".join(value) for key, *value in pairs}
            if "indicator" in keys:
                raise InputError("these runs have several objectives, and affela compares one")
        elif line.strip(", "):
            name, *listed = filter(str.strip, line.split(","))
            entries.append(IndexEntry(keys, beside(index, name), [*map(_indexed_run, listed)]))
    if not entries:
        warnings.warn(f"{index} lists no runs", stacklevel=1)
    return entries


def _indexed_run(text: str) -> IndexedRun:
    """`instance:evaluations|best;attributes`. A run that was interrupted has only its instance."""
    counts, _, value = text.partition(";")[0].partition("|")
    instance, _, spent = counts.partition(":")
    best = float(value or "nan")
    rounding = 10.0 ** int(Decimal(value).as_tuple().exponent) / 2 if np.isfinite(best) else 0
    return IndexedRun(int(instance), int(float(spent or 0)), best, rounding)


def function_and_name(given: object) -> tuple[int | None, str]:
    """An index gives a function by its number or by a name."""
    text = str(given).removesuffix(".0")
    return (int(text), f"f{int(text)}") if re.fullmatch(r"-?\d{1,9}", text) else (None, text)


def split_runs(text: str, marks: str) -> list[tuple[str, list[str]]]:
    """Each run's header and rows. A header is a line that starts with one of `marks`."""
    _, *parts = re.split(rf"^([{marks}].*)", text, flags=re.MULTILINE)
    rows = [list(filter(str.strip, part.splitlines())) for part in parts[1::2]]
    return list(zip(parts[::2], rows, strict=True))


def listed_runs(files: LogFiles, name: str, marks: str, count: int) -> list[tuple[str, list[str]]]:
    """The `count` runs of a data file that its index lists."""
    runs = split_runs(files.text(name), marks)
    if len(runs) != count:
        runs = [run for run in runs if run[1]]
    if len(runs) < count:
        raise InputError(f"lists {count} runs, but {name} holds {len(runs)}")
    if len(runs) > count:
        warnings.warn(f"{name}: leaving out runs after the {count} of its index", stacklevel=1)
    return runs[:count]


def columns(name: str, rows: Sequence[str], *values: int) -> Floats:
    """`[row, column]`: the evaluation, and the columns `values`. ioh writes None for no number."""
    if not rows:
        return np.empty((0, 1 + len(values)))
    try:
        lines = [row.replace("None", "nan") for row in rows]
        found = np.loadtxt(lines, usecols=(0, *values), ndmin=2, comments=None)
    except ValueError as error:
        raise InputError(f"{name} has a damaged run: {error}") from None
    if not ((found[:, 0] >= 0) & (found[:, 0] < MOST_EVALUATIONS)).all():
        raise InputError(f"{name} numbers an evaluation as negative, huge or not a number")
    return found


def lowest(values: Floats) -> float:
    return float(np.fmin.reduce(values, initial=np.inf))


def improvements(rows: Floats) -> tuple[Ints, Floats]:
    """Those of the `(evaluation, value)` rows, in any order, that lower the best so far."""
    evaluations = np.maximum(rows[:, 0], 1).astype(np.int64)
    order = np.lexsort((rows[:, 1], evaluations))
    best = np.fmin.accumulate(np.append(np.inf, rows[order, 1]))
    lower = best[1:] < best[:-1]
    return evaluations[order][lower], best[1:][lower]
