"""Training and tuning small models."""

import math

import numpy as np
from numpy.random import Generator

from affela_assets.core.records import Floats
from affela_assets.problems.applied.family import Family, Instance, columns, noisy, vary
from affela_assets.problems.applied.notes import random_state, squared
from affela_assets.problems.applied.numerics import clamp, next_uniform


class NeuralNetwork(Family):
    """The weights of (d − 1)/4 hidden softsign units on two inputs, with weight decay."""

    dimensions = (9, 17, 33)
    real = ("residuals",)

    @staticmethod
    def draw(rng: Generator, d: int) -> Instance:
        inputs = rng.uniform(-1, 1, (32, 2))
        y = np.sin(inputs @ rng.normal(0, 1.8, 2) + rng.random()) + inputs.prod(axis=1)
        return Instance(-vary(rng, [5] * d, 0.3), vary(rng, [5] * d, 0.3), (), columns(inputs, y))

    @staticmethod
    def value(weights: Floats, constants: Floats, examples: Floats, scratch: Floats) -> float:
        total = 0.0
        for first, second, y in examples:
            output = weights[-1]
            for j in range(0, len(weights) - 1, 4):
                z = weights[j] * first + weights[j + 1] * second + weights[j + 2]
                output += weights[j + 3] * z / (1.0 + abs(z))
            total += squared(scratch, output - y)
        for weight in weights:
            total += 1e-3 * weight**2
            squared(scratch, 1e-3**0.5 * weight)
        return total / len(examples)


class ScoreCard(Family):
    """The cost of a linear classifier's mistakes, each with its own price: a step function."""

    dimensions = (3, 6, 12)
    traits = ("steps",)

    @staticmethod
    def draw(rng: Generator, d: int) -> Instance:
        inputs = columns(
            np.ones(96), rng.standard_normal((96, d - 1)) * vary(rng, [1] * (d - 1), 1)
        )
        labels = np.sign(noisy(rng, inputs @ rng.uniform(-1, 1, d), 0.3))
        return Instance(-1, 1, rng.lognormal(0, 0.5, 96), inputs * labels[:, None])

    @staticmethod
    def value(weights: Floats, prices: Floats, signed: Floats, scratch: Floats) -> float:
        total = 0.0
        for i in range(len(prices)):
            margin = 0.0
            for j in range(len(weights)):
                margin += weights[j] * signed[i, j]
            total += prices[i] * (margin <= 0.0)
        return total


class SparseLogistic(Family):
    """Logistic regression on correlated inputs, with the lasso's penalty (Tibshirani, 1996)."""

    dimensions = (6, 16, 32)
    traits = ("kinks",)

    @staticmethod
    def draw(rng: Generator, d: int) -> Instance:
        inputs = noisy(rng, rng.standard_normal((48, 2)) @ rng.standard_normal((2, d)), 0.7)
        labels = np.sign(inputs[:, :3] @ rng.uniform(-2, 2, 3) + rng.logistic(size=48))
        reach = vary(rng, [[5] * d] * 2, 0.6)
        return Instance(-reach[0], reach[1], [vary(rng, 0.6, 0.7)], inputs * labels[:, None])

    @staticmethod
    def value(weights: Floats, strength: Floats, signed: Floats, scratch: Floats) -> float:
        total = 0.0
        for i in range(len(signed)):
            margin = 0.0
            for j in range(len(weights)):
                margin += weights[j] * signed[i, j]
            total += max(-margin, 0.0) + math.log(1.0 + math.exp(-abs(margin)))
        for weight in weights:
            total += strength[0] * abs(weight)
        return total


class MatrixCompletion(Family):
    """Two factors for each user and item that explain the known ratings exactly."""

    dimensions = (12, 20, 40)
    real = ("residuals",)

    @staticmethod
    def draw(rng: Generator, d: int) -> Instance:
        n, factors = d // 4, rng.uniform(-1.5, 2, (d // 2, 2)) * [1, 0.4]
        known = np.argwhere((rng.random((n, n)) < 0.7) | np.eye(n, dtype=bool)) + np.array([0, n])
        ratings = columns(known, factors[known].prod(axis=1).sum(axis=1))
        return Instance(-2, 3, (), ratings, factors.ravel(), 0.0)

    @staticmethod
    def value(x: Floats, constants: Floats, ratings: Floats, scratch: Floats) -> float:
        total = 0.0
        for user, item, rating in ratings:
            i, j = 2 * int(user), 2 * int(item)
            total += squared(scratch, x[i] * x[j] + x[i + 1] * x[j + 1] - rating)
        return total


class TrainingSchedule(Family):
    """Log rate, momentum, decay, warm-up and clipping of stochastic gradient descent.

    The value is the log loss after 50 steps on a noisy quadratic. Divergence is a failure.
    """

    dimensions = (2, 3, 5)
    traits = ("noise", "failures")
    real = ("noise",)

    @staticmethod
    def draw(rng: Generator, d: int) -> Instance:
        curvatures = vary(rng, [0.05, 0.4, 2, 12], 0.6)
        return Instance([-4, 0, 0, 1, 0][:d], [1, 0.99, 0.2, 30, 4][:d], curvatures)

    @staticmethod
    def value(x: Floats, curvatures: Floats, table: Floats, scratch: Floats) -> float:
        decay = x[2] if len(x) > 2 else 0.0
        warm_up, limit = (x[3], 10.0 ** x[4]) if len(x) > 3 else (1.0, math.inf)
        state, loss = random_state(scratch, x), 0.0
        for curvature in curvatures:
            weight, velocity, rate = 1.0, 0.0, 10.0 ** x[0]
            for step in range(50):
                state, u = next_uniform(state)
                gradient = clamp(
                    curvature * weight * (0.8 + 0.4 * u) + 0.02 * (u - 0.5), -limit, limit
                )
                velocity = x[1] * velocity + gradient
                weight -= rate * min((step + 1) / warm_up, 1.0) * velocity
                rate *= 1.0 - decay
            loss += curvature * weight**2
        return math.log10(loss + 1e-4) if loss < 1e3 else math.nan
