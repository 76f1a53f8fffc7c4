"""From the `prediction` section to its jobs."""

import warnings
from collections.abc import Iterator

import numpy as np

from affela_assets.assets.performance.jobs.measures import add_measure
from affela_assets.assets.prediction.jobs.predictions import ConstantsJob, ModelJob, SplitTarget
from affela_assets.assets.prediction.jobs.scores import PredictionScoresJob
from affela_assets.assets.prediction.jobs.tables import BASELINES
from affela_assets.assets.prediction.jobs.targets import KnownTarget, Target, Targets
from affela_assets.assets.prediction.keys import PredictionKeys, PredictionSettings
from affela_assets.assets.prediction.presentation import figures, findings, summaries
from affela_assets.assets.selection.jobs import leaks
from affela_assets.assets.selection.jobs.folds import FoldsJob
from affela_assets.assets.selection.jobs.splits import PlannedSplit, planned_splits, with_splits
from affela_assets.assets.selection.keys import SelectionSettings, SplitKeys, Units
from affela_assets.assets.selection.presentation import terms
from affela_assets.core.errors import InputError
from affela_assets.core.places import at
from affela_assets.core.protocols import Selector
from affela_assets.engine.fingerprints import digest
from affela_assets.engine.job import Job
from affela_assets.frame.concept import Concept, Presentation
from affela_assets.frame.feature_views import FeatureView, feature_views
from affela_assets.frame.layout import Layout
from affela_assets.frame.scopes import known
from affela_assets.frame.wording import in_dimension
from affela_assets.prediction.models import as_model
from affela_assets.prediction.scores import among, unseen_share
from affela_assets.studies.components import Component

_UNLEARNABLE = (
    "no fold trains on a class that it tests, so no model could be right; take a split that "
    "keeps the classes in training, such as leave_instance_out"
)
# These say at which budget a selector is scored, and have no part in the folds.
_OF_SELECTORS = ("evaluations", "budget", "feature_sets")


def split_rules(
    study: PredictionKeys, section: PredictionSettings, layout: Layout
) -> SelectionSettings:
    """The splits and their units. A bare name, or no `splits`, takes what `selection` has."""
    theirs = {
        name: {key: value for key, value in entry.items() if key not in _OF_SELECTORS}
        for name, entry in (
            with_splits(study.selection, layout).splits.items() if study.selection else ()
        )
    }
    own = {name: entry or theirs.get(name, {}) for name, entry in (section.splits or {}).items()}
    rules = SelectionSettings(pool_dimensions=section.pool_dimensions, intervals=section.intervals)
    if own or theirs:
        return rules.model_copy(update={"splits": own or theirs})
    return with_splits(rules, layout)


