"""Seeded expression trees, after Tian et al. (2020) as ported by DoE2Vec.

A node's value is a scalar or a vector of length d; scalars broadcast. Unlike the port, the tree
decides the order of operations, and the noise modification is left out, so that a function is
deterministic.
"""

from itertools import accumulate
from random import Random
from typing import NamedTuple

# Each operation's weight in the draw, and how it is written.
OPERANDS = {
    "constant": (30, ""),
    "x": (5, "x"),
    "first": (1, "x1"),
    "shifted": (1, "shift(x)"),
    "rotated": (1, "(x @ R)"),
    "index": (1, "i"),
}
BINARY = {"add": (15, "+"), "subtract": (15, "-"), "multiply": (10, "*"), "divide": (10, "/")}
UNARY = {
    "square": (5, "square({})"),
    "root": (5, "sqrt(abs({}))"),
    "sin": (3, "sin(2*pi*{})"),
    "cos": (3, "cos(2*pi*{})"),
    "log": (3, "log(abs({}))"),
    "exp": (3, "exp({})"),
    "negate": (2, "(-{})"),
    "reciprocal": (2, "(1 / {})"),
    "tenfold": (2, "(10 * {})"),
    "abs": (2, "abs({})"),
    "round": (2, "round({})"),
}
# These act across coordinates; all but the cumulative sum give a scalar.
ACROSS = {
    "cumsum": (1, "cumsum({})"),
    "sum": (3, "sum({})"),
    "mean": (3, "mean({})"),
    "prod": (1, "prod({})"),
    "max": (1, "max({})"),
}
_INVERSES = {
    "negate": "negate",
    "reciprocal": "reciprocal",
    "square": "root",
    "root": "square",
    "log": "exp",
    "exp": "log",
}


class Node(NamedTuple):
    """An operation, what it applies to, and whether it gives a vector."""

    op: str
    args: tuple["Node", ...] = ()
    vector: bool = False
    value: float = 0.0


def leaf(op: str) -> Node:
    """An operand other than a constant."""
    return Node(op, vector=op != "first")


def constant(value: float) -> Node:
    return Node("constant", value=value)


def apply(op: str, *args: Node) -> Node:
    reduces = op in ACROSS and op != "cumsum"
    return Node(op, args, not reduces and (args[0].vector or args[-1].vector))


class _Urn:
    def __init__(self, table: dict[str, tuple[int, str]]) -> None:
        self.names = list(table)
        self.totals = list(accumulate(weight for weight, _ in table.values()))

    def draw(self, rng: Random) -> str:
        return rng.choices(self.names, cum_weights=self.totals)[0]


_OPERANDS = _Urn(OPERANDS)
_OPERATORS = _Urn(BINARY | UNARY | ACROSS)
_X = leaf("x")
_SUBSTITUTES = (
    apply("subtract", _X, leaf("first")),
    apply("subtract", _X, leaf("shifted")),
    leaf("rotated"),
    apply("multiply", leaf("index"), _X),
)


def draw_tree(rng: Random, operators: tuple[int, int]) -> Node:
    """A scalar-valued tree grown from mean(x) by `operators[0]` to `operators[1]` operators."""
    tree = apply("mean", _X)
    for _ in range(rng.randint(*operators)):
        tree = _grow(tree, rng)
    return _modify(simplify(tree, rng), rng)


def _constant(rng: Random) -> Node:
    # Rounded, so that the formula is the function exactly.
    return constant(round(rng.uniform(1, 10), 3))


def _grow(node: Node, rng: Random) -> Node:
    """Wrap one leaf, found by coin flips, in a new operator. `simplify` sets `vector` afresh."""
    if len(node.args) == 1:
        return Node(node.op, (_grow(node.args[0], rng),))
    if node.args:
        left, right = node.args
        grown = (_grow(left, rng), right) if rng.random() < 0.5 else (left, _grow(right, rng))
        return Node(node.op, grown)
    op = _OPERATORS.draw(rng)
    if op not in BINARY:
        return Node(op, (node,))
    name = _OPERANDS.draw(rng)
    operand = _constant(rng) if name == "constant" else leaf(name)
    return Node(op, (node, operand) if rng.random() < 0.5 else (operand, node))


def simplify(node: Node, rng: Random) -> Node:
    """Drop reductions of scalars and inverse pairs; redraw arithmetic on two constants as one."""
    if not node.args:
        return node
    args = [simplify(arg, rng) for arg in node.args]
    if node.op in ACROSS and not args[0].vector:
        return args[0]
    if _INVERSES.get(node.op) == args[0].op:
        return args[0].args[0]
    if node.op in BINARY and args[0].op == args[1].op == "constant":
        return _constant(rng)
    return apply(node.op, *args)


def _modify(f: Node, rng: Random) -> Node:
    """At most one change that makes the function harder; each slot has probability 1/20."""
    slot = int(rng.random() * 20)
    if slot < 2:
        return apply("add", f, apply("sin", f))
    if slot == 2:
        return apply("add", f, apply("tenfold", apply("sin", f)))
    if slot == 3:
        return apply("round", f)
    if slot - 4 < len(_SUBSTITUTES):
        return _substitute(f, _SUBSTITUTES[slot - 4])
    return f


def _substitute(node: Node, x: Node) -> Node:
    if node.op == "x":
        return x
    return node._replace(args=tuple(_substitute(arg, x) for arg in node.args))


def formula(node: Node) -> str:
    """The tree as text, with Python's precedence."""
    if node.op == "constant":
        return repr(node.value)
    if node.op in OPERANDS:
        return OPERANDS[node.op][1]
    if node.op in BINARY:
        return f" {BINARY[node.op][1]} ".join(_bracketed(arg) for arg in node.args)
    template = (UNARY | ACROSS)[node.op][1]
    return template.format((formula if "({})" in template else _bracketed)(node.args[0]))


def _bracketed(node: Node) -> str:
    return f"({formula(node)})" if node.op in BINARY else formula(node)
