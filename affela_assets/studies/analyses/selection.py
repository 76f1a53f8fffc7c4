"""From the `selection` section to its stages."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from math import ceil
from typing import Any

from affela_assets.analysis.choice import class_folds
from affela_assets.analysis.selectors.estimator import as_selector
from affela_assets.analysis.selectors.forest import Forest, LightForest
from affela_assets.analysis.selectors.guarded import Guarded
from affela_assets.analysis.splits import GroupedFolds, SuiteProblem
from affela_assets.core.errors import InputError
from affela_assets.core.protocols import Split
from affela_assets.core.records import Fold
from affela_assets.core.registry import Role
from affela_assets.studies.analyses import (
    capped,
    choices,
    evaluations,
    folds,
    predictions,
    searches,
)
from affela_assets.studies.analyses.inputs import FeatureView, Scope, feature_views, known, scopes
from affela_assets.studies.analyses.sections import (
    Choice,
    S,
    Selection,
    SelectorKeys,
    SplitKeys,
    parse,
)
from affela_assets.studies.analyses.trials import Arena, Trial
from affela_assets.studies.layout import Layout
from affela_assets.studies.schema import Study, count_at
from affela_assets.studies.sections import Component, at, components
from affela_assets.studies.stage import Stage

# Trees × training rows × features in one partition: about a minute.
_PIECE = 2.5e9


def stages(section: Selection, study: Study, layout: Layout) -> list[Stage]:
    if len(layout.algorithms) < 2:
        raise InputError("selection: needs two or more algorithms to select among")
    views = feature_views("selection.feature_sets", section.feature_sets, layout)
    selectors = _selectors(section, views)
    arenas, found, pieces, baselines, summaries, standings = [], [], [], [], [], []
    chosen: list[choices.Chosen] = []
    for arena, problems, planned in _arenas(section, study, layout):
        arenas.append(arena)
        baselines.append(baseline := predictions.Baselines(arena))
        summaries.append(evaluations.Evaluation(baseline))
        contenders: list[predictions.Piece] = []
        for trial in _trials(section, arena, selectors, views, layout):
            own_searches = _searches(trial, problems, planned)
            own = _pieces(trial, planned, own_searches)
            found += own_searches
            contenders += own
            summaries.append(evaluations.Evaluation(baseline, own))
        pieces += contenders
        picked = _chosen(section.choice, contenders, problems, planned) if section.choice else ()
        chosen += picked
        summaries += [evaluations.Evaluation(baseline, (job,)) for job in picked]
        if section.ranking:
            metric = "pre" if section.target == "mean_rank" else section.target
            standings.append(
                evaluations.Standings(baseline, (*contenders,), metric, section.ranking, picked)
            )
    return [
        *folds.stages([arena.division for arena in arenas]),
        *capped.stages([cap for arena in arenas for cap in arena.caps]),
        *searches.stages(found),
        *predictions.stages([*baselines, *pieces]),
        *choices.stages(chosen),
        *evaluations.stages(summaries, standings),
    ]


def _entries(
    role: Role, entries: Mapping[str, Mapping[str, Any]], shared: type[S]
) -> list[tuple[Component, S]]:
    """Each entry's component, and the keys of it that are the study's rather than its kind's."""
    place, built = f"selection.{role}s", []
    if not entries:
        raise InputError(f"{place}: name at least one")
    for name, entry in entries.items():
        options = dict(entry)
        with at(f"{place}.{name}"):
            keys = parse(shared, {k: options.pop(k) for k in shared.model_fields if k in options})
        built.append((components(role, place, {name: options})[name], keys))
    return built


def _selectors(
    section: Selection, views: Mapping[str, FeatureView]
) -> list[tuple[Component, SelectorKeys]]:
    selectors = _entries("selector", section.selectors, SelectorKeys)
    for selector, keys in selectors:
        with at(f"selection.selectors.{selector.name}"):
            if selector.name.lower() in predictions.BASELINES:
                raise InputError("that name is a baseline's; the baselines are always included")
            if section.choice and selector.name.lower() == choices.NAME:
                raise InputError("that name is taken by the result of `choice`")
            as_selector(selector.instance)
            known("split", keys.only.splits, section.splits)
            known("feature set", keys.only.feature_sets, views)
    return selectors


def _arenas(
    section: Selection, study: Study, layout: Layout
) -> Iterator[tuple[Arena, list[SuiteProblem], list[Fold]]]:
    """Each split at each dimension, tried on the problems now, so that it fails before any work."""
    algorithms = tuple(sorted(layout.algorithms))
    listed = cache(lambda scope: scope.problems(layout))
    for split, keys in _entries("split", section.splits, SplitKeys):
        with at(f"selection.splits.{split.name}"):
            if not isinstance(split.instance, Split):
                raise InputError(f"{split.kind} is no Split: it needs folds(problems, seed)")
            for scope in scopes(layout, keys.suites):
                division = folds.Division(scope, split, layout.seed)
                arena = Arena(division, algorithms, _caps(keys, scope, study, layout))
                yield arena, listed(scope), division.folds(listed(scope))


