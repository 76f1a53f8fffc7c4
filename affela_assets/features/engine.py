"""Runs the groups over samples that share a design."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from typing import Any

import numpy as np

from affela_assets.core.records import FeatureBatch, Floats
from affela_assets.features import inputs
from affela_assets.features.names import flatten
from affela_assets.features.progress import Progress
from affela_assets.features.sample import Design, Sample
from affela_assets.features.scaling import scale_points, scale_values, scaled_magnitude
from affela_assets.features.values import Value, or_reason

NO_POINTS = "no point has a finite y"
OUT_OF_RANGE = "the value is beyond the range of a double"
# Points from which a sample can take long enough to show progress.
_LARGE = 2000

# Until glibc has freed one large block, it hands a sample's few megabytes back to the kernel after
# every call (mallopt(3), M_MMAP_THRESHOLD). Faulting them in again would add a third to the time.
np.empty(2**24, np.uint8)


@dataclass(frozen=True)
class Request:
    """Checked points `X[n, d]` and values `Y[m, n]`, with the caller's settings."""

    X: Floats
    Y: Floats
    scaling: str
    lower: Any
    upper: Any
    blocks: Any
    seed: int

    def designs(self) -> Iterator[tuple[Design, dict[int, Floats]]]:
        """Each scaled design, with the scaled values of the rows of `Y` that use it.

        Rows share a design when they leave out the same points, those whose y is not finite.
        """
        low, high = inputs.box(self.X, self.lower, self.upper)
        gathered: dict[bytes, list[int]] = {}
        for row, y in enumerate(self.Y):
            gathered.setdefault(np.isfinite(y).tobytes(), []).append(row)
        for rows in gathered.values():
            kept = np.isfinite(self.Y[rows[0]])
            points = self.X if np.count_nonzero(kept) == len(kept) else self.X[kept]
            grid = inputs.grid(self.blocks, *points.shape)
            if len(points):
                scaled = scale_points(points, low, high, self.scaling)
                values = {row: scale_values(self.Y[row][kept], self.scaling) for row in rows}
                yield Design(*scaled, grid, self.seed), values

    def samples(self, dialect: str) -> Iterator[tuple[int, Sample]]:
        """Each row of `Y` that has a finite value, and its sample."""
        for design, rows in self.designs():
            for row, y in rows.items():
                magnitude = scaled_magnitude(self.Y[row], self.scaling)
                yield row, Sample(design, y, dialect, magnitude)


def compute(
    request: Request, dialect: str, groups: dict[str, tuple[str, ...]], progress: bool = False
) -> FeatureBatch:
    """The features of each sample. They do not depend on the other samples, to the last bit."""
    with np.errstate(all="ignore"):
        return collect(_rows(request, dialect, groups, progress), len(request.Y), flatten(groups))


@cache
def _group(name: str) -> Callable[[Sample], list[Value]]:
    return import_module(f"affela_assets.features.groups.{name}").compute


def _rows(
    request: Request, dialect: str, groups: dict[str, tuple[str, ...]], shown: bool
) -> Iterator[tuple[int, list[Value]]]:
    progress = Progress(list(groups)) if shown and len(request.X) >= _LARGE else None
    for row, sample in request.samples(dialect):
        found: list[Value] = []
        for position, (group, names) in enumerate(groups.items()):
            if progress:
                sample.design.report = progress
                progress.begin(position)
            found += or_reason(len(names), _group(group), sample)
        yield row, found


def collect(rows: Iterable[tuple[int, list[Value]]], count: int, names: list[str]) -> FeatureBatch:
    """Part numbers from reasons. A row that is not among `rows` had no point to work on."""
    values = np.full((count, len(names)), np.nan)
    reasons: dict[tuple[int, str], str] = {}
    missing = set(range(count))
    for row, found in rows:
        for column, value in enumerate(found):
            if isinstance(value, str) or not math.isfinite(value):
                reasons[row, names[column]] = value if isinstance(value, str) else OUT_OF_RANGE
                found[column] = math.nan
        values[row] = found
        missing.remove(row)
    reasons |= {(row, name): NO_POINTS for row in sorted(missing) for name in names}
    return FeatureBatch(values, reasons)
