"""A slice of each long stage of the two papers. It runs on today's package and on format 2's."""

import json
import time
from functools import partial

import numpy as np

from affela_assets import affine, ela, optimize
from affela_assets.comparison.svr import predictability
from affela_assets.core.records import Fold
from affela_assets.selection.selectors.forest import Forest, LightForest

ONE, TWO = "learned_vs_classical", "group_generalization"
GROUPS = ["basic", "disp", "ela_distr", "ela_level", "ela_meta", "ic", "nbc", "pca"]
RNG = np.random.default_rng(0)
FEATURES = RNG.random((8000, 40))
LOSSES = np.sin(5 * FEATURES[:, :5] + FEATURES[:, 5:10])
POINTS = RNG.uniform(-5, 5, (500, 10))


def problems(dim):
    return [affine(k + 1, 7 * k % 24 + 1, 0.4, 1, dim) for k in range(24)]


def runs(kind, dim, population, evaluations):
    for problem in problems(dim):
        optimize(problem, kind, evaluations=evaluations, seeds=range(30), population=population)


def forest(model):
    model.predict(FEATURES[:6000], LOSSES[:6000], FEATURES[6000:], [], 0)


def features():
    for dim in (3, 10):
        X = POINTS[: 50 * dim, :dim]
        for problem in problems(dim):
            ela(X, problem(X), "flacco", GROUPS, blocks=1)


def regressions():
    held = np.arange(len(FEATURES)) % 5
    folds = [Fold("", np.flatnonzero(held != k), np.flatnonzero(held == k)) for k in range(5)]
    list(predictability(FEATURES, LOSSES, folds, "quick"))


SLICES = {
    **{
        (TWO, f"runs_{kind}"): partial(runs, kind, 5, 20, 10_000)
        for kind in ("ga", "de", "pso", "es", "cmaes")
    },
    (TWO, "selector_predictions"): partial(forest, Forest(50)),
    **{
        (ONE, f"runs_{kind}"): partial(runs, kind, 10, 100, 5000)
        for kind in ("ga", "de", "pso", "es")
    },
    (ONE, "features_ela"): features,
    (ONE, "feature_predictability"): regressions,
    (ONE, "selection_paths"): partial(forest, LightForest(400)),
    (ONE, "selector_predictions"): partial(forest, LightForest(400)),
}

if __name__ == "__main__":
    for stage, work in SLICES.items():
        work()
        start = time.process_time()
        work()
        print(json.dumps([*stage, time.process_time() - start]))
