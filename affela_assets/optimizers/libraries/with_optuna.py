"""Optuna's samplers: tree-structured Parzen estimators, and a Gaussian process."""

import inspect
from typing import Any, ClassVar

import numpy as np

from affela_assets.optimizers.libraries.counted import CountedObjective
from affela_assets.optimizers.libraries.restarted import Library, draw_seed


class Optuna(Library):
    """Options are those of the sampler's class."""

    libraries = ("optuna",)
    methods: ClassVar[dict[str, dict[str, Any]]] = {"TPE": {"multivariate": True}, "GP": {}}
    kinds: ClassVar = dict.fromkeys(methods, ("integers", "categories"))

    def __init__(self, method: str = "TPE", **options: Any) -> None:
        super().__init__(method, options)
        parameters = inspect.signature(self._sampler()).parameters
        self.accept([*parameters.keys() - {"seed"}])
        for name in options:
            self.require(name, type(parameters[name].default))

    def _sampler(self) -> Any:
        from optuna import samplers

        return getattr(samplers, f"{self.method}Sampler")

    def minimize(self, f: CountedObjective, rng: np.random.Generator) -> None:
        import optuna

        kinds, steps = f.host.variable_kinds, f.steps
        space = {f"x{i}": _distribution(kind, int(steps[i])) for i, kind in enumerate(kinds)}
        verbosity = optuna.logging.get_verbosity()
        optuna.logging.set_verbosity(optuna.logging.ERROR)
        try:
            study = optuna.create_study(
                sampler=self._sampler()(seed=draw_seed(rng), **self.options)
            )
            while True:
                trial = study.ask(space)
                study.tell(trial, f(np.array([trial.params[name] for name in space]) / steps))
        finally:
            optuna.logging.set_verbosity(verbosity)


def _distribution(kind: str, steps: int) -> Any:
    from optuna import distributions

    if kind == "real":
        return distributions.FloatDistribution(0, 1)
    if kind == "integer":
        return distributions.IntDistribution(0, steps)
    return distributions.CategoricalDistribution(range(steps + 1))
