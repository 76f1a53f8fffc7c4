"""The points that pflacco's `create_initial_sample` draws."""

import numpy as np
from numpy.random import RandomState

from affela_assets.core.records import Floats
from affela_assets.problems.sampling import design

KINDS = ("lhs", "random", "sobol")


def unit_sample(kind: str, n: int, dim: int, random: RandomState) -> Floats:
    """`[n, dim]` in the unit cube."""
    if kind == "sobol":
        return design("sobol", n, dim, seed=random.randint(2**31))
    uniform = random.rand(n, dim)
    if kind == "random":
        return uniform
    edges = np.linspace(0, 1, n + 1)[:, None]
    stratified = uniform * np.diff(edges, axis=0) + edges[:-1]
    return np.column_stack([column[random.permutation(n)] for column in stratified.T])
