"""DFO-LS (Cartis et al., 2019): Gauss–Newton steps on an interpolated Jacobian."""

from typing import Any, ClassVar

import numpy as np

from affela_assets.optimizers.libraries.counted import CountedObjective, remaining
from affela_assets.optimizers.libraries.restarted import Library


class Dfols(Library):
    """Its options are `rhobeg`, `rhoend` and `npt`. It is under the GPL, so has its own extra."""

    libraries = ("DFO-LS",)
    module, extra = "dfols", "gpl-peers"
    methods: ClassVar[dict[str, dict[str, Any]]] = {"DFO-LS": {"rhobeg": 0.1, "rhoend": 1e-10}}
    kinds: ClassVar = {"DFO-LS": ("residuals",)}

    def __init__(self, method: str = "DFO-LS", **options: Any) -> None:
        super().__init__(method, options)
        self.accept(["rhobeg", "rhoend", "npt"])
        for name in options:
            self.require(name, int if name == "npt" else float)

    def minimize(self, f: CountedObjective, rng: np.random.Generator) -> None:
        """The residuals are scaled to length 1 at the start, since its tolerances are absolute."""
        import dfols

        unit = np.linalg.norm(f.outputs(x0 := rng.random(f.dim)).residuals) or 1.0
        dfols.solve(
            lambda u: f.outputs(u).residuals / unit,
            x0,
            bounds=(np.zeros(f.dim), np.ones(f.dim)),
            maxfun=max(remaining(f.host), 10 * f.dim) + 1,
            user_params={"model.abs_tol": 1e-40, "model.rel_tol": 1e-40},
            do_logging=False,
            **self.options,
        )

    def breakdowns(self) -> tuple[type[Exception], ...]:
        return *super().breakdowns(), ValueError, OverflowError
