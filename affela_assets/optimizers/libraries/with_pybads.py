"""PyBADS: Bayesian adaptive direct search (Acerbi and Ma, 2017), for small budgets and noise."""

import math
from typing import Any, ClassVar

import numpy as np

from affela_assets.optimizers.libraries.counted import CountedObjective, remaining
from affela_assets.optimizers.libraries.restarted import Library, draw_seed

_STARTS, _DRAWS = 2, 4


class Pybads(Library):
    """Options are PyBADS's, which refuses unknown ones itself.

    Its tolerances and its prior on the noise are in units of f. So it starts from the better of two
    random points, and f is divided by their difference or, under noise, by the noise there.
    """

    libraries = ("pybads",)
    plans_by_budget = True
    methods: ClassVar[dict[str, dict[str, Any]]] = {"BADS": {"tol_fun": 1e-8}}
    kinds: ClassVar = {"BADS": ("noise",)}

    def __init__(self, method: str = "BADS", **options: Any) -> None:
        super().__init__(method, options)

    def minimize(self, f: CountedObjective, rng: np.random.Generator) -> None:
        """Of several searches under noise, the one with the lowest estimate gives the answer."""
        lowest = math.inf
        while True:
            x, estimate = self._descend(f, rng, "noise" in f.host.kinds)
            if estimate < lowest:
                lowest = estimate
                f.recommend(x)

    def _descend(
        self, f: CountedObjective, rng: np.random.Generator, noisy: bool
    ) -> tuple[Any, float]:
        from pybads import BADS

        values = f.batch(starts := rng.random((_STARTS, f.dim)))
        start, box = starts[np.argmin(values)], (np.zeros(f.dim), np.ones(f.dim))
        unit = (noisy and np.std(f.batch([start] * _DRAWS), ddof=1)) or np.ptp(values) or 1.0
        ours = {
            "display": "off",
            "show_tips": False,
            "random_seed": draw_seed(rng),
            "uncertainty_handling": noisy,
            "noise_final_samples": 0,
            "max_fun_evals": max(remaining(f.host) - noisy, 1),  # It must return, to answer.
        }
        search = BADS(lambda u: f(u) / unit, start, *box, *box, options=ours | self.options)
        result = search.optimize()
        return np.ravel(result["x"]), result["fval"] * unit
