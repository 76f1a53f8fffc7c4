"""The `splits` of `selection` and `prediction`, tried on their problems before any work."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np

from affela_assets.assets.selection.jobs.folds import FoldsJob
from affela_assets.assets.selection.keys import SelectionSettings, SplitKeys
from affela_assets.core.errors import InputError
from affela_assets.core.places import at
from affela_assets.core.protocols import Split
from affela_assets.core.records import Fold, ProblemSpec
from affela_assets.frame.layout import Layout
from affela_assets.frame.scopes import scopes
from affela_assets.selection.families import related
from affela_assets.selection.splits import SuiteProblem
from affela_assets.studies.keys import taken_out

K = TypeVar("K", bound=SplitKeys)


@dataclass(frozen=True)
class PlannedSplit(Generic[K]):
    """A split at one dimension, with its entry's `keys`."""

    job: FoldsJob
    keys: K
    problems: list[SuiteProblem]
    folds: list[Fold]


def planned_splits(
    place: str, rules: SelectionSettings, shared: type[K], layout: Layout
) -> Iterator[PlannedSplit[K]]:
    """Each entry at each of its dimensions. None trains on a sealed problem."""
    if not rules.splits:
        raise InputError(f"{place}: name at least one")
    for name, entry in rules.splits.items():
        with at(f"{place}.{name}"):
            keys, options = taken_out(shared, entry)
        if options or not (split := layout.splits.get(name)):
            split = layout.components("split", place, {name: options})[name]
        with at(f"{place}.{name}"):
            split.require(Split, "folds(problems, seed)")
            if not (found := scopes(layout, keys.suites, rules.pool_dimensions, keys.dimensions)):
                raise InputError("dimensions: its suites have no problem at any of these")
            planned = [_tried(FoldsJob(scope, split, layout.seed), keys, layout) for scope in found]
        yield from planned


def _tried(job: FoldsJob, keys: K, layout: Layout) -> PlannedSplit[K]:
    folds = job.folds(problems := job.scope.problems(layout))
    trained = np.unique(np.concatenate([fold.train for fold in folds]))
    refuse_sealed("its training", map(problems.__getitem__, trained), layout)
    return PlannedSplit(job, keys, problems, folds)


def refuse_sealed(what: str, trained: Iterable[ProblemSpec], layout: Layout) -> None:
    if sealed := [spec.problem_id for spec in trained if spec.problem_id in layout.sealed]:
        raise InputError(
            f"{what} has {len(sealed)} sealed problems, such as {sealed[0]!r}, and nothing is "
            "trained on those. Leave their suite out with `suites`, or test on it with a split of "
            "the kind `across_suites`"
        )


def with_splits(section: SelectionSettings, layout: Layout) -> SelectionSettings:
    """Those that an import states; else `grouped`, or `random` where no problem has a family."""
    if "splits" in section.model_fields_set:
        return section
    if layout.splits:
        return section.model_copy(update={"splits": {name: {} for name in layout.splits}})
    dims: dict[str, list[int]] = {}
    for scope in scopes(layout, None, section.pool_dimensions):
        kind = "grouped" if related(scope.problems(layout)) else "random"
        dims.setdefault(kind, []).append(scope.dim)
    splits = {kind: {"dimensions": own} if len(dims) > 1 else {} for kind, own in dims.items()}
    return section.model_copy(update={"splits": splits})
