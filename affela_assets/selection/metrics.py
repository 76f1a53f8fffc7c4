"""How good a selector's predictions are. Lower is better, but for the gap closed."""

import numpy as np

from affela_assets.core.records import Floats, Ints


def chosen_loss(predicted: Floats, losses: Floats) -> Floats:
    """Per problem, the true loss of the algorithm predicted best (the first, if several are)."""
    return losses[np.arange(len(losses)), predicted.argmin(axis=1)]


def pairwise_ranking_error(predicted: Floats, truth: Floats) -> Floats:
    """Per problem, the share of pairs of algorithms that the two order differently.

    Equations 2 and 3 of Petelin and Cenikj (2024): a tie on one side only is a whole error.
    """
    a, b = np.triu_indices(truth.shape[1], k=1)
    wrong = np.sign(predicted[:, a] - predicted[:, b]) != np.sign(truth[:, a] - truth[:, b])
    return wrong.mean(axis=1)


def clear_pairs(predicted: Floats, losses: Floats, margin: float) -> tuple[Floats, Floats]:
    """Per problem, of the pairs whose losses differ by over `margin`: the misordered, and all."""
    a, b = np.triu_indices(losses.shape[1], k=1)
    clear = abs(losses[:, a] - losses[:, b]) > margin
    wrong = np.sign(predicted[:, a] - predicted[:, b]) != np.sign(losses[:, a] - losses[:, b])
    return (wrong & clear).sum(axis=1, dtype=float), clear.sum(axis=1, dtype=float)


def ratio_interval(numerator: Floats, denominator: Floats, folds: Ints) -> tuple[float, ...]:
    """Σ numerator / Σ denominator, and the ends of its 95% t interval with folds as the units.

    With a denominator of ones and equal folds, it is the usual interval of the fold means' mean.
    The ends are NaN for a single fold, and all three if the denominator sums to 0.
    """
    from scipy.special import stdtrit

    if not (total := denominator.sum()) > 0:
        return np.nan, np.nan, np.nan
    ratio = numerator.sum() / total
    errors = np.bincount(np.unique(folds, return_inverse=True)[1], numerator - ratio * denominator)
    if (count := len(errors)) == 1:
        return ratio, np.nan, np.nan
    half = stdtrit(count - 1, 0.975) * np.sqrt(count / (count - 1) * (errors**2).sum()) / total
    return ratio, ratio - half, ratio + half


def gap_closed(
    selector: Floats, single_best: Floats, virtual_best: Floats, folds: Ints
) -> tuple[float, ...]:
    """0 at the single best solver's mean loss and 1 at the virtual best's, with its interval."""
    return ratio_interval(single_best - selector, single_best - virtual_best, folds)
