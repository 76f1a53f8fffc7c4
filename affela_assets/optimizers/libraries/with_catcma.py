"""CatCMA with Margin (Hamano et al., 2025), from the library cmaes, for mixed variables."""

from typing import Any, ClassVar

import numpy as np

from affela_assets.core.errors import InputError
from affela_assets.optimizers.libraries.counted import CountedObjective
from affela_assets.optimizers.libraries.restarted import Library, draw_seed

_MOST_VALUES = 100_000  # The library takes a list of each integer's.


class Catcma(Library):
    """Its options are `population_size` and `sigma`. A binary variable is given as a category."""

    libraries = ("cmaes",)
    has_generations = True
    methods: ClassVar[dict[str, dict[str, Any]]] = {"CatCMAwM": {}}
    kinds: ClassVar = {"CatCMAwM": ("integers", "categories")}

    def __init__(self, method: str = "CatCMAwM", **options: Any) -> None:
        super().__init__(method, options)
        self.accept(["population_size", "sigma"])
        self.require("population_size", int)
        self.require("sigma", float)

    def minimize(self, f: CountedObjective, rng: np.random.Generator) -> None:
        from cmaes import CatCMAwM

        kinds, steps = np.array(f.host.variable_kinds), f.steps
        real = kinds == "real"
        unordered = (kinds == "categorical") | (~real & (steps == 1))
        ordered = ~real & ~unordered
        if steps[~real].max(initial=0) >= _MOST_VALUES:
            raise InputError(f"takes discrete variables of up to {_MOST_VALUES:,} values")
        strategy = CatCMAwM(
            x_space=[[0.0, 1.0]] * real.sum() or None,
            z_space=[np.linspace(0, 1, int(n) + 1).tolist() for n in steps[ordered]] or None,
            c_space=[int(n) + 1 for n in steps[unordered]] or None,
            mean=rng.uniform(0.2, 0.8, (~unordered).sum()) if not unordered.all() else None,
            seed=draw_seed(rng),
            **self.options,
        )
        while True:
            solutions = [strategy.ask() for _ in range(strategy.population_size)]
            points = np.empty((len(solutions), f.dim))
            for point, one in zip(points, solutions, strict=True):
                chosen = None if one.c is None else one.c.argmax(axis=1) / steps[unordered]
                for mask, part in ((real, one.x), (ordered, one.z), (unordered, chosen)):
                    point[mask] = 0 if part is None else part
            strategy.tell(list(zip(solutions, f.batch(points), strict=True)))
            f.host.end_generation()
            if strategy.should_stop():
                return
