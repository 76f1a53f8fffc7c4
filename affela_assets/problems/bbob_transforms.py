"""The transformations that BBOB applies before a function's own formula (Hansen et al., 2009).

Points are the columns of `Z[d, m]`, of which the first `n` count.
"""

import math

from affela_assets.core.lanes import (
    WIDTH,
    Lanes,
    fma,
    inline,
    load,
    polynomial,
    routine,
    spread,
    sqrt,
    store,
    where,
)
from affela_assets.core.records import Floats
from affela_assets.core.vmath import exp, log, sinpi

# Enough terms for |x| ≤ 0.098, the most that the oscillation adds to a logarithm.
_SMALL_EXP = tuple(1 / math.factorial(k) for k in range(10))


@routine
def multiply(matrix: Floats, Z: Floats, n: int, out: Floats) -> None:
    """`out = matrix @ Z`, for a flattened square matrix; two rows at a time, to share loads."""
    d = len(Z)
    for i in range(0, d, 2):
        other = min(i + 1, d - 1)
        upper, lower = matrix[i * d :], matrix[other * d :]
        for k in range(0, n, WIDTH):
            first = second = spread(0.0)
            for j in range(d):
                z = load(Z, j, k)
                first, second = fma(upper[j], z, first), fma(lower[j], z, second)
            store(out, i, k, first)
            store(out, other, k, second)


@inline
def _waves(x: Lanes, h: Lanes) -> Lanes:
    first = sinpi(h * where(x > 0.0, 10.0 / math.pi, 5.5 / math.pi))
    return 0.049 * (first + sinpi(h * where(x > 0.0, 7.9 / math.pi, 3.1 / math.pi)))


@inline
def oscillation(x: Lanes) -> Lanes:
    """T_osz: sign(x)·exp(h + 0.049(sin c₁h + sin c₂h)) with h = ln|x|."""
    return x * polynomial(_waves(x, log(abs(x))), _SMALL_EXP)


@routine
def oscillate(Z: Floats, n: int, spare: Floats) -> None:
    """`oscillation` in passes: the CPU overlaps short chains of instructions, but not long ones."""
    for i in range(len(Z)):
        for k in range(0, n, WIDTH):
            store(spare, i, k, log(abs(load(Z, i, k))))
    for i in range(len(Z)):
        for k in range(0, n, WIDTH):
            store(spare, i, k, _waves(load(Z, i, k), load(spare, i, k)))
    for i in range(len(Z)):
        for k in range(0, n, WIDTH):
            store(Z, i, k, load(Z, i, k) * polynomial(load(spare, i, k), _SMALL_EXP))


@routine
def skew(Z: Floats, n: int, beta: float, spare: Floats) -> None:
    """T_asy: a positive zᵢ is raised to 1 + β·i/(d − 1)·√zᵢ."""
    for i in range(1, len(Z)):
        slope = beta * i / (len(Z) - 1)
        for k in range(0, n, WIDTH):
            z = abs(load(Z, i, k))
            store(spare, i, k, slope * sqrt(z) * log(z))
    for i in range(1, len(Z)):
        for k in range(0, n, WIDTH):
            z = load(Z, i, k)
            store(Z, i, k, where(z > 0.0, z * exp(load(spare, i, k)), z))
