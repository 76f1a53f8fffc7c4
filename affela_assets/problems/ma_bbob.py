"""MA-BBOB: many-affine combinations of BBOB functions, with the instances that ioh gives them."""

from functools import partial

import numpy as np

from affela_assets.problems import on_ioh
from affela_assets.problems.bbob import BbobProblem, assemble
from affela_assets.problems.evaluation import Term
from affela_assets.problems.identity import FLOOR, checked, ma_bbob_id
from affela_assets.problems.instances import instantiate
from affela_assets.problems.legacy_random import uniform

# The orders of magnitude that each function spans, by which its logarithm is divided.
_SCALES = (
    *(11.0, 17.5, 12.3, 12.6, 11.5, 15.3, 12.1, 15.3, 15.2, 17.4, 13.4, 20.4),
    *(12.9, 10.4, 12.3, 10.3, 9.8, 10.6, 10.0, 14.7, 10.7, 10.8, 9.0, 12.1),
)
_THRESHOLD, _CEILING = 0.85, 1e20


def ma_bbob(instance: int = 1, dim: int = 5) -> BbobProblem:
    """log₁₀F = 10·Σ wᵢ(log₁₀ gᵢ + 8)/sᵢ − 8, with gᵢ function i's clipped precision."""
    instance, dim = checked("instance", instance), checked("dim", dim)
    x_opt = 8 * uniform(dim, 1000 + instance) - 4
    weights = uniform(24, 2000 + instance)
    top = weights.argsort()[-2:]
    weights[top] = np.maximum(weights[top], _THRESHOLD)
    weights[weights < _THRESHOLD] = 0
    exponents = 10 * weights / weights.sum() / _SCALES
    terms = []
    for index in np.flatnonzero(weights).tolist():
        function = instantiate(index + 1, instance, dim)
        terms.append(Term(function, exponents[index], (function.x_opt, -x_opt)))
    least = float(1e-8 * (FLOOR * 1e8) ** exponents.sum())
    twin = partial(on_ioh.ma_bbob, instance, dim)
    return assemble(ma_bbob_id(instance, dim), terms, (FLOOR, _CEILING, least), x_opt, least, twin)
