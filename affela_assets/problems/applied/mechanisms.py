"""Robots and machine elements."""

import math

import numpy as np
from numpy.random import Generator

from affela_assets.core.lanes import routine
from affela_assets.core.records import Floats
from affela_assets.problems.applied.family import Family, Instance, columns, vary
from affela_assets.problems.applied.notes import at_most_zero, cost, excess, squared, zero
from affela_assets.problems.applied.numerics import clamp


class InverseKinematics(Family):
    """Joint angles that bring a planar arm to a pose, past an obstacle, with little motion."""

    dimensions = (3, 6, 12)
    traits = ("penalty",)
    real = ("constraints",)

    @staticmethod
    def draw(rng: Generator, d: int) -> Instance:
        lengths, rest = vary(rng, [3 / d] * d, 0.4), rng.uniform(-1, 1, d)
        headings = np.cumsum(rng.uniform(-1.5, 1.5, d))
        hand = lengths @ np.exp(1j * headings)
        obstacle = 0.55 * hand * np.exp(1j * rng.uniform(-0.5, 0.5))
        task = [hand.real, hand.imag, headings[-1], obstacle.real, obstacle.imag]
        return Instance(
            -vary(rng, [2.4] * d, 0.2), vary(rng, [2.4] * d, 0.2), task, columns(lengths, rest)
        )

    @staticmethod
    def value(angles: Floats, task: Floats, links: Floats, scratch: Floats) -> float:
        goal_east, goal_north, goal_heading, obstacle_east, obstacle_north = task
        east = north = heading = total = motion = 0.0
        for i in range(len(angles)):
            length, rest = links[i]
            heading += angles[i]
            east, north = east + length * math.cos(heading), north + length * math.sin(heading)
            depth = 0.2 - (east - obstacle_east) ** 2 - (north - obstacle_north) ** 2
            inside, turn = max(at_most_zero(scratch, depth), 0.0), (angles[i] - rest) ** 2
            total, motion = total + (100.0 * inside**2 + 1e-3 * turn), motion + turn
        cost(scratch, motion)
        zero(scratch, math.sin(0.5 * (heading - goal_heading)))
        miss = zero(scratch, east - goal_east) ** 2 + zero(scratch, north - goal_north) ** 2
        return total + miss + 1.0 - math.cos(heading - goal_heading)


