"""95% t intervals over independent units, such as families, and wins that survive being counted.

`units` labels each row with its unit. With two columns, rows depend on each other if they agree in
either, and the variance is that of Cameron, Gelbach and Miller (2011).
"""

from typing import Any, NamedTuple

import numpy as np

from affela_assets.core.records import Bools, Floats, Ints
from affela_assets.measures.paired import holm

# Sums of equal losses may differ in their last digits, which is no difference.
_ROUNDING = 1e-12


class Intervals(NamedTuple):
    """One entry for each group. The ends are NaN with one unit."""

    value: Floats
    low: Floats
    high: Floats
    units: Ints

    def first(self) -> tuple[float, float, float]:
        return float(self.value[0]), float(self.low[0]), float(self.high[0])


def ratio_intervals(
    numerator: Floats, denominator: Floats, units: Any, groups: Ints | None = None
) -> Intervals:
    """Σ numerator / Σ denominator in each of the `groups`, which count from 0; NaN for a sum of 0.

    With a denominator of ones and equal units, it is the usual interval of the unit means' mean.
    """
    from scipy.special import stdtrit

    group = np.zeros(len(numerator), np.int64) if groups is None else groups
    total = np.bincount(group, denominator)
    total = np.where(total > 0, total, np.nan)
    ratio = np.bincount(group, numerator) / total
    errors = numerator - ratio[group] * denominator

    def spread(unit: Ints) -> tuple[Floats, Ints]:
        _, first, cell = np.unique(group * len(unit) + unit, return_index=True, return_inverse=True)
        count = np.bincount(group[first])
        squares = np.bincount(group[first], np.bincount(cell, errors) ** 2)
        return squares * count / np.where(count > 1, count - 1, np.nan), count

    first, *crossed = map(_codes, np.atleast_2d(np.asarray(units).T))
    variance, count = spread(first)
    for second in crossed:
        (other, others), (both, _) = spread(second), spread(_codes(first * len(first) + second))
        # A label that never varies, such as the only known function, ties nothing together.
        variance = np.fmax(variance + np.fmax(other - both, 0), np.where(count > 1, other, np.nan))
        count = np.where(others > 1, np.minimum(count, others), count)
    half = stdtrit(count - 1, 0.975) * np.sqrt(variance) / total
    return Intervals(ratio, ratio - half, ratio + half, count)


def _codes(labels: Any) -> Ints:
    import pandas as pd

    return np.asarray(pd.factorize(labels)[0], np.int64)


def ratio_interval(numerator: Floats, denominator: Floats, units: Any) -> tuple[float, ...]:
    """The value and both ends, for a single group."""
    return ratio_intervals(numerator, denominator, units).first()


def mean_interval(values: Floats, units: Any) -> tuple[float, ...]:
    return ratio_interval(values, np.ones(len(values)), units)


def share_intervals(
    saved: Floats, gap: Floats, problems: Floats, units: Any, groups: Ints | None = None
) -> Intervals:
    """The share of a gap that is saved, for rows that each sum over some `problems`.

    It excludes 0 only if the mean saving's own interval does. Otherwise a gap that lies in one
    unit would seem to be known exactly.
    """
    share = ratio_intervals(saved, gap, units, groups)
    saving = ratio_intervals(saved, problems, units, groups)
    scale = ratio_intervals(problems, gap, units, groups).value
    low = np.where((share.low > 0) & (saving.low <= 0), saving.low * scale, share.low)
    high = np.where((share.high < 0) & (saving.high >= 0), saving.high * scale, share.high)
    return share._replace(low=low, high=high)


def share_interval(saved: Floats, gap: Floats, units: Any) -> tuple[float, ...]:
    return share_intervals(saved, gap, np.ones(len(gap)), units).first()


def gap_closed(
    selector: Floats, single_best: Floats, virtual_best: Floats, units: Any
) -> tuple[float, ...]:
    """0 at the single best solver's mean loss and 1 at the virtual best's, with its interval."""
    return share_interval(single_best - selector, single_best - virtual_best, units)


def differ_from_zero(low: Any, high: Any, units: Any) -> Bools:
    """Which intervals exclude 0, also after Holm's correction for how many there are."""
    from scipy.special import stdtr, stdtrit

    low, high, freedom = np.asarray(low, float), np.asarray(high, float), np.asarray(units) - 1
    with np.errstate(all="ignore"):
        statistic = abs(high + low) / (high - low) * stdtrit(freedom, 0.975)
    p_values = np.nan_to_num(2 * stdtr(freedom, -statistic), nan=1)
    return np.asarray((holm(p_values) < 0.05) & ((low > _ROUNDING) | (high < -_ROUNDING)))
