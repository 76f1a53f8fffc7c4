"""The kernel behind BBOB functions and their mixtures, and the layout of its parameters.

Every BBOB function is one path through the same steps: centre, multiply, oscillate, skew,
multiply, apply a formula, add a penalty. So a function is data, and each step is compiled once:

    f(x) = formula(after · T_asy^β(T_osz(before · (x − x_opt)))) + penalty · f_pen(x) + f_opt

The symbols are those of Hansen et al. (2009), "Real-parameter black-box optimization benchmarking
2009: noiseless functions definitions", section 0.2. `instances.py` sets them for each function.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from affela_assets.core.jit import kernel
from affela_assets.core.lanes import (
    WIDTH,
    Lanes,
    floor,
    fma,
    inline,
    load,
    maximum,
    routine,
    spread,
    store,
    where,
)
from affela_assets.core.records import Floats, Ints
from affela_assets.core.vmath import clip, exp, log
from affela_assets.problems import formulas as f
from affela_assets.problems.bbob_transforms import multiply, oscillate, skew

# A function's integers: how many floats it has, its formula, and which steps it takes.
_SIZE, _FORMULA, _HAS_BEFORE, _IS_OSCILLATED, _HAS_AFTER, _STEPS = range(6)
# A function's floats start with these. The centre is followed by the matrices and the constants.
_F_OPT, _PENALTY, _BETA, _CENTRE = range(4)
# A mixture's header; see `pack`.
_LOW, _HIGH, _LEAST = range(3)


@dataclass(frozen=True, eq=False)
class Function:
    """One instance of a BBOB function, as the steps that compute it."""

    x_opt: Floats
    f_opt: float
    formula: int
    constants: Sequence[float] | Floats = ()
    centred: bool = True
    before: Floats | None = None
    oscillated: bool = False
    beta: float = 0.0
    after: Floats | None = None
    penalty: float = 0.0

    @cached_property
    def packed(self) -> tuple[list[int], Floats]:
        matrices = [m.ravel() for m in (self.before, self.after) if m is not None]
        scalars = [self.f_opt, self.penalty, self.beta]
        floats = np.concatenate([scalars, self.x_opt * self.centred, *matrices, self.constants])
        steps = [self.before is not None, self.oscillated, self.after is not None]
        return [len(floats), self.formula, *steps], floats


@dataclass(frozen=True, eq=False)
class Term:
    """A function's part in a mixture. It is evaluated at `(x + shifts[0]) + shifts[1]`."""

    function: Function
    weight: float
    shifts: tuple[Floats, Floats]


def pack(terms: Sequence[Term], header: Sequence[float] = ()) -> tuple[Ints, Floats]:
    """The kernel's parameters.

    With the header `(low, high, least)` the value is least·Π (clip(fᵢ − fᵢ*, low, high)/low)^wᵢ.
    Without one it is the only term's own.
    """
    ints, floats = [len(header)], [np.array(header, dtype=float)]
    for term in terms:
        steps, numbers = term.function.packed
        ints += steps
        floats += [np.array([term.weight]), *term.shifts, numbers]
    return np.array(ints, dtype=np.int64), np.concatenate(floats)


def work_rows(dim: int) -> int:
    return 2 * dim + 2


@kernel(_nrt=False)
def evaluate(ints: Ints, floats: Floats, X: Floats, n: int, y: Floats, work: Floats) -> None:
    d, header_size = len(X), ints[0]
    mixed, values, header, at = header_size > 0, work[2 * d], floats[:header_size], header_size
    for k in range(0, n, WIDTH):
        store(y, k, 0.0)
    for first in range(1, len(ints), _STEPS):
        weight, shifts, at = floats[at], floats[at + 1 :], at + 1 + 2 * d
        numbers = floats[at : at + ints[first + _SIZE]]
        at += len(numbers)
        _function(ints[first:], numbers, shifts, X, n, values if mixed else y, work)
        if mixed:
            low, high = header[_LOW], header[_HIGH]
            for k in range(0, n, WIDTH):
                # f_opt is added and taken off again, to round as a mixture of ioh's functions does.
                gap = load(values, k) - numbers[_F_OPT]
                ratio = where(gap <= low, 1.0, clip(gap, spread(low), spread(high)) * (1.0 / low))
                store(y, k, fma(weight, log(ratio), load(y, k)))
    if mixed:
        for k in range(0, n, WIDTH):
            store(y, k, header[_LEAST] * exp(load(y, k)))


