"""Ranking a portfolio for one sample, with the guarded selector."""

from dataclasses import dataclass

import numpy as np

from affela_assets.advice.knowledge import Knowledge, Setting
from affela_assets.core.errors import InputError
from affela_assets.core.records import Floats, SampleBatch
from affela_assets.selection.selectors.guarded import Guarded
from affela_assets.studies.components import components
from affela_assets.studies.contracts import describe

_MOST_PARTS = 10
# Past this multiple of a familiar problem's distance, the user is warned.
FAR = 1.5


@dataclass(frozen=True)
class RankedAlgorithm:
    """Losses are normalised precisions; `baseline_loss` is the mean over the known problems."""

    algorithm: str
    expected_loss: float
    baseline_loss: float


@dataclass(frozen=True)
class Neighbor:
    problem_id: str
    best_algorithm: str


@dataclass(frozen=True)
class Recommendation:
    """`distance` is 1 for a typical familiar problem; `shrinkage` 1 gives the baseline ranking."""

    ranking: list[RankedAlgorithm]
    distance: float
    shrinkage: float
    similar: list[Neighbor]
    study: str
    dim: int
    budget: str
    warnings: list[str]


def features_of(setting: Setting, X: Floats, y: Floats, lower: Floats, upper: Floats) -> Floats:
    """The sample's features, taken as the known problems' were: in their box, at their size."""
    if (flat := upper <= lower).any():
        raise InputError(f"coordinate {flat.argmax() + 1} never varies; leave it out")
    low, high = (np.resize(side, X.shape[1]) for side in (setting.lower, setting.upper))
    X = (low + (X - lower) / (upper - lower) * (high - low)).clip(low, high)
    # Many features drift with the number of points, so a larger sample is described in parts.
    parts = np.arange(len(X))[None]
    if len(X) > setting.points:
        count = min(_MOST_PARTS, -(-len(X) // setting.points))
        order = np.resize(np.random.default_rng(0).permutation(len(X)), count * setting.points)
        parts = np.sort(order.reshape(count, -1))
    sets = components("feature_set", "features", setting.feature_sets).values()
    values = [
        np.hstack(
            [describe(s.instance, SampleBatch(X[r], y[None, r], low, high)).values for s in sets]
        )
        for r in parts
    ]
    return np.ma.masked_invalid(np.vstack(values)).mean(axis=0, keepdims=True).filled(np.nan)


def recommend(
    known: Knowledge, X: Floats, y: Floats, lower: Floats, upper: Floats
) -> Recommendation:
    setting, (n, dim) = known.setting, X.shape
    if np.ptp(y) == 0:
        raise InputError("the objective is the same at every point, which tells nothing")
    features = features_of(setting, X, y, lower, upper)
    advice = Guarded().advise(known.features, known.losses, features, known.problems, seed=0)
    ranking = [
        RankedAlgorithm(
            setting.algorithms[i], float(advice.losses[0, i]), float(advice.baseline[i])
        )
        for i in np.argsort(advice.losses[0], kind="stable")
    ]
    similar = [
        Neighbor(known.problems[row].problem_id, setting.algorithms[known.losses[row].argmin()])
        for row in advice.nearest[0]
    ]
    doubts = {
        f"the sample has {dim} variables, but the advice holds for {setting.dim}": dim
        != setting.dim,
        f"the sample has {n} points, and the known ones have {setting.points}": 2 * n
        < setting.points,
        "the sample is unlike the known problems, so lean on the baseline": advice.distance[0]
        > FAR,
    }
    return Recommendation(
        ranking,
        float(advice.distance[0]),
        float(advice.shrinkage[0]),
        similar,
        setting.study,
        setting.dim,
        setting.budget,
        [doubt for doubt, holds in doubts.items() if holds],
    )
