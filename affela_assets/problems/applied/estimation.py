"""Likelihoods, robust estimates and experimental design."""

import math

import numpy as np
from numpy.random import Generator

from affela_assets.core.records import Floats
from affela_assets.problems.applied.family import Family, Instance, columns, noisy, vary
from affela_assets.problems.applied.numerics import cholesky, insert_sorted, solve_lower


class GaussianMixture(Family):
    """The negative log-likelihood of d/3 normal components: weight, mean and deviation of each."""

    dimensions = (6, 9, 12)

    @staticmethod
    def draw(rng: Generator, d: int) -> Instance:
        n = d // 3
        member = rng.integers(n, size=48)
        sample = noisy(rng, rng.uniform(2, 18, n)[member], vary(rng, [0.8] * n, 0.6)[member])
        return Instance([0.02, -2, 0.2] * n, [1, 22, 8] * n, sample)

    @staticmethod
    def value(x: Floats, sample: Floats, table: Floats, scratch: Floats) -> float:
        total = weights = 0.0
        for j in range(0, len(x), 3):
            weights += x[j]
        for observed in sample:
            density = 1e-300
            for j in range(0, len(x), 3):
                density += (
                    x[j] / x[j + 2] * math.exp(-0.5 * ((observed - x[j + 1]) / x[j + 2]) ** 2)
                )
            total -= math.log(density / weights)
        return total


class GaussianProcess(Family):
    """A kernel's log variance, log noise and log length scales, by marginal likelihood."""

    dimensions = (3, 5, 8)

    @staticmethod
    def draw(rng: Generator, d: int) -> Instance:
        inputs = rng.random((14, d - 2))
        y = noisy(rng, np.sin(inputs @ vary(rng, 6 * 0.4 ** np.arange(d - 2), 0.4)), 0.05)
        return Instance([-5, -14] + [-4] * (d - 2), [6, 2] + [5] * (d - 2), y, inputs)

    @staticmethod
    def value(x: Floats, y: Floats, inputs: Floats, scratch: Floats) -> float:
        n, precision, whitened, covariance = len(y), scratch[:8], scratch[8:24], scratch[24:]
        for k in range(len(x) - 2):
            precision[k] = math.exp(-2.0 * x[2 + k])
        for i in range(n):
            for j in range(i):
                squared = 0.0
                for k in range(len(x) - 2):
                    squared += precision[k] * (inputs[i, k] - inputs[j, k]) ** 2
                covariance[i * n + j] = math.exp(x[0] - min(0.5 * squared, 60.0))
            covariance[i * n + i], whitened[i] = math.exp(x[0]) + math.exp(x[1]), y[i]
        cholesky(covariance, n)
        solve_lower(covariance, n, whitened)
        total = 0.0
        for i in range(n):
            total += 0.5 * whitened[i] ** 2 + math.log(covariance[i * n + i])
        return total


class HiddenMarkov(Family):
    """A hidden chain's chances of staying, and of emitting each of three symbols, by likelihood."""

    dimensions = (6, 9, 12)

    @staticmethod
    def draw(rng: Generator, d: int) -> Instance:
        n = d // 3
        states = np.cumsum(rng.random(96) < 0.15) % n
        emission = rng.dirichlet([0.6] * 3, n).cumsum(axis=1)
        return Instance(0.001, 0.999, (rng.random((96, 1)) > emission[states, :2]).sum(axis=1))

    @staticmethod
    def value(x: Floats, symbols: Floats, table: Floats, belief: Floats) -> float:
        n = len(x) // 3
        for s in range(n):
            belief[s] = 1.0 if s == 0 else 0.0
        # The forward algorithm; 96 steps need no rescaling in most of the box.
        for symbol in symbols:
            arriving = belief[n - 1] * (1.0 - x[3 * n - 3])
            for s in range(n):
                stay, first, second = x[3 * s], x[3 * s + 1], x[3 * s + 2]
                rest = second if symbol == 1.0 else 1.0 - second
                emitted = first if symbol == 0.0 else (1.0 - first) * rest
                belief[s], arriving = (
                    emitted * (belief[s] * stay + arriving),
                    belief[s] * (1.0 - stay),
                )
        likelihood = 1e-300
        for s in range(n):
            likelihood += belief[s]
        return -math.log(likelihood)


class LeastMedianRegression(Family):
    """The median squared residual of a linear model, a third of whose data is bad (Rousseeuw)."""

    dimensions = (2, 4, 7)
    traits = ("kinks",)

    @staticmethod
    def draw(rng: Generator, d: int) -> Instance:
        inputs = columns(np.ones(31), rng.normal(0.5, 1, (31, d - 1)))
        y = noisy(rng, inputs @ rng.uniform(-6, 6, d), 0.3)
        y[:10] = noisy(rng, inputs[:10] @ rng.uniform(-6, 6, d), 1)
        return Instance(-10, 10, y, inputs)

    @staticmethod
    def value(x: Floats, y: Floats, inputs: Floats, smallest: Floats) -> float:
        for i in range(len(y)):
            residual = y[i]
            for j in range(len(x)):
                residual -= x[j] * inputs[i, j]
            insert_sorted(smallest, min(i, 16), residual**2)
        return smallest[15]


class SamplingTimes(Family):
    """When to draw blood so as to learn most about a drug's kinetics: a D-optimal design."""

    dimensions = (3, 5, 8)

    @staticmethod
    def draw(rng: Generator, d: int) -> Instance:
        return Instance(0, 48, table=vary(rng, [[2.0, 0.1]] * 3, 0.8))

    @staticmethod
    def value(hours: Floats, constants: Floats, patients: Floats, scratch: Floats) -> float:
        total, slope, information = 0.0, scratch[:3], scratch[3:]
        for absorption, elimination in patients:
            for k in range(9):
                information[k] = 1e-9 if k % 4 == 0 else 0.0
            for t in hours:
                rising, falling = math.exp(-absorption * t), math.exp(-elimination * t)
                slope[0], slope[1], slope[2] = t * rising, -t * falling, falling - rising
                for k in range(9):
                    information[k] += slope[k // 3] * slope[k % 3]
            cholesky(information, 3)
            total -= 2.0 * math.log(information[0] * information[4] * information[8])
        return total / len(patients)
