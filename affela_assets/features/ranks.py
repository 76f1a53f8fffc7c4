"""Order statistics of many numbers, from the few that a probe shows to lie near them."""

import math

import numpy as np

from affela_assets.core.jit import kernel
from affela_assets.core.lanes import WIDTH, append, load, spread, total, where
from affela_assets.core.records import Floats

STRIDE = 61
_PROBE_FROM = 4096


def at_ranks(values: Floats, low: int, high: int) -> tuple[float, float]:
    """`sorted(values)[low]` and `[high]`, where `high` is `low` or the next. Reorders `values`."""
    if len(values) >= _PROBE_FROM:
        probe = np.sort(values[::STRIDE])
        centre, margin = low // STRIDE, int(2 * math.sqrt(len(probe)))  # Four standard errors.
        edges = probe[max(centre - margin, 0)], probe[min(centre + margin, len(probe) - 1)]
        near, below = _between(values, *edges)
        if below <= low and high < below + len(near):
            values, low, high = near, low - below, high - below
    values.partition(high)
    return values[: low + 1].max(), values[high]


@kernel
def _between(values: Floats, least: float, most: float) -> tuple[Floats, int]:
    """The values from `least` to `most`, and how many are smaller."""
    near, count, smaller = np.empty(len(values) + WIDTH), 0, spread(0)
    whole = len(values) // WIDTH * WIDTH
    for j in range(0, whole, WIDTH):
        some = load(values, j)
        smaller += where(some < least, 1, 0)
        count = append(near, count, (some >= least) & (some <= most), some)
    below = total(smaller)
    for value in values[whole:]:
        below += value < least
        near[count] = value
        count += least <= value <= most
    return near[:count], below
