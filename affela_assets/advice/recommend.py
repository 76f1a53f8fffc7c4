"""Ranking a portfolio for one sample, with a selector that learns from known problems."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from affela_assets.advice.evidence import Evidence
from affela_assets.advice.knowledge import Knowledge, Setting, budget_in_words
from affela_assets.core.errors import InputError
from affela_assets.core.places import at
from affela_assets.core.records import Floats, SampleBatch
from affela_assets.core.sizes import parse_size, size_at
from affela_assets.selection.selectors.estimator import as_selector
from affela_assets.selection.selectors.guarded import Advice, Guarded
from affela_assets.selection.validation import checked_predictions
from affela_assets.studies.components import components
from affela_assets.studies.contracts import describe

_MOST_PARTS = 10
# Past this multiple of a familiar problem's distance, the user is warned.
FAR = 1.5


@dataclass(frozen=True)
class RankedAlgorithm:
    """Lower losses are better. `baseline_loss` is the mean over the known problems."""

    algorithm: str
    expected_loss: float
    baseline_loss: float


@dataclass(frozen=True)
class Neighbor:
    problem_id: str
    best_algorithm: str


@dataclass(frozen=True)
class Recommendation:
    """`distance` is 1 for a typical familiar problem; `shrinkage` 1 gives the baseline ranking.

    `loss` names the measure behind the ranking's losses. `evidence` says how the `selector` did on
    problems that it had not seen.
    """

    ranking: list[RankedAlgorithm]
    distance: float
    shrinkage: float
    similar: list[Neighbor]
    study: str
    dim: int
    budget: str
    warnings: list[str]
    selector: str
    loss: str
    evidence: list[Evidence]


def features_of(setting: Setting, X: Floats, y: Floats, lower: Floats, upper: Floats) -> Floats:
    """The sample's features, taken as the known problems' were: in their box, at their size."""
    if (flat := upper <= lower).any():
        raise InputError(f"coordinate {flat.argmax() + 1} never varies; leave it out")
    low, high = lower, upper
    if setting.lower:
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
    means = np.ma.masked_invalid(np.vstack(values)).mean(axis=0, keepdims=True).filled(np.nan)
    computed = [(s.name, name) for s in sets for name in s.instance.names()]
    return means[:, [computed.index(column) for column in setting.columns or computed]]


def _advise(known: Knowledge, features: Floats) -> Advice:
    """Only the guarded selector shrinks. It lends any other its measure of distance."""
    [entry] = components("selector", "selectors", known.setting.selector).values()
    given = known.features, known.losses, features, known.problems, known.setting.seed
    if isinstance(selector := as_selector(entry.instance), Guarded):
        return selector.advise(*given)
    losses = checked_predictions(selector.predict(*given), (1, known.losses.shape[1]), "the sample")
    return replace(Guarded(trees=1).advise(*given), losses=losses, shrinkage=np.zeros(1))


def checked_budget(budget: object) -> int | str | None:
    with at("budget"):
        return None if budget is None else parse_size(budget, 10**12)


def _mismatches(
    setting: Setting, shape: tuple[int, ...], budget: int | str | None
) -> Iterator[str]:
    (n, dim), known = shape, setting.dimensions or [setting.dim]
    if not known[0] <= dim <= known[-1]:
        span = " to ".join(map(str, dict.fromkeys((known[0], known[-1]))))
        yield f"the sample has {dim} variables, but the advice holds for {span}"
    if 2 * n < setting.points:
        yield f"the sample has {n} points, and the known ones have {setting.points}"
    if budget:
        ratio = setting.evaluations and size_at(budget, dim) / size_at(setting.evaluations, dim)
        if not (ratio and 0.5 <= float(ratio) <= 2):
            asked = budget_in_words(budget, dim)
            yield f"the budget is {asked}, but the advice holds for {setting.budget}"


def recommend(
    known: Knowledge,
    X: Floats,
    y: Floats,
    lower: Floats,
    upper: Floats,
    budget: int | str | None = None,
) -> Recommendation:
    """It warns if `budget` is under half, or over twice, that of the `known` problems."""
    setting = known.setting.at(X.shape[1])
    if not setting.feature_sets:
        raise InputError("this selector needs features that cannot be computed from a sample alone")
    if len(np.unique(y[np.isfinite(y)])) < 2:
        raise InputError("the objective is the same at every point, which tells nothing")
    advice = _advise(known, features_of(setting, X, y, lower, upper))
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
    warnings = list(_mismatches(setting, X.shape, budget))
    if advice.distance[0] > FAR:
        warnings.append("the sample is unlike the known problems, so lean on the baseline")
    return Recommendation(
        ranking,
        float(advice.distance[0]),
        float(advice.shrinkage[0]),
        similar,
        setting.study,
        setting.dim,
        setting.budget,
        warnings,
        next(iter(setting.selector)),
        setting.loss,
        setting.evidence,
    )
