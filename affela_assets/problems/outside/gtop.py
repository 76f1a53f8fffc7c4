"""The European Space Agency's interplanetary trajectories (GTOP), evaluated by fcmaes."""

import math

import numpy as np

from affela_assets.core.records import Floats
from affela_assets.problems.outside.adapter import OutsideFunction, OutsideProblem, OutsideSuite

# Name: dimension, family, and fcmaes's class with its arguments. Tandem flies its sixth sequence
# of planets, Earth–Venus–Earth–Earth–Saturn.
_MISSIONS: dict[str, tuple[int, str, str, tuple[int, ...]]] = {
    "cassini1": (6, "cassini", "Cassini1", ()),
    "cassini2": (22, "cassini", "Cassini2", ()),
    "gtoc1": (8, "gtoc1", "Gtoc1", ()),
    "messenger": (18, "messenger", "Messenger", ()),
    "messenger_full": (26, "messenger", "MessFull", ()),
    "rosetta": (22, "rosetta", "Rosetta", ()),
    "sagas": (12, "sagas", "Sagas", ()),
    "tandem": (18, "tandem", "Tandem", (5,)),
}
_FAILED = 9e9  # fcmaes answers 1e10 where a trajectory fails, less an offset on GTOC1.


class GtopSuite(OutsideSuite):
    """Eight missions with gravity assists, at d = 6 to 26."""

    kind = "gtop"
    libraries = ("fcmaes",)

    def available(self) -> list[OutsideFunction]:
        missions = _MISSIONS.items()
        return [OutsideFunction(key, dim, f"gtop_{family}") for key, (dim, family, *_) in missions]

    def load(self, name: str, function: OutsideFunction) -> OutsideProblem:
        with np.printoptions():  # The import changes how NumPy prints numbers.
            from fcmaes import astro

        *_, class_name, arguments = _MISSIONS[str(function.key)]
        mission = getattr(astro, class_name)(*arguments)

        def evaluate(X: Floats) -> list[float]:
            return [y if y < _FAILED else math.nan for y in map(mission.fun, X.copy())]

        return OutsideProblem(name, evaluate, mission.bounds.lb, mission.bounds.ub)
