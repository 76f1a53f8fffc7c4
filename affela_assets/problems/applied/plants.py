"""Chemical plants, and networks for energy and water."""

import math

import numpy as np
from numpy.random import Generator

from affela_assets.core.records import Floats
from affela_assets.problems.applied.family import Family, Instance, columns, vary
from affela_assets.problems.applied.notes import at_most_zero, cost, zero


class ChemicalEquilibrium(Family):
    """Gibbs energy of ten gases of H, N and O (White, Johnson and Dantzig, 1958).

    The variables are logarithms of amounts, and the balance of elements is a quadratic penalty.
    """

    dimensions = (10,)
    traits = ("penalty",)
    real = ("constraints",)
    SPECIES = (
        *((-6.089, 1, 0, 0), (-17.164, 2, 0, 0), (-34.054, 2, 0, 1), (-5.914, 0, 1, 0)),
        *((-24.721, 0, 2, 0), (-14.986, 1, 1, 0), (-24.1, 0, 1, 1), (-10.708, 0, 0, 1)),
        *((-26.662, 0, 0, 2), (-22.179, 1, 0, 1)),
    )

    @staticmethod
    def draw(rng: Generator, d: int) -> Instance:
        species = np.array(ChemicalEquilibrium.SPECIES)
        species[:, 0] = vary(rng, species[:, 0], 0.05)
        return Instance(-10, 1, vary(rng, [2, 1, 1], 0.3), species)

    @staticmethod
    def value(x: Floats, feed: Floats, species: Floats, scratch: Floats) -> float:
        hydrogen, nitrogen, oxygen = feed
        energy = moles = 0.0
        for i in range(len(x)):
            potential, h, n, o = species[i]
            amount = math.exp(x[i])
            energy, moles = energy + amount * (potential + x[i]), moles + amount
            hydrogen -= h * amount
            nitrogen -= n * amount
            oxygen -= o * amount
        left = (
            zero(scratch, hydrogen) ** 2 + zero(scratch, nitrogen) ** 2 + zero(scratch, oxygen) ** 2
        )
        return cost(scratch, energy - moles * math.log(moles)) + 1e3 * left


class HeatExchangers(Family):
    """The area of d + 1 exchangers in series (Avriel and Williams, 1971), from each one's rise.

    Temperatures that cross are a failure. The flowsheet program prints six digits.
    """

    dimensions = (2, 3, 5)
    traits = ("failures", "steps")

    @staticmethod
    def draw(rng: Generator, d: int) -> Instance:
        hot = np.append(vary(rng, np.linspace(300, 600, d + 1)[:d], 0.1), vary(rng, 600, 0.05))
        units = columns(hot, vary(rng, np.linspace(120, 40, d + 1), 0.3))
        return Instance(0, 500 / d, table=units)

    @staticmethod
    def value(rises: Floats, constants: Floats, units: Floats, scratch: Floats) -> float:
        area, stream = 0.0, 100.0
        for i in range(len(units)):
            hot, transfer = units[i]
            rise = rises[i] if i < len(rises) else 500.0 - stream
            stream += rise
            if rise < 0.0 or stream >= hot:
                return math.nan
            area += 1e5 * rise / (transfer * (hot - stream))
        last_digit = 10.0 ** (math.floor(math.log10(area)) - 5.0)
        return last_digit * math.floor(area / last_digit + 0.5)


