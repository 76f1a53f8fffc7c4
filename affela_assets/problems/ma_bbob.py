"""MA-BBOB: many-affine combinations of BBOB functions, with the instances that ioh gives them."""

from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np

from affela_assets.core.records import Floats
from affela_assets.problems import on_ioh
from affela_assets.problems.bbob import BbobProblem, assemble
from affela_assets.problems.evaluation import Term
from affela_assets.problems.identity import FLOOR, checked, ma_bbob_id
from affela_assets.problems.instances import instantiate
from affela_assets.problems.legacy_random import uniform
from affela_assets.problems.weights import mixture_name, shares

# The orders of magnitude that each function spans, by which its logarithm is divided.
_SCALES = (
    *(11.0, 17.5, 12.3, 12.6, 11.5, 15.3, 12.1, 15.3, 15.2, 17.4, 13.4, 20.4),
    *(12.9, 10.4, 12.3, 10.3, 9.8, 10.6, 10.0, 14.7, 10.7, 10.8, 9.0, 12.1),
)
_THRESHOLD, _CEILING = 0.85, 1e20


def ma_bbob(
    instance: int = 1, dim: int = 5, weights: Mapping[int, float] | Sequence[float] | None = None
) -> BbobProblem:
    """log₁₀F = 10·Σ wᵢ(log₁₀ gᵢ + 8)/sᵢ − 8, with gᵢ function i's clipped precision.

    `weights`, by function number or all 24, replace the instance's own, scaled to a sum of 1.
    """
    instance, dim = checked("instance", instance), checked("dim", dim)
    x_opt = 8 * uniform(dim, 1000 + instance) - 4
    if weights is None:
        mixed, name = _own_weights(instance), ma_bbob_id(instance, dim)
        twin = partial(on_ioh.ma_bbob, instance, dim)
    else:
        mixed = np.array(given := shares(weights))
        name = ma_bbob_id(instance, dim, mixture_name(given))
        twin = partial(_weighted_on_ioh, x_opt, given, instance)
    exponents = 10 * mixed / mixed.sum() / _SCALES
    terms = []
    for index in np.flatnonzero(mixed).tolist():
        function = instantiate(index + 1, instance, dim)
        terms.append(Term(function, exponents[index], (function.x_opt, -x_opt)))
    least = float(1e-8 * (FLOOR * 1e8) ** exponents.sum())
    return assemble(name, terms, (FLOOR, _CEILING, least), x_opt, least, twin)


def _own_weights(instance: int) -> Floats:
    weights = uniform(24, 2000 + instance)
    top = weights.argsort()[-2:]
    weights[top] = np.maximum(weights[top], _THRESHOLD)
    weights[weights < _THRESHOLD] = 0
    return weights


def _weighted_on_ioh(x_opt: Floats, weights: Sequence[float], instance: int) -> on_ioh.IohProblem:
    import ioh

    inner = ioh.problem.ManyAffine(x_opt.tolist(), list(weights), [instance] * 24, len(x_opt))
    return on_ioh.IohProblem("ManyAffine", inner)
