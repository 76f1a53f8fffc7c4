"""Problems and data whose answers are known."""

from itertools import product

import numpy as np

from affela_assets.core.records import ProblemSpec
from affela_assets.selection.validation import Task


def affine_specs(functions=6, instances=3, alphas=(0.25, 0.5, 0.75), same=False):
    numbers = range(1, functions + 1)
    return [
        ProblemSpec(f"{i}-{j}-{instance}-{alpha}", 3, i, j, instance, alpha)
        for i, j, instance, alpha in product(numbers, numbers, range(1, instances + 1), alphas)
        if same or i != j
    ]


def anonymous_specs(n):
    return [ProblemSpec(f"p{i}", 2) for i in range(n)]


def planted_task(n=400, k=8, noise=0.05, seed=0):
    """Four algorithms, whose losses depend on features 2 and 5 alone."""
    rng = np.random.default_rng(seed)
    X = rng.random((n, k))
    corners = np.array([[0, 0], [0, 1], [1, 0], [1, 1]])
    losses = np.linalg.norm(X[:, None, [2, 5]] - corners, axis=2) + noise * rng.normal(size=(n, 4))
    losses -= losses.min(axis=1, keepdims=True)
    losses /= losses.max(axis=1, keepdims=True)
    return Task(anonymous_specs(n), X, losses, losses)
