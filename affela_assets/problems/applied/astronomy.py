"""Orbits and rockets."""

import math

import numpy as np
from numpy.random import Generator

from affela_assets.core.lanes import routine
from affela_assets.core.records import Floats
from affela_assets.problems.applied.family import Family, Instance, columns, noisy, vary
from affela_assets.problems.applied.notes import squared


@routine
def _star_velocity(x: Floats, day: float) -> float:
    period, amplitude, e, periastron, phase, drift = x
    mean = 2.0 * math.pi * day / period + phase
    anomaly = mean + e * math.sin(mean)
    for _ in range(2):  # Newton's method on Kepler's equation.
        anomaly -= (anomaly - e * math.sin(anomaly) - mean) / (1.0 - e * math.cos(anomaly))
    cosine, root = math.cos(anomaly), math.sqrt(1.0 - e * e)
    along = root * cosine * math.cos(periastron) - math.sin(anomaly) * math.sin(periastron)
    return drift + amplitude * root * along / (1.0 - e * cosine)


class RadialVelocity(Family):
    """A planet's Keplerian orbit from its star's velocity on a few nights, with many aliases."""

    dimensions = (6,)
    real = ("residuals",)

    @staticmethod
    def draw(rng: Generator, d: int) -> Instance:
        truth = rng.uniform([12, 20, 0.05, 0, 0, -15], [90, 70, 0.5, 6.28, 6.28, 15])
        days = np.sort(rng.uniform(0, 200, 18))
        nights = columns(days, noisy(rng, [_star_velocity(truth, day) for day in days], 2))
        return Instance([8, 0, 0, 0, 0, -50], [150, 150, 0.7, math.tau, math.tau, 50], (), nights)

    @staticmethod
    def value(x: Floats, constants: Floats, nights: Floats, scratch: Floats) -> float:
        total = 0.0
        for day, velocity in nights:
            total += squared(scratch, _star_velocity(x, day) - velocity)
        return total / 4.0


class RocketStaging(Family):
    """Lift-off mass by Tsiolkovsky's equation, given the speed and thrust of the upper stages.

    The first stage supplies what speed is missing. A stage too heavy for its task is a failure.
    """

    dimensions = (2, 4, 6)
    traits = ("failures",)

    @staticmethod
    def draw(rng: Generator, d: int) -> Instance:
        n = d // 2 + 1
        stages = columns(vary(rng, np.linspace(4200, 3000, n), 0.1), vary(rng, [0.06] * n, 0.4))
        return Instance(
            [0, 0.3] * (n - 1), [8000, 6] * (n - 1), vary(rng, [9000, 2000], 0.1), stages
        )

    @staticmethod
    def value(x: Floats, mission: Floats, stages: Floats, scratch: Floats) -> float:
        missing, mass = mission
        for i in range(len(stages)):
            exhaust, tanks = stages[i]
            speed, thrust = (x[2 * i], x[2 * i + 1]) if 2 * i < len(x) else (missing, 1.5)
            missing -= speed
            left = math.exp(-speed * (1.0 + 0.12 / thrust) / exhaust)  # With gravity's losses.
            payload = left - tanks * (1.0 - left) - 0.012 * thrust
            if speed < 0.0 or payload <= 0.0:
                return math.nan
            mass /= payload
        return mass
