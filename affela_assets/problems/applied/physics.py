"""Energies of particles and spins, and optical design."""

import math

import numpy as np
from numpy.random import Generator

from affela_assets.core.records import Floats
from affela_assets.problems.applied import notes
from affela_assets.problems.applied.family import Family, Instance, columns, vary


class MorseCluster(Family):
    """The energy of (d + 6)/3 atoms under Morse's potential, with shifts and turns taken out."""

    dimensions = (6, 9, 15, 33)

    @staticmethod
    def draw(rng: Generator, d: int) -> Instance:
        return Instance(-vary(rng, [1.4] * d, 0.2), vary(rng, [1.4] * d, 0.2), [rng.uniform(3, 8)])

    @staticmethod
    def value(x: Floats, stiffness: Floats, table: Floats, place: Floats) -> float:
        for k in range(9):
            place[k] = 0.0
        place[3], place[6], place[7] = x[0], x[1], x[2]
        for k in range(3, len(x)):
            place[k + 6] = x[k]
        energy = 0.0
        for i in range(0, len(x) + 6, 3):
            for j in range(0, i, 3):
                squared = 0.0
                for k in range(3):
                    squared += (place[i + k] - place[j + k]) ** 2
                bond = math.exp(stiffness[0] * (1.0 - math.sqrt(squared)))
                energy += bond * (bond - 2.0)
        return energy


