"""A user's optimiser that is a plain function and calls the objective."""

import inspect
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np

from affela_assets.core.errors import InputError, unknown
from affela_assets.optimizers.hosted import Host
from affela_assets.optimizers.libraries.counted import remaining
from affela_assets.optimizers.libraries.restarted import Restarted, draw_seed

_SUPPLIED: dict[str, Callable[[Host, np.random.Generator], Any]] = {
    "lower": lambda host, rng: host.lower.copy(),
    "upper": lambda host, rng: host.upper.copy(),
    "bounds": lambda host, rng: list(zip(host.lower.tolist(), host.upper.tolist(), strict=True)),
    "dim": lambda host, rng: len(host.lower),
    "x0": lambda host, rng: rng.uniform(host.lower, host.upper),
    "budget": lambda host, rng: remaining(host),
    "rng": lambda host, rng: rng,
    "seed": lambda host, rng: draw_seed(rng),
    "variable_kinds": lambda host, rng: host.variable_kinds,
    "constraint_values": lambda host, rng: lambda x: host.outputs(x)[1:3],
    "residual_values": lambda host, rng: lambda x: host.outputs(x).residuals,
    "recommend": lambda host, rng: host.recommend,
}
_HANDLED = {
    "variable_kinds": ("integers", "categories"),
    "constraint_values": ("constraints",),
    "residual_values": ("residuals",),
    "recommend": ("noise",),
}


class PlainFunction(Restarted):
    """`function(f, ...)`, where `f(x[d])` gives a value and `f(X[n, d])` gives `y[n]`.

    It is given those of `lower`, `upper`, `bounds`, `dim`, `x0`, `budget`, `rng` and `seed` that it
    names; its other parameters are its options. `f` raises when the budget is spent, and a function
    that returns before then is called again. One that takes `budget` is taken to plan by it.
    It handles further kinds of problem by naming those in `_HANDLED`.
    """

    def __init__(self, function: Callable[..., Any], options: Mapping[str, Any]) -> None:
        self.name = function.__qualname__
        parameters = list(inspect.signature(function).parameters.values())
        if not parameters:
            raise InputError(f"{self.name} must take the objective as its first argument")
        named = [p for p in parameters[1:] if p.kind not in (p.VAR_KEYWORD, p.VAR_POSITIONAL)]
        own = {p.name: p for p in named if p.name not in _SUPPLIED}
        anything = parameters[-1].kind is inspect.Parameter.VAR_KEYWORD
        for name in options:
            if name in _SUPPLIED or (name not in own and not anything):
                raise unknown("option", name, own)
        for name, parameter in own.items():
            if parameter.default is parameter.empty and name not in options:
                raise InputError(
                    f"{self.name} needs {name!r}: give it as an option, or use the names that "
                    f"affela supplies, which are {', '.join(_SUPPLIED)}"
                )
        self.function, self.options = function, dict(options)
        self.wanted = [p.name for p in named if p.name in _SUPPLIED]
        self.plans_by_budget = "budget" in self.wanted
        self.handles = [kind for name in self.wanted for kind in _HANDLED.get(name, ())]

    def attempt(self, host: Host, rng: np.random.Generator) -> None:
        supplied = {name: _SUPPLIED[name](host, rng) for name in self.wanted}
        self.function(partial(_one_or_many, host), **supplied, **self.options)


def _one_or_many(host: Host, x: Any) -> Any:
    if host.kinds & {"constraints", "residuals"}:
        return (
            np.array([host.outputs(row).y for row in x]) if np.ndim(x) == 2 else host.outputs(x).y
        )
    return host.evaluate(x, False)[1] if np.ndim(x) == 2 else host.value(x)
