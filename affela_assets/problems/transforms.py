"""The transformations that BBOB applies before a function's own formula (Hansen et al., 2009).

Points are the columns of `Z[d, m]`, of which the first `n` count.
"""

import math

from affela_assets.core.lanes import (
    WIDTH,
    Lanes,
    bits,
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
from affela_assets.core.vmath import log, power, sinpi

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
def oscillation(x: Lanes) -> Lanes:
    """T_osz: sign(x)·exp(h + 0.049(sin c₁h + sin c₂h)) with h = ln|x|."""
    h, positive = log(abs(x)), x > 0.0
    first = sinpi(h * where(positive, 10.0 / math.pi, 5.5 / math.pi))
    second = sinpi(h * where(positive, 7.9 / math.pi, 3.1 / math.pi))
    return x * polynomial(0.049 * (first + second), _SMALL_EXP)


@routine
def oscillate(Z: Floats, n: int) -> None:
    for i in range(len(Z)):
        for k in range(0, n, WIDTH):
            store(Z, i, k, oscillation(load(Z, i, k)))


@routine
def skew(Z: Floats, n: int, beta: float) -> None:
    """T_asy: a positive zᵢ is raised to 1 + β·i/(d − 1)·√zᵢ."""
    for i in range(1, len(Z)):
        slope = beta * i / (len(Z) - 1)
        for k in range(0, n, WIDTH):
            z = load(Z, i, k)
            if bits(z > 0.0):
                store(Z, i, k, where(z > 0.0, power(z, fma(slope, sqrt(abs(z)), 1.0)), z))
