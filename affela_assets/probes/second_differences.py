"""How a function bends around one point, from a tenth of the box down to rounding."""

from itertools import pairwise

import numpy as np
from numpy.random import Generator

from affela_assets.core.records import Floats
from affela_assets.probes.recording import RecordedProblem, log_ratio, quantile

_EXPONENTS = (1, 2, 4, 6)  # The steps are 10⁻¹ to 10⁻⁶ of the box.
POINTS_PER_DIRECTION = 2 * len(_EXPONENTS)
SECOND_DIFFERENCES = (
    *(f"{measure}_{k}" for measure in ("bend", "slope") for k in _EXPONENTS),
    *(f"order_{coarse}_{fine}" for coarse, fine in pairwise(_EXPONENTS)),
    *("flat", "concave", "lower", "failed"),
)


def second_differences(
    f: RecordedProblem, x: Floats, value: float, scale: float, directions: int, rng: Generator
) -> dict[str, float]:
    """The features in `SECOND_DIFFERENCES`, as medians over random directions.

    A second difference shrinks like h² where f is smooth, like h at a kink, and not at all at a
    step or in noise: that exponent is the `order`.
    """
    steps = 10.0 ** -np.array(_EXPONENTS)
    moves = steps[:, None, None] * rng.standard_normal((directions, f.dim)) / np.sqrt(f.dim)
    # A variable moves only as far as it can both ways, so that the three points stay on a line.
    room = np.minimum(x, 1 - x)
    moves = moves.clip(-room, room)
    ahead, behind = f((x + np.array([moves, -moves])).reshape(-1, f.dim)).reshape(2, len(steps), -1)
    rises = np.array([ahead, behind]) - value
    second = rises.sum(axis=0)
    found = {}
    for k, bends, slopes in zip(_EXPONENTS, abs(second), abs(ahead - behind), strict=True):
        found[f"bend_{k}"] = log_ratio(quantile(bends, 0.5), scale)
        found[f"slope_{k}"] = log_ratio(quantile(slopes, 0.5), scale)
    for coarse, fine in pairwise(_EXPONENTS):
        fall = found[f"bend_{coarse}"] - found[f"bend_{fine}"]
        found[f"order_{coarse}_{fine}"] = fall / (fine - coarse)
    return found | {
        "flat": float(np.mean(rises == 0)),
        "concave": float(np.mean(second < -1e-10 * scale)),
        "lower": float(np.mean(rises < -1e-10 * scale)),
        "failed": float(np.isnan(rises).mean()),
    }
