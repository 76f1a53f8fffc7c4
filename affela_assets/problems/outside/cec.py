"""Two suites of the CEC competitions, evaluated by minionpy."""

from typing import Any

import numpy as np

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
