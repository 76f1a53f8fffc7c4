"""Planning and scheduling."""

import math

import numpy as np
from numpy.random import Generator

from affela_assets.core.records import Floats
from affela_assets.problems.applied.family import Family, Instance, columns, noisy, vary
from affela_assets.problems.applied.notes import at_most_zero, random_state, squared
from affela_assets.problems.applied.numerics import next_uniform


class FacilityLocation(Family):
    """Sites for d/2 depots, where each customer goes to the nearest (Weber's problem)."""

    dimensions = (4, 8, 16)
    traits = ("kinks",)

    @staticmethod
    def draw(rng: Generator, d: int) -> Instance:
        towns = rng.uniform([20, 20], [280, 130], (9, 2))[rng.integers(9, size=36)]
        customers = columns(noisy(rng, towns, 9), rng.lognormal(0, 0.8, 36))
        return Instance(0, [300, 150] * (d // 2), table=customers)

    @staticmethod
    def value(x: Floats, constants: Floats, customers: Floats, scratch: Floats) -> float:
        total = 0.0
        for east, north, demand in customers:
            nearest = math.inf
            for j in range(0, len(x), 2):
                nearest = min(nearest, (x[j] - east) ** 2 + (x[j + 1] - north) ** 2)
            total += demand * math.sqrt(nearest)
        return total


class InventoryPolicy(Family):
    """Reorder points and lot sizes of d/2 goods that share deliveries, replayed on past demand."""

    dimensions = (2, 4, 8)
    traits = ("steps",)

    @staticmethod
    def draw(rng: Generator, d: int) -> Instance:
        usual = vary(rng, [20] * (d // 2), 1.0)
        demand = rng.gamma(3, usual / 3, (80, d // 2))
        return Instance(0, np.outer(usual, [8, 15]).ravel(), vary(rng, [120, 25, 9], 0.4), demand)

    @staticmethod
    def value(x: Floats, prices: Floats, demand: Floats, scratch: Floats) -> float:
        delivery, handling, shortage = prices
        cost, stock, ordered = 0.0, scratch[:8], scratch[8:]
        for j in range(len(x) // 2):
            stock[j], ordered[j] = 3.0 * demand[0, j], 0.0
        for week in range(len(demand)):
            lorry = 0.0
            for j in range(len(x) // 2):
                left = stock[j] - demand[week, j]
                cost += max(0.4 * left, -shortage * left)
                stock[j], ordered[j] = max(left, 0.0) + ordered[j], 0.0
                if stock[j] < x[2 * j]:
                    ordered[j], lorry = x[2 * j] + x[2 * j + 1] - stock[j], delivery
                    cost += handling
            cost += lorry
        return cost / len(demand)


class FlowShop(Family):
    """The order of d jobs through five machines, as random keys: the sum of finishing times."""

    dimensions = (8, 14, 24)
    traits = ("steps",)

    @staticmethod
    def draw(rng: Generator, d: int) -> Instance:
        return Instance(0, 1, table=rng.integers(1, 100, (d, 5)))

    @staticmethod
    def value(keys: Floats, constants: Floats, minutes: Floats, scratch: Floats) -> float:
        free, order, total = scratch[:5], scratch[5:], 0.0
        for job in range(len(keys)):
            rank = 0
            for other in range(len(keys)):
                rank += (keys[other] < keys[job]) | ((keys[other] == keys[job]) & (other < job))
            order[rank] = job
        for machine in range(5):
            free[machine] = 0.0
        for rank in range(len(keys)):
            done = 0.0
            for machine in range(5):
                done = max(done, free[machine]) + minutes[int(order[rank]), machine]
                free[machine] = done
            total += done
        return total


class Appointments(Family):
    """The slots of a clinic's patients. Each evaluation simulates 24 days of its own."""

    dimensions = (4, 8, 14)
    traits = ("noise",)
    real = ("noise",)

    @staticmethod
    def draw(rng: Generator, d: int) -> Instance:
        return Instance(0, 90, vary(rng, [1.5, 0.06], 0.5), [vary(rng, [20] * d, 0.7)])

    @staticmethod
    def value(slots: Floats, clinic: Floats, usual: Floats, scratch: Floats) -> float:
        idle_price, absence = clinic
        state, cost = random_state(scratch, slots), 0.0
        for _ in range(24):
            wait = 0.0
            for i in range(len(slots)):  # Lindley's recursion.
                state, u = next_uniform(state)
                late = wait - slots[i] + (usual[0, i] * (0.7 + u * u) if u > absence else 0.0)
                wait = max(late, 0.0)
                cost += wait + idle_price * (wait - late)
        return cost / 24.0


class Radiotherapy(Family):
    """Beamlet weights that dose a tumour evenly and spare an organ. Many are best left at zero."""

    dimensions = (12, 24, 40)
    traits = ("penalty",)
    real = ("constraints", "residuals")

    @staticmethod
    def draw(rng: Generator, d: int) -> Instance:
        cells = np.append(rng.normal(0, 0.5, (16, 2)), rng.normal([1.3, 0.4], 0.4, (24, 2)), 0)
        angle = np.repeat(np.arange(4) * math.pi / 2.5 + rng.random(), d // 4)
        across = cells @ [np.cos(angle), np.sin(angle)] - np.tile(np.linspace(-1.2, 1.2, d // 4), 4)
        depth = 3 + cells @ [-np.sin(angle), np.cos(angle)]
        doses = np.exp(-0.12 * depth - (across * d / 11) ** 2)
        return Instance(0, 80, vary(rng, [60, 22], 0.15), doses)

    @staticmethod
    def value(weights: Floats, prescription: Floats, doses: Floats, scratch: Floats) -> float:
        target, tolerated = prescription
        total = 0.0
        for cell in range(len(doses)):
            dose = 0.0
            for j in range(len(weights)):
                dose += doses[cell, j] * weights[j]
            if cell < 16:
                total += squared(scratch, dose - target)
            else:
                total += 0.3 * max(at_most_zero(scratch, dose - tolerated), 0.0) ** 2
        return total
