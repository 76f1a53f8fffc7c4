"""What a component must offer. Built-ins and researchers' own follow the same protocols.

A component is a class whose constructor takes the options written in the study file.
"""

from collections.abc import Sequence
from typing import Protocol, runtime_checkable

from affela_assets.core.records import (
    Budget,
    FeatureBatch,
    Floats,
    Fold,
    ProblemSpec,
    SampleBatch,
    Traces,
)


@runtime_checkable
class Problem(Protocol):
    """A function to minimise over a box. `x_opt` and `f_opt` are None where unknown."""

    @property
    def dim(self) -> int: ...
    @property
    def lower(self) -> Floats: ...
    @property
    def upper(self) -> Floats: ...
    @property
    def x_opt(self) -> Floats | None: ...
    @property
    def f_opt(self) -> float | None: ...

    def __call__(self, X: Floats) -> Floats:
        """Values `y[n]` at the points `X[n, d]`."""


@runtime_checkable
class Suite(Protocol):
    """A family of problems. Listing them is cheap; building one may not be."""

    def specs(self, dim: int) -> Sequence[ProblemSpec]: ...
    def build(self, spec: ProblemSpec) -> Problem: ...


@runtime_checkable
class FeatureSet(Protocol):
    """Numbers that describe a sample. `names` is cheap, and gives the order of the columns."""

    def names(self) -> Sequence[str]: ...
    def compute(self, batch: SampleBatch) -> FeatureBatch: ...


@runtime_checkable
class Optimizer(Protocol):
    """An algorithm with its parameters set, run once per seed."""

    def run(self, problem: Problem, budget: Budget, seeds: Sequence[int]) -> Traces: ...


@runtime_checkable
class Selector(Protocol):
    """Predicts each algorithm's loss from features, which may hold NaN."""

    def predict(
        self,
        train: Floats,
        losses: Floats,
        test: Floats,
        problems: Sequence[ProblemSpec],
        seed: int,
    ) -> Floats:
        """Fit on `train[n, k]` and `losses[n, a]`, then return losses `[m, a]` for `test[m, k]`.

        `problems` names the problem of each training row.
        """


@runtime_checkable
class Split(Protocol):
    """Divides problems into training and test folds."""

    def folds(self, problems: Sequence[ProblemSpec], seed: int) -> Sequence[Fold]: ...
