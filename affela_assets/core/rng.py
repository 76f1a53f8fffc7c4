"""Random numbers, eight at a time: SplitMix64 (Steele, Lea and Flood, 2014).

A generator is an array holding one uint64 counter, and each number is a hash of a counter value,
so the lanes need no state of their own.
"""

import numpy as np
from numpy.typing import NDArray

from affela_assets.core.lanes import (
    WIDTH,
    Lanes,
    inline,
    lane_numbers,
    reinterpret,
    routine,
    spread,
    sqrt,
    store,
)
from affela_assets.core.records import Floats
from affela_assets.core.vmath import cospi, log, sinpi

Generator = NDArray[np.uint64]

_GAMMA, _FIRST, _SECOND = (
    word - 2**64 for word in (0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9, 0x94D049BB133111EB)
)
_STRIDE = np.uint64(WIDTH * _GAMMA % 2**64)
_ONE = 1023 << 52


@inline
def scramble(z: Lanes) -> Lanes:
    """A one-to-one map of integers in which every bit affects every other."""
    z = (z ^ (z >> 30)) * _FIRST
    z = (z ^ (z >> 27)) * _SECOND
    return z ^ (z >> 31)


@inline
def words(rng: Generator) -> Lanes:
    counter = rng[0]
    rng[0] = counter + _STRIDE
    return scramble(spread(counter) + (lane_numbers() + 1) * _GAMMA)


@inline
def uniform(rng: Generator) -> Lanes:
    """Uniform on [0, 1)."""
    return reinterpret((words(rng) >> 12) | _ONE) - 1.0


@inline
def uniform_pair(rng: Generator) -> tuple[Lanes, Lanes]:
    """Two uniforms of 32 bits for the price of one."""
    z = words(rng)
    return reinterpret((z >> 32 << 20) | _ONE) - 1.0, reinterpret((z << 32 >> 12) | _ONE) - 1.0


@inline
def below(rng: Generator, limit: Lanes) -> Lanes:
    """Whole numbers from 0 to `limit` − 1, for a limit under 2**20."""
    return ((words(rng) >> 20) * limit) >> 44


@routine
def fill_uniform(rng: Generator, out: Floats, n: int) -> None:
    for k in range(0, n, WIDTH):
        store(out, k, uniform(rng))


@routine
def fill_normal(rng: Generator, out: Floats, n: int) -> None:
    """Box and Muller's standard normals, in pairs of vectors: `out` needs room for `n` + 15."""
    for k in range(0, n, 2 * WIDTH):
        u, turn = uniform_pair(rng)
        radius = sqrt(-2.0 * log(u + 0.5**33))
        store(out, k, radius * cospi(2.0 * turn))
        store(out, k + WIDTH, radius * sinpi(2.0 * turn))
