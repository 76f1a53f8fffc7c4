"""modcma: the modular CMA-ES, in C++."""

from typing import Any, ClassVar

import numpy as np

from affela_assets.optimizers.libraries.counted import CountedObjective, remaining
from affela_assets.optimizers.libraries.restarted import Library, draw_seed

_SHARED = {"sigma0": 0.2, "active": True, "bound_correction": "MIRROR"}
_NUMBERS = ("sigma0", "lambda0", "mu0", "cs", "cc", "cmu", "c1", "damps", "acov")


class Modcma(Library):
    """The method is the restart strategy. Options are modcma's modules and numeric settings."""

    libraries = ("modcma",)
    has_generations = True
    methods: ClassVar[dict[str, dict[str, Any]]] = dict.fromkeys(
        ("BIPOP", "IPOP", "RESTART"), _SHARED
    )

    def __init__(self, method: str = "BIPOP", **options: Any) -> None:
        super().__init__(method, options)
        from modcma import c_maes

        self.accept([*c_maes.get_all_module_options().keys() - {"restart_strategy"}, *_NUMBERS])
        # BIPOP shares the budget between its two regimes, and thresholds shrink over it.
        self.plans_by_budget = self.method == "BIPOP" or bool(options.get("threshold_convergence"))
        self.has_generations = not self.plans_by_budget

    def minimize(self, f: CountedObjective, rng: np.random.Generator) -> None:
        from modcma import c_maes

        c_maes.utils.set_seed(draw_seed(rng))
        settings = c_maes.settings_from_dict(
            f.dim,
            **{"center_placement": "UNIFORM"} | self.options,
            restart_strategy=self.method,
            budget=remaining(f.host) if self.plans_by_budget else 2**40,
            x0=rng.random(f.dim),
            lb=np.zeros(f.dim),
            ub=np.ones(f.dim),
        )
        strategy = c_maes.ModularCMAES(settings)
        while strategy.step(f):
            f.host.end_generation()
