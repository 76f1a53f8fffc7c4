"""The log files in a folder or an archive. An archive is held to its checksum."""

import lzma
import re
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from posixpath import dirname, join, normpath

from affela_assets.core.errors import InputError

MOST_BYTES = 2 * 2**30  # Of the logs in one archive, unpacked.

_ARCHIVES = (".zip", ".tgz", ".tar", ".tar.gz", ".tar.bz2", ".tar.xz")
_LOGS = (".json", ".info", ".dat", ".tdat")
# zipfile raises RuntimeError for a password or a compression that it lacks.
_DAMAGE = (tarfile.TarError, zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, RuntimeError)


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
    except (*_DAMAGE, OSError) as error:
        raise InputError(f"{path.name} cannot be unpacked: {error}") from None
    return LogFiles(path, found)


def _members(path: Path) -> Iterator[tuple[str, int, Callable[[], bytes]]]:
    if path.suffix.lower() == ".zip":
        with zipfile.ZipFile(path) as zipped:
            for entry in zipped.infolist():
                yield entry.filename, entry.file_size, partial(zipped.read, entry)
            if damaged := zipped.testzip():
                raise zipfile.BadZipFile(f"{damaged} is damaged")
    else:
        with tarfile.open(path) as tarred:
            for member in tarred:
                if member.isfile() and (file := tarred.extractfile(member)):
                    yield member.name, member.size, file.read
            # tarfile takes a damaged header for the end, and stops short of the checksum.
            if tarred.fileobj.read(tarfile.BLOCKSIZE) != bytes(tarfile.BLOCKSIZE):
                raise tarfile.ReadError("it is damaged or cut short")
            while tarred.fileobj.read(2**20):
                pass


def beside(index: str, relative: str) -> str:
    """The path of a data file that an index names, perhaps in Windows's way."""
    return normpath(join(dirname(index), relative.strip().replace("\\", "/")))
