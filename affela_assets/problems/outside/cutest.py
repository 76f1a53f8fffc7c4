"""CUTEst's problems, in optiprofiler's copy of S2MPJ."""

import re
from functools import cache

import numpy as np

from affela_assets.core.records import Floats, Kind
from affela_assets.core.seeds import derive_seed
from affela_assets.problems.outside.adapter import OutsideFunction, OutsideProblem, OutsideSuite


class CutestSuite(OutsideSuite):
    """The problems without constraints other than bounds, each at its default size.

    Names with the same first four letters are one family. A variable that the problem fixes keeps
    its place, and has no effect.
    """

    kind = "cutest"
    libraries = ("optiprofiler",)
    only_by_name = (  # These take from 0.06 to 1 s an evaluation.
        *("ARGLINB", "ENSOLS", "FBRAIN2LS", "FBRAIN3LS", "SPECAN"),
        *("VESUVIALS", "VESUVIOLS", "VESUVIOULS"),
    )

    def available(self) -> list[OutsideFunction]:
        return _problems(constrained=False)

    def load(self, name: str, function: OutsideFunction) -> OutsideProblem:
        from optiprofiler.problem_libs.s2mpj import s2mpj_load

        theirs = s2mpj_load(function.key)
        fixed, start = theirs.xl == theirs.xu, np.clip(theirs.x0, theirs.xl, theirs.xu)

        def evaluate(X: Floats) -> list[float]:
            with np.errstate(all="ignore"):
                return [theirs.fun(x) for x in np.where(fixed, start, X)]

        def constraints(X: Floats) -> tuple[Floats, Floats]:
            X = np.where(fixed, start, X)
            with np.errstate(all="ignore"):
                return (
                    np.hstack([X @ theirs.aub.T - theirs.bub, [*map(theirs.cub, X)]]),
                    np.hstack([X @ theirs.aeq.T - theirs.beq, [*map(theirs.ceq, X)]]),
                )

        lower, upper = np.where(fixed, -np.inf, theirs.xl), np.where(fixed, np.inf, theirs.xu)
        box, hook = finite_box(name, start, lower, upper), constraints if function.kinds else None
        return OutsideProblem(name, evaluate, *box, constraint_values=hook)


class ConstrainedCutestSuite(CutestSuite):
    """CUTEst's problems with linear or nonlinear constraints, and with something to minimise."""

    kind = "cutest_constrained"

    def available(self) -> list[OutsideFunction]:
        return _problems(constrained=True)


def finite_box(name: str, start: Floats, lower: Floats, upper: Floats) -> tuple[Floats, Floats]:
    """A missing bound lies 2 to 6 times the start's size, or 1 if it is 0, away from the start."""
    size = np.where(abs(start) > 1e-10, abs(start), 1.0)
    below, above = size * np.random.default_rng(derive_seed(name)).uniform(2, 6, (2, len(start)))
    return (
        np.where(np.isfinite(lower), lower, start - below),
        np.where(np.isfinite(upper), upper, start + above),
    )


@cache
def _problems(constrained: bool) -> list[OutsideFunction]:
    from optiprofiler.problem_libs.s2mpj import s2mpj_collect_info

    kinds: tuple[Kind, ...] = ("constraints",) if constrained else ()
    return [
        OutsideFunction(name, int(row["dim"]), f"cutest_{family}", kinds)
        for row in s2mpj_collect_info()
        if (row["ptype"] in ("l", "n")) == constrained
        and not (constrained and row["isfeasibility"])
        for name in [row["problem_name"]]
        for family in [re.split(r"\d", name)[0][:4].lower()]
    ]
