"""Affine combinations of two BBOB functions, in the logarithm of their precision."""

from functools import partial
from numbers import Real

import numpy as np

from affela_assets.core.errors import InputError
from affela_assets.problems import on_ioh
from affela_assets.problems.bbob import BbobProblem, assemble
from affela_assets.problems.evaluation import Term
from affela_assets.problems.identity import CEILING, FLOOR, LOWEST_FLOOR, affine_id, checked
from affela_assets.problems.instances import instantiate


def affine(
    first: int,
    second: int,
    alpha: float = 0.5,
    instance: int = 1,
    dim: int = 5,
    *,
    floor: float = FLOOR,
) -> BbobProblem:
    """c(f₁(x) − f₁*)^α · c(f₂(x − o₁ + o₂) − f₂*)^(1−α), where c clips to [floor, 10¹²].

    The optimum is the first function's, o₁. `f_opt` is 0, and the value there is `floor`.
    """
    first, second = checked("function", first), checked("function", second)
    instance, dim = checked("instance", instance), checked("dim", dim)
    for name, value, low in (("alpha", alpha, 0), ("floor", floor, LOWEST_FLOOR)):
        if not (isinstance(value, Real) and low <= float(value) <= 1):
            raise InputError(f"{name} must be a number from {low} to 1, not {value!r}")
    alpha, floor = abs(float(alpha)), float(floor)
    one, two = instantiate(first, instance, dim), instantiate(second, instance, dim)
    terms = [
        Term(one, alpha, (np.zeros(dim), np.zeros(dim))),
        Term(two, 1 - alpha, (-one.x_opt, two.x_opt)),
    ]
    key = first, second, alpha, instance, dim
    used = [term for term in terms if term.weight]
    twin = partial(on_ioh.affine, *key, floor)
    return assemble(affine_id(*key), used, (floor, CEILING, floor), one.x_opt, 0.0, twin)
