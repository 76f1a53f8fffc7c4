"""Fitness-distance correlation (Jones and Forrest, 1995), among the best points."""

import numpy as np

from affela_assets.features.sample import Sample
from affela_assets.features.values import Undefined, Value, mean_and_sd, ratio


def compute(
    sample: Sample, share: float = 0.1, optimum: float | None = None, power: float = 2
) -> list[Value]:
    """Minkowski distances are taken from the point whose y is `optimum`, or else from the best.

    As in pflacco, the covariance is divided by n and the variances by n − 1.
    """
    if (count := round(len(sample.y) * share)) < 2:
        raise Undefined(f"the best {share:.0%} of the sample are fewer than two points")
    X, y = sample.design.X[sample.y.argsort(kind="stable")[:count]], sample.ascending[:count]
    distances = np.linalg.norm(X - X[(y == optimum).argmax()], power, axis=1)
    (mean, sd), (rise, y_sd) = mean_and_sd(distances), mean_and_sd(y - y[0])
    covariance = (distances - mean) @ (y - y[0] - rise) / count
    correlation = ratio(covariance, sd * y_sd, "the best points share one value, or one position")
    return [correlation, covariance, mean, sd, y[0] + rise, y_sd]
