"""Timing the analyses: a small part of each job, on as many rows as the job will have."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from affela_assets.analysis.racing import heats, stand_in, with_trees
from affela_assets.analysis.ranking import robust_ranking
from affela_assets.analysis.selectors.estimator import as_selector
from affela_assets.analysis.selectors.knn import NearestNeighbors
from affela_assets.analysis.splits import GroupedFolds, RandomFolds
from affela_assets.analysis.svr import predictability
from affela_assets.analysis.validation import Task, predict_fold
from affela_assets.core.protocols import Selector
from affela_assets.core.records import Floats, Fold
from affela_assets.studies.analyses.choices import Audition
from affela_assets.studies.analyses.comparison import Regressions
from affela_assets.studies.analyses.evaluations import Standings
from affela_assets.studies.analyses.inputs import FeatureView, Scope, read_problems, score_matrix
from affela_assets.studies.analyses.predictions import Baselines, Piece
from affela_assets.studies.analyses.searches import Search
from affela_assets.studies.analyses.trials import Arena, Trial
from affela_assets.studies.layout import Layout
from affela_assets.studies.pipeline import Pipeline
from affela_assets.studies.planning.costs import Cost, seconds_of

_FEW_TREES, _FEW_TARGETS, _FEW_RESAMPLES, _FEW_TESTED = (1, 4), 3, 1000, 128
_BYTES_A_NUMBER = 8

Source = Callable[[Scope, Sequence[str]], tuple[Pipeline, Scope] | None]
"""Where some assets' rows for a scope can be read: the study itself, or a slice of it."""


def _stretched(values: Floats, rows: int, seed: int) -> Floats:
    """`rows` stand-ins for a slice's rows: blends of two, each value blurred by a third's."""
    if len(values) == rows:
        return values
    rng, n = np.random.default_rng(0), len(values)
    first, second, share = rng.integers(n, size=rows), rng.integers(n, size=rows), rng.random(rows)
    blend = values[first] + share[:, None] * (values[second] - values[first])
    others = np.random.default_rng(seed).integers(n, size=blend.shape)
    return blend + 0.3 * (np.take_along_axis(values, others, axis=0) - blend)


