"""A random function as a problem, and the draw that rejects degenerate ones."""

from functools import cache
from random import Random

import numpy as np

from affela_assets.core.records import Floats
from affela_assets.core.seeds import derive_seed
from affela_assets.problems.random_functions import machine, trees

BOUND = 5.0
# A function is kept if, on the probe, its values vary at least this much and stay this small.
LEAST_DEVIATION = 0.1
LARGEST_VALUE = 1e7
PROBE_POINTS = 256


class RandomFunction:
    """An expression tree on [−5, 5]^d. `matrix` is the R of its `formula`."""

    x_opt = None
    f_opt = None

    def __init__(self, tree: trees.Node, matrix: Floats) -> None:
        self.tree = tree
        self.matrix = matrix
        self.dim = len(matrix)
        self.program = machine.assemble(tree)

    @property
    def lower(self) -> Floats:
        return np.full(self.dim, -BOUND)

    @property
    def upper(self) -> Floats:
        return np.full(self.dim, BOUND)

    @property
    def formula(self) -> str:
        return trees.formula(self.tree)

    def __call__(self, X: Floats) -> Floats:
        y = np.empty(len(X))
        machine.evaluate(self.program, self.matrix, np.ascontiguousarray(X, float), y)
        return y


def draw_function(seed: int, dim: int, operators: tuple[int, int] = (2, 16)) -> RandomFunction:
    """The first function of the seed's sequence that is not degenerate."""
    rng = Random(seed)
    matrix = np.random.default_rng(seed).random((dim, dim))
    while True:
        function = RandomFunction(trees.draw_tree(rng, operators), matrix)
        y = function(_probe(dim))
        if np.abs(y).max() <= LARGEST_VALUE and y.std() >= LEAST_DEVIATION:
            return function


@cache
def _probe(dim: int) -> Floats:
    rng = np.random.default_rng(derive_seed("probe", dim))
    return rng.uniform(-BOUND, BOUND, (PROBE_POINTS, dim))
