"""`ela_conv` (Mersmann et al., 2011): f between two points, against the line through them."""

import numpy as np
from numpy.random import RandomState

from affela_assets.core.records import Floats
from affela_assets.features.objective.counted import FAILED, CountedFunction
from affela_assets.features.values import Value, explained

NAMES = ("ela_conv.conv_prob", "ela_conv.lin_prob", "ela_conv.lin_dev_orig", "ela_conv.lin_dev_abs")


def compute(
    f: CountedFunction, X: Floats, y: Floats, random: RandomState, trials: int, threshold: float
) -> list[Value]:
    """f counts as on the line within `threshold`."""
    draws = [(*random.randint(0, len(X), 2), random.uniform()) for _ in range(trials)]
    first, second, weight = map(np.array, zip(*draws, strict=True))
    between = weight[:, None] * X[first] + (1 - weight[:, None]) * X[second]
    excess = f.at(between.clip(X.min(axis=0), X.max(axis=0)))
    excess -= weight * y[first] + (1 - weight) * y[second]
    known = excess[~np.isnan(excess)]
    deviations = explained([known.sum() / len(known), np.abs(known).sum() / len(known)], FAILED)
    return [(excess < -threshold).mean(), (np.abs(excess) <= threshold).mean(), *deviations]
