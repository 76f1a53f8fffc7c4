"""Plain values that pass between the layers."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]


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
class SampleBatch:
    """Several problems' values `Y[m, n]` at one shared design `X[n, d]`, inside one box."""

    X: Floats
    Y: Floats
    lower: Floats
    upper: Floats
    seed: int = 0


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
    value and count. `x[seed, d]` is each run's best point.
    """

    best: Floats
    evaluations: Ints
    x: Floats | None = None
    improvements: Improvements | None = None


@dataclass(frozen=True)
class Fold:
    """Positions, in a list of problems, to train on and to test on."""

    name: str
    train: Ints
    test: Ints
