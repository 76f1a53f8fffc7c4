"""The least point of a convex quadratic model within bounds, by principal pivoting.

With H the model's inverse Hessian and g its gradient, the step p and the model's gradient λ at p
obey p = H·(λ − g). At the solution λᵢ = 0 for a free variable, and pushes against its bound for the
others. Starting with all free, each pivot exchanges pᵢ and λᵢ for the variable that breaks its
condition most (Murty, 1988, chapter 4). A pivot costs d² operations, and nothing is factorised.
"""

from affela_assets.core.lanes import WIDTH, fma, inline, load, routine, spread, store
from affela_assets.core.records import Floats, Ints
from affela_assets.optimizers.structs import FloatMatrix, Struct


class BoxQP(Struct):
    """The step `direction` lies from `least` to `most`. Rows are padded with zeros.

    `sides[i]` is −1 or 1 for a variable that is held at its lower or upper bound, and else 0.
    """

    inverse_hessian: FloatMatrix
    gradient: Floats
    least: Floats
    most: Floats
    direction: Floats
    sides: Ints
    tableau: FloatMatrix


@routine
def multiply(H: Floats, v: Floats, factor: float, out: Floats) -> None:
    """`out` = factor·H·v, for a symmetric H."""
    for i in range(0, len(H), WIDTH):
        product = spread(0.0)
        for j in range(len(H)):
            product = fma(v[j], load(H, j, i), product)
        store(out, i, factor * product)


@inline
def solve(qp: BoxQP) -> None:
    """While pivoting, `direction` holds pᵢ for the free variables and λᵢ for the others."""
    T, v, sides, d = qp.inverse_hessian, qp.direction, qp.sides, len(qp.inverse_hessian)
    multiply(T, qp.gradient, -1.0, v)
    for i in range(d):
        sides[i] = 0
    for _ in range(4 * d + 4):
        chosen, largest, target = -1, 0.0, 0.0
        for i in range(d):
            allowed = min(max(v[i], qp.least[i]), qp.most[i])
            if sides[i]:
                allowed = v[i] if sides[i] * v[i] <= 0 or qp.least[i] == qp.most[i] else 0.0
            if allowed != v[i]:
                gain = (allowed - v[i]) / T[i, i] * (allowed - v[i])
                if gain > largest:
                    chosen, largest, target = i, gain, allowed
        if chosen < 0:
            break
        change = (target - v[chosen]) / T[chosen, chosen]
        side = 0 if sides[chosen] else 1 if target < v[chosen] else -1
        for i in range(0, d, WIDTH):
            store(v, i, fma(change, load(T, chosen, i), load(v, i)))
        v[chosen], sides[chosen] = change + _held_at(qp, chosen), side
        _pivot(T, chosen, qp.tableau)
        T = qp.tableau
    for i in range(d):
        v[i] = _held_at(qp, i) if sides[i] else min(max(v[i], qp.least[i]), qp.most[i])


@inline
def _held_at(qp: BoxQP, i: int) -> float:
    return qp.most[i] if qp.sides[i] > 0 else qp.least[i] if qp.sides[i] < 0 else 0.0


@inline
def _pivot(T: Floats, k: int, out: Floats) -> None:
    """Exchange the k-th input and output of the linear map whose matrix is Tᵀ. `out` may be T."""
    inverse = 1.0 / T[k, k]
    for j in range(len(T)):
        if j != k:
            ratio = -T[j, k] * inverse
            for i in range(0, len(T), WIDTH):
                store(out, j, i, fma(ratio, load(T, k, i), load(T, j, i)))
            out[j, k] = ratio
    for i in range(0, len(T), WIDTH):
        store(out, k, i, inverse * load(T, k, i))
    out[k, k] = inverse
