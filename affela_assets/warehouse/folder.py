"""The data folder: where things lie in it, its format version, and safe ways to write there."""

import json
import os
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from filelock import BaseFileLock, FileLock, ReadWriteLock

from affela_assets.core.errors import AffelaError
from affela_assets.core.names import slug

FORMAT_VERSION = 2
_WAITING = "waiting"


@dataclass(frozen=True)
class DataFolder:
    """Nothing stored in it holds its own absolute path, so it can be moved."""

    root: Path

    @classmethod
    def default(cls) -> "DataFolder":
        return cls(Path(os.environ.get("AFFELA_DATA") or "data").expanduser().resolve())

    @property
    def database(self) -> Path:
        return self.root / "affela.duckdb"

    @property
    def studies(self) -> Path:
        return self.root / "studies"

    @property
    def partitions(self) -> Path:
        return self.root / "partitions"

    @property
    def results(self) -> Path:
        return self.root / "results"

    def of_study(self, study: str) -> Path:
        return self.partitions / slug(study)

    def waiting_mark(self, study: str) -> Path:
        """It is there while the study's tables wait for a client to close the database."""
        return self.of_study(study) / _WAITING

    def waiting_marks(self) -> list[Path]:
        return list(self.partitions.glob(f"*/{_WAITING}"))

    def _lock_file(self, name: str) -> Path:
        (self.root / "locks").mkdir(parents=True, exist_ok=True)
        return self.root / "locks" / f"{name}.lock"

    def lock(self, name: str) -> BaseFileLock:
        """A lock between processes, which the system releases when its holder dies."""
        return FileLock(self._lock_file(name))

    @contextmanager
    def using(self, study: str, alone: bool = False) -> Iterator[None]:
        """Runs share a study's files. To have them `alone`, or else `filelock.Timeout` at once."""
        path = self._lock_file(f"study-{slug(study)}")
        with (
            closing(ReadWriteLock(path, is_singleton=False)) as lock,
            lock.write_lock(blocking=False) if alone else lock.read_lock(),
        ):
            yield

    def check_format(self) -> int | None:
        """The folder's format version, if it has one. A newer one than ours is refused."""
        if not (stamp := self.root / "format.json").exists():
            return None
        refuse_newer(found := int(json.loads(stamp.read_bytes())["format_version"]), self.root)
        return found

    def had_format_1(self) -> bool:
        stamp = self.root / "format.json"
        return stamp.exists() and 1 in json.loads(stamp.read_bytes()).values()

    def prepare(self) -> None:
        """Create the folder, and stamp it so that older releases leave it alone."""
        if self.check_format() != FORMAT_VERSION:
            with self.lock("format"):
                self.studies.mkdir(exist_ok=True)
                earlier = {"upgraded_from": 1} if self.had_format_1() else {}
                stamp = json.dumps({"format_version": FORMAT_VERSION, **earlier})
                write_atomically(self.root / "format.json", stamp.encode())


def refuse_newer(version: int, where: Path) -> None:
    if version > FORMAT_VERSION:
        raise AffelaError(
            f"{where} has format version {version}, and this release of affela reads up to "
            f"{FORMAT_VERSION}. Nothing was changed. Upgrade affela, or set AFFELA_DATA to "
            "another folder."
        )


def write_atomically(path: Path, content: bytes) -> None:
    """By way of a draft, which is synced and then renamed to `path`.

    The draft's name is fixed, so that a retry reclaims a killed writer's; callers hold a lock.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f"{path.name}.draft")
    draft.unlink(missing_ok=True)
    try:
        draft.write_bytes(content)
        with draft.open("rb+") as file:
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
