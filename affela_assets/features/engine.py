"""Runs the groups over samples that share a design."""

import math
from collections.abc import Sequence
from importlib import import_module
from typing import Any

import numpy as np

from affela_assets.core.records import FeatureBatch, Floats
from affela_assets.features import inputs
from affela_assets.features.names import flatten, select
from affela_assets.features.sample import Design, Sample
from affela_assets.features.scaling import scale_points, scale_values
from affela_assets.features.values import Undefined, Value

NO_POINTS = "no point has a finite y"
OUT_OF_RANGE = "the value is beyond the range of a double"


def compute(
    X: Floats,
    Y: Floats,
    *,
    dialect: str,
    groups: Sequence[str] | None,
    scaling: str,
    lower: Any,
    upper: Any,
    blocks: Any,
    seed: int,
) -> FeatureBatch:
    """Features of each row of `Y[m, n]` at the checked points `X[n, d]`.

    A row's features do not depend on the other rows, to the last bit.
    """
    chosen = select(dialect, groups)
    names = flatten(chosen)
    low, high = inputs.box(X, lower, upper)
    inputs.grid(blocks, *X.shape)
    modules = [import_module(f"affela_assets.features.groups.{group}") for group in chosen]
    values = np.full((len(Y), len(names)), np.nan)
    reasons: dict[tuple[int, str], str] = {}

    for rows in _by_finite_points(Y):
        kept = np.isfinite(Y[rows[0]])
        if not kept.any():
            reasons |= {(row, name): NO_POINTS for row in rows for name in names}
            continue
        points = X if kept.all() else X[kept]
        grid = inputs.grid(blocks, *points.shape)
        with np.errstate(all="ignore"):
            design = Design(*scale_points(points, low, high, scaling), grid, seed, len(rows) > 1)
            for row in rows:
                sample = Sample(design, scale_values(Y[row][kept], scaling), dialect)
                found: list[Value] = []
                for module, own in zip(modules, chosen.values(), strict=True):
                    try:
                        found += module.compute(sample)
                    except Undefined as why:
                        found += [str(why)] * len(own)
                for column, value in enumerate(found):
                    if isinstance(value, str) or not math.isfinite(value):
                        reason = value if isinstance(value, str) else OUT_OF_RANGE
                        reasons[row, names[column]], found[column] = reason, math.nan
                values[row] = found
    return FeatureBatch(values, reasons)


def _by_finite_points(Y: Floats) -> list[list[int]]:
    """The rows of `Y`, gathered by which points they leave out, and so by the design they use."""
    gathered: dict[bytes, list[int]] = {}
    for row, y in enumerate(Y):
        gathered.setdefault(np.isfinite(y).tobytes(), []).append(row)
    return list(gathered.values())
