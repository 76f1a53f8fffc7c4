"""Whether algorithms differ. The units are families, since instances of one are not independent.

Demšar (2006), "Statistical comparisons of classifiers over multiple data sets".
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from affela_assets.core.records import Floats
from affela_assets.measures.relative import ranks


@dataclass(frozen=True)
class PairedInterval:
    """A mean over `units` families, and its interval, which is NaN with fewer than two."""

    mean: float
    low: float
    high: float
    units: int


@dataclass(frozen=True)
class PairedTest:
    """Columns `first` and `second`: the difference first − second, and Wilcoxon's test of it."""

    first: int
    second: int
    difference: PairedInterval
    p_value: float
    p_holm: float


@dataclass(frozen=True)
class RankTest:
    """Mean ranks, Friedman's p-value, and the difference of ranks that Nemenyi's test needs."""

    mean_ranks: Floats
    p_value: float
    critical_difference: float


def family_means(values: Floats, families: Sequence[object]) -> Floats:
    """`values[problem, ...]` averaged within each family, in the order of their names."""
    _, family, counts = np.unique(list(map(str, families)), return_inverse=True, return_counts=True)
    totals = np.zeros((len(counts), *values.shape[1:]))
    np.add.at(totals, family, values)
    return np.asarray((totals.T / counts).T)


def paired_interval(
    differences: Floats, families: Sequence[object] | None = None, level: float = 0.95
) -> PairedInterval:
    """Student's interval for the mean of `differences[problem]`, each family counting once."""
    from scipy.special import stdtrit

    units = differences if families is None else family_means(differences, families)
    mean, n = float(units.mean()), len(units)
    if n < 2:
        return PairedInterval(mean, math.nan, math.nan, n)
    half = float(stdtrit(n - 1, (1 + level) / 2) * units.std(ddof=1) / math.sqrt(n))
    return PairedInterval(mean, mean - half, mean + half, n)


def holm(p_values: Floats) -> Floats:
    """Holm's (1979) adjusted p-values, which bound the chance of any false finding."""
    order, adjusted = np.argsort(p_values), np.empty(len(p_values))
    scaled = p_values[order] * np.arange(len(order), 0, -1)
    adjusted[order] = np.maximum.accumulate(scaled).clip(max=1)
    return adjusted


def paired_tests(units: Floats) -> list[PairedTest]:
    """Every pair of columns of `units[family, algorithm]`. Families on which they tie drop out."""
    from scipy.stats import wilcoxon

    pairs = list(combinations(range(units.shape[1]), 2))
    differences = [units[:, first] - units[:, second] for first, second in pairs]
    p_values = np.array([wilcoxon(d[d != 0]).pvalue if d.any() else 1.0 for d in differences])
    return [
        PairedTest(*pair, paired_interval(difference), float(p), float(adjusted))
        for pair, difference, p, adjusted in zip(
            pairs, differences, p_values, holm(p_values), strict=True
        )
    ]


def rank_test(losses: Floats, level: float = 0.95) -> RankTest:
    """For `losses[family, algorithm]`, of two algorithms or more. Ties share their mean rank."""
    from scipy.special import chdtrc
    from scipy.stats import studentized_range

    (n, k), ranked = losses.shape, ranks(losses)
    centred = ranked - (k + 1) / 2
    spread = float(np.square(centred).sum())
    statistic = (k - 1) * np.square(centred.sum(axis=0)).sum() / spread if spread else 0.0
    critical = studentized_range.ppf(level, k, np.inf) * math.sqrt(k * (k + 1) / (12 * n))
    return RankTest(ranked.mean(axis=0), float(chdtrc(k - 1, statistic)), float(critical))
