"""How good a selector's predictions are. Lower is better, but for the gap closed."""

import numpy as np

from affela_assets.core.records import Floats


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


def gap_closed(selector: Floats, single_best: Floats, virtual_best: Floats) -> Floats:
    """0 at the single best solver's mean loss, 1 at the virtual best's; NaN if those are equal."""
    gap = single_best - virtual_best
    return (single_best - selector) / np.where(gap > 0, gap, np.nan)
