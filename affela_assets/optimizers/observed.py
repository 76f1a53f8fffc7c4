"""One run on a problem with constraints, discrete variables, residuals or noise.

Whatever the algorithm, the record here decides what the run has found: its best feasible point or,
under noise, the true value of its answer.
"""

import math
from bisect import bisect_right
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from affela_assets.core.errors import InputError
from affela_assets.core.protocols import Problem
from affela_assets.core.records import Floats, Improvements, Ints, Traces
from affela_assets.optimizers.objectives import box
from affela_assets.optimizers.starts import stream
from affela_assets.problems.kinds import Outputs, discrete, kinds_of, outputs_at, variable_kinds

# A point within the constraints' tolerances may lie below f_opt by this share of its size, or of 1.
_BELOW_OPTIMUM = 1e-4


class _Answer(NamedTuple):
    evaluations: int
    violation: float
    y: float
    x: Floats


class Observed:
    """The `Problem` that one run sees. Discrete variables are rounded, and noise is drawn.

    `latest` has all the outputs of the last call.
    """

    x_opt = f_opt = None
    deterministic = True  # Nothing is evaluated again to look for noise.

    def __init__(self, problem: Problem, seed: int) -> None:
        self._problem, self.dim, self.kinds = problem, problem.dim, kinds_of(problem)
        self.name = getattr(problem, "name", type(problem).__qualname__)
        self.lower, self.upper = box(problem)
        self.variable_kinds = variable_kinds(problem)
        self._discrete = discrete(self.variable_kinds)
        self._rng = np.random.default_rng(stream("noise", problem, seed))
        self._best: list[_Answer] = []
        self._recommended: list[_Answer] = []
        self.evaluations = 0

    def __call__(self, X: Floats) -> Floats:
        return self.outputs(X).y

    def outputs(self, X: Floats) -> Outputs:
        """Each of the points `X[n, d]` costs one evaluation."""
        X = self._allowed(X)
        self.latest = found = outputs_at(self._problem, X, self._rng)
        for violation, y, x in zip(*_ranks(found), X, strict=True):
            self.evaluations += 1
            if not self._best or (violation, y) < self._best[-1][1:3]:
                self._best.append(_Answer(self.evaluations, violation, y, x))
        return found

    def recommend(self, x: Any) -> None:
        """Under noise, the run's answer from now on. Until then that is its best draw."""
        point = np.array(x, float)
        if point.shape != (self.dim,) or np.isnan(point).any():
            raise InputError(f"recommend takes a point of {self.dim} numbers, not {x!r}")
        if "noise" in self.kinds and self.evaluations:
            self._recommended.append(_Answer(self.evaluations, 0, 0, self._allowed(point)))

    def _allowed(self, X: Floats) -> Floats:
        X = np.minimum(np.maximum(X, self.lower), self.upper)
        return np.where(self._discrete, np.rint(X) + 0.0, X)

    def answers(self, marks: Ints) -> list[_Answer]:
        """After each number of evaluations, with their true values."""
        found = [_latest(self._recommended, m) or _latest(self._best, m) for m in marks.tolist()]
        if not all(found):
            raise InputError("the optimiser stopped before it proposed any point")
        answers = list(filter(None, found))
        if "noise" not in self.kinds:
            return answers
        true = _ranks(outputs_at(self._problem, np.array([answer.x for answer in answers])))
        return [a._replace(violation=v, y=y) for a, v, y in zip(answers, *true, strict=True)]

    def improvements(self) -> list[_Answer]:
        """Each answer that is feasible, and truly better than all before it."""
        moments = np.unique([answer.evaluations for answer in self._best + self._recommended])
        found: list[_Answer] = []
        for moment, answer in zip(moments.tolist(), self.answers(moments), strict=True):
            if answer.violation == 0 and answer.y < (found[-1].y if found else math.inf):
                found.append(answer._replace(evaluations=moment))
        return found


def _ranks(outputs: Outputs) -> tuple[list[float], list[float]]:
    """Violations and values. A failed evaluation has infinity for both."""
    failed = ~(outputs.y < math.inf)
    violations = np.where(failed, math.inf, outputs.constraints.violation)
    return violations.tolist(), np.where(failed, math.inf, outputs.y).tolist()


def _latest(answers: list[_Answer], evaluations: int) -> _Answer | None:
    count = bisect_right(answers, evaluations, key=lambda answer: answer.evaluations)
    return answers[count - 1] if count else None


def traces_of(problem: Problem, runs: Sequence[Observed], spent: Ints, steps: bool) -> Traces:
    """`spent[run, checkpoint]` are the evaluations by then. An infeasible answer is infinite."""
    constrained = "constraints" in kinds_of(problem)

    def precision(values: Any) -> Floats:
        if (f_opt := getattr(problem, "f_opt", None)) is None:
            return np.asarray(values, float)
        gap, slack = np.subtract(values, f_opt), constrained * _BELOW_OPTIMUM * max(abs(f_opt), 1)
        return np.where((gap < 0) & (gap >= -slack), 0.0, gap)

    answers = [run.answers(marks) for run, marks in zip(runs, spent, strict=True)]
    violation, y = np.array([[a[1:3] for a in own] for own in answers]).transpose(2, 0, 1)
    improvements = None
    if steps:
        rows = [(k, a.evaluations, a.y) for k, run in enumerate(runs) for a in run.improvements()]
        run, evaluations, values = np.reshape(rows, (-1, 3)).T
        improvements = Improvements(run.astype(int), evaluations.astype(int), precision(values))
    best, x = precision(np.where(violation > 0, math.inf, y)), [own[-1].x for own in answers]
    return Traces(best, spent, np.array(x), improvements, violation if constrained else None)
