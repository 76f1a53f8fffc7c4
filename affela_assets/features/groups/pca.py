"""Principal components of x, and of x with y, from covariances and from correlations."""

import numpy as np

from affela_assets.core.records import Floats
from affela_assets.features.sample import Design, Sample, per_design
from affela_assets.features.values import CONSTANT_Y, Value

EXPLAINED = 0.9
CONSTANT_X = "a variable is constant"


def compute(sample: Sample) -> list[Value]:
    design = sample.design
    joint, *of_x = _of_x(design)
    joint = joint.copy()
    joint[-1, :-1] = joint[:-1, -1] = design.standard @ sample.z / max(len(sample.y) - 1, 1)
    both = _both(joint, np.append(design.sd, sample.sd))
    if sample.constant:
        both[1] = CONSTANT_Y, CONSTANT_Y
    needed, first = zip(*of_x, *both, strict=True)
    return [*needed, *first]


@per_design
def _of_x(design: Design) -> tuple[Floats, tuple[Value, Value], tuple[Value, Value]]:
    """The correlations of x with a row and column left for y, and the features of x alone."""
    n, dim = design.X.shape
    joint = np.eye(dim + 1)
    joint[:-1, :-1] = design.standard @ design.standard.T / max(n - 1, 1)
    by_covariance, by_correlation = _both(joint[:-1, :-1], design.sd)
    return joint, by_covariance, by_correlation


def _both(correlation: Floats, sd: Floats) -> list[tuple[Value, Value]]:
    """From covariances, then from correlations."""
    largest = sd.max()
    if not 0 < largest < np.inf:
        return [("the sample has no finite, positive variance",) * 2] * 2
    relative = sd / largest
    by_covariance = _components(correlation * relative * relative[:, None])
    return [by_covariance, _components(correlation) if sd.all() else (CONSTANT_X, CONSTANT_X)]


def _components(matrix: Floats) -> tuple[float, float]:
    """The share of components that explain 90% of the variance, and what the first explains."""
    explained = np.linalg.eigvalsh(matrix)[::-1].cumsum()
    explained /= explained[-1]
    return (int((explained >= EXPLAINED).argmax()) + 1) / len(matrix), explained[0]