class WindFarm(Family):
    """Where d/2 turbines lose least to each other's sharp-edged wakes (Jensen, 1983)."""

    dimensions = (10, 16, 24)
    traits = ("steps",)

    @staticmethod
    def draw(rng: Generator, d: int) -> Instance:
        bearings = (np.arange(8) + rng.random(8)) * math.pi / 4
        rose = columns(np.cos(bearings), np.sin(bearings), rng.dirichlet([2] * 8))
        return Instance(0, np.tile(vary(rng, [120 * d**0.5] * 2, 0.3), d // 2), table=rose)

    @staticmethod
    def value(x: Floats, constants: Floats, rose: Floats, scratch: Floats) -> float:
        power, n, along, across = 0.0, len(x) // 2, scratch[:32], scratch[32:]
        for cosine, sine, frequency in rose:
            for i in range(n):
                along[i] = x[2 * i] * cosine + x[2 * i + 1] * sine
                across[i] = x[2 * i + 1] * cosine - x[2 * i] * sine
            for i in range(n):
                deficit = 0.0
                for j in range(n):
                    behind = along[i] - along[j]
                    wake = 50.0 + 0.09 * behind
                    if (i != j) & (behind >= 0.0) & (abs(across[i] - across[j]) < wake):
                        deficit += (1400.0 / wake**2) ** 2
                power += frequency * max(1.0 - math.sqrt(deficit), 0.0) ** 3
        return -power


class PipeNetwork(Family):
    """Catalogue diameters for a branched water main, with Hazen and Williams's loss of head."""

    dimensions = (6, 12, 24)
    traits = ("steps", "penalty")
    real = ("constraints", "integers")

    @staticmethod
    def draw(rng: Generator, d: int) -> Instance:
        feeder = [max(i - int(rng.integers(3)), 0) for i in range(d)]  # Pipe i ends at node i + 1.
        flow, length = rng.uniform(0.005, 0.03, d + 1), rng.uniform(300, 1500, d)
        for i in reversed(range(d)):
            flow[feeder[i]] += flow[i + 1]
        friction = 10.67 * length * (flow[1:] / 130) ** 1.852
        pipes = columns(feeder, length, friction, rng.uniform(20, 45, d))
        return Instance(1, 15, table=pipes, step=1)

    @staticmethod
    def value(sizes: Floats, constants: Floats, pipes: Floats, head: Floats) -> float:
        total, prices, head[0] = 0.0, 0.0, 70.0
        for i in range(len(sizes)):
            feeder, length, friction, needed = pipes[i]
            diameter = 0.05 * math.floor(sizes[i] + 0.5)
            head[i + 1] = head[int(feeder)] - friction / diameter**4.87
            price = 1100.0 * length * diameter * math.sqrt(diameter)
            total, prices = total + price, prices + price
            if at_most_zero(head, needed - head[i + 1]) > 0.0:
                total += 1e5 + 2e4 * (needed - head[i + 1])
        cost(head, prices)
        return total


class ReservoirRelease(Family):
    """Monthly releases that earn most from hydropower, with spills and a final level to keep."""

    dimensions = (6, 12, 24, 36)
    traits = ("kinks", "penalty")
    real = ("constraints",)

    @staticmethod
    def draw(rng: Generator, d: int) -> Instance:
        season = np.sin(np.arange(d) * math.pi / 6 + rng.uniform(0, math.tau))
        months = columns(vary(rng, 40 + 28 * season, 0.3), vary(rng, 50 - 12 * season, 0.2))
        return Instance(8, 110, [vary(rng, 180, 0.3)], months)

    @staticmethod
    def value(releases: Floats, capacity: Floats, months: Floats, scratch: Floats) -> float:
        stored, income, fines = 0.6 * capacity[0], 0.0, 0.0
        for t in range(len(releases)):
            inflow, price = months[t]
            released = min(releases[t], stored + inflow)
            after = min(stored + inflow - released, capacity[0])
            head = 0.3 + math.sqrt(0.5 * (stored + after) / capacity[0])
            income += price * head * released * (1.0 - 0.002 * released)
            income -= 20.0 * (releases[t] - released)
            fines += 20.0 * max(at_most_zero(scratch, releases[t] - stored - inflow), 0.0)
            stored = after
        cost(scratch, -income - fines)
        return 150.0 * max(at_most_zero(scratch, 0.6 * capacity[0] - stored), 0.0) - income
