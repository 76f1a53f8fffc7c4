"""The contract tests that every component passes, the bundled ones and a researcher's own."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from types import FunctionType
from typing import Any

import numpy as np

from affela_assets.core import protocols, registry
from affela_assets.core.errors import InputError
from affela_assets.core.records import (
    Budget,
    FeatureBatch,
    Floats,
    Improvements,
    ProbedFeatures,
    ProblemSpec,
    SampleBatch,
    Traces,
)
from affela_assets.features.categories import encoded_batches
from affela_assets.measures.measure import Measure, PortfolioRuns, as_losses
from affela_assets.optimizers.api import make_optimizer
from affela_assets.optimizers.ask_tell import AskTell
from affela_assets.optimizers.handling import run_on
from affela_assets.problems.kinds import from_cube, kinds_of, outputs_at
from affela_assets.problems.sampling import design
from affela_assets.problems.suites import AffineSuite
from affela_assets.selection.selectors.estimator import as_selector

Clauses = Iterator[tuple[str, Any]]
"""What is promised, and whether it holds."""


def describe(feature_set: protocols.FeatureSet, batch: SampleBatch) -> FeatureBatch:
    """The set's values. It gets categories encoded as numbers, unless it `handles` them."""
    raw = "categories" in getattr(feature_set, "handles", ())
    parts = [_computed(feature_set, one) for one in ([batch] if raw else encoded_batches(batch))]
    reasons = {
        (k + row, name): why for k, p in enumerate(parts) for (row, name), why in p.reasons.items()
    }
    return FeatureBatch(np.vstack([part.values for part in parts]), reasons)


def _computed(feature_set: protocols.FeatureSet, batch: SampleBatch) -> FeatureBatch:
    """A set may give a plain array."""
    result = feature_set.compute(batch)
    if not isinstance(result, FeatureBatch):
        result = FeatureBatch(np.asarray(result, dtype=float))
    if result.values.shape != (shape := (len(batch.Y), len(feature_set.names()))):
        raise InputError(f"returned shape {result.values.shape}, not {shape}")
    return result


def probed(feature_set: protocols.ProbingFeatureSet, problem: Any, seed: int) -> ProbedFeatures:
    """The set's values on one problem, with the evaluations that they cost."""
    result = feature_set.probe(problem, seed)
    if not isinstance(result, ProbedFeatures):
        raise InputError("probe must return ProbedFeatures(values, evaluations)")
    if np.shape(result.values) != (shape := (len(feature_set.names()),)):
        raise InputError(f"returned shape {np.shape(result.values)}, not {shape}")
    return result


def _same(first: Any, second: Any) -> bool:
    return np.array_equal(first, second, equal_nan=True)


def _suite(make: Callable[[], Any], dim: int) -> Clauses:
    specs = list(make().specs(dim))
    yield "lists problems of the dimension asked", specs and all(s.dim == dim for s in specs)
    yield "gives each problem an id of its own", len({s.problem_id for s in specs}) == len(specs)
    yield "lists the same problems every time", specs == list(make().specs(dim))
    for spec in {specs[0], specs[-1]}:
        problem = make().build(spec)
        yield "has dim, lower, upper, x_opt and f_opt", isinstance(problem, protocols.Problem)
        lower, upper = np.asarray(problem.lower), np.asarray(problem.upper)
        shaped = lower.shape == upper.shape == (dim,)
        yield (
            "has a finite box",
            shaped and (lower < upper).all() and np.isfinite(upper - lower).all(),
        )
        X = from_cube(problem, design("lhs", 20, dim, 1))
        y = problem(given := X.copy())
        yield "returns one value per point", np.shape(y) == (20,)
        yield "leaves its input as it was", _same(given, X)
        yield "gives the same values when built again", _same(y, make().build(spec)(X))
        singly = np.concatenate([problem(x[None]) for x in X])
        yield "values a point alike in any batch", np.allclose(y, singly, 1e-9, 0, equal_nan=True)
        outputs, stated = outputs_at(problem, X), getattr(make(), "problem_kinds", None)
        if stated:
            yield "states each problem's kinds truly", set(stated(spec)) == kinds_of(problem)
        if "residuals" in kinds_of(problem):
            yield "gives the sum of its squared residuals", np.allclose(y, outputs.y, 1e-9, 0, True)
        if "noise" in kinds_of(problem):
            draws = [outputs_at(problem, X, np.random.default_rng(s)).y for s in (0, 0, 1)]
            yield "draws its noise from rng", _same(*draws[:2]) and not _same(*draws[1:])
        if problem.f_opt is not None:
            slack, feasible = 1e-8 * max(1, abs(problem.f_opt)), outputs.constraints.violation == 0
            yield (
                "has no value below f_opt",
                not (outputs.y < problem.f_opt - slack)[feasible].any(),
            )
            if problem.x_opt is not None:
                value = problem(np.asarray(problem.x_opt, dtype=float)[None])[0]
                yield "reaches f_opt at x_opt", abs(value - problem.f_opt) <= slack


