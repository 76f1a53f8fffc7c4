"""Elementary functions on eight lanes, by Taylor series after range reduction.

Each is within a few units in the last place. libm's scalar calls would cost ten times as much.
"""

import math

from affela_assets.core.lanes import (
    Lanes,
    fma,
    inline,
    maximum,
    minimum,
    polynomial,
    reinterpret,
    rint,
    where,
)

# Adding this to a whole number below 2**51 leaves that number in the sum's lowest bits.
_TO_BITS = 1.5 * 2.0**52
# ln 2 in two parts, the first short enough to be multiplied by an exponent without rounding.
_LN2_HIGH, _LN2_LOW = 0.6931471803691238, 1.9082149292705877e-10
_SQRT_HALF_BITS = 0x3FE6A09E667F3BCD
_LOG2_E = 1 / math.log(2)

_EXP = tuple(1 / math.factorial(k) for k in range(13))
_ATANH = tuple(2 / (2 * k + 1) for k in range(10))
_SIN = tuple((-1) ** k * math.pi ** (2 * k + 1) / math.factorial(2 * k + 1) for k in range(10))
_COS = tuple((-1) ** k * math.pi ** (2 * k) / math.factorial(2 * k) for k in range(1, 11))


@inline
def clip(x: Lanes, low: Lanes, high: Lanes) -> Lanes:
    return minimum(maximum(x, low), high)


@inline
def exp(x: Lanes) -> Lanes:
    """e**x; 0 below −708.7 and infinite above 709.4."""
    x = clip(x, -709.0, 710.0)
    shifted = fma(x, _LOG2_E, _TO_BITS + 1023.0)
    k = shifted - (_TO_BITS + 1023.0)
    rest = fma(k, -_LN2_LOW, fma(k, -_LN2_HIGH, x))
    return polynomial(rest, _EXP) * reinterpret(reinterpret(shifted) << 52)


@inline
def log(x: Lanes) -> Lanes:
    """ln x for x ≥ 0. Zero and subnormal numbers give about −709, so products stay finite."""
    biased = (reinterpret(x) + ((1023 << 52) - _SQRT_HALF_BITS)) >> 52
    mantissa = reinterpret(reinterpret(x) - ((biased - 1023) << 52))  # in [√½, √2)
    k = reinterpret(biased | (1075 << 52)) - (2.0**52 + 1023.0)
    s = (mantissa - 1.0) / (mantissa + 1.0)
    return where(x < math.inf, fma(k, 1 / _LOG2_E, s * polynomial(s * s, _ATANH)), x)


@inline
def power(x: Lanes, exponent: Lanes) -> Lanes:
    """x**exponent for a positive exponent, and 0 where x ≤ 0."""
    return where(x <= 0.0, 0.0, exp(exponent * log(x)))


@inline
def _negate_if_odd(x: Lanes, k: Lanes) -> Lanes:
    return reinterpret(reinterpret(x) ^ (reinterpret(k + _TO_BITS) << 63))


@inline
def sinpi(x: Lanes) -> Lanes:
    """sin(πx). In half turns the range reduction is exact."""
    k = rint(x)
    rest = x - k
    return _negate_if_odd(rest, k) * polynomial(rest * rest, _SIN)


@inline
def cospi(x: Lanes) -> Lanes:
    """cos(πx). The leading 1 is added last, so values beside ±1 round as libm's do."""
    k = rint(x)
    square = (x - k) * (x - k)
    return _negate_if_odd(fma(square, polynomial(square, _COS), 1.0), k)
