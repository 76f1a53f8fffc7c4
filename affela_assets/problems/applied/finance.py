"""Markets and prices."""

import math

import numpy as np
from numpy.random import Generator

from affela_assets.core.records import Floats
from affela_assets.problems.applied.family import Family, Instance, columns, noisy, vary
from affela_assets.problems.applied.notes import squared
from affela_assets.problems.applied.numerics import insert_sorted


class TailRiskPortfolio(Family):
    """Holdings with the least expected shortfall in past scenarios, less their mean return."""

    dimensions = (5, 10, 20)
    traits = ("kinks",)

    @staticmethod
    def draw(rng: Generator, d: int) -> Instance:
        market = rng.standard_t(4, (48, 2)) @ rng.uniform(-0.01, 0.03, (2, d))
        returns = noisy(rng, market + rng.uniform(0, 0.015, d), vary(rng, [0.025] * d, 0.7))
        return Instance(0, 1, table=returns)

    @staticmethod
    def value(holdings: Floats, constants: Floats, returns: Floats, worst: Floats) -> float:
        wealth, mean = 1e-300, 0.0
        for holding in holdings:
            wealth += holding
        for scenario in range(len(returns)):
            gain = 0.0
            for j in range(len(holdings)):
                gain += holdings[j] * returns[scenario, j]
            mean += gain / len(returns)
            insert_sorted(worst, min(scenario, 4), gain)
        return -(0.25 * (worst[0] + worst[1] + worst[2] + worst[3]) + mean) / wealth


class Garch(Family):
    """The likelihood of GARCH(1, 1), with a mean and leverage. Explosive models are failures."""

    dimensions = (3, 5)
    traits = ("failures",)

    @staticmethod
    def draw(rng: Generator, d: int) -> Instance:
        shock, variance, returns = rng.uniform(0.08, 0.25), 1e-4, []
        for z in rng.standard_normal(160):
            returns.append(z * variance**0.5)
            variance = 6e-6 + shock * returns[-1] ** 2 + (0.94 - shock) * variance
        return Instance([1e-8, 0, 0, -0.01, 0][:d], [3e-4, 0.8, 1, 0.02, 0.6][:d], returns)

    @staticmethod
    def value(x: Floats, returns: Floats, table: Floats, scratch: Floats) -> float:
        base, shock, memory = x[0], x[1], x[2]
        mean, leverage = (x[3], x[4]) if len(x) > 3 else (0.0, 0.0)
        if shock + memory + 0.5 * leverage >= 1.0:
            return math.nan
        variance, total = 1e-4, 0.0
        for observed in returns:
            surprise = observed - mean
            total += math.log(variance) + surprise**2 / variance
            weight = shock + (leverage if surprise < 0.0 else 0.0)
            variance = base + weight * surprise**2 + memory * variance
        return 0.5 * total


class VolatilitySmile(Family):
    """Gatheral's SVI curve through quoted volatilities. A negative variance is a failure."""

    dimensions = (5,)
    traits = ("failures",)
    real = ("residuals",)

    @staticmethod
    def draw(rng: Generator, d: int) -> Instance:
        level, wings, skew, centre, width = vary(rng, [0.02, 0.15, -0.5, 0.06, 0.15], 0.5)
        strike = np.linspace(-0.5, 0.35, 17)
        variance = level + wings * (skew * (strike - centre) + np.hypot(strike - centre, width))
        quotes = columns(strike, noisy(rng, np.sqrt(variance), 0.001))
        return Instance([-0.5, 0, -1, -1, 0.001], [0.3, 1.5, 1, 1, 1.5], table=quotes)

    @staticmethod
    def value(x: Floats, constants: Floats, quotes: Floats, scratch: Floats) -> float:
        level, wings, skew, centre, width = x
        total = 0.0
        for strike, quoted in quotes:
            moneyness = strike - centre
            variance = level + wings * (skew * moneyness + math.sqrt(moneyness**2 + width**2))
            if variance < 0.0:
                return math.nan
            total += squared(scratch, math.sqrt(variance) - quoted)
        return total


class ProductPricing(Family):
    """Prices that earn most from four kinds of customer, who choose by a logit model."""

    dimensions = (3, 8, 20)

    @staticmethod
    def draw(rng: Generator, d: int) -> Instance:
        costs = vary(rng, [30] * d, 1.0)
        worth = vary(rng, np.outer([1.3, 1.7, 2.4, 3.5], costs), 0.3)
        segments = columns([8, 4, 2, 1], vary(rng, [0.4, 0.25, 0.15, 0.1], 0.3), worth)
        return Instance(costs, 6 * costs, costs, segments)

    @staticmethod
    def value(prices: Floats, costs: Floats, segments: Floats, scratch: Floats) -> float:
        profit = 0.0
        for segment in segments:
            size, sensitivity, worth = segment[0], segment[1], segment[2:]
            appeal, margin = 1.0, 0.0
            for j in range(len(prices)):
                odds = math.exp(sensitivity * (worth[j] - prices[j]))
                appeal, margin = appeal + odds, margin + odds * (prices[j] - costs[j])
            profit += size * margin / appeal
        return -profit
