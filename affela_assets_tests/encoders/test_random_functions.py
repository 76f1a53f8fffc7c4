from collections import Counter
from random import Random

import numpy as np
import pytest

from affela_assets.core.errors import InputError
from affela_assets.core.registry import build
from affela_assets.problems.compiled import CompiledProblem
from affela_assets.problems.random_functions import trees
from affela_assets.problems.random_functions.function import from_tree
from affela_assets.problems.random_functions.machine import LIMIT
from affela_assets.problems.random_functions.trees import apply, constant, leaf

X_LEAF = leaf("x")


def by_numpy(function, X):
    """The formula's text, run by NumPy: a vector is `[n, d]` and a scalar `[n, 1]`."""

    def across(reduce):
        return lambda v: reduce(np.atleast_2d(v), axis=1, keepdims=True)

    names = {n: getattr(np, n) for n in ("square", "sqrt", "sin", "cos", "log", "exp", "abs", "pi")}
    names |= {n: across(getattr(np, n)) for n in ("sum", "mean", "prod", "max")}
    names |= {
        "round": np.rint,
        "cumsum": lambda v: np.cumsum(v, axis=-1),
        "shift": lambda v: np.pad(v[:, 1:], ((0, 0), (0, 1))),
        "x": X,
        "x1": X[:, :1],
        "i": np.arange(1.0, X.shape[1] + 1),
        "R": function.matrix,
    }
    with np.errstate(all="ignore"):
        return np.broadcast_to(eval(function.formula, names), (len(X), 1))[:, 0]


def points(dim, n=37):
    return np.random.default_rng(dim).uniform(-5, 5, (n, dim))


def functions(dim, **options):
    suite = build("suite", "random", options)
    return [suite.build(spec) for spec in suite.specs(dim)]


def single_operations():
    yield from (leaf(op) for op in trees.OPERANDS if op != "constant")
    yield from (apply(op, X_LEAF) for op in trees.UNARY | trees.ACROSS)
    for op in trees.BINARY:
        for other in (constant(2.5), leaf("first"), leaf("rotated")):
            yield from (apply(op, X_LEAF, other), apply(op, other, X_LEAF))


@pytest.mark.parametrize("dim", [1, 4])
def test_each_operation_matches_numpy(dim):
    X, matrix = points(dim), np.random.default_rng(0).random((dim, dim))
    for node in single_operations():
        # Weighted, so that the order of the coordinates counts.
        function = from_tree("f", apply("sum", apply("multiply", leaf("index"), node)), matrix)
        expected = by_numpy(function, X)
        np.testing.assert_allclose(function(X), expected, 1e-11, 1e-11, err_msg=function.formula)


@pytest.mark.parametrize("dim", [1, 3, 10])
def test_drawn_functions_are_their_formulas(dim):
    X, compared = points(dim), 0
    for function in functions(dim, count=150, operators=[2, 32]):
        # sin(2π·v) of a whole or huge v is rounding noise in NumPy and exact in the machine. Such
        # functions show by moving when π does, in its last digits.
        expected = by_numpy(function, X)
        nudged = type("Nudged", (), {"matrix": function.matrix})
        nudged.formula = function.formula.replace("pi", "(pi*(1+1e-15))")
        if np.allclose(by_numpy(nudged, X), expected, 1e-9, 1e-9):
            np.testing.assert_allclose(function(X), expected, 1e-7, 1e-7, err_msg=function.formula)
            compared += 1
    assert compared > 130


def test_functions_are_not_degenerate_on_a_fresh_sample():
    X = points(3, 1000)
    for function in functions(3, count=300):
        assert isinstance(function, CompiledProblem)
        assert function(X).std() > 0.02, function.formula


def test_a_function_depends_on_its_number_and_seed_but_not_on_the_count():
    few, more = functions(5, count=5), functions(5, count=20)
    assert [f.formula for f in few] == [f.formula for f in more[:5]]
    assert all((a(points(5)) == b(points(5))).all() for a, b in zip(few, more, strict=False))
    assert not {f.formula for f in few} & {f.formula for f in functions(5, count=5, seed=1)}


def test_undefined_values_are_the_worst_and_infinite_ones_are_clipped():
    origin, matrix = np.zeros((1, 2)), np.eye(2)
    first = leaf("first")
    assert from_tree("f", apply("divide", first, first), matrix)(origin) == LIMIT
    assert from_tree("f", apply("log", first), matrix)(origin) == -LIMIT


def test_simplification():
    def simplified(node):
        return trees.simplify(node, Random(0))

    assert simplified(apply("log", apply("exp", X_LEAF))) == X_LEAF
    assert simplified(apply("mean", apply("sum", X_LEAF))) == apply("sum", X_LEAF)
    folded = simplified(apply("add", constant(9.0), constant(9.0)))
    assert folded.op == "constant"
    assert 1 <= folded.value <= 10


def test_operators_are_drawn_by_their_weights():
    rng = Random(0)
    drawn = (trees.formula(trees.draw_tree(rng, (1, 1))) for _ in range(20_000))
    counts = Counter(drawn)
    total = sum(w for table in (trees.BINARY, trees.UNARY, trees.ACROSS) for w, _ in table.values())
    # Three trees in five are left unmodified.
    for text, weight in (("mean(square(x))", 5), ("mean(exp(x))", 3), ("max(x)", 1)):
        expected = 20_000 * 0.6 * weight / total
        assert abs(counts[text] - expected) < 4 * expected**0.5


@pytest.mark.parametrize("options", [{"count": 0}, {"operators": [5, 2]}, {"operators": [1, 999]}])
def test_bad_options_are_refused(options):
    with pytest.raises(InputError):
        build("suite", "random", options)
