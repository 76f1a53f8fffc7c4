"""A random function as a problem, and the draw that rejects degenerate ones."""

from dataclasses import dataclass, field
from functools import cache
from random import Random

import numpy as np

from affela_assets.core.records import Floats
from affela_assets.core.seeds import derive_seed
from affela_assets.problems.compiled import CompiledProblem
from affela_assets.problems.random_functions import machine, trees

BOUND = 5.0
# A function is kept if, on the probe, its values vary at least this much and stay this small.
LEAST_DEVIATION = 0.1
LARGEST_VALUE = 1e7
PROBE_POINTS = 256


@dataclass(frozen=True, eq=False, kw_only=True)
class RandomFunction(CompiledProblem):
    """An expression tree on [−5, 5]^d. `matrix` is the R of its `formula`."""

    tree: trees.Node = field(repr=False)
    matrix: Floats = field(repr=False)

    @property
    def formula(self) -> str:
        return trees.formula(self.tree)


def from_tree(name: str, tree: trees.Node, matrix: Floats) -> RandomFunction:
    ints, floats, rows = machine.assemble(tree, matrix)
    upper = np.full(len(matrix), BOUND)
    return RandomFunction(
        name,
        machine.evaluate,
        ints,
        floats,
        -upper,
        upper,
        work_rows=rows,
        tree=tree,
        matrix=matrix,
    )


def draw_function(
    seed: int, dim: int, operators: tuple[int, int], name: str = "random"
) -> RandomFunction:
    """The first function of the seed's sequence that is not degenerate."""
    rng = Random(seed)
    matrix = np.random.default_rng(seed).random((dim, dim))
    while True:
        function = from_tree(name, trees.draw_tree(rng, operators), matrix)
        y = function(_probe(dim))
        if np.abs(y).max() <= LARGEST_VALUE and y.std() >= LEAST_DEVIATION:
            return function


@cache
def _probe(dim: int) -> Floats:
    rng = np.random.default_rng(derive_seed("probe", dim))
    return rng.uniform(-BOUND, BOUND, (PROBE_POINTS, dim))