class Prediction(Concept[PredictionKeys]):
    keys = PredictionKeys
    headline = summaries.SCORES

    def declare(self) -> None:
        if (section := self.study.prediction) is None:
            return
        self._targets = Targets(self.study, section, self.layout)
        for name in (measures := list(self._targets.measures())):
            with at(f"prediction.targets.{name}"):
                add_measure(name, self.study, self.layout)
        if section.budget and not measures:
            raise InputError("prediction.budget: no target is a measure")

    def presentation(self) -> Presentation:
        if (section := self.study.prediction) is None:
            return Presentation()
        splits = split_rules(self.study, section, self.layout).splits
        sets = tuple(feature_views("prediction.feature_sets", section.feature_sets, self.layout))
        between = summaries.between_sets(sets[0])
        several, first = len(sets) > 1, (next(iter(splits)), next(iter(section.models)), sets[0])
        return Presentation(
            (findings.PREDICTABLE, *[findings.between_sets(between)] * several),
            (figures.SCORES, *[figures.between_sets(between)] * several, *figures.DETAILS),
            (summaries.SCORES, summaries.ERRORS, summaries.AGAINST_CONSTANT, *[between] * several),
            terms.TERMS | terms.of_splits(splits) | findings.TERMS,
            names={"split": tuple(splits), "feature_set": sets},
            answer=() if self.study.selection else (findings.answer(*first, [*section.targets]),),
        )

    def jobs(self) -> Iterator[Job]:
        """Each target is tried under each split now, so that it fails before any work."""
        if (section := self.study.prediction) is None:
            return
        views = feature_views("prediction.feature_sets", section.feature_sets, self.layout)
        self._models = self.layout.components("selector", "prediction.models", section.models)
        self._passed_over: list[tuple[str, str, str]] = []
        rules, jobs = split_rules(self.study, section, self.layout), list[Job]()
        for split in planned_splits("prediction.splits", rules, SplitKeys, self.layout):
            name, dim = split.job.split.name, split.job.scope.dim
            with at(f"prediction.splits.{name}"):
                seen = [views[n] for n in known("feature set", split.keys.feature_sets, views)]
                for part in dict.fromkeys(part.name for view in seen for part in view.parts):
                    if corpus := leaks.encoder_corpus(part, dim, self.study.features, self.layout):
                        leaks.refuse_leak(*corpus, split, self.layout)
                jobs += self._unless_shared(split.job)
            jobs += self._under(section, split, seen, rules.units(name))
        self._refuse_idle(section, [job for job in jobs if isinstance(job, ModelJob)])
        yield from jobs

    def _unless_shared(self, folds: FoldsJob) -> list[FoldsJob]:
        theirs = [j for j in self.layout.jobs if isinstance(j, FoldsJob) and j.key == folds.key]
        if theirs and digest(theirs[0].settings()) != digest(folds.settings()):
            raise InputError("`selection` has other folds of this name; rename one, with `kind`")
        return [] if theirs else [folds]

    def _under(
        self,
        section: PredictionSettings,
        split: PlannedSplit[SplitKeys],
        views: list[FeatureView],
        units: Units,
    ) -> Iterator[Job]:
        for name in section.targets:
            with at(f"prediction.targets.{name}"):
                target = self._targets.at(name, split.job.scope, split.problems)
            learners, asked = self._learners(target), SplitTarget(split.job, target)
            if obstacle := _obstacle(target, split):
                where = f"under {split.job.split.name} at {in_dimension(split.job.scope.dim)}"
                self._passed_over.append((name, where, obstacle))
                if obstacle != _UNLEARNABLE:
                    continue
                learners = []  # Its baselines are stored, and the finding says why that is all.
            jobs: list[Job] = [ConstantsJob(asked)]
            for model, learner in learners:
                jobs += (ModelJob(asked, model, learner, v, section.repetitions) for v in views)
            yield from (*jobs, PredictionScoresJob(asked, tuple(job.key for job in jobs), units))

    def _learners(self, target: Target) -> list[tuple[Component, Selector]]:
        found = []
        for name, model in self._models.items():
            with at(f"prediction.models.{name}"):
                if name.lower() in BASELINES:
                    raise InputError("that name is a baseline's; the baselines are always included")
                if (learner := as_model(model.instance, bool(target.classes))) is not None:
                    found.append((model, learner))
        return found

    def _refuse_idle(self, section: PredictionSettings, jobs: list[ModelJob]) -> None:
        """Each target and each model must be of some use. What is left out in part is told."""
        for name in section.targets:
            if all(job.asked.target.name != name for job in jobs):
                reasons = (
                    f"{where}, {why}" for own, where, why in self._passed_over if own == name
                )
                unsuited = "no model suits it: a label needs a classifier, and a number a regressor"
                raise InputError(f"prediction.targets.{name}: {next(reasons, unsuited)}")
        for name in section.models:
            if all(job.model.name != name for job in jobs):
                raise InputError(
                    f"prediction.models.{name}: it suits no target, since a classifier takes "
                    "labels and a regressor numbers"
                )
        for name, where, why in self._passed_over:
            if why != _UNLEARNABLE:
                warnings.warn(f"{name} is not predicted {where}: {why}", stacklevel=1)


def _obstacle(target: Target, split: PlannedSplit[SplitKeys]) -> str | None:
    """Why the target cannot be learnt under the split, if that shows before any work."""
    if not isinstance(target, KnownTarget):
        return None
    values = np.array(target.values)
    if (has := ~np.isnan(values)).sum() == 0:
        return (
            "no problem has it (BBOB's properties need its functions, traits need `applied`, and "
            "a mixture at equal weights has no label)"
        )
    if np.ptp(values[has]) == 0:
        return "it is the same for all the problems (`pool_dimensions` may bring in others)"
    if not (folds := among(split.folds, has)):
        return "no fold has problems with it on both sides"
    unseen = target.classes and unseen_share(np.where(has, values, -1).astype(int), folds) == 1
    return _UNLEARNABLE if unseen else None
