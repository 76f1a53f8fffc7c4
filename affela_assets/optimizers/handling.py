"""Which kinds of problem an algorithm takes, and running it on any of them."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any, get_args

import numpy as np

from affela_assets.core.errors import InputError, unknown
from affela_assets.core.protocols import Optimizer, Problem
from affela_assets.core.records import Budget, Kind, Traces
from affela_assets.optimizers.observed import Observed, traces_of
from affela_assets.problems.kinds import kinds_of

_WORKAROUNDS = {
    "integers": "it proposes real numbers that are rounded",
    "categories": "it takes a category's number for a quantity",
    "noise": "its answer is its luckiest draw",
}


def handled(optimizer: Any, also: Collection[str] = ()) -> frozenset[str]:
    """What it declares, and `also` the kinds for which a user accepts the workaround."""
    for kind in set(also) - _WORKAROUNDS.keys():
        raise unknown("workaround", kind, _WORKAROUNDS)
    declared = getattr(optimizer, "handles", ())
    for kind in set(declared).difference(get_args(Kind)):
        raise unknown("kind of problem", kind, get_args(Kind))
    return frozenset([*declared, *also])


def refuse_unhandled(
    optimizer: Any, also: Collection[str], kinds: Collection[str], problem: str
) -> None:
    """Any algorithm can take the sum of the squared residuals."""
    if lacking := sorted(set(kinds) - handled(optimizer, also) - {"residuals"}):
        ways = [_WORKAROUNDS.get(kind) for kind in lacking]
        accept = f". With `workarounds: [{', '.join(lacking)}]`, {' and '.join(map(str, ways))}"
        raise InputError(
            f"does not handle {' or '.join(lacking)}, which {problem} has{accept * all(ways)}"
        )
    if getattr(optimizer, "needs_residuals", False) and "residuals" not in kinds:
        raise InputError(f"needs residuals, which {problem} does not have")


def run_on(
    optimizer: Optimizer,
    problem: Problem,
    budget: Budget,
    seeds: Sequence[int],
    workarounds: Collection[str] = (),
) -> Traces:
    kinds, name = kinds_of(problem), getattr(problem, "name", "the problem")
    refuse_unhandled(optimizer, workarounds, kinds, name)
    if not (kinds & handled(optimizer, workarounds) and len(seeds)):
        return optimizer.run(problem, budget, seeds)
    runs, marks = [Observed(problem, seed) for seed in seeds], replace(budget, improvements=False)
    spent = [optimizer.run(run, marks, [s]).evaluations for run, s in zip(runs, seeds, strict=True)]
    counted = np.vstack([np.broadcast_to(own, (1, len(marks.checkpoints))) for own in spent])
    if (most := max(run.evaluations for run in runs)) > counted.max():
        raise InputError(f"made {most:,} evaluations, and reported {counted.max():,}")
    return traces_of(problem, runs, counted, budget.improvements)
