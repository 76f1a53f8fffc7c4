"""The least-squares problems of Moré and Wild (2009), evaluated by optimagic."""

import re
from functools import cache
from typing import Any

import numpy as np

from affela_assets.core.records import Floats, ProblemSpec
from affela_assets.problems.outside.adapter import OutsideFunction, OutsideProblem, OutsideSuite
from affela_assets.problems.outside.cutest import finite_box


class MoreWildSuite(OutsideSuite):
    """Each has a box around its start, as in CUTEst. A function's sizes and starts are a family."""

    kind = "more_wild"
    libraries = ("optimagic",)

    def available(self) -> list[OutsideFunction]:
        return [
            OutsideFunction(name, len(_start(name)), f"more_wild_{family}", ("residuals",))
            for name in _problems()
            for family in [re.sub(r"(_\d+)?(_medium|_(good|bad)_start)?$", "", name)]
        ]

    def published_optimum(self, spec: ProblemSpec) -> float | None:
        """Only if its point is known, and lies in the box."""
        name = self._chosen[spec.problem_id].key
        solution, (lower, upper) = _problems()[name]["solution"], _box(name)
        x = np.array(np.nan if solution["params"] is None else solution["params"], float)
        return solution["value"] if ((lower <= x) & (x <= upper)).all() else None

    def load(self, name: str, function: OutsideFunction) -> OutsideProblem:
        theirs = _problems()[function.key]["noise_free_fun"]

        def residuals(X: Floats) -> Floats:
            with np.errstate(all="ignore"):
                return np.array([theirs(x) for x in X], float)

        def evaluate(X: Floats) -> Floats:
            with np.errstate(over="ignore"):
                return np.vecdot(values := residuals(X), values)

        return OutsideProblem(name, evaluate, *_box(function.key), residual_values=residuals)


@cache
def _problems() -> dict[Any, Any]:
    import optimagic

    return dict(optimagic.get_benchmark_problems("more_wild"))


def _start(name: int | str) -> Floats:
    return np.array(_problems()[name]["inputs"]["params"], float)


def _box(name: int | str) -> tuple[Floats, Floats]:
    unbounded = np.full(len(start := _start(name)), np.inf)
    return finite_box(str(name), start, -unbounded, unbounded)
