"""Sequential forward feature selection around cross-validation (Seiler et al., 2024).

Each step adds the feature that gives the lowest cross-validated loss. The exhaustive search
scores every candidate in full; the quick one, only the winner of a race among them. The light
one races and scores a cheaper stand-in, or, for nearest neighbours, all candidates at once.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from affela_assets.core.protocols import Selector
from affela_assets.core.records import Fold
from affela_assets.selection.racing import race, stand_in
from affela_assets.selection.selectors.knn import NearestNeighbors
from affela_assets.selection.validation import Task, cross_loss

Search = Literal["quick", "light", "exhaustive"]


@dataclass(frozen=True)
class Step:
    """The column added, and the cross-validated loss with it."""

    column: int
    loss: float


def forward_selection(
    selector: Selector,
    task: Task,
    folds: Sequence[Fold],
    seed: int,
    search: Search,
    max_features: int,
    patience: int,
    done: Sequence[Step] = (),
) -> Iterator[Step]:
    """The steps after `done`, up to `max_features` or `patience` in a row without a new best."""
    path, selector = list(done), stand_in(selector) if search == "light" else selector
    usable = _varying(task)
    while len(path) < min(max_features, len(usable)) and len(path) - len(kept(path)) < patience:
        chosen = [step.column for step in path]
        candidates = [column for column in usable if column not in chosen]
        if search == "light" and isinstance(selector, NearestNeighbors):
            from affela_assets.selection.neighbor_search import losses_with_each

            best = losses_with_each(selector.k, task, folds, chosen, candidates).argmin()
            candidates = [candidates[best]]
        elif search != "exhaustive":
            candidates = race(selector, task, folds, seed, chosen, candidates)
        losses = [cross_loss(selector, task.columns([*chosen, c]), folds, seed) for c in candidates]
        path.append(Step(candidates[int(np.argmin(losses))], min(losses)))
        yield path[-1]


def kept(path: Sequence[Step]) -> list[int]:
    """The columns up to the path's first lowest loss."""
    losses = [step.loss for step in path]
    return [step.column for step in path[: losses.index(min(losses)) + 1]] if path else []


def _varying(task: Task) -> list[int]:
    """The columns that are not constant; the first one, if all are."""
    counts = [len(np.unique(column[np.isfinite(column)])) for column in task.features.T]
    return [column for column, count in enumerate(counts) if count > 1] or [0]
