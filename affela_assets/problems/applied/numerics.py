"""Small routines that several families share. They run compiled, and as plain Python too."""

import math

from affela_assets.core.lanes import routine
from affela_assets.core.records import Floats

MODULUS = 2**31 - 1


@routine
def clamp(value: float, low: float, high: float) -> float:
    return min(max(value, low), high)


@routine
def insert_sorted(values: Floats, count: int, value: float) -> None:
    """Add `value` to the ascending `values[:count]`."""
    while count > 0 and values[count - 1] > value:
        values[count] = values[count - 1]
        count -= 1
    values[count] = value


@routine
def cholesky(matrix: Floats, n: int) -> bool:
    """Overwrite the lower triangle of a flat n × n matrix with its factor L, if it has one."""
    for i in range(n):
        for j in range(i + 1):
            rest = matrix[i * n + j]
            for k in range(j):
                rest -= matrix[i * n + k] * matrix[j * n + k]
            if i == j and not rest > 0.0:
                return False
            matrix[i * n + j] = math.sqrt(rest) if i == j else rest / matrix[j * n + j]
    return True


@routine
def solve_lower(factor: Floats, n: int, vector: Floats) -> None:
    """Overwrite `vector` with L⁻¹ times it."""
    for i in range(n):
        for k in range(i):
            vector[i] -= factor[i * n + k] * vector[k]
        vector[i] /= factor[i * n + i]


@routine
def seed_at(x: Floats) -> int:
    """A state for `next_uniform` that depends on the low bits of x: noise that repeats."""
    state = 1
    for i in range(len(x)):
        digits = int(abs(math.frexp(x[i])[0]) * 2.0**53) % MODULUS
        state = ((state + digits) % MODULUS) ** 2 % (MODULUS - 1) + 1
    return state


@routine
def next_uniform(state: int) -> tuple[int, float]:
    """The next state of Park and Miller's generator, and a number in (0, 1)."""
    state = state * 48271 % MODULUS
    return state, state / MODULUS
