"""Placing, locating and aligning things."""

import math

import numpy as np
from numpy.random import Generator

from affela_assets.core.lanes import routine
from affela_assets.core.records import Floats
from affela_assets.problems.applied.family import Family, Instance, columns, noisy, vary
from affela_assets.problems.applied.notes import squared


class CirclePacking(Family):
    """Equal circles in a rectangle: minus the least distance between their d/2 centres."""

    dimensions = (6, 10, 16, 24)
    traits = ("kinks",)

    @staticmethod
    def draw(rng: Generator, d: int) -> Instance:
        return Instance(0, [rng.uniform(1, 2), 1] * (d // 2))

    @staticmethod
    def value(x: Floats, constants: Floats, table: Floats, scratch: Floats) -> float:
        least = math.inf
        for i in range(0, len(x), 2):
            for j in range(0, i, 2):
                least = min(least, (x[i] - x[j]) ** 2 + (x[i + 1] - x[j + 1]) ** 2)
        return -math.sqrt(least)


class SensorLocalization(Family):
    """Where d/2 sensors lie, given exact ranges to their nearest neighbours and anchors."""

    dimensions = (4, 10, 20, 40)
    real = ("residuals",)

    @staticmethod
    def draw(rng: Generator, d: int) -> Instance:
        places = rng.uniform(0, [100, 60], (d // 2 + 4, 2))
        ranges = np.linalg.norm(places[:, None] - places, axis=2)
        links = [(i, j, ranges[i, j]) for i in range(d // 2) for j in ranges[i].argsort()[1:5]]
        flat = places.ravel()
        return Instance(0, [100, 60] * (d // 2), flat, links, flat[:d], 0.0)

    @staticmethod
    def value(x: Floats, surveyed: Floats, links: Floats, scratch: Floats) -> float:
        total = 0.0
        for sensor, neighbour, measured in links:
            i, j = 2 * int(sensor), 2 * int(neighbour)
            other = x if j < len(x) else surveyed  # Only the anchors' places are read from it.
            distance = math.sqrt((x[i] - other[j]) ** 2 + (x[i + 1] - other[j + 1]) ** 2)
            total += squared(scratch, distance - measured)
        return total


class ScanMatching(Family):
    """The shift, turn and scale that lay one scan on another, by capped nearest distances."""

    dimensions = (3, 4)
    traits = ("kinks",)

    @staticmethod
    def draw(rng: Generator, d: int) -> Instance:
        scene = np.cumsum(rng.standard_normal(16) + 1j * rng.standard_normal(16))
        scene -= scene.mean()
        turn = np.exp(1j * rng.uniform(-3, 3)) * (vary(rng, 1, 0.3) if d > 3 else 1)
        scan = (scene - complex(*rng.uniform(-2, 2, 2))) / turn
        points = columns(noisy(rng, scan.real, 0.03), noisy(rng, scan.imag, 0.03))
        return Instance(
            [-6, -6, -math.pi, 0.5][:d], [6, 6, math.pi, 2][:d], scene.view(float), points
        )

    @staticmethod
    def value(x: Floats, scene: Floats, scan: Floats, scratch: Floats) -> float:
        total, scale = 0.0, x[3] if len(x) > 3 else 1.0
        cosine, sine = scale * math.cos(x[2]), scale * math.sin(x[2])
        for u, v in scan:
            east, north, nearest = x[0] + cosine * u - sine * v, x[1] + sine * u + cosine * v, 2.0
            for j in range(0, len(scene), 2):
                nearest = min(nearest, (east - scene[j]) ** 2 + (north - scene[j + 1]) ** 2)
            total += nearest
        return total


@routine
def _project(x: Floats, a: float, b: float, c: float) -> tuple[float, float]:
    """Rotate by the Gibbs vector x[:3], shift by x[3:6], and image with focal length x[6]."""
    p, q, r = x[1] * c - x[2] * b, x[2] * a - x[0] * c, x[0] * b - x[1] * a
    scale = 2.0 / (1.0 + x[0] ** 2 + x[1] ** 2 + x[2] ** 2)
    depth = c + scale * (r + x[0] * q - x[1] * p) + x[5]
    if depth < 0.1:
        return math.nan, math.nan
    u = (a + scale * (p + x[1] * r - x[2] * q) + x[3]) / depth
    v = (b + scale * (q + x[2] * p - x[0] * r) + x[4]) / depth
    zoom = x[6] * (1.0 + x[7] * (u * u + v * v)) if len(x) > 6 else 800.0
    return zoom * u, zoom * v


class CameraPose(Family):
    """A camera's pose, focal length and distortion. A landmark behind it is a failure."""

    dimensions = (6, 8)
    traits = ("failures",)
    real = ("residuals",)

    @staticmethod
    def draw(rng: Generator, d: int) -> Instance:
        truth = rng.uniform([-1] * 5 + [4, 600, -0.2], [1] * 5 + [7, 1200, 0.1])[:d]
        marks = rng.uniform(-1.5, 1.5, (14, 3))
        seen = columns(marks, noisy(rng, [_project(truth, *mark) for mark in marks], 0.7))
        return Instance(
            [-2, -2, -2, -4, -4, 0, 200, -0.5][:d], [2, 2, 2, 4, 4, 15, 3000, 0.5][:d], (), seen
        )

    @staticmethod
    def value(x: Floats, constants: Floats, landmarks: Floats, scratch: Floats) -> float:
        total = 0.0
        for a, b, c, column, row in landmarks:
            u, v = _project(x, a, b, c)
            total += squared(scratch, u - column) + squared(scratch, v - row)
        return total


class Brachistochrone(Family):
    """The depths, at equal intervals, of the chute down which a bead slides fastest."""

    dimensions = (4, 8, 16, 32)

    @staticmethod
    def draw(rng: Generator, d: int) -> Instance:
        width, drop = vary(rng, [3, 1], 0.5)
        return Instance(1e-3, drop + width, [width, drop])

    @staticmethod
    def value(depths: Floats, end: Floats, table: Floats, scratch: Floats) -> float:
        width, drop = end
        time = depth = speed = 0.0
        for i in range(len(depths) + 1):
            deeper = depths[i] if i < len(depths) else drop
            faster = math.sqrt(2.0 * 9.81 * deeper)
            length = math.sqrt((width / (len(depths) + 1)) ** 2 + (deeper - depth) ** 2)
            time += 2.0 * length / (speed + faster)
            depth, speed = deeper, faster
        return time
