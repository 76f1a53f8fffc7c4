"""The formulas at the end of the 24 BBOB functions (Hansen et al., 2009).

Each gives the values of the eight transformed points `Z[:, k:k + 8]`. The last argument holds the
constants that `instances.py` prepares for it, one per coordinate unless stated.
"""

import math

from affela_assets.core.lanes import (
    Lanes,
    fma,
    inline,
    load,
    maximum,
    minimum,
    rint,
    spread,
    sqrt,
    where,
)
from affela_assets.core.records import Floats
from affela_assets.core.vmath import cospi, exp, log, power, sinpi
from affela_assets.problems.bbob_transforms import oscillation

SQUARES, RASTRIGIN, SLOPE, SECTOR, STEP, ROSENBROCK, RIDGE, POWERS = range(8)
WEIERSTRASS, SCHAFFER, GRIEWANK, SCHWEFEL, GALLAGHER, KATSUURA, LUNACEK = range(8, 15)

SCHWEFEL_OPTIMUM = 4.2096874637


@inline
def squares(Z: Floats, k: int, weights: Floats) -> Lanes:
    """f1, f2, f7 and f10 to f12: Σ weightᵢ·zᵢ²."""
    total = spread(0.0)
    for i in range(len(Z)):
        z = load(Z, i, k)
        total = fma(weights[i] * z, z, total)
    return total


@inline
def _by_side(Z: Floats, i: int, k: int, scales: Floats) -> Lanes:
    """zᵢ scaled by scales[i] if positive, else by scales[d + i]."""
    z = load(Z, i, k)
    return z * where(z > 0.0, scales[i], scales[len(Z) + i])


@inline
def rastrigin(Z: Floats, k: int, scales: Floats) -> Lanes:
    """f3, f4 and f15: 10(d − Σ cos 2πzᵢ) + Σ zᵢ²."""
    waves = bowl = spread(0.0)
    for i in range(len(Z)):
        z = _by_side(Z, i, k, scales)
        waves += cospi(2.0 * z)
        bowl = fma(z, z, bowl)
    return where(bowl == math.inf, bowl, 10.0 * (len(Z) - waves) + bowl)


@inline
def slope(Z: Floats, k: int, slopes: Floats) -> Lanes:
    """f5: Σ (5|sᵢ| − sᵢzᵢ), flat beyond the optimal corner."""
    total = spread(0.0)
    for i in range(len(Z)):
        total += maximum(5.0 * abs(slopes[i]) - slopes[i] * load(Z, i, k), 0.0)
    return total


@inline
def sector(Z: Floats, k: int, scales: Floats) -> Lanes:
    """f6: T_osz(Σ (sᵢzᵢ)²)^0.9."""
    total = spread(0.0)
    for i in range(len(Z)):
        z = _by_side(Z, i, k, scales)
        total = fma(z, z, total)
    return power(oscillation(total), spread(0.9))


@inline
def _valley(Z: Floats, i: int, k: int, offset: float) -> Lanes:
    z, following = load(Z, i, k) + offset, load(Z, i + 1, k) + offset
    across, along = z * z - following, z - 1.0
    return 100.0 * (across * across) + along * along


@inline
def rosenbrock(Z: Floats, k: int, offsets: Floats) -> Lanes:
    """f8 and f9: Σ 100(zᵢ² − zᵢ₊₁)² + (zᵢ − 1)², with one offset added to every zᵢ."""
    total = spread(0.0)
    for i in range(len(Z) - 1):
        total += _valley(Z, i, k, offsets[0])
    return total


@inline
def ridge(Z: Floats, k: int, weights: Floats) -> Lanes:
    """f13: z₁² + 100·√(z₂² + … + z_d²)."""
    along = load(Z, 0, k)
    return fma(along, along, 100.0 * sqrt(squares(Z, k, weights)))


@inline
def powers(Z: Floats, k: int, exponents: Floats) -> Lanes:
    """f14: √(Σ |zᵢ|^exponentᵢ)."""
    total = spread(0.0)
    for i in range(len(Z)):
        total += power(abs(load(Z, i, k)), spread(exponents[i]))
    return sqrt(total)


@inline
def weierstrass(Z: Floats, k: int) -> Lanes:
    """f16: 10·(mean of Σⱼ 2^−j·cos(2π·3^j(zᵢ + ½)) − f₀)³, for j from 0 to 11.

    Less its value at 0, term j is 2^(1−j)·sin²(3^j·πz), and sin 3θ = sin θ·(3 − 4 sin²θ).

    The recurrence can multiply an error by 9 a step, so it starts afresh half way.
    """
    total = spread(0.0)
    for i in range(len(Z)):
        z, height = load(Z, i, k), 2.0
        slow, fast = sinpi(z), sinpi(3.0**6 * z)
        for _ in range(6):
            slow_square, fast_square = slow * slow, fast * fast
            total = fma(height, fma(0.5**6, fast_square, slow_square), total)
            slow, fast = slow * fma(-4.0, slow_square, 3.0), fast * fma(-4.0, fast_square, 3.0)
            height *= 0.5
    mean = total * (1.0 / len(Z))
    return 10.0 * mean * mean * mean