class Rehearsals:
    """Costs of analysis jobs. Jobs of one shape are timed once."""

    def __init__(self, layout: Layout, source: Source) -> None:
        self._layout, self._source = layout, source
        self._problems = cache(lambda scope: scope.problems(layout))
        self._features = cache(self._read_features)
        self._losses = cache(self._read_losses)
        self._folds: dict[object, list[Fold]] = {}
        self._timed: dict[object, float] = {}

    def cost(self, job: object) -> Cost | None:
        """None for a job that is not timed: it is brief, or its inputs cannot be stood in for."""
        match job:
            case Piece() if task := self._task(job.trial):
                return self._piece(job, task)
            case Search() if task := self._task(job.trial):
                return self._search(job, task)
            case Audition() if task := self._task(job.trial):
                return self._audition(job, task)
            case Regressions():
                return self._regressions(job)
            case Standings():
                return self._standings(job)
            case Baselines():
                return Cost(0, self._prediction_size(job.arena, self._folds_of(job.arena)))
        return None

    def _once(self, shape: object, work: Callable[[], object]) -> float:
        if shape not in self._timed:
            self._timed[shape] = seconds_of(work)
        return self._timed[shape]

    def _read_features(self, scope: Scope, view: FeatureView) -> Floats | None:
        if (found := self._source(scope, view.assets)) is None:
            return None
        work = found[0].gather(found[1].keys("problems", *view.assets))
        values = view.read(work, [p.problem_id for p in read_problems(work)], "mean")
        return _stretched(values, len(self._problems(scope)), 1)

    def _read_losses(self, scope: Scope, target: str) -> Floats | None:
        if (found := self._source(scope, ["performance"])) is None:
            return None
        work = found[0].gather(found[1].keys("problems", "performance"))
        ids, table = [p.problem_id for p in read_problems(work)], work.read("performance")
        values = score_matrix(table, target, ids, self._layout.algorithms)
        return _stretched(values, len(self._problems(scope)), 2)

    def _task(self, trial: Trial) -> Task | None:
        scope = trial.arena.division.scope
        features, losses = self._features(scope, trial.view), self._losses(scope, trial.target)
        if features is None or losses is None:
            return None
        return Task(self._problems(scope), features, losses, losses)

    def _folds_of(self, arena: Arena) -> list[Fold]:
        division = arena.division
        if division.key not in self._folds:
            self._folds[division.key] = division.folds(self._problems(division.scope))
        return self._folds[division.key]

    def _fits(
        self, trial: Trial, model: Selector, task: Task, folds: Sequence[Fold], width: int
    ) -> float:
        """Seconds to predict `folds` from `width` columns. A forest is timed on a few trees."""
        fold, columns = folds[0], task.features.shape[1]
        spread = np.linspace(0, columns - 1, width + 2)[1:-1].round().astype(int)
        narrow = task.columns(spread.tolist())
        shown = task if width == columns else narrow
        shape = trial.selector.name, shown is task and trial.view.name, trial.arena.dim, width

        def seconds(trees: int) -> float:
            light = with_trees(model, trees)
            key = shape, len(fold.train), len(fold.test), type(light), getattr(light, "trees", None)
            return self._once(key, lambda: predict_fold(light, shown, fold, 0))

        few, more = _FEW_TREES
        each = max(seconds(more) - seconds(few), 0) / (more - few)
        whole = seconds(more) + each * max(getattr(model, "trees", 0) - more, 0)
        extra = len(self._problems(trial.extra)) if trial.extra else 0
        return whole * sum(len(f.train) + extra for f in folds) / len(fold.train)

    def _piece(self, piece: Piece, task: Task) -> Cost:
        trial, every = piece.trial, self._folds_of(piece.trial.arena)
        width = task.features.shape[1]
        width = min(width, trial.forward.max_features) if trial.forward else width
        seconds = self._fits(trial, as_selector(trial.selector.instance), task, every, width)
        folds = every[piece.start : piece.stop]
        return Cost(seconds * len(folds) / len(every), self._prediction_size(trial.arena, folds))

    def _prediction_size(self, arena: Arena, folds: Sequence[Fold]) -> float:
        return sum(len(fold.test) for fold in folds) * (len(arena.algorithms) + 1) * _BYTES_A_NUMBER

    def _search(self, search: Search, task: Task) -> Cost:
        """For a search that goes on to `max_features`."""
        trial, rules, folds = search.trial, search.rules, self._folds_of(search.trial.arena)
        if search.outer is not None:
            task = task.rows(folds[0].train)
            folds = GroupedFolds(rules.inner_folds).folds(task.problems, trial.seed)
        model, left = as_selector(trial.selector.instance), task.features.shape[1]
        steps = min(rules.max_features, left)
        # Costs grow linearly with both the columns chosen and those left, so time the middle step.
        width, seconds = steps // 2 + 1, 0.0
        left -= steps // 2
        model = stand_in(model) if rules.search == "light" else model
        if rules.search == "light" and isinstance(model, NearestNeighbors):
            seconds, left = self._neighbors(model, task, folds, width), 1
        for heat in heats(model, folds) if rules.search != "exhaustive" else ():
            if left > heat.survivors:
                seconds += left * self._fits(trial, heat.selector, task, heat.folds, width)
                left = heat.survivors
        return Cost(steps * (seconds + left * self._fits(trial, model, task, folds, width)), 0)

    def _neighbors(
        self, model: NearestNeighbors, task: Task, folds: Sequence[Fold], width: int
    ) -> float:
        """Seconds to try every further column beside `width` − 1 chosen ones."""
        from affela_assets.analysis.neighbor_search import losses_with_each

        chosen, left = np.split(
            np.random.default_rng(0).permutation(len(task.features.T)), [width - 1]
        )

        def seconds(tested: int) -> float:
            few = [replace(folds[0], test=folds[0].test[:tested])]
            return self._once(
                (model, task.features.shape, len(few[0].train), tested),
                lambda: losses_with_each(model.k, task, few, chosen.tolist(), left.tolist()),
            )

        each = max(seconds(_FEW_TESTED) - seconds(1), 0) / min(_FEW_TESTED, len(folds[0].test))
        return sum(seconds(1) + each * len(fold.test) for fold in folds)

    def _audition(self, job: Audition, task: Task) -> Cost:
        outer, model = self._folds_of(job.trial.arena), as_selector(job.trial.selector.instance)
        each = self._fits(job.trial, model, *job.inner(task, outer[0]), task.features.shape[1])
        return Cost(each * len(outer), 0)

    def _regressions(self, job: Regressions) -> Cost | None:
        sources, targets = (self._features(job.scope, view) for view in job.views)
        if sources is None or targets is None:
            return None
        folds = RandomFolds(job.rules.folds).folds(self._problems(job.scope), 0)
        few = targets[:, np.linspace(0, targets.shape[1] - 1, _FEW_TARGETS + 2, dtype=int)[1:-1]]
        seconds = self._once(
            replace(job, start=0, stop=0),
            lambda: list(predictability(sources, few, folds, job.rules.solver)),
        )
        count = targets[:, job.start : job.stop].shape[1]
        return Cost(seconds * count / _FEW_TARGETS, count * sources.shape[1] * _BYTES_A_NUMBER)

    def _standings(self, job: Standings) -> Cost:
        rows = sum(len(fold.test) for fold in self._folds_of(job.baselines.arena))
        shape = rows, 3 + len({piece.trial.partition() for piece in job.pieces})
        losses = np.random.default_rng(0).random(shape)
        seconds = self._once(shape, lambda: robust_ranking(losses, _FEW_RESAMPLES, 0.1, 0))
        fixed = self._once((shape, 1), lambda: robust_ranking(losses, 1, 0.1, 0))
        return Cost(fixed + max(seconds - fixed, 0) * job.rules.resamples / _FEW_RESAMPLES, 0)
