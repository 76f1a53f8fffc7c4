"""A Gaussian process with a Matérn 5/2 kernel, and a length scale for each variable."""

import math

import numpy as np

from affela_assets.core.records import Bools, Floats

_JITTERS = 1e-7 * 100.0 ** np.arange(5)
_CATEGORIES_APART = 0.5
_FIRST_STEPS, _STEPS = 12, 2


class Kernel:
    """The logarithms of its length scales move by Rprop, a few steps for each new point."""

    def __init__(self, unordered: Bools) -> None:
        self.unordered, d = unordered, len(unordered)
        self.logs, self.is_fitted = np.full(d, math.log(0.25 * d**0.5)), False
        self._steps, self._signs = np.full(d, 0.2), np.zeros(d)

    @property
    def lengths(self) -> Floats:
        return np.exp(self.logs)

    def climb(self, gradient: Floats) -> None:
        signs, self.is_fitted = np.sign(np.nan_to_num(gradient)), True
        factors = np.where(signs * self._signs < 0, 0.5, 1.25)
        self._steps, self._signs = (self._steps * factors).clip(0.03, 0.5), signs
        self.logs = (self.logs + signs * self._steps).clip(-18.0, 5.0)

    def squares(self, A: Floats, B: Floats) -> Floats:
        lengths = self.lengths / np.where(self.unordered, _CATEGORIES_APART, 1)
        return squared_distances(A, B, lengths, self.unordered)


def squared_distances(A: Floats, B: Floats, lengths: Floats, unordered: Bools) -> Floats:
    """Of each point in `A` to each in `B`, in length scales. Two categories are 1 apart."""
    a, b = ((P - A[0]) * ~unordered / lengths for P in (A, B))
    squares = np.vecdot(a, a)[:, None] + np.vecdot(b, b) - 2 * a @ b.T
    for i in np.flatnonzero(unordered):
        squares += (A[:, i, None] != B[:, i]) / lengths[i] ** 2
    return np.asarray(np.maximum(squares, 0.0))


def _matern(squares: Floats) -> tuple[Floats, Floats]:
    """The correlation, and −2 times its slope in the squared distance."""
    r = np.sqrt(5.0 * squares)
    decay = np.exp(-r)
    return (1.0 + r + r * r / 3.0) * decay, 5.0 / 3.0 * (1.0 + r) * decay


class GaussianProcess:
    """Through the values `y` at points `U` in the unit cube. It adapts the `kernel`."""

    def __init__(self, U: Floats, y: Floats, kernel: Kernel) -> None:
        self._U, self._y, self._kernel, steps = U, y, kernel, U[:, None] - U
        self._parts = np.where(kernel.unordered, _CATEGORIES_APART * (steps != 0), steps) ** 2
        for _ in range(_STEPS if kernel.is_fitted else _FIRST_STEPS):
            kernel.climb(self._fit())
        self._fit()

    def predict(self, points: Floats) -> tuple[Floats, Floats]:
        """The mean and the standard deviation."""
        k = _matern(self._kernel.squares(points, self._U))[0]
        explained = k @ self._whiten.T
        left = np.maximum(1.0 - np.vecdot(explained, explained), 0.0)
        return self._mean + k @ self._alpha, np.sqrt(self._variance * left)

    def _fit(self) -> Floats:
        """Returns the slope of the log posterior. The mean and the amplitude are the likeliest.

        The prior keeps the length scales near each other, and near the extent of the points.
        """
        from scipy.linalg import lapack

        n, logs, weights = len(self._y), self._kernel.logs, self._kernel.lengths**-2
        K, slope = _matern(self._parts @ weights)
        for jitter in _JITTERS:
            root, failed = lapack.dpotrf(K + jitter * np.eye(n), lower=True)
            if not failed:
                break
        self._whiten = lapack.dtrtri(root, lower=True)[0]
        inverse = self._whiten.T @ self._whiten
        self._mean = inverse.sum(axis=0) @ self._y / inverse.sum()
        self._alpha = inverse @ (self._y - self._mean)
        self._variance = max((self._y - self._mean) @ self._alpha / n, 1e-300)
        surprise = np.outer(self._alpha, self._alpha) / self._variance - inverse
        likelihood = 0.5 * (surprise * slope).ravel() @ self._parts.reshape(n * n, -1) * weights
        extent = 0.5 * math.log(self._parts.sum() / n**2 + 1e-300)
        return np.asarray(likelihood - (logs - logs.mean()) - (logs.mean() - extent) / len(logs))
