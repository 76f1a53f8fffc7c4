"""Calibrating simulations against observed series."""

import math

import numpy as np
from numpy.random import Generator

from affela_assets.core.lanes import routine
from affela_assets.core.records import Floats
from affela_assets.problems.applied.family import Family, Instance, columns, noisy, vary
from affela_assets.problems.applied.notes import misfit


@routine
def _epidemic(x: Floats, cases: Floats) -> None:
    contact, onset, recovery, log_seed, lockdown, lockdown_day = x
    susceptible, exposed, infectious = 1.0, 10.0**log_seed, 0.0
    for report in range(20):
        cases[report] = 0.1
        for day in range(5 * report, 5 * report + 5):
            rate = contact * (lockdown if day >= lockdown_day else 1.0)
            infected, ill = min(rate * infectious, 1.0) * susceptible, onset * exposed
            susceptible -= infected
            exposed += infected - ill
            infectious += ill - recovery * infectious
            cases[report] += 1e6 * ill


class Epidemic(Family):
    """An SEIR model with a lockdown on an unknown day, by the Poisson deviance of case counts."""

    dimensions = (6,)
    traits = ("steps",)

    @staticmethod
    def draw(rng: Generator, d: int) -> Instance:
        truth, cases = vary(rng, [0.6, 0.25, 0.18, -4.5, 0.25, 35], 0.2), np.empty(20)
        _epidemic(truth, cases)
        return Instance([0.05, 0.05, 0.03, -7, 0, 5], [2, 1, 1, -2, 1, 90], 1 + rng.poisson(cases))

    @staticmethod
    def value(x: Floats, reported: Floats, table: Floats, cases: Floats) -> float:
        _epidemic(x, cases)
        total = 0.0
        for i in range(len(reported)):
            total += reported[i] * math.log(reported[i] / cases[i]) + cases[i] - reported[i]
        return 2.0 * total


@routine
def _populations(x: Floats, counts: Floats) -> bool:
    birth, predation, death, growth, prey, hunters = x
    for step in range(64):  # The midpoint rule, with steps of a quarter of a year.
        mid_prey = prey * (1.0 + 0.125 * (birth - predation * hunters))
        mid_hunters = hunters * (1.0 + 0.125 * (growth * prey - death))
        prey += 0.25 * mid_prey * (birth - predation * mid_hunters)
        hunters += 0.25 * mid_hunters * (growth * mid_prey - death)
        if not (0.0 < prey < 1e4 and 0.0 < hunters < 1e4):
            return False
        counts[step // 4], counts[16 + step // 4] = prey, hunters
    return True


class PredatorPrey(Family):
    """Lotka and Volterra's rates and first populations. The integrator can blow up."""

    dimensions = (6,)
    traits = ("failures",)
    real = ("residuals",)

    @staticmethod
    def draw(rng: Generator, d: int) -> Instance:
        truth, counts = vary(rng, [0.6, 0.028, 0.8, 0.025, 30, 8], 0.3), np.empty(32)
        _populations(truth, counts)
        lower, upper = [0.05, 0.002, 0.05, 0.002, 1, 1], [2.5, 0.15, 2.5, 0.15, 100, 60]
        return Instance(lower, upper, vary(rng, counts, 0.08))

    @staticmethod
    def value(x: Floats, observed: Floats, table: Floats, counts: Floats) -> float:
        if not _populations(x, counts):
            return math.nan
        return misfit(counts, observed)


@routine
def _runoff(x: Floats, weather: Floats, flow: Floats) -> None:
    capacity, shape, wilting, threshold, quick, slow, percolation = x
    soil, upper, lower = 0.5 * capacity, 0.0, 20.0
    for day in range(len(weather)):
        rain, demand, _ = weather[day]
        recharge = rain * min(soil / capacity, 1.0) ** shape if rain > 0.0 else 0.0
        soil += rain - recharge
        soil -= demand * min(soil / (wilting * capacity), 1.0)
        down = min(percolation, upper + recharge)
        upper += recharge - down
        spill = quick * max(upper - threshold, 0.0) + 0.05 * upper
        flow[day] = spill + slow * lower
        upper, lower = upper - spill, lower + down - slow * lower


class RainfallRunoff(Family):
    """A catchment's soil and two stores, after Bergström's HBV: 1 − Nash–Sutcliffe efficiency."""

    dimensions = (7,)
    traits = ("kinks",)
    real = ("residuals",)

    @staticmethod
    def draw(rng: Generator, d: int) -> Instance:
        rain, flow = rng.exponential(14, 90) * (rng.random(90) < 0.4), np.empty(90)
        weather = columns(rain, rng.uniform(1, 4, 90), np.zeros(90))
        _runoff(vary(rng, [150, 2, 0.6, 12, 0.3, 0.03, 1.5], 0.4), weather, flow)
        weather[:, 2] = vary(rng, flow, 0.1)
        lower, upper = [30, 0.5, 0.2, 0, 0.02, 0.001, 0], [600, 6, 1, 80, 0.9, 0.15, 8]
        return Instance(lower, upper, [90 * weather[:, 2].var()], weather)

    @staticmethod
    def value(x: Floats, variation: Floats, weather: Floats, flow: Floats) -> float:
        _runoff(x, weather, flow)
        return misfit(flow, weather[:, 2]) / variation[0]


@routine
def _ferment(x: Floats, readings: Floats) -> None:
    fastest, saturation, conversion, death = x
    cells, sugar, step = 0.2, 20.0, 0.5
    for reading in range(8):
        left = 2.5
        while left > 0.0:  # Heun's rule, with Euler's as the estimate of its error.
            h = min(step, left)
            first = fastest * cells * sugar / (saturation + sugar)
            guess = cells + h * (first - death * cells)
            rest = max(sugar - h * first / conversion, 0.0)
            second = fastest * guess * rest / (saturation + rest)
            if h * abs(second - first) > 0.1 * cells and h > 0.02:
                step = 0.5 * h
                continue
            eaten = min(0.5 * h * (first + second) / conversion, sugar)
            cells += eaten * conversion - 0.5 * h * death * (cells + guess)
            sugar, left, step = sugar - eaten, left - h, min(1.3 * step, 1.0)
        readings[reading], readings[8 + reading] = cells, sugar


class Bioreactor(Family):
    """Monod's growth law. The integrator's choice of steps adds numerical noise."""

    dimensions = (4,)
    traits = ("noise",)
    real = ("residuals",)

    @staticmethod
    def draw(rng: Generator, d: int) -> Instance:
        readings = np.empty(16)
        _ferment(vary(rng, [0.45, 3, 0.45, 0.03], 0.35), readings)
        return Instance([0.05, 0.05, 0.1, 0], [1.5, 25, 1, 0.2], noisy(rng, readings, 0.1))

    @staticmethod
    def value(x: Floats, observed: Floats, table: Floats, readings: Floats) -> float:
        _ferment(x, readings)
        return misfit(readings, observed)
