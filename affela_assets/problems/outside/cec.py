"""Three suites of the CEC competitions, evaluated by minionpy and pymoo."""

from importlib import import_module
from typing import Any

import numpy as np

from affela_assets.core.records import Floats, ProblemSpec
from affela_assets.problems.outside.adapter import OutsideFunction, OutsideProblem, OutsideSuite

# The last two are GTOP's Messenger and Cassini 2 again, and so belong to its families.
_CEC2011_FAMILIES = {
    "cec2011_sound": (1,),
    "cec2011_lennard_jones": (2,),
    "cec2011_catalyst": (3,),
    "cec2011_stirred_tank": (4,),
    "cec2011_tersoff": (5, 6),
    "cec2011_radar": (7,),
    "cec2011_network_expansion": (8,),
    "cec2011_transmission_pricing": (9,),
    "cec2011_antenna": (10,),
    "cec2011_dynamic_dispatch": (11, 12),
    "cec2011_static_dispatch": (13, 14, 15, 16, 17),
    "cec2011_hydrothermal": (18, 19, 20),
    "gtop_messenger": (21,),
    "gtop_cassini": (22,),
}


def _problem(name: str, theirs: Any) -> OutsideProblem:
    lower, upper = np.array(theirs.get_bounds(), dtype=float).T.copy()
    return OutsideProblem(name, lambda X: theirs(X.tolist()), lower, upper, theirs.get_f_opt())


class Cec2006Suite(OutsideSuite):
    """The 24 constrained problems of Liang et al. (2006). Equalities are met within 1e-4."""

    kind = "cec2006"
    libraries = ("pymoo",)

    def available(self) -> list[OutsideFunction]:
        dims = {number: _g(number).n_var for number in range(1, 25)}
        return [OutsideFunction(n, d, f"cec2006_g{n}", ("constraints",)) for n, d in dims.items()]

    def published_optimum(self, spec: ProblemSpec) -> float | None:
        """The value at pymoo's best point. No feasible point of g20 is known."""
        number = int(self._chosen[spec.problem_id].key)
        return None if number == 20 else float(_g(number).pareto_front().min())

    def load(self, name: str, function: OutsideFunction) -> OutsideProblem:
        theirs = _g(function.key)

        def outputs(X: Floats, *wanted: str) -> Any:
            with np.errstate(all="ignore"):
                return theirs.evaluate(X, return_values_of=list(wanted))

        return OutsideProblem(
            name,
            lambda X: outputs(X, "F")[:, 0],
            np.array(theirs.xl, float),
            np.array(theirs.xu, float),
            constraint_values=lambda X: outputs(X, "G", "H"),
            equality_tolerance=1e-4,
        )


def _g(number: int | str) -> Any:
    return getattr(import_module("pymoo.problems.single.g"), f"G{number}")()


class Cec2011Suite(OutsideSuite):
    """The 22 real-world problems of Das and Suganthan (2010), at d = 1 to 240."""

    kind = "cec2011"
    libraries = ("minionpy",)

    def available(self) -> list[OutsideFunction]:
        from minionpy.cec import CEC2011_METADATA

        return [
            OutsideFunction(number, CEC2011_METADATA[number][0], family)
            for family, numbers in _CEC2011_FAMILIES.items()
            for number in numbers
        ]

    def load(self, name: str, function: OutsideFunction) -> OutsideProblem:
        from minionpy import CEC2011Functions

        return _problem(name, CEC2011Functions(function.key))


class Cec2022Suite(OutsideSuite):
    """The 12 bound-constrained functions of Kumar et al. (2021), at d = 10 and 20."""

    kind = "cec2022"
    libraries = ("minionpy",)

    def available(self) -> list[OutsideFunction]:
        return [OutsideFunction(n, dim, f"cec2022_f{n}") for n in range(1, 13) for dim in (10, 20)]

    def load(self, name: str, function: OutsideFunction) -> OutsideProblem:
        from minionpy import CEC2022Functions

        return _problem(name, CEC2022Functions(function.key, function.dim))
