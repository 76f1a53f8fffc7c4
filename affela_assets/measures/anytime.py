"""What needs every improvement of a run: hitting times, ERT, ECDFs, convergence and AOCC.

Hansen et al. (2022), "Anytime performance assessment in blackbox optimization benchmarking".
"""

from dataclasses import dataclass
from typing import Annotated, ClassVar

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field

from affela_assets.core.errors import InputError
from affela_assets.core.records import Floats, Improvements, Ints
from affela_assets.measures.fixed_budget import Positive
from affela_assets.measures.measure import MeanOverRuns, PortfolioRuns

COCO_TARGETS = tuple(10.0 ** (fifths / 5) for fifths in range(10, -41, -1))


def hitting_times(steps: Improvements, runs: int, targets: ArrayLike) -> Floats:
    """`[run, target]`: the first evaluation at or below the target, or infinity."""
    targets = np.asarray(targets, float)
    ascending = np.sort(targets)
    # Along the improvements, `(run, number of targets reached)` never decreases.
    stride, offsets = len(targets) + 1, np.arange(runs)[:, None]
    reached = steps.run * stride + len(targets) - np.searchsorted(ascending, steps.best)
    wanted = offsets * stride + len(targets) - np.searchsorted(ascending, targets)
    first = np.searchsorted(reached, wanted)
    hit = np.append(steps.run, -1)[first] == offsets
    return np.where(hit, np.append(steps.evaluations, 0)[first], np.inf)


def best_so_far(steps: Improvements, runs: int, evaluations: ArrayLike) -> Floats:
    """`[run, k]`: the best value after `evaluations[k]`, or infinity before the first."""
    stride, offsets = int(steps.evaluations.max(initial=0)) + 1, np.arange(runs)[:, None]
    wanted = offsets * stride + np.minimum(evaluations, stride - 1)
    last = np.searchsorted(steps.run * stride + steps.evaluations, wanted, side="right") - 1
    begun = np.append(steps.run, -1)[last] == offsets
    return np.where(begun, np.append(steps.best, np.inf)[last], np.inf)


def expected_running_time(times: Floats, spent: Ints) -> tuple[Floats, Ints]:
    """The ERT and the successes `[..., target]`, of `times[..., run, target]`.

    ERT is the evaluations of all runs, each until it hit or else the `spent[..., run]` until it
    ended, divided by the number of hits. It is infinite without a hit.
    """
    hit = np.isfinite(times)
    total, successes = np.where(hit, times, spent[..., None]).sum(axis=-2), hit.sum(axis=-2)
    return np.where(successes > 0, total / np.maximum(successes, 1), np.inf), successes


def ecdf(times: Floats, evaluations: ArrayLike) -> Floats:
    """`[..., k]`: the share of the targets in `times[..., target]` hit by `evaluations[k]`."""
    return np.stack([(times <= mark).mean(axis=-1) for mark in np.asarray(evaluations)], axis=-1)


def log_grid(budget: int, dim: int, per_decade: int = 10) -> Ints:
    """Evaluation counts at which to draw curves: the same multiples of d in every dimension."""
    exponents = np.arange(np.ceil(per_decade * np.log10(max(budget / dim, 1))))
    marks = np.round(dim * 10 ** (exponents / per_decade)).astype(np.int64)
    return np.unique([*marks[marks < budget], budget])


def portfolio_hitting_times(runs: PortfolioRuns, targets: ArrayLike) -> Floats:
    """`[problem, algorithm, run, target]`."""
    times = hitting_times(runs.precision_steps, runs.best.size, targets)
    return times.reshape(*runs.best.shape, -1)


def convergence(runs: PortfolioRuns, evaluations: ArrayLike) -> Floats:
    """The precision so far, as `[problem, algorithm, run, k]`."""
    precision = best_so_far(runs.precision_steps, runs.best.size, evaluations)
    return precision.reshape(*runs.best.shape, -1)


@dataclass(frozen=True)
class Ert:
    """The expected running time to `target`, or its log₁₀.

    Where no run hit, it is `penalty` times the runs' whole budgets: more than any hit gives.
    """

    target: Annotated[float, Field(ge=0)] = 1e-8
    penalty: Annotated[float, Field(ge=1)] = 10
    logarithm: bool = False

    needs_improvements: ClassVar[bool] = True

    def values(self, runs: PortfolioRuns) -> Floats:
        times = portfolio_hitting_times(runs, [self.target])
        ert = expected_running_time(times, runs.spent)[0][..., 0]
        # The most runs of any algorithm, so that failing costs the same for all of them.
        most = runs.exists.sum(axis=2).max(axis=1, keepdims=True)
        ert = np.where(np.isfinite(ert), ert, self.penalty * most * runs.budget)
        return np.log10(ert) if self.logarithm else ert


@dataclass(frozen=True)
class Aocc(MeanOverRuns):
    """The area over the convergence curve, from 0 to 1.

    It is the mean, over the budget's evaluations, of how far log₁₀ of the precision so far has come
    from `ceiling` to `floor`. A run that stopped early keeps its last value.
    """

    floor: Positive = 1e-8
    ceiling: Positive = 1e2

    maximize: ClassVar[bool] = True
    needs_improvements: ClassVar[bool] = True

    def __post_init__(self) -> None:
        if self.floor >= self.ceiling:
            raise InputError(f"floor must be below ceiling, not {self.floor} and {self.ceiling}")

    def run_values(self, runs: PortfolioRuns) -> Floats:
        steps = runs.precision_steps
        clipped = steps.best.clip(self.floor, self.ceiling)
        height = np.log(self.ceiling / clipped) / np.log(self.ceiling / self.floor)
        until = np.full(len(height), runs.budget + 1)
        until[:-1] = np.where(np.diff(steps.run) == 0, steps.evaluations[1:], until[:-1])
        area = np.bincount(steps.run, height * (until - steps.evaluations), runs.best.size)
        return area.reshape(runs.best.shape) / runs.budget
