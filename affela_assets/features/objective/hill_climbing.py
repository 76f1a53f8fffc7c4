"""`hill_climbing` (Abell et al., 2013): how far apart local searches from random points end."""

import numpy as np
from numpy.random import RandomState

from affela_assets.features.objective.counted import FAILED, CountedFunction
from affela_assets.features.values import Value, explained, mean_and_sd

NAMES = tuple(
    f"hill_climbing.{statistic}_dist_{what}"
    for what in ("between_opt", "local_to_global")
    for statistic in ("avg", "std")
)


def compute(
    f: CountedFunction, random: RandomState, runs: int, budget: int, method: str, power: float
) -> list[Value]:
    """Minkowski distances between all the ends, and from each to the nearest of the best."""
    from scipy.optimize import minimize
    from scipy.spatial.distance import cdist, pdist

    options = {"maxfun": budget, "ftol": 1e-8}
    starts = random.uniform(f.lower, f.upper, (runs, f.dim))
    results = [minimize(f, x, method=method, bounds=f.bounds, options=options) for x in starts]
    ends = np.array([result.x for result in results])
    values = np.nan_to_num([result.fun for result in results], nan=np.inf)
    between = pdist(ends, "minkowski", p=power)
    to_best = cdist(ends[values == values.min()], ends, "minkowski", p=power).min(axis=0)
    reason = FAILED if runs > 2 else "two runs give only one distance"
    return explained([*mean_and_sd(between), *mean_and_sd(to_best)], reason)
