"""Designing filters, arrays and waveforms, and restoring signals."""

import math

import numpy as np
from numpy.random import Generator

from affela_assets.core.records import Floats
from affela_assets.problems.applied.family import Family, Instance, columns, noisy, vary
from affela_assets.problems.applied.notes import squared


class FixedPointFilter(Family):
    """The largest ripple of a linear-phase low-pass filter whose taps are rounded to ten bits."""

    dimensions = (6, 10, 16)
    traits = ("steps",)
    real = ("integers",)

    @staticmethod
    def draw(rng: Generator, d: int) -> Instance:
        edge, gap = rng.uniform(0.6, 1.6), vary(rng, 4 / d, 0.2)
        omega = np.append(np.linspace(0, edge, 16), np.linspace(edge + gap, math.pi, 32))
        return Instance(-0.4, 0.8, omega <= edge, np.cos(np.outer(np.arange(d), omega)), step=2**-9)

    @staticmethod
    def value(taps: Floats, wanted: Floats, cosines: Floats, response: Floats) -> float:
        for k in range(len(wanted)):
            response[k] = -wanted[k]
        for j in range(len(taps)):
            tap = math.floor(512.0 * taps[j] + 0.5) / 512.0
            for k in range(len(wanted)):
                response[k] += tap * cosines[j, k]
        worst = 0.0
        for k in range(len(wanted)):
            worst = max(worst, abs(response[k]))
        return worst


class AntennaArray(Family):
    """The gaps of a symmetric line of 2d antennas with the lowest side lobe, in decibels."""

    dimensions = (3, 6, 12)
    traits = ("kinks",)

    @staticmethod
    def draw(rng: Generator, d: int) -> Instance:
        return Instance(0.25, vary(rng, 1.3, 0.2), [vary(rng, 0.9 / d, 0.15), rng.uniform(1, 1.3)])

    @staticmethod
    def value(gaps: Floats, sector: Floats, table: Floats, pattern: Floats) -> float:
        first, last = sector
        for k in range(64):
            pattern[k] = 0.0
        place, step = -0.5 * gaps[0], (last - first) / 63.0
        for gap in gaps:
            place += gap
            phase = 2.0 * math.pi * place
            before, now = math.cos(phase * (first - step)), math.cos(phase * first)
            twice = 2.0 * math.cos(phase * step)
            for k in range(64):  # Chebyshev's recurrence for the cosines.
                pattern[k] += now
                before, now = now, twice * now - before
        worst = 0.0
        for k in range(64):
            worst = max(worst, abs(pattern[k]))
        return 20.0 * math.log10(worst / len(gaps))


class BlindEqualizer(Family):
    """Taps that undo an unknown echo by restoring the signal's constant modulus (Godard, 1980)."""

    dimensions = (4, 8, 16)
    real = ("residuals",)

    @staticmethod
    def draw(rng: Generator, d: int) -> Instance:
        channel = np.append(1, rng.uniform(-0.5, 0.5, 3))
        received = np.convolve(rng.choice([-1.0, 1.0], 66 + d), channel, "valid")
        return Instance(
            -vary(rng, [1.5] * d, 0.3), vary(rng, [1.5] * d, 0.3), noisy(rng, received, 0.02)
        )

    @staticmethod
    def value(taps: Floats, received: Floats, table: Floats, scratch: Floats) -> float:
        total = 0.0
        for t in range(64):
            symbol = 0.0
            for j in range(len(taps)):
                symbol += taps[j] * received[t + j]
            total += squared(scratch, symbol**2 - 1.0)
        return total / 64.0


class Deblurring(Family):
    """A blocky signal from its blurred copy, by total variation (Rudin et al., 1992)."""

    dimensions = (10, 20, 40)
    traits = ("kinks",)

    @staticmethod
    def draw(rng: Generator, d: int) -> Instance:
        signal = rng.choice([0, 30, 90, 200, 255], d)[np.cumsum(rng.random(d) < 0.2) % d]
        blur = np.exp(-0.5 * (np.arange(-2, 3) / vary(rng, 1.2, 0.3)) ** 2)
        seen = noisy(rng, np.convolve(signal, blur / blur.sum(), "same"), 3)
        return Instance(0, 255, blur / blur.sum(), [seen])

    @staticmethod
    def value(x: Floats, blur: Floats, seen: Floats, scratch: Floats) -> float:
        total = 0.0
        for i in range(len(x)):
            residual = seen[0, i]
            for j in range(max(i - 2, 0), min(i + 3, len(x))):
                residual -= blur[j - i + 2] * x[j]
            total += residual**2 + 8.0 * abs(x[i] - x[max(i - 1, 0)])
        return total


class HarmonicElimination(Family):
    """An inverter's switching angles that set the fundamental and cancel d − 1 harmonics."""

    dimensions = (3, 5, 9)
    real = ("residuals",)

    @staticmethod
    def draw(rng: Generator, d: int) -> Instance:
        orders = [n for n in range(1, 30, 2) if n % 3][:d]
        wanted = np.append(rng.uniform(0.55, 0.8) * d, np.zeros(d - 1))
        return Instance(0, math.pi / 2, vary(rng, [1] * d, 0.1), columns(orders, wanted))

    @staticmethod
    def value(angles: Floats, voltages: Floats, harmonics: Floats, scratch: Floats) -> float:
        total = 0.0
        for order, wanted in harmonics:
            amplitude = 0.0
            for j in range(len(angles)):
                amplitude += voltages[j] * math.cos(order * angles[j])
            total += squared(scratch, amplitude / order - wanted)
        return total