class ChargesOnSphere(Family):
    """Thomson's problem with unequal charges: the Coulomb energy, in polar angles."""

    dimensions = (8, 14, 24)

    @staticmethod
    def draw(rng: Generator, d: int) -> Instance:
        return Instance(0, [math.pi, math.tau] * (d // 2), vary(rng, [1] * (d // 2), 0.5))

    @staticmethod
    def value(x: Floats, charges: Floats, table: Floats, scratch: Floats) -> float:
        energy, east, north, up = 0.0, scratch[:32], scratch[32:64], scratch[64:]
        for i in range(len(charges)):
            ring, up[i] = math.sin(x[2 * i]), math.cos(x[2 * i])
            east[i], north[i] = ring * math.cos(x[2 * i + 1]), ring * math.sin(x[2 * i + 1])
            for j in range(i):
                squared = (
                    (east[i] - east[j]) ** 2 + (north[i] - north[j]) ** 2 + (up[i] - up[j]) ** 2
                )
                energy += charges[i] * charges[j] / math.sqrt(squared + 1e-24)
        return energy


class ProteinChain(Family):
    """The bends of a planar chain of hydrophobic and polar beads (Stillinger's AB model, 1993)."""

    dimensions = (3, 6, 11, 19)

    @staticmethod
    def draw(rng: Generator, d: int) -> Instance:
        kinds = np.append(1.0, rng.choice([1.0, -1.0], d + 1, p=[0.6, 0.4]))
        return Instance(-vary(rng, [2.6] * d, 0.15), vary(rng, [2.6] * d, 0.15), kinds)

    @staticmethod
    def value(bends: Floats, kinds: Floats, table: Floats, scratch: Floats) -> float:
        east, north, heading, energy = scratch[:32], scratch[32:], 0.0, 0.0
        east[0], north[0], east[1], north[1] = 0.0, 0.0, 1.0, 0.0
        for i in range(2, len(kinds)):
            heading += bends[i - 2]
            east[i], north[i] = east[i - 1] + math.cos(heading), north[i - 1] + math.sin(heading)
            energy += 0.25 * (1.0 - math.cos(bends[i - 2]))
            for j in range(i - 1):
                near = 1.0 / ((east[i] - east[j]) ** 2 + (north[i] - north[j]) ** 2) ** 3
                attraction = (1.0 + kinds[i] + kinds[j] + 5.0 * kinds[i] * kinds[j]) / 8.0
                energy += 4.0 * near * (near - attraction)
        return energy


class SpinGlass(Family):
    """Planar spins on a periodic lattice, with a random twist in each bond (a gauge glass)."""

    dimensions = (9, 16, 36)

    @staticmethod
    def draw(rng: Generator, d: int) -> Instance:
        sites = np.arange(d).reshape(math.isqrt(d), -1)
        neighbours = np.append(np.roll(sites, 1, 0), np.roll(sites, 1, 1))
        bonds = columns(np.tile(np.arange(d), 2), neighbours, rng.uniform(0, math.tau, 2 * d))
        return Instance(0, math.tau, table=bonds)

    @staticmethod
    def value(angles: Floats, constants: Floats, bonds: Floats, scratch: Floats) -> float:
        energy = 0.0
        for site, neighbour, twist in bonds:
            energy -= math.cos(angles[int(site)] - angles[int(neighbour)] - twist)
        return energy


class OpticalCoating(Family):
    """Thicknesses of alternating films with the least visible reflectance, by transfer matrices."""

    dimensions = (2, 4, 8, 12)

    @staticmethod
    def draw(rng: Generator, d: int) -> Instance:
        return Instance(0, vary(rng, 280, 0.2), vary(rng, [2.2, 1.42, 1.65], 0.08))

    @staticmethod
    def value(nanometres: Floats, indices: Floats, table: Floats, scratch: Floats) -> float:
        high, low, glass = indices
        total = 0.0
        for wavelength in range(420, 720, 30):
            electric, magnetic = 1.0 + 0j, complex(glass, 0.0)
            for j in range(len(nanometres)):
                index = low if j % 2 else high
                phase = 2.0 * math.pi * index * nanometres[j] / wavelength
                cosine, sine = math.cos(phase), math.sin(phase)
                electric, magnetic = (
                    cosine * electric + complex(0.0, sine / index) * magnetic,
                    complex(0.0, sine * index) * electric + cosine * magnetic,
                )
            back, forth = electric - magnetic, electric + magnetic
            total += (back.real**2 + back.imag**2) / (forth.real**2 + forth.imag**2)
        return 10.0 * total


class LensDesign(Family):
    """Curvatures of d/2 lenses that focus two fields, by exact meridional rays.

    A ray that misses a surface, or is totally reflected, is a failure.
    """

    dimensions = (2, 4, 6, 8)
    traits = ("failures",)
    real = ("residuals",)

    @staticmethod
    def draw(rng: Generator, d: int) -> Instance:
        focus, field = vary(rng, [60, 0.08], 0.25)
        gaps = np.append(vary(rng, [4] * (d - 1), 0.4), focus)
        indices = columns(rng.uniform(1.5, 1.8, d // 2), np.ones(d // 2)).ravel()
        return Instance(-0.07, 0.09, [focus, field], columns(gaps, indices))

    @staticmethod
    def value(curvatures: Floats, camera: Floats, surfaces: Floats, scratch: Floats) -> float:
        focus, field = camera
        total = 0.0
        for ray in range(8):
            tilt = field * (ray // 4)
            height, depth, index = 6.0 * (ray % 4) - 9.0, 0.0, 1.0
            up, ahead = tilt, math.sqrt(1.0 - tilt**2)
            for j in range(len(curvatures)):
                c, (gap, next_index) = curvatures[j], surfaces[j]
                offset = c * (height**2 + depth**2) - 2.0 * depth
                approach = ahead - c * (height * up + depth * ahead)
                incidence, ratio = approach**2 - c * offset, index / next_index
                refraction = 1.0 - ratio**2 * (1.0 - incidence)
                if incidence <= 0.0 or refraction <= 0.0 or ahead <= 0.0:
                    return math.nan
                path = offset / (approach + math.sqrt(incidence))
                height, depth = height + path * up, depth + path * ahead
                bend = math.sqrt(refraction) - ratio * math.sqrt(incidence)
                up, ahead = ratio * up - bend * c * height, ratio * ahead + bend * (1.0 - c * depth)
                depth, index = depth - gap, next_index
            total += notes.squared(scratch, height - depth * up / ahead - focus * tilt)
        return total
