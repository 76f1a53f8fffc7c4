"""Structural and civil design."""

import math

import numpy as np
from numpy.random import Generator

from affela_assets.core.records import Floats
from affela_assets.problems.applied.family import Family, Instance, columns, vary
from affela_assets.problems.applied.notes import cost, excess
from affela_assets.problems.applied.numerics import cholesky, clamp, solve_lower


class WeldedBeam(Family):
    """The cheapest welded cantilever within limits on stress and buckling (Ragsdell, 1976)."""

    dimensions = (4,)
    traits = ("kinks", "penalty")
    real = ("constraints",)

    @staticmethod
    def draw(rng: Generator, d: int) -> Instance:
        return Instance([0.125, 0.1, 0.1, 0.1], [2, 10, 10, 2], vary(rng, [6000, 14], 0.35))

    @staticmethod
    def value(x: Floats, duty: Floats, table: Floats, scratch: Floats) -> float:
        weld, seam, height, width = x
        load, span = duty
        throat, reach = math.sqrt(2.0) * weld * seam, 0.25 * (weld + height) ** 2
        radius, direct = math.sqrt(0.25 * seam**2 + reach), load / throat
        torsion = load * (span + 0.5 * seam) * radius / (2.0 * throat * (seam**2 / 12.0 + reach))
        shear = math.sqrt(direct**2 + direct * torsion * seam / radius + torsion**2)
        buckling = 4.013 * 30e6 * height * width**3 / (6.0 * span**2)
        violation = (
            excess(scratch, shear, 13_600.0)
            + excess(scratch, 6.0 * load * span / (width * height**2), 30_000.0)
            + excess(scratch, 4.0 * load * span**3 / (30e6 * height**3 * width), 0.25)
            + excess(
                scratch, load, buckling * (1.0 - height / (2.0 * span) * math.sqrt(30.0 / 48.0))
            )
            + excess(scratch, weld, width)
        )
        price = 1.10471 * weld**2 * seam + 0.04811 * height * width * (span + seam)
        return cost(scratch, price) + 20.0 * violation


class PressureVessel(Family):
    """The cheapest tank of a volume, from plate sold in sixteenths of an inch (Sandgren, 1990)."""

    dimensions = (4,)
    traits = ("steps", "kinks", "penalty")
    real = ("constraints", "integers")

    @staticmethod
    def draw(rng: Generator, d: int) -> Instance:
        duty, step = vary(rng, [1_296_000, 1], 0.4), [1 / 16, 1 / 16, 0, 0]
        return Instance([0.05, 0.05, 10, 10], [3, 3, 100, 200], duty, step=step)

    @staticmethod
    def value(x: Floats, duty: Floats, table: Floats, scratch: Floats) -> float:
        volume, pressure = duty
        shell, head = math.ceil(16.0 * x[0]) / 16.0, math.ceil(16.0 * x[1]) / 16.0
        radius, length = x[2], x[3]
        material = 0.6224 * shell * radius * length + 1.7781 * head * radius**2
        welding = shell**2 * (3.1661 * length + 19.84 * radius)
        violation = (
            excess(scratch, 0.0193 * pressure * radius, shell)
            + excess(scratch, 0.00954 * pressure * radius, head)
            + excess(scratch, volume, math.pi * radius**2 * (length + 4.0 / 3.0 * radius))
        )
        return cost(scratch, material + welding) + 5e4 * violation


