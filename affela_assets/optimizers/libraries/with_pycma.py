"""pycma, the reference implementation of CMA-ES, with its IPOP and BIPOP restarts."""

from typing import Any, ClassVar

import numpy as np

from affela_assets.optimizers.libraries.counted import CountedObjective
from affela_assets.optimizers.libraries.restarted import Library, draw_seed

_SILENT = {"verbose": -9, "verb_log": 0, "verb_disp": 0, "signals_filename": ""}


class Pycma(Library):
    """`sigma` is a share of the box. Other options are those of `cma.CMAOptions`."""

    libraries = ("cma",)
    has_generations = True
    methods: ClassVar[dict[str, dict[str, Any]]] = {
        name: {"sigma": 0.2} for name in ("BIPOP", "IPOP", "CMA-ES")
    }

    def __init__(self, method: str = "BIPOP", **options: Any) -> None:
        import cma

        super().__init__(method, options)
        self.accept(["sigma", *cma.CMAOptions.defaults().keys() - {"seed", "bounds"}])

    def minimize(self, f: CountedObjective, rng: np.random.Generator) -> None:
        import cma

        options = _SILENT | {"eval_final_mean": False} | self.options
        if f.dim == 1:
            options["maxstd"] = np.inf  # pycma cannot rescale a single coordinate.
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