@inline
def schaffer(Z: Floats, k: int) -> Lanes:
    """f17 and f18: (mean of √sᵢ·(1 + sin²(50·sᵢ^⅕)))², where sᵢ = √(zᵢ² + zᵢ₊₁²)."""
    total = spread(0.0)
    for i in range(len(Z) - 1):
        z, following = load(Z, i, k), load(Z, i + 1, k)
        root = power(fma(z, z, following * following), spread(0.05))
        square = root * root
        wave = sinpi(50.0 / math.pi * square)
        total = fma(root * square * square, fma(wave, wave, 1.0), total)
    mean = total * (1.0 / (len(Z) - 1))
    return mean * mean


@inline
def griewank(Z: Floats, k: int, offsets: Floats) -> Lanes:
    """f19: 10 + 10·(mean of sᵢ/4000 − cos sᵢ), where sᵢ is a term of Rosenbrock's."""
    total = spread(0.0)
    for i in range(len(Z) - 1):
        s = _valley(Z, i, k, offsets[0])
        total += s * (1 / 4000) - cospi(s * (1 / math.pi))
    return 10.0 + 10.0 * total / (len(Z) - 1.0)


@inline
def schwefel(Z: Floats, k: int) -> Lanes:
    """f20: (418.98… − mean of zᵢ·sin √|zᵢ|)/100, with its own penalty beyond ±500."""
    waves = penalty = spread(0.0)
    for i in range(len(Z)):
        z = load(Z, i, k) + 100.0 * SCHWEFEL_OPTIMUM
        outside = maximum(abs(z) - 500.0, 0.0)
        penalty = fma(outside, outside, penalty)
        waves += z * sinpi(sqrt(abs(z)) * (1 / math.pi))
    return 0.01 * (penalty + 418.9828872724339 - waves / float(len(Z)))


@inline
def gallagher(Z: Floats, k: int, peaks: Floats) -> Lanes:
    """f21 and f22: T_osz(10 − the highest of the Gaussian peaks)².

    The highest peak is found among logarithms, which leaves one `exp` in place of 101.

    `peaks` holds groups of four peaks: their depths −ln(height/10), then for each coordinate four
    scales and four offsets.
    """
    least, size = spread(math.inf), 4 + 8 * len(Z)
    for start in range(0, len(peaks), size):
        p = peaks[start:]
        a, b, c, d = spread(p[0]), spread(p[1]), spread(p[2]), spread(p[3])
        for i in range(len(Z)):
            z, at = load(Z, i, k), 4 + 8 * i
            a = _add_square(a, fma(p[at], z, p[at + 4]))
            b = _add_square(b, fma(p[at + 1], z, p[at + 5]))
            c = _add_square(c, fma(p[at + 2], z, p[at + 6]))
            d = _add_square(d, fma(p[at + 3], z, p[at + 7]))
        least = minimum(least, minimum(minimum(a, b), minimum(c, d)))
    value = oscillation(10.0 - 10.0 * exp(-least))
    return value * value


@inline
def _add_square(total: Lanes, x: Lanes) -> Lanes:
    return fma(x, x, total)


@inline
def katsuura(Z: Floats, k: int, constants: Floats) -> Lanes:
    """f23: factor·(Π (1 + i·Σⱼ |2^j·zᵢ − [2^j·zᵢ]|/2^j)^exponent − 1), for j from 1 to 32.

    Term j is the distance from z to a multiple of 2^−j, which follows from the one before.
    """
    exponent, factor, product = constants[0], constants[1], spread(1.0)
    for i in range(len(Z)):
        z, step, total = load(Z, i, k), 0.5, spread(0.0)
        coarse, fine = abs(z - rint(z)), abs(z - rint(z * 2.0**16) * 0.5**16)
        for _ in range(16):
            coarse, fine = minimum(coarse, step - coarse), minimum(fine, step * 0.5**16 - fine)
            total += coarse + fine
            step *= 0.5
        product *= fma(i + 1.0, total, 1.0)
    return factor * (exp(exponent * log(product)) - 1.0)


@inline
def lunacek(Z: Floats, centred: Floats, k: int, mirror: Floats) -> Lanes:
    """f24: the lower of two funnels, plus 10(d − Σ cos 2πzᵢ).

    `mirror` maps x − x_opt to x̂ − μ₀, and ends with the second funnel's distance and steepness.
    """
    d = len(Z)
    distance, steepness = mirror[d], mirror[d + 1]
    near = far = waves = spread(0.0)
    for i in range(d):
        u = mirror[i] * load(centred, i, k)
        near, far = _add_square(near, u), _add_square(far, u + distance)
        waves += cospi(2.0 * load(Z, i, k))
    return minimum(near, d + steepness * far) + 10.0 * (d - waves)
