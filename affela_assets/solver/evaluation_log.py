"""The journal: a CSV file with a row for each finished evaluation, from which a search resumes."""

import json
import os
import time
from pathlib import Path

import numpy as np

from affela_assets.core.errors import InputError
from affela_assets.core.records import Floats

_SYNC_SECONDS = 1.0


class EvaluationLog:
    """The first line names the search, by its bounds and seed. `rows` holds what the file had."""

    def __init__(self, path: str | os.PathLike[str], lower: Floats, upper: Floats, seed: int):
        self.path, self._synced = Path(path).expanduser().absolute(), 0.0
        search = {"seed": seed, "lower": lower.tolist(), "upper": upper.tolist()}
        names = [*(f"x{i + 1}" for i in range(len(lower))), "y"]
        header = [f"# affela journal {json.dumps(search)}", ",".join(names)]
        self.path.parent.mkdir(parents=True, exist_ok=True)
        content = self.path.read_bytes() if self.path.exists() else b""
        self._size, self.rows = len(content), np.empty((0, len(names)))
        if not content:
            self._append("\n".join(header))
            return
        finished = content[: content.rfind(b"\n") + 1]  # A kill can leave half a row.
        lines = finished.decode("utf-8-sig", "replace").splitlines()
        if not lines or not lines[0].startswith("# affela journal"):
            raise InputError(f"{path} exists and is not a journal; give another path")
        if lines[:2] != header:
            raise InputError(
                f"{path} is the journal of a search with other bounds or another seed "
                f"({lines[0][:200]}); give another path, and pass its rows as known points"
            )
        rows = [self._row(line, n, lower, upper) for n, line in enumerate(lines[2:], 3) if line]
        self.rows = np.array(rows).reshape(-1, len(names))
        if len(finished) < self._size:
            self._size = len(finished)
            os.truncate(self.path, self._size)

    def _row(self, line: str, number: int, lower: Floats, upper: Floats) -> list[float]:
        try:
            *x, y = map(float, line.split(","))
            if len(x) == len(lower) and ((lower <= x) & (upper >= x)).all():
                return [*x, y]
        except ValueError:
            pass
        raise InputError(
            f"{self.path}, line {number}: expected a point within the bounds and its value, "
            f"not {line[:80]!r}"
        )

    def add(self, x: Floats, value: float) -> None:
        self._append(",".join(map(repr, (*x.tolist(), value))))

    def _append(self, text: str) -> None:
        """Each row survives a kill at once, and a power cut unless another came just before it."""
        with self.path.open("ab") as file:
            if file.tell() != self._size:
                raise InputError(f"{self.path} was changed by another search or program")
            self._size += file.write(f"{text}\n".encode())
            if time.monotonic() - self._synced > _SYNC_SECONDS:
                file.flush()
                os.fsync(file.fileno())
                self._synced = time.monotonic()