def _feature_set(make: Callable[[], Any], dim: int) -> Clauses:
    names = list(make().names())
    yield "names each feature once", names and len({n.lower() for n in names}) == len(names)
    probes = isinstance(make(), protocols.ProbingFeatureSet)
    yield from _on_problems(make, dim) if probes else _on_samples(make, dim, names)


def _on_problems(make: Callable[[], Any], dim: int) -> Clauses:
    first = probed(make(), problem := _Watched(dim), 1)
    X = np.vstack(problem.seen)
    yield "counts its evaluations truly", first.evaluations == len(X)
    yield "stays inside the box", ((problem.lower <= X) & (problem.upper >= X)).all()
    yield (
        "gives the same values again",
        _same(first.values, probed(make(), _Watched(dim), 1).values),
    )
    yield "goes on past a NaN", probed(make(), _Watched(dim, with_failures=True), 1).evaluations


def _on_samples(make: Callable[[], Any], dim: int, names: list[str]) -> Clauses:
    X = design("lhs", 50 * dim, dim, 1) * 10 - 5
    Y = np.stack([(X**2).sum(axis=1), np.sin(X).sum(axis=1), np.abs(X).max(axis=1)])
    batch = SampleBatch(X.copy(), Y.copy(), np.full(dim, -5.0), np.full(dim, 5.0), seed=1)
    values = describe(make(), batch).values
    yield "returns a row per sample and a column per name", values.shape == (3, len(names))
    yield "leaves its input as it was", _same(batch.X, X) and _same(batch.Y, Y)
    yield "gives the same values again", _same(values, describe(make(), batch).values)
    alone = describe(make(), replace(batch, Y=Y[1:2])).values
    yield "describes a sample alike in any batch", np.allclose(values[1], alone, 1e-4, 1e-6, True)
    flat = describe(make(), replace(batch, Y=np.ones((1, len(X))))).values
    yield "copes with a constant objective", flat.shape == (1, len(names))


class _Watched:
    """A problem in a lopsided box, which remembers where it was evaluated."""

    x_opt, f_opt = None, None

    def __init__(self, dim: int, with_failures: bool = False) -> None:
        self.dim, self.lower, self.upper = dim, np.arange(dim) + 1.0, 2.0 * np.arange(dim) + 4
        self.seen: list[Floats] = []
        self._with_failures = with_failures

    def __call__(self, X: Floats) -> Floats:
        self.seen.append(np.array(X))
        y = ((X - 2.5) ** 2).sum(axis=1)
        return np.where(X[:, 0] > 3.5, np.nan, y) if self._with_failures else y

    def residuals(self, X: Floats) -> Floats:
        return np.sqrt(self(X))


def _optimizer(make: Callable[[], Any], dim: int) -> Clauses:
    def run(problem: Any, seeds: list[int]) -> Traces:
        if getattr(optimizer := make(), "needs_residuals", False):
            problem.residual_values = problem.residuals
        return run_on(optimizer, problem, Budget((101, 503)), seeds)

    first = run(problem := _Watched(dim), [0])
    X = np.vstack(problem.seen)
    yield "keeps the budget, and counts truly", first.evaluations[0, -1] == len(X) <= 503
    yield "stays inside the box", ((problem.lower <= X) & (problem.upper >= X)).all()
    yield (
        "reports the best value that it saw",
        np.isclose(first.best[0, -1], problem(X).min(), 1e-15, 0),
    )
    both = run(_Watched(dim), [1, 0])
    yield "repeats a seed's run, whatever ran before", _same(both.best[1], first.best[0])
    run(other := _Watched(dim), [1])
    yield "runs differently with another seed", not np.array_equal(np.vstack(other.seen), X)
    failing = run(_Watched(dim, with_failures=True), [0])
    yield "goes on past a NaN", np.isfinite(failing.best[0, -1])


def _problems(dim: int) -> list[ProblemSpec]:
    return list(AffineSuite(instances=(1, 6), alphas=(0.5,)).specs(dim))


