"""How stable features are, and how much two sets agree (Seiler et al., 2024, section 4)."""

from collections.abc import Hashable, Sequence

import numpy as np

from affela_assets.core.records import Floats
from affela_assets.selection.preparation import impute

# A smaller ratio is what rounding leaves of 0.
_ROUNDING = 1e-20


def signal_to_noise(values: Floats, functions: Sequence[Hashable]) -> Floats:
    """Per column: the variance of the functions' means over the pooled variance within them.

    `functions` names each row's function. The ratio is NaN for a constant column or where no
    function has two rows, and inf for a column that varies only between functions. It is 0 for
    one that varies alike within each, as a feature of the design alone does.
    """
    numbers: dict[Hashable, int] = {}
    group = np.array([numbers.setdefault(function, len(numbers)) for function in functions])
    if not 1 < len(numbers) < len(values):
        return np.full(values.shape[1], np.nan)
    values, _ = impute(values, values[:0])
    # Measured from a member of the group, equal values have a variance of exactly 0.
    anchors = values[np.unique(group, return_index=True)[1]]
    offsets = values - anchors[group]
    shifts = np.array([np.bincount(group, column) for column in offsets.T]) / np.bincount(group)
    within = ((offsets - shifts.T[group]) ** 2).sum(axis=0) / (len(values) - len(numbers))
    with np.errstate(divide="ignore", invalid="ignore"):
        ratio = (anchors - anchors[0] + shifts.T).var(axis=0, ddof=1) / within
    return np.where(ratio < _ROUNDING, 0, ratio)


def spearman(first: Floats, second: Floats) -> Floats:
    """Rank correlations `[first's columns, second's columns]`; NaN where one is constant."""
    return (_unit_ranks(first).T @ _unit_ranks(second)).clip(-1, 1)


def _unit_ranks(values: Floats) -> Floats:
    from scipy.stats import rankdata

    centred = rankdata(impute(values, values[:0])[0], axis=0) - (len(values) + 1) / 2
    length = np.linalg.norm(centred, axis=0)
    return centred / np.where(length > 0, length, np.nan)
