"""The 24 noiseless BBOB functions (Hansen et al., 2009), with the instances that ioh gives them."""

import math
from functools import lru_cache, partial
from typing import Any

import numpy as np

from affela_assets.core.records import Floats
from affela_assets.problems import formulas as f
from affela_assets.problems.evaluation import Function
from affela_assets.problems.legacy_random import normal, rotation, uniform


@lru_cache(maxsize=4096)
def instantiate(function: int, instance: int, dim: int) -> Function:
    """One function's optimum, matrices and constants. The arguments are taken as valid."""
    seed = {4: 3, 18: 17}.get(function, function) + 10_000 * instance
    x_opt = 8 * np.floor(1e4 * uniform(dim, seed + 1_000_000 * (function == 12))) / 1e4 - 4
    x_opt[x_opt == 0] = -1e-5
    cauchy = 100 * 100 * normal(1, seed)[0] / normal(1, seed + 1)[0]
    f_opt = min(1000.0, max(-1000.0, math.floor(cauchy + 0.5) / 100))
    return Function(f_opt=f_opt, **{"x_opt": x_opt, **_steps(function, seed, x_opt)})


def _steps(function: int, seed: int, x_opt: Floats) -> dict[str, Any]:
    d = len(x_opt)
    R, Q = rotation(d, seed + 1_000_000), rotation(d, seed)
    ramp, ones, first = np.arange(d) / (d - 1), np.ones(d), np.arange(d) == 0
    side = np.where(x_opt < 0, -1.0, 1.0)

    def scaled(condition: float) -> Floats:
        """Λ^condition · Q"""
        return math.sqrt(condition) ** ramp[:, None] * Q

    def step(formula: int, *constants: Any, **steps: Any) -> dict[str, Any]:
        return {"formula": formula, "constants": np.hstack([[], *constants]), **steps}

    wavy = partial(step, oscillated=True)
    match function:
        case 1:
            return step(f.SQUARES, ones)
        case 2 | 10:
            return wavy(f.SQUARES, 1e6**ramp, before=R if function == 10 else None)
        case 3:
            return wavy(f.RASTRIGIN, 10 ** (ramp / 2), 10 ** (ramp / 2), beta=0.2)
        case 4:
            even, scale = np.arange(d) % 2 == 0, 10 ** (ramp / 2)
            x_opt = np.where(even, abs(x_opt), x_opt)
            return wavy(f.RASTRIGIN, scale * 10.0**even, scale, x_opt=x_opt, penalty=100.0)
        case 5:
            # libm's pow, as in ioh: the last bit decides how values beside the corner round.
            slopes = side * [math.pow(10, exponent) for exponent in ramp]
            return step(f.SLOPE, slopes, x_opt=5 * side, centred=False)
        case 6:
            return step(f.SECTOR, 100.0 ** (side > 0), 100.0 ** (side < 0), before=R @ scaled(10))
        case 7:
            return step(f.STEP, 100**ramp / 10, before=scaled(10), after=R, penalty=1.0)
        case 8:
            return step(f.ROSENBROCK, 1.0, x_opt=0.75 * x_opt)
        case 9 | 19:
            formula = f.ROSENBROCK if function == 9 else f.GRIEWANK
            return step(formula, 0.5, before=Q, x_opt=sum(Q) / 2, centred=False)
        case 11:
            return wavy(f.SQUARES, 1e6**first, before=R)
        case 12:
            return step(f.SQUARES, 1e6**~first, before=R, beta=0.5, after=R)
        case 13:
            return step(f.RIDGE, ~first, before=R @ scaled(10))
        case 14:
            return step(f.POWERS, 2 + 4 * ramp, before=R)
        case 15:
            return wavy(f.RASTRIGIN, ones, ones, before=R, beta=0.2, after=R @ scaled(10))
        case 16:
            return wavy(f.WEIERSTRASS, before=R, after=R @ scaled(0.01), penalty=10 / d)
        case 17 | 18:
            after = scaled(10 if function == 17 else 1000)
            return step(f.SCHAFFER, before=R, beta=0.5, after=after, penalty=10.0)
        case 20:
            side = np.where(uniform(d, seed) < 0.5, -1.0, 1.0)
            chain = 200 * 10 ** (ramp[:, None] / 2) * (np.eye(d) + np.eye(d, k=-1) / 4) * side
            return step(f.SCHWEFEL, before=chain, x_opt=side * f.SCHWEFEL_OPTIMUM / 2)
        case 21 | 22:
            x_opt, peaks = _peaks(function, seed, Q)
            return step(f.GALLAGHER, peaks, before=Q, x_opt=x_opt, penalty=1.0)
        case 23:
            return step(f.KATSUURA, 10 / d**1.2, 10 / d**2, before=R @ scaled(100), penalty=1.0)
        case _:
            mirror = np.where(normal(d, seed) < 0, -2.0, 2.0)
            steepness = 1 - 0.5 / (math.sqrt(d + 20) - 4.1)
            funnel = [2.5 + math.sqrt((2.5**2 - 1) / steepness), steepness]
            before = R @ scaled(100) * mirror
            return step(f.LUNACEK, mirror, funnel, before=before, x_opt=2.5 / mirror, penalty=1e4)


def _peaks(function: int, seed: int, Q: Floats) -> tuple[Floats, Floats]:
    """Gallagher's optimum, and its peaks as `formulas.gallagher` reads them."""
    d = len(Q)
    count, reach, top_condition = (101, 5.0, 1000**0.5) if function == 21 else (21, 4.9, 1000.0)
    centres = 2 * reach * uniform(count * d, seed).reshape(count, d) - reach
    centres[0] *= 0.8
    heights = np.append(10.0, np.linspace(1.1, 9.1, count - 1))
    conditions = np.append(
        top_condition, 1000 ** (uniform(count - 1, seed).argsort() / (count - 2))
    )
    orders = np.array([uniform(d, seed + 1000 * peak).argsort() for peak in range(count)])
    scales = np.sqrt(conditions[:, None] ** (orders / (d - 1) - 0.5) / (2 * d))
    offsets = -scales * ((centres - centres[0]) @ Q.T)
    table = np.column_stack(
        [-np.log(heights / 10), np.dstack([scales, offsets]).reshape(count, -1)]
    )
    in_fours = np.resize(table, (-(-count // 4), 4, 1 + 2 * d))  # Filled up with repeats.
    return centres[0], in_fours.transpose(0, 2, 1).ravel()