def _selector(make: Callable[[], Any], dim: int) -> Clauses:
    problems = _problems(dim)[::7]
    features = np.random.default_rng(1).random((len(problems) + 20, 4))
    losses = np.column_stack([features[:, 0], 1 - features[:, 0], np.ones(len(features))])[20:]
    features[::9, 2] = np.nan
    given = features[20:], losses, features[:20]
    train, known, test = copies = [array.copy() for array in given]
    predicted = as_selector(make()).predict(train, known, test, problems, 1)
    yield (
        "predicts a finite loss per algorithm",
        predicted.shape == (20, 3) and np.isfinite(predicted).all(),
    )
    yield "leaves its input as it was", all(map(_same, given, copies))
    again = as_selector(make()).predict(train, known, test, problems, 1)
    yield "predicts the same with the same seed", _same(predicted, again)
    alone = as_selector(make()).predict(train, known, test[:1], problems, 1)
    yield "learns nothing from the other test rows", np.allclose(predicted[0], alone)


def _split(make: Callable[[], Any], dim: int) -> Clauses:
    problems = _problems(dim)
    folds = list(make().folds(problems, 1))
    yield (
        "gives folds with names of their own",
        folds and len({f.name for f in folds}) == len(folds),
    )
    yield "trains and tests in each", all(len(f.train) and len(f.test) for f in folds)
    yield "never trains on what it tests", not any(set(f.train) & set(f.test) for f in folds)
    pairs = zip(folds, make().folds(problems, 1), strict=True)
    yield "divides alike with the same seed", all(_same(a.test, b.test) for a, b in pairs)


def _measure(make: Callable[[], Any], dim: int) -> Clauses:
    """Two problems, on which the first algorithm's runs come a billion times closer."""
    best = np.random.default_rng(1).uniform(1, 2, (2, 2, 3)) * np.array([[1e-9], [1.0]])
    steps = Improvements(np.arange(best.size), np.full(best.size, 5), best.flatten())
    given = np.full(best.shape, 10), 10, np.array([True, True]), np.zeros(2), np.full(2, 9.0), steps
    values = np.asarray(make().values(PortfolioRuns(seen := best.copy(), *given)), float)
    yield (
        "gives a finite value per problem and algorithm",
        values.shape == (2, 2) and np.isfinite(values).all(),
    )
    yield "leaves its input as it was", _same(seen, best)
    losses = as_losses(make(), values)
    if (losses[:, 0] == losses[:, 1]).all():  # It may count only the runs that fail.
        best[:, 1] = np.inf
        losses = as_losses(make(), np.asarray(make().values(PortfolioRuns(best, *given)), float))
    yield "prefers the runs that are better throughout", (losses[:, 0] < losses[:, 1]).all()


_CONTRACTS = {
    "suite": _suite,
    "feature_set": _feature_set,
    "optimizer": _optimizer,
    "selector": _selector,
    "split": _split,
    "measure": _measure,
}


def role_of(cls: Any) -> registry.Role:
    if isinstance(cls, FunctionType):
        return "optimizer"
    if isinstance(cls, type):
        roles: dict[registry.Role, bool] = {
            "suite": issubclass(cls, protocols.Suite),
            "feature_set": issubclass(cls, protocols.FeatureSet | protocols.ProbingFeatureSet),
            "optimizer": issubclass(cls, AskTell | protocols.Optimizer),
            "selector": issubclass(cls, protocols.Selector),
            "split": issubclass(cls, protocols.Split),
            "measure": issubclass(cls, Measure),
        }
        for role, fits in roles.items():
            if fits:
                return role
    raise InputError(
        "that is no component. A class needs specs and build (a suite), names and compute (a "
        "feature set), start, ask and tell (an optimiser), predict (a selector), folds (a split) "
        "or values (a measure)"
    )


def check(role: registry.Role, kind: str, options: Mapping[str, Any], dim: int) -> dict[str, bool]:
    """Each promise of the role's contract, and whether it is kept. An exception ends the list."""

    def make() -> Any:
        if role == "optimizer":
            return make_optimizer(kind, options)
        return registry.build(role, kind, options)

    make()
    kept: dict[str, bool] = {}
    try:
        for promise, holds in _CONTRACTS[role](make, dim):
            kept[promise] = kept.get(promise, True) and bool(holds)
    except Exception as error:
        kept[f"raises nothing, but: {type(error).__name__}: {error}"] = False
    return kept
