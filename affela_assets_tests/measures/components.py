"""Optimisers and measures as a user would write them, and running a study of them."""

import numpy as np

from affela_assets.core.records import Traces


class Mute:
    """It reports no improvements."""

    def run(self, problem, budget, seeds):
        marks = np.tile(budget.checkpoints, (len(seeds), 1))
        return Traces(1 / marks, marks)


class Worst:
    def values(self, runs):
        return runs.best.max(axis=2)


class Broken:
    def values(self, runs):
        return np.full(runs.best.shape[:2], np.nan)


def sampler(f, lower, upper, rng, budget):
    """It samples more narrowly when it has less to spend."""
    reach = min(budget / 60, 1)
    f(rng.uniform(lower, lower + reach * (upper - lower), (budget, len(lower))))


def finished(lab):
    """Without the figures, which are slow to draw."""
    lab.folder.prepare()
    lab.compute().publish()
    return lab
