"""What is done to a sample before its features are computed."""

import numpy as np

from affela_assets.core.records import Floats


def scale_points(
    X: Floats, lower: Floats | None, upper: Floats | None, scaling: str
) -> tuple[Floats, Floats, Floats]:
    """New points and their box. A bound that is None is the sample's extreme."""
    if scaling != "minmax" and lower is not None and upper is not None:
        return np.array(X, order="C"), lower, upper
    columns = np.ascontiguousarray(X.T)
    least, most = columns.min(axis=1), columns.max(axis=1)
    lower = least if lower is None else lower
    upper = most if upper is None else upper
    if scaling != "minmax":
        return np.array(X, order="C"), lower, upper
    span = np.where(most > least, most - least, 1.0)
    return np.array((X - least) / span, order="C"), (lower - least) / span, (upper - least) / span


def scaled_magnitude(y: Floats, scaling: str) -> float:
    """How large y's largest value would be after the scaling, had that not shifted it."""
    if scaling != "minmax":
        return 0.0
    finite = y[np.isfinite(y)]
    low, high = float(finite.min()) / 2, float(finite.max()) / 2
    return max(-low, high) / ((high - low) or np.inf)


def scale_values(y: Floats, scaling: str) -> Floats:
    """A new array of the finite values `y`. Ranks run from 1, and ties share their mean rank."""
    if scaling == "rank":
        _, inverse, counts = np.unique(y, return_inverse=True, return_counts=True)
        return (np.cumsum(counts) - (counts - 1) / 2)[inverse]
    if scaling == "minmax":
        raised = y / 2 - y.min() / 2  # halves, whose difference cannot overflow
        return raised / (raised.max() or 1.0)
    return np.array(y)
