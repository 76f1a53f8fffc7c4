"""Plain values that pass between the layers."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]

VariableKind = Literal["real", "integer", "categorical"]
Kind = Literal["constraints", "integers", "categories", "residuals", "noise"]
"""What a problem may have beyond a box of real variables and one exact value."""

INEQUALITY_TOLERANCE = 1e-8


@dataclass(frozen=True, slots=True)
class ProblemSpec:
    """What identifies a problem: cheap to list, and enough for its suite to build it.

    `problem_id` is unique across dimensions. `alpha` is the weight of `function_1`. Problems with
    one `family` are never divided between the training and the test side of a grouped split.
    """

    problem_id: str
    dim: int
    function_1: int | None = None
    function_2: int | None = None
    instance: int | None = None
    alpha: float | None = None
    family: str | None = None


@dataclass(frozen=True)
class ConstraintValues:
    """At n points: `inequalities[n, m]`, met at 0 and below, and `equalities[n, p]`, met at 0."""

    inequalities: Floats
    equalities: Floats
    tolerance: float = 1e-6  # Of the equalities.

    @property
    def excess(self) -> Floats:
        """`[n, m + p]`: 0 where a constraint is met within its tolerance, and infinite for NaN."""
        g, h = self.inequalities, abs(self.equalities)
        both = np.concatenate([g, h], axis=1)
        met = np.concatenate([g <= INEQUALITY_TOLERANCE, h <= self.tolerance], axis=1)
        return np.where(met, 0.0, np.fmin(both, np.inf))

    @property
    def violation(self) -> Floats:
        """Each point's largest excess, which is 0 if it is feasible."""
        return np.asarray(self.excess.max(axis=1, initial=0.0))


@dataclass(frozen=True)
class SampleBatch:
    """Several problems' values `Y[m, n]` at one shared design `X[n, d]`, inside one box.

    `variable_kinds` is empty if all are real, and `constraints` if no problem has any.
    """

    X: Floats
    Y: Floats
    lower: Floats
    upper: Floats
    seed: int = 0
    variable_kinds: tuple[VariableKind, ...] = ()
    constraints: Sequence[ConstraintValues | None] = ()

    def alone(self, row: int) -> "SampleBatch":
        """One of the problems."""
        return replace(self, Y=self.Y[[row]], constraints=self.constraints[row : row + 1])


@dataclass(frozen=True)
class FeatureBatch:
    """Feature values `[m, k]`, NaN where undefined, and why: `(row, feature name) -> reason`."""

    values: Floats
    reasons: dict[tuple[int, str], str] = field(default_factory=dict)


@dataclass(frozen=True)
class ProbedFeatures:
    """One problem's feature values `[k]`, NaN where undefined, and the evaluations they cost."""

    values: Floats
    evaluations: int
    reasons: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Budget:
    """Ascending checkpoints at which best-so-far is recorded; the last one ends the run.

    They count evaluations or, with `generations`, generations including the initial one.
    `improvements` asks for every improvement to be recorded too.
    """

    checkpoints: tuple[int, ...]
    generations: bool = False
    improvements: bool = False


@dataclass(frozen=True)
class Improvements:
    """Each evaluation that lowered a run's best value, in order of run and then of time.

    `run` is a position in the list of seeds, `evaluations` counts from 1, and `best` is f − f_opt,
    or f where the optimum is unknown.
    """

    run: Ints
    evaluations: Ints
    best: Floats


@dataclass(frozen=True)
class Traces:
    """Per `[seed, checkpoint]`: the best f − f_opt so far, and the evaluations spent on it.

    Where the optimum is unknown, `best` is the best f. A run that stopped early keeps its last
    value and count. `x[seed, d]` is each run's best point. With constraints, `best` is infinite
    until a point is feasible, and `violation` is the least so far.
    """

    best: Floats
    evaluations: Ints
    x: Floats | None = None
    improvements: Improvements | None = None
    violation: Floats | None = None


@dataclass(frozen=True)
class Fold:
    """Positions, in a list of problems, to train on and to test on."""

    name: str
    train: Ints
    test: Ints