class RobotPath(Family):
    """The waypoints of a short path across a floor, charged for cutting into round obstacles."""

    dimensions = (4, 8, 16)
    traits = ("kinks", "penalty")
    real = ("constraints",)

    @staticmethod
    def draw(rng: Generator, d: int) -> Instance:
        obstacles = rng.uniform([2, 1, 0.6], [18, 9, 1.6], (9, 3))
        return Instance(0, [20, 10] * (d // 2), rng.uniform(0.5, 9.5, 2), obstacles)

    @staticmethod
    def value(x: Floats, doors: Floats, obstacles: Floats, scratch: Floats) -> float:
        total, length, east, north = 0.0, 0.0, -1.0, doors[0]
        for i in range(0, len(x) + 2, 2):
            to_east, to_north = (x[i], x[i + 1]) if i < len(x) else (21.0, doors[1])
            u, v = to_east - east, to_north - north
            square = u * u + v * v + 1e-300
            total, length = total + math.sqrt(square), length + math.sqrt(square)
            for a, b, radius in obstacles:
                along = clamp(((a - east) * u + (b - north) * v) / square, 0.0, 1.0)
                gap = (east + along * u - a) ** 2 + (north + along * v - b) ** 2
                if at_most_zero(scratch, radius**2 - gap) > 0.0:
                    total += 15.0 * (radius - math.sqrt(gap))
            east, north = to_east, to_north
        cost(scratch, length)
        return total


@routine
def _coupler_point(x: Floats, turn: float) -> tuple[float, float]:
    ground, crank, coupler, rocker, along, across, phase = x
    east, north = crank * math.cos(turn + phase), crank * math.sin(turn + phase)
    span = math.sqrt((ground - east) ** 2 + north**2)
    cosine = (coupler**2 + span**2 - rocker**2) / (2.0 * coupler * span)
    if not abs(cosine) <= 1.0:
        return math.nan, math.nan
    sine, u, v = math.sqrt(1.0 - cosine**2), (ground - east) / span, -north / span
    u, v = u * cosine - v * sine, u * sine + v * cosine
    return east + along * u - across * v, north + along * v + across * u


class FourBarLinkage(Family):
    """A linkage whose coupler passes timed points. One that cannot turn fully is a failure."""

    dimensions = (7,)
    traits = ("failures",)
    real = ("residuals",)

    @staticmethod
    def draw(rng: Generator, d: int) -> Instance:
        truth = np.append(
            vary(rng, [40, 12, 42, 34], 0.15), rng.uniform([-20, -30, 0], [45, 30, 6])
        )
        turns = np.linspace(0, math.tau, 12, endpoint=False)
        path = columns(turns, [_coupler_point(truth, turn) for turn in turns])
        lower, upper = [15, 2, 15, 15, -60, -60, 0], [80, 25, 80, 80, 60, 60, math.tau]
        return Instance(lower, upper, (), path, truth, 0.0)

    @staticmethod
    def value(x: Floats, constants: Floats, path: Floats, scratch: Floats) -> float:
        total = 0.0
        for turn, wanted_east, wanted_north in path:
            east, north = _coupler_point(x, turn)
            total += squared(scratch, east - wanted_east) + squared(scratch, north - wanted_north)
        return total


class GearTrain(Family):
    """Whole numbers of teeth whose compound ratio is nearest to a target (Sandgren, 1990)."""

    dimensions = (4, 6)
    traits = ("steps",)
    real = ("integers",)

    @staticmethod
    def draw(rng: Generator, d: int) -> Instance:
        return Instance(12, 60, [vary(rng, 6.931, 0.5)], step=1)

    @staticmethod
    def value(teeth: Floats, reduction: Floats, table: Floats, scratch: Floats) -> float:
        ratio = 1.0
        for i in range(0, len(teeth), 2):
            ratio *= math.floor(teeth[i] + 0.5) / math.floor(teeth[i + 1] + 0.5)
        return (1.0 / reduction[0] - ratio) ** 2


class VibrationAbsorber(Family):
    """Tuning and damping of d/2 masses that flatten a structure's resonance (Den Hartog)."""

    dimensions = (2, 4, 8)
    traits = ("kinks",)

    @staticmethod
    def draw(rng: Generator, d: int) -> Instance:
        return Instance([0.4, 0.005] * (d // 2), [2, 0.6] * (d // 2), vary(rng, [0.06, 0.01], 0.7))

    @staticmethod
    def value(x: Floats, structure: Floats, table: Floats, scratch: Floats) -> float:
        mass_ratio, damping = structure
        least, mass = math.inf, 2.0 * mass_ratio / len(x)
        for k in range(71):
            w = 0.65 + 0.01 * k
            real, imaginary = 1.0 - w * w, 2.0 * damping * w
            for j in range(0, len(x), 2):
                spring, dashpot = x[j] ** 2, 2.0 * x[j + 1] * x[j] * w
                share = mass * w * w / ((spring - w * w) ** 2 + dashpot**2)
                real -= share * (spring * (spring - w * w) + dashpot**2)
                imaginary += share * dashpot * w * w
            least = min(least, real**2 + imaginary**2)
        return 1.0 / math.sqrt(least)


class CoilSpring(Family):
    """The lightest spring within limits on deflection, shear, surge and size (Arora, 1989)."""

    dimensions = (3,)
    traits = ("kinks", "penalty")
    real = ("constraints",)

    @staticmethod
    def draw(rng: Generator, d: int) -> Instance:
        return Instance([0.05, 0.25, 2], [0.25, 1.3, 15], vary(rng, [71_785, 12_566, 140.45], 0.2))

    @staticmethod
    def value(x: Floats, limits: Floats, table: Floats, scratch: Floats) -> float:
        wire, coil, turns = x
        stiffness, strength, surge = limits
        shear = (4.0 * coil**2 - wire * coil) / (strength * wire**3 * (coil - wire + 1e-12))
        violation = (
            excess(scratch, stiffness * wire**4, coil**3 * turns)
            + excess(scratch, shear + 1.0 / (5108.0 * wire**2), 1.0)
            + excess(scratch, coil**2 * turns, surge * wire)
            + excess(scratch, wire + coil, 1.5)
        )
        return cost(scratch, (turns + 2.0) * coil * wire**2) + violation
