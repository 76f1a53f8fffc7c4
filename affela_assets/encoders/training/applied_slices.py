"""Functions to train on, cut from the open applied families.

A family has few dimensions, and its instances look alike. Slices give as many different functions
as are asked for, at any dimension.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import ArrayLike

from affela_assets.core.errors import InputError
from affela_assets.core.protocols import Problem
from affela_assets.core.records import Floats, Ints
from affela_assets.problems.applied import catalog
from affela_assets.problems.applied.family import Family
from affela_assets.problems.random_functions.function import BOUND

PROBE_POINTS = 32
MOST_FAILURES = 0.25
NARROWEST = 0.25  # Of a variable's range.


@dataclass(frozen=True, eq=False)
class Slice:
    """`whole` around `centre`, with only the `free` variables moving, each by up to its `reach`.

    It takes the random functions' box, so that one design serves both.
    """

    family: str
    whole: Problem
    centre: Floats
    free: Ints
    reach: Floats
    scale: float = 1.0

    x_opt = f_opt = None

    @property
    def dim(self) -> int:
        return len(self.free)

    @property
    def lower(self) -> Floats:
        return np.full(self.dim, -BOUND)

    @property
    def upper(self) -> Floats:
        return np.full(self.dim, BOUND)

    def raw(self, X: ArrayLike) -> Floats:
        """The family's own values, which are NaN where its model fails."""
        moves = np.asarray(X) / BOUND * self.reach
        points = np.tile(self.centre, (len(moves), 1))
        points[:, self.free] += moves
        return np.asarray(self.whole(points))

    def __call__(self, X: ArrayLike) -> Floats:
        """A point that fails takes the worst value among the others."""
        y = self.raw(X) / self.scale
        sound = np.isfinite(y)
        return np.where(sound, y, y[sound].max() if sound.any() else 0.0)


@cache
def open_families(dim: int) -> list[tuple[type[Family], int]]:
    """Those with `dim` variables or more, each with the lowest such dimension."""
    found = [
        (family, min(enough))
        for name, family in sorted(catalog.families().items())
        if name not in catalog.SEALED and (enough := [d for d in family.dimensions if d >= dim])
    ]
    if not found:
        raise InputError(f"applied_share: no open applied family has {dim} variables")
    return found


def draw_slice(seed: int, dim: int) -> Slice:
    """The first slice of the seed's sequence that varies and seldom fails, scaled to span 1."""
    from affela_assets.problems.applied.compilation import compile_instance

    rng, families = np.random.default_rng(seed), open_families(dim)
    while True:
        family, size = families[rng.integers(len(families))]
        whole = compile_instance(family.name, family, family.draw(rng, size), size)
        free, span = rng.permutation(size)[:dim], whole.upper - whole.lower
        reach = np.zeros(size)
        reach[free] = rng.uniform(NARROWEST, 1) * span[free] / 2
        centre = whole.lower + reach + rng.random(size) * (span - 2 * reach)
        parts = family.name, whole, centre, free, reach[free]
        y = Slice(*parts).raw(rng.uniform(-BOUND, BOUND, (PROBE_POINTS, dim)))
        sound = y[np.isfinite(y)]
        if len(sound) >= (1 - MOST_FAILURES) * len(y):
            spread = float(np.ptp(sound))
            if spread > 1e-9 * np.abs(sound).max():
                return Slice(*parts, spread)
