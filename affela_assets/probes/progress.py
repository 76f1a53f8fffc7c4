"""What the points and values of one short run say about a function."""

import numpy as np

from affela_assets.core.records import Floats
from affela_assets.probes.recording import distance, least, log_ratio, quantile, repeated_share

_SHARES = (25, 50, 75, 90)
PROGRESS = (
    *(f"left_{share}" for share in _SHARES),
    *("settled", "improving", "travel", "late_travel", "on_bounds", "repeated", "failed"),
)
STEPS = ("long", "along_axes", "late_length", "late_above", "slowing", "slope_spread")


def progress(X: Floats, y: Floats, scale: float) -> dict[str, float]:
    """The features in `PROGRESS`. `scale` is a typical difference in f."""
    so_far, end = np.fmin.accumulate(y), X[least(y)]
    left = so_far - so_far[-1]
    found = {f"left_{s}": log_ratio(left[(len(y) - 1) * s // 100], scale) for s in _SHARES}
    return found | {
        "settled": float(np.mean(left <= 1e-6 * scale)),
        "improving": float(np.mean(-np.diff(so_far) > 1e-6 * scale)) if len(y) > 1 else 0.0,
        "travel": log_ratio(distance(X[0], end), 1),
        "late_travel": log_ratio(distance(X[least(y[: len(y) * 2 // 3 + 1])], end), 1),
        "on_bounds": float(np.mean(np.minimum(end, 1 - end) < 1e-6)),
        "repeated": repeated_share(y),
        "failed": float(np.isnan(y).mean()),
    }


def steps(X: Floats, y: Floats, scale: float) -> dict[str, float]:
    """The features in `STEPS`, of a descent on finite differences, which starts with a gradient."""
    moves, so_far = np.diff(X, axis=0, prepend=X[:1]), np.fmin.accumulate(y)
    lengths, along_axes = np.sqrt((moves**2).mean(axis=1)), (moves != 0).sum(axis=1) <= 2
    half, late = len(y) // 2, len(y) * 3 // 4
    rises = abs(np.diff(y[: X.shape[1] + 8]))
    rises = rises[rises > 0]
    return {
        "long": float(np.mean(lengths > 0.1)),
        "along_axes": float(along_axes.mean()),
        "late_length": log_ratio(np.median(lengths[late:]), 1),
        "late_above": log_ratio(quantile(y[late:], 0) - so_far[-1], scale),
        "slowing": log_ratio(so_far[half] - so_far[late], so_far[late] - so_far[-1]),
        "slope_spread": float(np.log10(rises).std()) if len(rises) else 0.0,
    }
