"""The data folder: where things lie in it, its format version, and safe ways to write there."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from filelock import BaseFileLock, FileLock

from affela_assets.core.errors import AffelaError
from affela_assets.core.names import slug

FORMAT_VERSION = 1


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

    def lock(self, name: str) -> BaseFileLock:
        """A lock between processes, which the system releases when its holder dies."""
        (self.root / "locks").mkdir(parents=True, exist_ok=True)
        return FileLock(self.root / "locks" / f"{name}.lock")

    def check_format(self) -> None:
        stamp = self.root / "format.json"
        if stamp.exists():
            refuse_newer(json.loads(stamp.read_bytes())["format_version"], self.root)

    def prepare(self) -> None:
        """Create and stamp the folder, unless a newer release has."""
        self.check_format()
        with self.lock("format"):
            if not (self.root / "format.json").exists():
                stamp = json.dumps({"format_version": FORMAT_VERSION})
                write_atomically(self.root / "format.json", stamp.encode())


def refuse_newer(version: int, where: Path) -> None:
    if version > FORMAT_VERSION:
        raise AffelaError(
            f"{where} has format version {version}, and this release of affela reads up to "
            f"{FORMAT_VERSION}. Nothing was changed. Upgrade affela, or set AFFELA_DATA to "
            "another folder."
        )


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A draft to write, which is synced and renamed to `path` if the block succeeds.

    The draft's name is fixed, so that a retry reclaims a killed writer's; callers hold a lock.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f"{path.name}.draft")
    draft.unlink(missing_ok=True)
    try:
        yield draft
        with draft.open("rb+") as file:
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_atomically(path: Path, content: bytes) -> None:
    with replacing(path) as draft:
        draft.write_bytes(content)
