"""NLopt's methods that need no derivatives."""

from functools import partial
from typing import Any, ClassVar

import numpy as np

from affela_assets.optimizers.libraries.counted import CountedObjective, remaining
from affela_assets.optimizers.libraries.restarted import Library, draw_seed

_LOCAL = ("BOBYQA", "NELDERMEAD", "SBPLX", "COBYLA", "PRAXIS")
_GLOBAL = ("DIRECT", "DIRECT_L", "CRS2_LM", "ISRES", "ESCH")
_SETTERS = ("xtol_abs", "xtol_rel", "ftol_abs", "ftol_rel", "initial_step", "population")


class Nlopt(Library):
    """Each option is passed to NLopt's `set_` method of that name."""

    libraries = ("nlopt",)
    methods: ClassVar[dict[str, dict[str, Any]]] = {
        **{name: {"xtol_abs": 1e-7, "initial_step": 0.2} for name in _LOCAL},
        **{name: {} for name in _GLOBAL},
    }
    kinds: ClassVar = dict.fromkeys(("COBYLA", "ISRES"), ("constraints",))

    def __init__(self, method: str = "BOBYQA", **options: Any) -> None:
        super().__init__(method, options)
        self.accept(_SETTERS)
        for name in (name for name, value in options.items() if not np.ndim(value)):
            self.require(name, int if name == "population" else float)

    def minimize(self, f: CountedObjective, rng: np.random.Generator) -> None:
        import nlopt

        constrained = "constraints" in f.host.kinds

        def value(x: Any, gradient: Any, part: int = 0) -> Any:
            # Not every method can be unwound by an exception, but each heeds a forced stop.
            try:
                return f.outputs(x)[part] if constrained else f(x)
            except BaseException:
                solver.force_stop()
                return 0.0

        def fill(part: int, result: Any, x: Any, gradient: Any) -> None:
            result[:] = value(x, gradient, part)

        nlopt.srand(draw_seed(rng))
        prefix = "LN" if self.method in _LOCAL else "GN"
        solver = nlopt.opt(getattr(nlopt, f"{prefix}_{self.method}"), f.dim)
        solver.set_lower_bounds(0.0)
        solver.set_upper_bounds(1.0)
        solver.set_min_objective(value)
        solver.set_maxeval(remaining(f.host))
        for name, setting in self.options.items():
            getattr(solver, f"set_{name}")(setting)
        x0 = rng.random(f.dim)
        for part, kind in enumerate(("inequality", "equality") * constrained, 1):
            if count := np.size(f.outputs(x0)[part]):
                getattr(solver, f"add_{kind}_mconstraint")(partial(fill, part), np.zeros(count))
        try:
            solver.optimize(x0)
        finally:
            solver = None  # It holds `value`, which holds it, in a cycle that Python cannot see.

    def breakdowns(self) -> tuple[type[Exception], ...]:
        import nlopt

        return nlopt.RoundoffLimited, nlopt.ForcedStop, nlopt.runtime_error
