"""First generations and random streams: what a seed decides."""

from functools import lru_cache
from typing import Literal

import numpy as np

from affela_assets.core.jit import kernel
from affela_assets.core.protocols import Problem
from affela_assets.core.records import Floats
from affela_assets.core.seeds import derive_seed

Start = Literal["lhs", "uniform"]

_CANDIDATES = 20


@lru_cache(maxsize=1024)
def unit_start(kind: Start, n: int, dim: int, seed: int) -> Floats:
    """Points `[n, dim]` in the unit cube, the same for every algorithm and problem.

    `lhs` is the one of 20 jittered Latin hypercubes whose two closest points are farthest apart.
    """
    rng = np.random.default_rng(seed)
    if kind == "uniform":
        return rng.random((n, dim))
    strata = rng.permuted(np.tile(np.arange(n)[:, None], (_CANDIDATES, 1, dim)), axis=1)
    designs = (strata + rng.random(strata.shape)) / n
    return designs[_most_spread(designs)].copy()


def stream(algorithm: str, problem: Problem, seed: int) -> int:
    """The seed of a run's random numbers after the start."""
    name = getattr(problem, "name", type(problem).__qualname__)
    return derive_seed(algorithm, name, problem.dim, seed)


@kernel(_nrt=False)
def _most_spread(designs: Floats) -> int:
    winner, widest = 0, -1.0
    for c in range(len(designs)):
        closest, a = np.inf, 1
        while a < designs.shape[1] and closest > widest:
            for b in range(a):
                distance = 0.0
                for i in range(designs.shape[2]):
                    step = designs[c, a, i] - designs[c, b, i]
                    distance += step * step
                closest = min(closest, distance)
            a += 1
        if closest > widest:
            winner, widest = c, closest
    return winner
