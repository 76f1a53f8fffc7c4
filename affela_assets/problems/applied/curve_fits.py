"""Fitting formulas to measurements."""

import math

import numpy as np
from numpy.random import Generator

from affela_assets.core.records import Floats
from affela_assets.problems.applied.family import Family, Instance, columns, noisy, vary
from affela_assets.problems.applied.notes import squared


class ExponentialDecay(Family):
    """Fluorescence lifetimes: least squares for the size and rate of each of d/2 decays."""

    dimensions = (4, 6, 8)
    real = ("residuals",)

    @staticmethod
    def draw(rng: Generator, d: int) -> Instance:
        rates, t = vary(rng, 3.0 ** np.arange(d // 2), 0.3), np.geomspace(0.01, 4, 24)
        y = noisy(rng, np.exp(-np.outer(t, rates)) @ rng.uniform(0.5, 3, d // 2), 0.002)
        return Instance(0, np.tile([10, 4 * rates[-1]], d // 2), table=columns(t, y))

    @staticmethod
    def value(x: Floats, constants: Floats, samples: Floats, scratch: Floats) -> float:
        total = 0.0
        for t, residual in samples:
            for j in range(0, len(x), 2):
                residual -= x[j] * math.exp(-x[j + 1] * t)
            total += squared(scratch, residual)
        return total


class SpectralPeaks(Family):
    """A Raman spectrum: height, position and width of Lorentzian peaks, and a baseline."""

    dimensions = (7, 10, 16)
    real = ("residuals",)

    @staticmethod
    def draw(rng: Generator, d: int) -> Instance:
        n, shift = d // 3, np.linspace(400, 1800, 64)
        centres, widths = rng.uniform(500, 1700, n), rng.uniform(20, 70, n)
        shapes = 1 / (1 + ((shift[:, None] - centres) / widths) ** 2)
        counts = noisy(rng, shapes @ rng.uniform(500, 4000, n) + rng.uniform(50, 300), 15)
        lower, upper = [0, 400, 5] * n + [0], [6000, 1800, 250] * n + [1000]
        return Instance(lower, upper, table=columns(shift, counts))

    @staticmethod
    def value(x: Floats, constants: Floats, spectrum: Floats, scratch: Floats) -> float:
        total = 0.0
        for shift, counts in spectrum:
            model = x[-1]
            for j in range(0, len(x) - 1, 3):
                model += x[j] * x[j + 2] ** 2 / (x[j + 2] ** 2 + (shift - x[j + 1]) ** 2)
            total += squared(scratch, model - counts)
        return total


class DoseResponse(Family):
    """Hill's curve through an assay with outliers, by least absolute deviations."""

    dimensions = (4,)
    traits = ("kinks",)

    @staticmethod
    def draw(rng: Generator, d: int) -> Instance:
        bottom, top, slope = vary(rng, [8, 90, 1.4], 0.4)
        dose, half = np.geomspace(1e-9, 1e-4, 21), 10 ** rng.uniform(-7.5, -5.5)
        exact = bottom + (top - bottom) / (1 + (half / dose) ** slope)
        y = noisy(rng, exact, np.where(rng.random(21) < 0.15, 30, 2))
        return Instance([-20, 20, 1e-9, 0.1], [50, 200, 1e-4, 6], table=columns(np.log(dose), y))

    @staticmethod
    def value(x: Floats, constants: Floats, assay: Floats, scratch: Floats) -> float:
        bottom, top, half_dose, slope = x
        total, log_half = 0.0, math.log(half_dose)
        for log_dose, response in assay:
            share = 1.0 / (1.0 + math.exp(slope * (log_half - log_dose)))
            total += abs(bottom + (top - bottom) * share - response)
        return total


class RationalApproximation(Family):
    """A maths library's minimax rational function. A pole on the interval is a failure."""

    dimensions = (3, 5, 7, 9)
    traits = ("kinks", "failures")

    @staticmethod
    def draw(rng: Generator, d: int) -> Instance:
        t, (scale, offset) = (1 - np.cos(np.linspace(0, np.pi, 33))) / 2, vary(rng, [4, 0.5], 0.6)
        target = (np.log, np.sqrt, np.arctan)[rng.integers(3)](scale * t + offset)
        return Instance(
            -vary(rng, [6] * d, 0.3), vary(rng, [20] * d, 0.3), table=columns(t, target)
        )

    @staticmethod
    def value(x: Floats, constants: Floats, nodes: Floats, scratch: Floats) -> float:
        worst, degree = 0.0, len(x) // 2
        for t, target in nodes:
            numerator, denominator = x[degree], 0.0
            for j in range(degree):
                numerator = numerator * t + x[degree - 1 - j]
                denominator = (denominator + x[-1 - j]) * t
            if denominator <= -1.0:
                return math.nan
            worst = max(worst, abs(numerator / (1.0 + denominator) - target))
        return worst


class ImpedanceSpectrum(Family):
    """A battery's impedance: a resistor and RC pairs in series, as logarithms of R and RC."""

    dimensions = (3, 5, 7, 9)
    real = ("residuals",)

    @staticmethod
    def draw(rng: Generator, d: int) -> Instance:
        n, omega = d // 2, np.geomspace(1e-2, 1e5, 24)
        times, ohms = 10 ** rng.uniform(-4, 1, n), vary(rng, [0.03] * (n + 1), 1.2)
        z = ohms[0] + (ohms[1:] / (1 + 1j * np.outer(omega, times))).sum(axis=1)
        parts = [noisy(rng, part, 0.003 * abs(z)) for part in (z.real, z.imag)]
        return Instance([-9] + [-9, -14] * n, [2] + [2, 6] * n, table=columns(omega, *parts))

    @staticmethod
    def value(x: Floats, constants: Floats, spectrum: Floats, element: Floats) -> float:
        for j in range(len(x)):
            element[j] = math.exp(x[j])
        total = 0.0
        for omega, real, imaginary in spectrum:
            real_error, imaginary_error = element[0] - real, -imaginary
            for j in range(1, len(x), 2):
                phase = omega * element[j + 1]
                part = element[j] / (1.0 + phase**2)
                real_error += part
                imaginary_error -= part * phase
            size = real**2 + imaginary**2
            total += (real_error**2 + imaginary_error**2) / size
            for error in (real_error, imaginary_error):
                squared(element, error / math.sqrt(size))
        return total


class SolarCell(Family):
    """The one- and two-diode models of a cell's current against voltage, by Shockley's law."""

    dimensions = (5, 7)
    real = ("residuals",)

    @staticmethod
    def draw(rng: Generator, d: int) -> Instance:
        light, series, shunt, dark = vary(rng, [0.7, 0.036, 50, 3e-7], 0.3)
        thermal = 0.0264 * rng.uniform(1.35, 1.65)
        junction = np.linspace(-0.2, thermal * np.log(1.2 * light / dark), 26)
        current = light - dark * np.expm1(junction / thermal) - junction / shunt
        curve = columns(junction - series * current, noisy(rng, current, 1e-3))
        diodes = (d - 3) // 2
        return Instance([0, 0, 1] + [0, 1] * diodes, [1, 0.5, 100] + [1e-6, 2] * diodes, (), curve)

    @staticmethod
    def value(x: Floats, constants: Floats, curve: Floats, scratch: Floats) -> float:
        total, light, series, shunt = 0.0, x[0], x[1], x[2]
        for voltage, current in curve:
            junction = voltage + series * current
            model = light - junction / shunt
            for j in range(3, len(x), 2):
                model -= x[j] * (math.exp(junction / (0.0264 * x[j + 1])) - 1.0)
            total += squared(scratch, model - current)
        return math.sqrt(total / len(curve))
