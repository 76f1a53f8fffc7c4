"""Running an optimiser: `optimize` for people, `make_optimizer` for studies."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from types import FunctionType
from typing import Any, Literal, get_args

from affela_assets.core import registry
from affela_assets.core.errors import InputError, unknown
from affela_assets.core.protocols import Optimizer, Problem
from affela_assets.core.records import Budget, Floats, Ints
from affela_assets.optimizers.ask_tell import AskTell, AskTellOptimizer
from affela_assets.optimizers.catalog import CATALOG
from affela_assets.optimizers.generational.native import Native
from affela_assets.optimizers.handling import run_on
from affela_assets.optimizers.libraries.plain_function import PlainFunction
from affela_assets.optimizers.noise import refuse_lucky_result
from affela_assets.optimizers.pymoo_engine import PymooImport, PymooTwin
from affela_assets.optimizers.stepwise.driver import Stepwise

Engine = Literal["native", "pymoo"]
WITH_PYMOO_ENGINE = ("ga", "de", "pso", "es", "cmaes")


def make_optimizer(
    kind: str | Callable[..., Any], options: Mapping[str, Any], engine: Engine = "native"
) -> Optimizer:
    """A built-in algorithm, an entry point, or a class given as itself or as `module:Name`.

    The class is a pymoo algorithm, an `AskTell` or an `Optimizer`; a `PlainFunction` may stand in
    for it. `engine` chooses between the two implementations of ga, de, pso, es and cmaes.
    The other built-ins refuse `pymoo`, and to anyone else's optimiser it means nothing.
    """
    if engine not in get_args(Engine):
        raise unknown("engine", engine, get_args(Engine))
    cls = registry.find("optimizer", kind) if isinstance(kind, str) else kind
    if isinstance(cls, FunctionType):
        return PlainFunction(cls, options)
    if isinstance(cls, type):
        if any(base.__module__ == "pymoo.core.algorithm" for base in cls.__mro__):
            return PymooImport(cls, dict(options))
        if issubclass(cls, AskTell):
            return AskTellOptimizer(registry.construct(cls, options))
        if issubclass(cls, Optimizer):
            built: Optimizer = registry.construct(cls, options)
            if engine == "native" or not isinstance(built, Native | Stepwise):
                return built
            if isinstance(built, Native) and built.name in WITH_PYMOO_ENGINE:
                return PymooTwin(built)
            raise InputError(
                f"{built.name} has no pymoo engine, which only {', '.join(WITH_PYMOO_ENGINE)} "
                "have; give it `engine: native`"
            )
    raise InputError(
        f"{kind!r} is not an optimiser: that is a class with start(lower, upper, rng), ask() and "
        "tell(X, y), a pymoo algorithm, or a function that takes the objective first"
    )


@lru_cache(maxsize=256, typed=True)
def _built_in(kind: str, engine: Engine, /, **options: Any) -> Optimizer:
    """Checking options takes longer than a short run."""
    return make_optimizer(kind, options, engine)


@dataclass(frozen=True)
class Result:
    """Per seed, the `best` f − f_opt (f, if the optimum is unknown) and the `evaluations` spent.

    `history[seed, k]` is the best value at `checkpoints[k]`; the last checkpoint is the budget.
    `x[seed]` is the best point. It is None only for an `Optimizer` of your own that returns none.
    With constraints, `best` is infinite until a point is feasible, and `violation` is that of `x`.
    Under noise, `x` is the run's answer, and `best` its true value.
    """

    best: Floats
    evaluations: Ints
    checkpoints: tuple[int, ...]
    history: Floats
    x: Floats | None = None
    violation: Floats | None = None


def optimize(
    problem: Problem,
    algorithm: str | Callable[..., Any],
    *,
    evaluations: int | None = None,
    generations: int | None = None,
    checkpoints: Iterable[int] = (),
    seeds: Iterable[int] = (0,),
    engine: Engine = "native",
    workarounds: Collection[str] = (),
    **options: Any,
) -> Result:
    """Minimise `problem` once per seed with a built-in algorithm, a library's or your own.

    The budget is either `evaluations`, kept exactly, or `generations`, counting the first. Other
    keywords, such as `population`, are the algorithm's options. `workarounds` lets it run on
    integers, categories or noise that it does not handle. A problem that is noisy without having
    `noisy_values` is refused: to see whether it is, the best point is evaluated once more.
    """
    if (evaluations is None) == (generations is None):
        raise InputError("give the budget as either evaluations or generations")
    if not isinstance(seeds, Iterable) or not isinstance(checkpoints, Iterable):
        raise InputError("seeds and checkpoints are lists of whole numbers, such as range(30)")
    last: Any = evaluations if generations is None else generations
    marks = (*(mark for mark in checkpoints if mark != last), last)
    budget = Budget(marks, generations is not None)
    plain = all(isinstance(value, int | float | str) for value in options.values())
    if plain and algorithm in CATALOG["optimizer"]:
        optimizer = _built_in(algorithm, engine, **options)
    else:
        optimizer = make_optimizer(algorithm, options, engine)
    traces = run_on(optimizer, problem, budget, list(seeds), workarounds)
    best, spent = traces.best[:, -1].copy(), traces.evaluations[:, -1].copy()
    refuse_lucky_result(problem, traces)
    violation = None if traces.violation is None else traces.violation[:, -1]
    return Result(best, spent, marks, traces.best, traces.x, violation)
