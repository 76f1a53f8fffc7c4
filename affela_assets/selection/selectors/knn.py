"""k nearest neighbours on min-max scaled features, as in Seiler et al. (2024)."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

from pydantic import PositiveInt

from affela_assets.core.records import Floats, Ints, ProblemSpec
from affela_assets.selection.preparation import impute_and_scale


@dataclass(frozen=True)
class NearestNeighbors:
    """Predicts the mean losses of the `k` nearest training problems."""

    version: ClassVar[int] = 1
    k: PositiveInt = 15

    def predict(
        self,
        train: Floats,
        losses: Floats,
        test: Floats,
        problems: Sequence[ProblemSpec],
        seed: int,
    ) -> Floats:
        _, rows = nearest(*impute_and_scale(train, test), self.k)
        return losses[rows].mean(axis=1)


def nearest(train: Floats, test: Floats, k: int) -> tuple[Floats, Ints]:
    """Distances to, and rows of, each test row's `k` nearest training rows, nearest first."""
    from scipy.spatial import KDTree

    tree = KDTree(train, leafsize=32, balanced_tree=False, compact_nodes=False)
    return tree.query(test, k=range(1, min(k, len(train)) + 1))