class SteppedCantilever(Family):
    """Widths and heights of a beam's d/2 segments (Vanderplaats), with quadratic penalties."""

    dimensions = (4, 10, 20, 40)
    traits = ("penalty",)
    real = ("constraints",)

    @staticmethod
    def draw(rng: Generator, d: int) -> Instance:
        return Instance([1, 5] * (d // 2), [8, 90] * (d // 2), vary(rng, [5e4, 500, 2.7], 0.25))

    @staticmethod
    def value(x: Floats, duty: Floats, table: Floats, scratch: Floats) -> float:
        load, span, allowed_sag = duty
        volume = sag = violation = 0.0
        piece = 2.0 * span / len(x)
        for i in range(len(x) // 2):
            width, height, arm = x[2 * i], x[2 * i + 1], span - i * piece
            volume += width * height * piece
            sag += 4.0 * load * (arm**3 - (arm - piece) ** 3) / (2e7 * width * height**3)
            violation += excess(scratch, 6.0 * load * arm / (width * height**2), 14_000.0) ** 2
            violation += excess(scratch, height, 20.0 * width) ** 2
        return cost(scratch, volume) + 1e6 * (violation + excess(scratch, sag, allowed_sag) ** 2)


class TrussSizing(Family):
    """The lightest braced cantilever, by finite elements. Two bays make the ten-bar truss."""

    dimensions = (5, 10, 15)
    traits = ("kinks", "penalty")
    real = ("constraints",)

    @staticmethod
    def draw(rng: Generator, d: int) -> Instance:
        load, height, allowed_sag = vary(rng, [100, 360, 0.5 * (d // 5) ** 2], 0.25)
        return Instance(0.1, 40, [load, allowed_sag], TrussSizing.bars(d // 5, height))

    @staticmethod
    def bars(bays: int, height: float) -> Floats:
        """Each bar's length, and its strain per displacement of the nodes: lower, then upper."""
        rows = []
        for bay in range(bays):
            for i, j in 2 * bay + np.array([(0, 2), (1, 3), (2, 3), (0, 3), (1, 2)]):
                run = np.array([360.0 * (j // 2 - i // 2), height * (j % 2 - i % 2)])
                strain = np.zeros((2 * bays + 2, 2))
                strain[i], strain[j] = -run / (run @ run), run / (run @ run)
                rows.append([np.hypot(*run), *strain[2:].ravel()])
        return np.array(rows)

    @staticmethod
    def value(areas: Floats, duty: Floats, bars: Floats, scratch: Floats) -> float:
        load, allowed_sag = duty
        n, shift, stiffness = bars.shape[1] - 1, scratch[:16], scratch[16:]
        for i in range(n):
            shift[i] = -load if i % 4 == 1 else 0.0
            for j in range(i + 1):
                entry = 0.0
                for b in range(len(areas)):
                    entry += areas[b] * bars[b, 0] * bars[b, 1 + i] * bars[b, 1 + j]
                stiffness[i * n + j] = 1e4 * entry
        cholesky(stiffness, n)
        solve_lower(stiffness, n, shift)
        weight = violation = 0.0
        for i in range(n - 1, -1, -1):
            for k in range(i + 1, n):
                shift[i] -= stiffness[k * n + i] * shift[k]
            shift[i] /= stiffness[i * n + i]
            violation += excess(scratch, abs(shift[i]), allowed_sag)
        for b in range(len(areas)):
            strain = 0.0
            for i in range(n):
                strain += bars[b, 1 + i] * shift[i]
            violation += excess(scratch, 1e4 * abs(strain), 25.0)
            weight += 0.1 * areas[b] * bars[b, 0]
        return cost(scratch, weight) * (1.0 + 2.0 * violation)


class SlopeStability(Family):
    """The slip circle with the least factor of safety in layered soil, by Fellenius's slices.

    The variables are the circle's centre and lowest level. One that misses the slope is a failure.
    """

    dimensions = (3,)
    traits = ("steps", "failures")

    @staticmethod
    def draw(rng: Generator, d: int) -> Instance:
        soils = columns(vary(rng, [25, 9, 35], 0.4), vary(rng, [0.5, 0.2, 0.6], 0.3))
        return Instance(
            [-10, 10, -12], [35, 45, 9], [vary(rng, 0.55, 0.3), rng.uniform(-4, 3)], soils
        )

    @staticmethod
    def value(x: Floats, site: Floats, soils: Floats, scratch: Floats) -> float:
        gradient, weak_level = site
        radius, resisting, driving = x[1] - x[2], 0.0, 0.0
        for k in range(60):
            sine = (k - 29.5) / 30.0
            cosine = math.sqrt(1.0 - sine**2)
            base = x[1] - radius * cosine
            depth = clamp(gradient * (x[0] + radius * sine), 0.0, 10.0) - base
            if depth > 0.0:
                layer = 0 if base > weak_level else 1 if base > weak_level - 1.5 else 2
                cohesion, friction = soils[layer]
                resisting += cohesion / cosine + 19.0 * depth * cosine * friction
                driving += 19.0 * depth * sine
        return resisting / driving if driving > 1.0 else math.nan
