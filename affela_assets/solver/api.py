"""`minimize`, which also serves as a method of `scipy.optimize.minimize`."""

import inspect
import os
import warnings
from collections.abc import Callable
from functools import partial, wraps
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from affela_assets.core.errors import InputError, unknown
from affela_assets.core.records import Floats
from affela_assets.solver.evaluators import evaluating
from affela_assets.solver.search import Report, Search

F = TypeVar("F", bound=Callable[..., Any])

_OPTIONS = ("budget", "seed", "known", "vectorized", "workers", "journal")


def _also_for_scipy(function: F) -> F:
    """scipy calls a method as `method(f, x0, args=, jac=, hess=, hessp=, bounds=, ...)`."""

    @wraps(function)
    def either(*given: Any, **named: Any) -> Any:
        if {"hessp", "constraints"} <= named.keys():
            return _as_method(*given, **named)
        return function(*given, **named)

    return either  # type: ignore[return-value]


@_also_for_scipy
def minimize(
    f: Callable[..., Any],
    bounds: Any,
    budget: int | None = None,
    seed: int | None = 0,
    *,
    x0: ArrayLike | None = None,
    known: tuple[ArrayLike, ArrayLike] | None = None,
    vectorized: bool = False,
    workers: Any = 1,
    journal: str | os.PathLike[str] | None = None,
    callback: Callable[..., Any] | None = None,
) -> Any:
    """Minimise `f(x[d]) -> float` within `bounds`, a (lower, upper) pair for each variable.

    - `budget`: the evaluations to spend, by default 1000 for each free variable.
    - `seed`: the same seed repeats the search. None draws one.
    - `x0`: a guess, which is evaluated first.
    - `known`: evaluations `(X, y)` that you have already. They are used, and cost nothing.
    - `vectorized`: `f` takes `X[n, d]` and returns n values.
    - `workers`: processes that share each batch, or an `Executor`, or a function like `map`.
    - `journal`: a file that records each evaluation. The same call again resumes from it.
    - `callback`: as in scipy, called after each batch with the best x or, if its parameter is named
      `intermediate_result`, with x, fun and nfev. True or `StopIteration` ends the search.

    Returns scipy's `OptimizeResult` with `x`, `fun`, `nfev`, every evaluation as `X` and `y`, a
    `message` on what was found, and the evaluations `spent` on each stage. NaN and infinity count
    as failed evaluations. An exception or Ctrl-C is raised on, and has the result so far as its
    attribute `result`.
    """
    if not callable(f):
        raise InputError(f"the objective must be a function, not {f!r}")
    report = None if callback is None else _reporter(callback)
    search = Search(bounds, budget, seed, x0=x0, known=known, journal=journal)
    try:
        with evaluating(f, vectorized, workers) as evaluator:
            search._run(evaluator, report)
    except BaseException as error:
        vars(error)["result"] = result = search.result
        if result.nfev:
            error.add_note(f"The {result.nfev:,} evaluations so far are in this error's `result`.")
        raise
    return search.result


def _reporter(callback: Callable[..., Any]) -> Report:
    from scipy.optimize import OptimizeResult

    if not callable(callback):
        raise InputError(f"callback must be a function, not {callback!r}")
    wants_result = set(inspect.signature(callback).parameters) == {"intermediate_result"}

    def report(x: Floats, fun: float, nfev: int) -> bool:
        try:
            if wants_result:
                answer = callback(
                    intermediate_result=OptimizeResult(x=x.copy(), fun=fun, nfev=nfev)
                )
            else:
                answer = callback(x.copy())
        except StopIteration:
            return True
        return answer is True or answer is np.True_

    return report


def _with_arguments(f: Callable[..., Any], arguments: tuple[Any, ...], x: Floats) -> Any:
    return f(x, *arguments)


def _as_method(
    f: Callable[..., Any], x0: Floats, *, args: Any, bounds: Any, constraints: Any, **options: Any
) -> Any:
    if bounds is None:
        raise InputError("this method needs bounds for every variable")
    if constraints:
        raise InputError("this method knows no constraints but bounds; add a penalty to f")
    for name in ("jac", "hess", "hessp", "tol"):
        if options.pop(name, None) is not None:
            warnings.warn(f"this method does not use {name}", RuntimeWarning, stacklevel=4)
    if "maxfev" in options and "budget" not in options:
        options["budget"] = options.pop("maxfev")
    for name in options.keys() - {*_OPTIONS, "callback"}:
        raise unknown("option", name, _OPTIONS)
    if hasattr(bounds, "lb") and np.size(bounds.lb) == 1:
        bounds = [(bounds.lb[0], bounds.ub[0])] * len(x0)
    return minimize(partial(_with_arguments, f, args) if args else f, bounds, x0=x0, **options)
