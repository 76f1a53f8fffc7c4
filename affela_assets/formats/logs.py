"""What the readers of IOHprofiler's and COCO's logs share: files, index lines and runs."""

import re
import tarfile
import warnings
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from posixpath import dirname, join, normpath

import numpy as np

from affela_assets.core.errors import InputError
from affela_assets.core.records import Floats, Ints

MOST_BYTES = 2 * 2**30  # Of the logs in one archive, unpacked.

_ARCHIVES = (".zip", ".tgz", ".tar", ".tar.gz", ".tar.bz2", ".tar.xz")
_LOGS = (".json", ".info", ".dat", ".tdat")


@dataclass(frozen=True)
class LoggedProblem:
    """A problem as a log names it. With `precision`, the log's values are f − f_opt."""

    suite: str
    function: int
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
class LogFiles:
    """The logs in one folder or archive: for each relative path, what reads its bytes."""

    origin: Path
    readers: dict[str, Callable[[], bytes]]

    def named(self, suffix: str) -> list[str]:
        """In the order of their numbers, so that `run-2` comes before `run-10`."""
        names = [name for name in self.readers if name.lower().endswith(suffix)]
        return sorted(names, key=lambda name: re.sub(r"\d+", lambda n: n[0].zfill(20), name))

    def folder(self, name: str) -> str:
        return normpath(join(self.origin.name, dirname(name)))

    def text(self, name: str) -> str:
        if name not in self.readers:
            raise InputError(f"its data file {name} is missing")
        return self.readers[name]().decode("utf-8-sig", "replace")

    @contextmanager
    def reading(self, name: str) -> Iterator[None]:
        """Puts the file's name before whatever is wrong with it."""
        try:
            yield
        except KeyError as error:
            raise InputError(f"{self.origin.name}/{name}: {error} is missing") from None
        except (ValueError, TypeError, OverflowError, OSError) as error:
            raise InputError(f"{self.origin.name}/{name}: {error}") from None


def log_files(path: Path) -> Iterator[LogFiles]:
    """An archive; or a folder, and then each archive in it. Nothing is unpacked to disk."""
    if path.is_dir():
        files = {f.relative_to(path).as_posix(): f for f in sorted(path.rglob("*")) if f.is_file()}
        yield LogFiles(path, {name: f.read_bytes for name, f in files.items() if _has(name, _LOGS)})
        yield from (_unpacked(file) for name, file in files.items() if _has(name, _ARCHIVES))
    elif path.is_file() and _has(path.name, _ARCHIVES):
        yield _unpacked(path)
    else:
        raise InputError(f"must be a folder or a zip or tar archive, and {path} is neither")


def hint(path: Path) -> str:
    """What to add to the message that `path` holds no logs."""
    return "; if it holds other archives, unpack it first" if path.is_file() else ""


def _has(name: str, suffixes: tuple[str, ...]) -> bool:
    """macOS adds a `._` twin of each file that it packs."""
    return name.lower().endswith(suffixes) and not name.rpartition("/")[2].startswith("._")


def _unpacked(path: Path) -> LogFiles:
    found, total = dict[str, Callable[[], bytes]](), 0
    try:
        for name, size, read in _members(path):
            if _has(name, _LOGS):
                if (total := total + size) > MOST_BYTES:
                    raise InputError(f"{path.name} holds over 2 GiB of logs; unpack it first")
                found[normpath(name.replace("\\", "/"))] = partial(bytes, read())
    except (tarfile.TarError, zipfile.BadZipFile, zlib.error, EOFError, OSError) as error:
        raise InputError(f"{path.name} cannot be unpacked: {error}") from None
    return LogFiles(path, found)


def _members(path: Path) -> Iterator[tuple[str, int, Callable[[], bytes]]]:
    if path.suffix.lower() == ".zip":
        with zipfile.ZipFile(path) as zipped:
            for entry in zipped.infolist():
                yield entry.filename, entry.file_size, partial(zipped.read, entry)
    else:
        with tarfile.open(path) as tarred:
            for member in tarred:
                if member.isfile() and (file := tarred.extractfile(member)):
                    yield member.name, member.size, file.read


def beside(index: str, relative: str) -> str:
    """The path of a data file that an index names, perhaps in Windows's way."""
    return normpath(join(dirname(index), relative.strip().replace("\\", "/")))


@dataclass(frozen=True)
class IndexEntry:
    """The keys of a `.info` file's header line, and the `(instance, evaluations)` of its runs."""

    keys: dict[str, str]
    data_file: str
    runs: list[tuple[int, int]]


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
        elif line:
            name, *listed = filter(str.strip, line.split(","))
            # A run that was interrupted has only its instance.
            runs = [(*run.partition("|")[0].split(":"), "0")[:2] for run in listed]
            numbers = [(int(instance), int(float(spent))) for instance, spent in runs]
            entries.append(IndexEntry(keys, beside(index, name), numbers))
    return entries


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


def columns(name: str, rows: Sequence[str], value: int) -> Floats:
    """`[row, 2]`: the evaluation, and the column `value`."""
    try:
        return np.loadtxt(rows, usecols=(0, value), ndmin=2, comments=None)
    except ValueError as error:
        raise InputError(f"{name} has a damaged run: {error}") from None


def improvements(rows: Floats) -> tuple[Ints, Floats]:
    """Those of the `(evaluation, value)` rows, in any order, that lower the best so far."""
    if not ((rows[:, 0] >= 0) & (rows[:, 0] < 2**53)).all():
        raise InputError("an evaluation's number is negative, huge or not a number")
    evaluations = np.maximum(rows[:, 0], 1).astype(np.int64)
    order = np.lexsort((rows[:, 1], evaluations))
    best = np.fmin.accumulate(np.append(np.inf, rows[order, 1]))
    lower = best[1:] < best[:-1]
    return evaluations[order][lower], best[1:][lower]
