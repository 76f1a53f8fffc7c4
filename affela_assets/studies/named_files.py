"""The files that a component's options name, whose content is part of its fingerprint."""

import glob
import os
import warnings
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from hashlib import file_digest, sha256
from itertools import islice
from pathlib import Path

MAX_FILES = 10_000


@dataclass(frozen=True)
class NamedFiles:
    """Any text among the options may be a path or a pattern, from any of `directories`.

    Each is read once, so a run's workers, who get a copy, agree with it on the fingerprints.
    What affela itself writes in the folder `data` never counts.
    """

    directories: tuple[Path, ...]
    data: Path
    _digests: dict[tuple[str, Path], list[str]] = field(default_factory=dict)

    def digests(self, texts: Collection[str], home: Path) -> dict[str, list[str]]:
        """Each text that names anything, with hashes of it. `home` is the component's folder."""
        for text in texts:
            if (text, home) not in self._digests:
                self._digests[text, home] = self._hashed(text, home)
        return {text: found for text in texts if (found := self._digests[text, home])}

    def changed(self) -> set[str]:
        """The texts whose files are no longer what they were when they were read."""
        return {key[0] for key, before in self._digests.items() if self._hashed(*key) != before}

    def paths(self, text: str, home: Path) -> list[list[Path]]:
        """The files that `text` names, from each folder where it names any."""
        starts = dict.fromkeys((Path.cwd(), *self.directories, home))
        found = []
        for start in starts:
            path = start / os.path.expanduser(text)  # noqa: PTH111
            matches = glob.glob(os.path.expanduser(text), root_dir=start)  # noqa: PTH111, PTH207
            named = [path] if os.path.exists(path) else [start / m for m in sorted(matches)]  # noqa: PTH110
            # A separator such as "/" or "." is no request to read everything around the study.
            named = [p for p in named if not any(s.is_relative_to(p.resolve()) for s in starts)]
            files = list(islice((f for p in named for f in self._files(p)), MAX_FILES + 1))
            if len(files) > MAX_FILES:
                warnings.warn(
                    f"{text!r} names more than {MAX_FILES:,} files, so edits to them are not "
                    "seen; after one, use `affela run --force`",
                    stacklevel=1,
                )
            elif files:
                found.append(files)
        return found

    def _files(self, path: Path) -> Iterator[Path]:
        if path.is_file():
            yield path
        for parent, folders, names in os.walk(path):
            if Path(parent).resolve() == self.data:
                folders[:] = [name for name in folders if name not in _OUR_FOLDERS]
                names = [name for name in names if not name.startswith(_OUR_FILES)]
            folders[:] = sorted(name for name in folders if name not in ("__pycache__", ".git"))
            yield from filter(Path.is_file, (Path(parent, name) for name in sorted(names)))

    def _hashed(self, text: str, home: Path) -> list[str]:
        return sorted({_digest(files) for files in self.paths(text, home)})


_OUR_FOLDERS = ("partitions", "dagster", "locks", "reports", "exports", "results", "studies")
_OUR_FILES = ("affela.duckdb", "format.json")


def _digest(files: list[Path]) -> str:
    hashed = sha256()
    for path in files:
        with path.open("rb") as file:
            hashed.update(path.name.encode() + file_digest(file, "sha256").digest())
    return hashed.hexdigest()[:16]


def texts_in(value: object) -> Iterator[str]:
    if isinstance(value, Mapping):
        yield from texts_in([*value, *value.values()])
    elif isinstance(value, list | tuple | set):
        for item in value:
            yield from texts_in(item)
    # Without a letter or digit, as in "*", it is an operator and no pattern.
    elif isinstance(value, str | Path) and any(map(str.isalnum, text := str(value))):
        yield from [] if "\0" in text else [text]