def _caps(keys: SplitKeys, scope: Scope, study: Study, layout: Layout) -> tuple[capped.Cap, ...]:
    if keys.evaluations is None:
        return ()
    if study.runs is None or set(layout.algorithms) - set(study.algorithms):
        raise InputError("evaluations: only the study's own runs can be cut at a budget")
    cap, algorithms = count_at(keys.evaluations, scope.dim), tuple(sorted(layout.algorithms))
    suites = dict.fromkeys(layout.shards[name].suite for name in scope.partitions)
    parts = {suite: Scope(scope.dim, layout.partitions(scope.dim, suite)) for suite in suites}
    return tuple(capped.Cap(parts[s], s, cap, algorithms, study.performance) for s in suites)


def _trials(
    section: Selection,
    arena: Arena,
    selectors: Sequence[tuple[Component, SelectorKeys]],
    views: Mapping[str, FeatureView],
    layout: Layout,
) -> list[Trial]:
    return [
        Trial(
            arena,
            selector,
            views[name],
            section.target,
            section.repetitions,
            keys.forward_selection,
            _extra(selector, keys, arena, layout),
        )
        for selector, keys in selectors
        if arena.split in (keys.only.splits or section.splits)
        for name in keys.only.feature_sets or views
    ]


def _extra(selector: Component, keys: SelectorKeys, arena: Arena, layout: Layout) -> Scope | None:
    if keys.also_train_on is None:
        return None
    with at(f"selection.selectors.{selector.name}.also_train_on"):
        found = {scope.dim: scope for scope in scopes(layout, keys.also_train_on)}.get(arena.dim)
        if keys.forward_selection or arena.caps:
            raise InputError("does not combine with forward_selection, or a split's evaluations")
        if found and set(found.partitions) & set(arena.division.scope.partitions):
            raise InputError(
                f"the split {arena.split!r} may test on those problems; give it other `suites`"
            )
    return found


def _least_training(
    problems: Sequence[SuiteProblem], planned: Sequence[Fold]
) -> list[SuiteProblem]:
    """The smallest training set, on which inner folds are tried before any work."""
    smallest = min(planned, key=lambda fold: len(fold.train))
    return [problems[i] for i in smallest.train]


def _searches(
    trial: Trial, problems: Sequence[SuiteProblem], planned: Sequence[Fold]
) -> list[searches.Search]:
    if trial.forward is None:
        return []
    if not trial.forward.nested:
        return [searches.Search(trial, trial.forward, None)]
    with at(f"selection.selectors.{trial.selector.name}.forward_selection.inner_folds"):
        GroupedFolds(trial.forward.inner_folds).folds(_least_training(problems, planned), 0)
    return [searches.Search(trial, trial.forward, outer) for outer in range(len(planned))]


def _pieces(
    trial: Trial, planned: Sequence[Fold], found: Sequence[searches.Search]
) -> tuple[predictions.Piece, ...]:
    """The trial's folds, in runs of about equal work. How they are cut changes no result."""
    model, width = trial.selector.instance, len(trial.view.columns)
    if trial.forward:
        width = min(width, trial.forward.max_features)
    work = _trees(model) * sum(len(fold.train) for fold in planned) * (width + 5)
    size = ceil(len(planned) / ceil(work / _PIECE))
    spans = (range(len(planned))[start : start + size] for start in range(0, len(planned), size))
    return tuple(
        predictions.Piece(
            trial, span.start, span.stop, tuple(s for s in found if s.outer in (None, *span))
        )
        for span in spans
    )


def _chosen(
    rules: Choice,
    pieces: Sequence[predictions.Piece],
    problems: Sequence[SuiteProblem],
    planned: Sequence[Fold],
) -> tuple[choices.Chosen, ...]:
    """The choice among the trials of one arena that use all their features, if there are any."""
    if not (plain := tuple(piece for piece in pieces if piece.trial.forward is None)):
        return ()
    auditions = tuple(choices.Audition(piece.trial, rules) for piece in plain if piece.start == 0)
    with at("selection.choice"):
        class_folds(_least_training(problems, planned), rules.folds, rules.problems, 0)
    return (choices.Chosen(auditions, plain),)


def _trees(model: object) -> float:
    """A model's cost, in trees of `Forest`."""
    if isinstance(model, Forest | Guarded):
        return model.trees
    if isinstance(model, LightForest):
        return model.trees / 4
    # scikit-learn's trees cost about ten of ours, and so does most of what has no trees.
    count = getattr(model, "n_estimators", 1)
    return 10 * max(count, 1) if isinstance(count, int) else 10
