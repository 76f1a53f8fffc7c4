"""Whether two engines' results come from one distribution: a rank test, problem by problem."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from affela_assets.core.errors import InputError
from affela_assets.core.protocols import Problem
from affela_assets.core.records import Budget, Floats
from affela_assets.optimizers.api import make_optimizer
from affela_assets.optimizers.native import Native
from affela_assets.problems.compiled import CompiledProblem

FALSE_ALARM = 1e-3
# Native runs are cheap, so most of the sampling error can be that of the few pymoo runs.
_NATIVE_RUNS = 60


@dataclass(frozen=True)
class Agreement:
    """`win_share` is the chance that a native run beats a pymoo run, with ties as half.

    `error` is its standard error between equal engines, and `runs` the number of pymoo runs.
    `dispersion` is the mean squared z-score of single problems, at most about 1 between equals.
    `p_value` covers both a shift of the share and too much dispersion.
    """

    win_share: float
    error: float
    dispersion: float
    p_value: float
    runs: int

    @property
    def passed(self) -> bool:
        return self.p_value >= FALSE_ALARM


def coarse(values: Floats) -> Floats:
    """Rounded to 30 bits, so that one plateau or local optimum is a tie in either arithmetic."""
    mantissa, exponent = np.frexp(values)
    return np.asarray(np.ldexp(np.round(mantissa * 2**30), exponent - 30))


def compare(native: Sequence[Floats], reference: Sequence[Floats]) -> Agreement:
    """Mann-Whitney tests of each problem's best values from independent runs, pooled."""
    from scipy.special import chdtrc

    shares, variances = np.array([_one(*pair) for pair in zip(native, reference, strict=True)]).T
    runs = sum(map(len, reference))
    share, error = float(shares.mean()), math.sqrt(variances.sum()) / len(shares)
    squares = (shares - 0.5) ** 2 / variances
    shifted = math.erfc(abs(share - 0.5) / error / math.sqrt(2))
    dispersed = float(chdtrc(len(squares), squares.sum()))
    return Agreement(share, error, float(squares.mean()), min(1, 2 * shifted, 2 * dispersed), runs)


def _one(native: Floats, reference: Floats) -> tuple[float, float]:
    """The native win share, and its variance between equal engines.

    Ties lower the variance, but that is not used: where nearly all runs reach the floor, it
    would let one stray run fail the test.
    """
    ours, theirs = coarse(native), coarse(reference)
    share = (ours[:, None] < theirs).mean() + (ours[:, None] == theirs).mean() / 2
    return share, (ours.size + theirs.size + 1) / (12 * ours.size * theirs.size)


def agreement(
    kind: str,
    options: Mapping[str, Any],
    problems: Sequence[Problem],
    budget: Budget,
    seeds: Sequence[int],
) -> Agreement:
    """Run a built-in algorithm through pymoo with `seeds`, and natively with later ones."""
    native, twin = make_optimizer(kind, options), make_optimizer(kind, options, "pymoo")
    if not isinstance(native, Native):
        raise InputError(f"{kind!r} has one implementation, so there is nothing to compare")
    if not problems or not seeds:
        raise InputError("agreement needs at least one problem and one seed")
    ours, theirs, first = [], [], max(seeds) + 1
    for problem in problems:
        runs = _NATIVE_RUNS if isinstance(problem, CompiledProblem) else 2 * len(seeds)
        ours.append(native.run(problem, budget, range(first, first + runs)).best[:, -1])
        theirs.append(twin.run(problem, budget, seeds).best[:, -1])
    return compare(ours, theirs)
