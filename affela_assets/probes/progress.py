"""What the points and values of one short run say about a function."""

import numpy as np

from affela_assets.core.records import Floats
from affela_assets.probes.recording import distance, least, log_ratio, repeated_share

_SHARES = (25, 50, 75, 90)
PROGRESS = (
    *(f"left_{share}" for share in _SHARES),
    *("settled", "improving", "travel", "late_travel", "on_bounds", "repeated", "failed"),
)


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
