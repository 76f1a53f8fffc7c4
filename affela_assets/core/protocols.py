"""What a component must offer. Built-ins and researchers' own follow the same protocols.

A component is a class whose constructor takes the options written in the study file. The
protocols from `Versioned` on are hooks: a component may have any of them, or none.
"""

from collections.abc import Collection, Sequence
from typing import Protocol, runtime_checkable

from numpy.random import Generator

from affela_assets.core.records import (
    Bools,
    Budget,
    FeatureBatch,
    Floats,
    Fold,
    Kind,
    ProbedFeatures,
    ProblemSpec,
    SampleBatch,
    Traces,
    VariableKind,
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
class ProbingFeatureSet(Protocol):
    """Numbers that come from evaluating the problem, at points that the set chooses."""

    def names(self) -> Sequence[str]: ...
    def probe(self, problem: Problem, seed: int) -> ProbedFeatures: ...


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


class Versioned(Protocol):
    """Any component: part of its fingerprint. Raise it with any change that moves its results."""

    version: int


class OnLibraries(Protocol):
    """Any component: distributions whose release is part of its fingerprint."""

    libraries: Sequence[str]


class Digested(Protocol):
    """Any component."""

    def digest(self) -> str:
        """A hash of whatever else its results depend on, such as weights or a database."""


class WithOutputs(Protocol):
    """Any component: options that name files it writes, whose content is then not hashed."""

    outputs: Sequence[str]


@runtime_checkable
class DimensionChecked(Protocol):
    """A feature set or an optimiser."""

    def check_dimension(self, dim: int) -> None:
        """Raise `InputError` if it cannot work there, so that the study is refused at once."""


class Listed(Protocol):
    """A suite: options that only choose which problems it lists, and change none of them."""

    listing: Sequence[str]


class WithDimensions(Protocol):
    """A suite."""

    def dimensions(self) -> Sequence[int]:
        """Where it has problems."""


class Sized(Protocol):
    """A suite."""

    def size(self, dim: int) -> int:
        """How many problems `specs` would list, so that too many are refused before it does."""


class Sealing(Protocol):
    """A suite."""

    def sealed(self, spec: ProblemSpec) -> bool:
        """Whether the problem is kept for testing only."""


class WithPublishedOptima(Protocol):
    """A suite."""

    def published_optimum(self, spec: ProblemSpec) -> float | None:
        """Without an `f_opt`, precision is measured from this, unless a run finds a lower value."""


class WithKinds(Protocol):
    """A suite."""

    def problem_kinds(self, spec: ProblemSpec) -> Collection[Kind]:
        """What the problem has, so that an unfit algorithm is refused before any work."""


class Mixed(Protocol):
    """A problem: a discrete variable takes the whole numbers from its lower to its upper bound."""

    variable_kinds: Sequence[VariableKind]


class Constrained(Protocol):
    """A problem. It may also have an `equality_tolerance`."""

    def constraint_values(self, X: Floats) -> tuple[Floats | None, Floats | None]:
        """Inequalities `[n, m]`, met at 0 and below, and equalities `[n, p]`, met at 0."""


class LeastSquares(Protocol):
    """A problem whose value is a sum of squares."""

    def residual_values(self, X: Floats) -> Floats:
        """What is squared, as `[n, r]`."""


class Noisy(Protocol):
    """A problem whose call gives the true values, which no algorithm or sample sees."""

    def noisy_values(self, X: Floats, rng: Generator) -> Floats:
        """One draw at each point: of the residuals if it has any, and else of the value."""


class Handling(Protocol):
    """An optimiser, or a feature set that takes categories as they are."""

    handles: Collection[Kind]


class Deterministic(Protocol):
    """A problem: if true, no point is evaluated again to see whether it is noisy."""

    deterministic: bool


class Described(Protocol):
    """A problem: `name` seeds the optimisers on it, and `formula` is stored with it.

    No value lies below `floor`, so a run that reaches it stops.
    """

    name: str
    formula: str
    floor: float


class BudgetPlanning(Protocol):
    """An optimiser: if true, the start of a long run is not a short run, so each is run anew."""

    plans_by_budget: bool


@runtime_checkable
class Separating(Protocol):
    """A split."""

    def relatives(self, tested: Sequence[ProblemSpec], others: Sequence[ProblemSpec]) -> Bools:
        """Which of `others` a fold that tests on `tested` must not learn from."""


@runtime_checkable
class Weighting(Protocol):
    """A split whose results are reported at each weight."""

    def unseen_weights(self, problems: Sequence[ProblemSpec]) -> Floats:
        """The weight, in each test problem, of what its fold holds out."""
