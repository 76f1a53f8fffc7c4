"""Categories as numbers: target encoding, after Prager and Trautmann (2024)."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from affela_assets.core.records import Floats, SampleBatch


def encoded(X: Floats, y: Floats, columns: list[int], lower: Floats, upper: Floats) -> Floats:
    """Each category becomes the mean y of its points, scaled to the variable's own range.

    So the order in which the categories are numbered does not matter. One without a finite y goes
    to the upper end, and where all means are equal, all go to the middle.
    """
    X, finite = X.copy(), np.isfinite(y)
    for i in columns:
        category = np.unique(X[:, i], return_inverse=True)[1]
        counts = np.bincount(category, finite)
        means = np.bincount(category, np.where(finite, y / 2, 0) / counts.clip(1)[category])
        known = means[counts > 0] if finite.any() else np.zeros(1)
        shares = (means - known.min()) / np.ptp(known) if np.ptp(known) else 0.5
        shares = np.where(counts > 0, shares, 1.0)[category]
        X[:, i] = (lower[i] + shares * (upper[i] - lower[i])).clip(lower[i], upper[i])
    return X


def encoded_batches(batch: SampleBatch) -> Iterator[SampleBatch]:
    """The batch itself if it has no category, and else each of its problems with its own points."""
    if not (columns := [i for i, kind in enumerate(batch.variable_kinds) if kind == "categorical"]):
        yield batch
        return
    kinds = tuple("real" if kind == "categorical" else kind for kind in batch.variable_kinds)
    for row, y in enumerate(batch.Y):
        X = encoded(batch.X, y, columns, batch.lower, batch.upper)
        yield replace(batch.alone(row), X=X, variable_kinds=kinds)
