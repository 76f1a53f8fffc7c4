"""The samples that training draws."""

import numpy as np

from affela_assets.core.protocols import Problem
from affela_assets.core.records import Floats
from affela_assets.problems.sampling import design


def fresh_design(problem: Problem, points_per_dim: int, rng: np.random.Generator) -> Floats:
    """A Latin hypercube in the problem's box."""
    unit = design("lhs", points_per_dim * problem.dim, problem.dim, int(rng.integers(2**63)))
    return problem.lower + unit * (np.asarray(problem.upper) - problem.lower)
