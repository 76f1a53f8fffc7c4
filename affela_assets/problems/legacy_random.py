"""The 2009 BBOB generator, whose exact numbers define every instance."""

import numpy as np

from affela_assets.core.records import Floats

_MODULUS = 2**31 - 1


def uniform(n: int, seed: int) -> Floats:
    """Park and Miller's generator behind a Bays-Durham shuffle of 32 places."""
    state = max(seed, 1)
    warm_up = [state := state * 16807 % _MODULUS for _ in range(40)]
    table, drawn = warm_up[:7:-1], []
    value = table[0]
    for _ in range(n):
        place, state = value // 67108865, state * 16807 % _MODULUS
        value, table[place] = table[place], state
        drawn.append(value)
    return np.array(drawn) / _MODULUS


def normal(n: int, seed: int) -> Floats:
    radius, angle = uniform(2 * n, seed).reshape(2, n)
    return np.sqrt(-2 * np.log(radius)) * np.cos(2 * np.pi * angle)


def rotation(dim: int, seed: int) -> Floats:
    """Normal columns, made orthonormal from left to right."""
    columns = normal(dim * dim, seed).reshape(dim, dim)
    for i, column in enumerate(columns):
        column /= np.sqrt((column * column).sum())
        columns[i + 1 :] -= (columns[i + 1 :] * column).sum(axis=1, keepdims=True) * column
    return columns.T
