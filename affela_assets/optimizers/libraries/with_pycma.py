"""pycma, the reference implementation of CMA-ES, with its IPOP and BIPOP restarts."""

from typing import Any, ClassVar

import numpy as np

from affela_assets.optimizers.libraries.counted import CountedObjective
from affela_assets.optimizers.libraries.restarted import Library, draw_seed

_EVALUATED = ("True", "False", "None", "N", "dim", "popsize", "inf")
_SILENT = {"verbose": -9, "verb_log": 0, "verb_disp": 0, "signals_filename": ""}


class Pycma(Library):
    """`sigma` is a share of the box. Other options are those of `cma.CMAOptions`."""

    libraries = ("cma",)
    has_generations = True
    methods: ClassVar[dict[str, dict[str, Any]]] = {
        name: {"sigma": 0.2} for name in ("BIPOP", "IPOP", "CMA-ES")
    }
    kinds: ClassVar = {"CMA-ES": ("noise",)}

    def __init__(self, method: str = "BIPOP", **options: Any) -> None:
        import cma

        super().__init__(method, options)
        defaults = cma.CMAOptions.defaults()
        self.accept(["sigma", *defaults.keys() - {"seed", "bounds"}])
        self.require("sigma", float)
        for name, value in options.items():
            # pycma evaluates a text such as `4 * N`, and takes any other word for true.
            if isinstance(value, str) and value.isalpha() and value not in _EVALUATED:
                default = str(defaults[name]).split()[0]
                self.require(name, bool if default in ("True", "False") else None)
                self.require(name, float if default[0].isdigit() else None)

    def minimize(self, f: CountedObjective, rng: np.random.Generator) -> None:
        import cma

        options = _SILENT | {"eval_final_mean": False} | self.options
        if f.dim == 1:
            options["maxstd"] = np.inf  # pycma cannot rescale a single coordinate.
        if "noise" in f.host.kinds and self.handles:
            return _through_noise(f, rng, options)
        cma.fmin2(
            None,
            lambda: rng.random(f.dim),
            options.pop("sigma"),
            options | {"bounds": [0, 1], "seed": draw_seed(rng)},
            parallel_objective=f.batch,
            restarts=0 if self.method == "CMA-ES" else 9,
            bipop=self.method == "BIPOP",
            callback=lambda _: f.host.end_generation(),
        )
        return None


def _through_noise(f: CountedObjective, rng: np.random.Generator, options: dict[str, Any]) -> None:
    """Its answer is its mean. It never restarts, since noise misleads its rules for stopping."""
    import cma

    start, sigma = 0.2 + 0.6 * rng.random(f.dim), options.pop("sigma")
    given = options | {"bounds": [0, 1], "seed": draw_seed(rng)}
    strategy = cma.CMAEvolutionStrategy(start, sigma, given)
    while True:
        strategy.tell(points := strategy.ask(), f.batch(points))
        f.recommend(strategy.result.xfavorite)
        f.host.end_generation()