@inline
def _function(
    steps: Ints, numbers: Floats, shifts: Floats, X: Floats, n: int, y: Floats, work: Floats
) -> None:
    d, formula = len(X), steps[_FORMULA]
    f_opt, penalty, beta = numbers[_F_OPT], numbers[_PENALTY], numbers[_BETA]
    centre, rest = numbers[_CENTRE:], numbers[_CENTRE + d :]
    Z, spare, extra = work[:d], work[d : 2 * d], work[2 * d + 1]
    for k in range(0, n, WIDTH):
        outside = spread(0.0)  # f_pen = Σ max(0, |xᵢ| − 5)²
        for i in range(d):
            x = load(X, i, k) + shifts[i] + shifts[d + i]
            beyond = maximum(abs(x) - 5.0, 0.0)
            outside = fma(beyond, beyond, outside)
            store(Z, i, k, x - centre[i])
        store(extra, k, where(penalty > 0.0, penalty * outside, 0.0))
    if steps[_HAS_BEFORE]:
        multiply(rest, Z, n, spare)
        Z, spare, rest = spare, Z, rest[d * d :]
    if steps[_IS_OSCILLATED]:
        oscillate(Z, n, spare)
    if beta:
        skew(Z, n, beta, spare)
    if formula == f.STEP:
        _round_to_steps(Z, n)
    if steps[_HAS_AFTER]:
        multiply(rest, Z, n, spare)
        Z, spare, rest = spare, Z, rest[d * d :]
    for k in range(0, n, WIDTH):
        value = _formula(formula, Z, spare, k, rest)
        store(y, k, maximum(value, 0.0) + load(extra, k) + f_opt)


@routine
def _round_to_steps(Z: Floats, n: int) -> None:
    """f7's plateaus. As in ioh, the lowest is flat too; the 2009 definition tilts it slightly."""
    for k in range(0, n, WIDTH):
        for i in range(len(Z)):
            z = load(Z, i, k)
            store(Z, i, k, where(abs(z) > 0.5, floor(z + 0.5), floor(10.0 * z + 0.5) / 10.0))


@inline
def _formula(formula: int, Z: Floats, centred: Floats, k: int, constants: Floats) -> Lanes:
    if formula == f.SQUARES or formula == f.STEP:
        return f.squares(Z, k, constants)
    if formula == f.RASTRIGIN:
        return f.rastrigin(Z, k, constants)
    if formula == f.SLOPE:
        return f.slope(Z, k, constants)
    if formula == f.SECTOR:
        return f.sector(Z, k, constants)
    if formula == f.ROSENBROCK:
        return f.rosenbrock(Z, k, constants)
    if formula == f.RIDGE:
        return f.ridge(Z, k, constants)
    if formula == f.POWERS:
        return f.powers(Z, k, constants)
    if formula == f.WEIERSTRASS:
        return f.weierstrass(Z, k)
    if formula == f.SCHAFFER:
        return f.schaffer(Z, k)
    if formula == f.GRIEWANK:
        return f.griewank(Z, k, constants)
    if formula == f.SCHWEFEL:
        return f.schwefel(Z, k)
    if formula == f.GALLAGHER:
        return f.gallagher(Z, k, constants)
    if formula == f.KATSUURA:
        return f.katsuura(Z, k, constants)
    return f.lunacek(Z, centred, k, constants)
