"""Tuning controllers, and optimal control."""

import math

import numpy as np
from numpy.random import Generator

from affela_assets.core.records import Floats
from affela_assets.problems.applied.family import Family, Instance, columns, vary
from affela_assets.problems.applied.notes import squared
from affela_assets.problems.applied.numerics import clamp


class PidTuning(Family):
    """Gains for two lags with dead time and a saturating valve: time-weighted absolute error."""

    dimensions = (3, 4)
    traits = ("kinks",)

    @staticmethod
    def draw(rng: Generator, d: int) -> Instance:
        plant = [*vary(rng, [1.5, 0.08, 0.25], 0.5), rng.integers(3, 10)]
        return Instance(0, [8, 1, 40, 0.95][:d], plant)

    @staticmethod
    def value(x: Floats, plant: Floats, table: Floats, valve: Floats) -> float:
        gain, slow, fast, delay = plant
        smoothing = x[3] if len(x) > 3 else 0.5
        inner = output = previous = integral = slope = total = 0.0
        for t in range(140):
            error = 1.0 - output
            integral += error
            slope = smoothing * slope + (1.0 - smoothing) * (previous - output)
            valve[t] = clamp(x[0] * error + x[1] * integral + x[2] * slope, -3.0, 3.0)
            drive = (valve[t - int(delay)] if t >= delay else 0.0) - (0.3 if t >= 70 else 0.0)
            inner += fast * (gain * drive - inner)
            previous, output = output, output + slow * (inner - output)
            total += (t % 70 + 1) * abs(error)
        return total


class OutputFeedback(Family):
    """A static gain K for four states: the spectral radius of A + BKC, by Gelfand's formula."""

    dimensions = (2, 4, 6, 8)

    @staticmethod
    def draw(rng: Generator, d: int) -> Instance:
        A, B, C = (rng.standard_normal(shape) for shape in ((4, 4), (4, 2), (d // 2, 4)))
        A *= 1.2 / abs(np.linalg.eigvals(A)).max()
        effects = [np.outer(b, c).ravel() for b in B.T for c in C]
        return Instance(-vary(rng, [2] * d, 0.5), vary(rng, [2] * d, 0.5), A.ravel(), effects)

    @staticmethod
    def value(x: Floats, open_loop: Floats, effects: Floats, scratch: Floats) -> float:
        power, square, log_radius = scratch[:16], scratch[16:], 0.0
        for k in range(16):
            power[k] = open_loop[k]
            for j in range(len(x)):
                power[k] += x[j] * effects[j, k]
        for squaring in range(10):
            norm = 1e-300
            for k in range(16):
                entry = 0.0
                for j in range(4):
                    entry += power[k // 4 * 4 + j] * power[4 * j + k % 4]
                square[k], norm = entry, norm + entry**2
            log_radius += math.log(norm) / (4 << squaring)
            shrink = 1.0 / math.sqrt(norm)
            for k in range(16):
                power[k] = square[k] * shrink
        return math.exp(log_radius)


class PendulumSwingUp(Family):
    """A sequence of torques, each too weak to lift the pendulum, that ends with it upright."""

    dimensions = (10, 20, 40)

    @staticmethod
    def draw(rng: Generator, d: int) -> Instance:
        torque = vary(rng, 0.45, 0.25)
        return Instance(-torque, torque, [*vary(rng, [0.14, 0.04], 0.25), rng.uniform(-0.6, 0.6)])

    @staticmethod
    def value(torques: Floats, constants: Floats, table: Floats, scratch: Floats) -> float:
        step, friction, angle = constants
        speed = effort = 0.0
        for torque in torques:
            for _ in range(80 // len(torques)):
                speed += step * (torque - math.sin(angle) - friction * speed)
                angle += step * speed
                effort += step * torque**2
        return 10.0 * (1.0 + math.cos(angle)) + 2.0 * speed**2 + 0.2 * effort


class CartPole(Family):
    """A linear rule for pushing a cart left or right: time lost by falling, plus wobble."""

    dimensions = (4, 5)
    traits = ("steps",)

    @staticmethod
    def draw(rng: Generator, d: int) -> Instance:
        starts = rng.uniform(-1, 1, (2, 4)) * [1, 0.5, 0.1, 0.3]
        reach = np.array([2, 2, 20, 5, 1])[:d]
        return Instance(-reach, vary(rng, reach, 0.4), vary(rng, [0.6, 9], 0.3), starts)

    @staticmethod
    def value(x: Floats, constants: Floats, starts: Floats, scratch: Floats) -> float:
        length, push = constants
        total, bias, inertia = 0.0, x[4] if len(x) > 4 else 0.0, 0.75 / length
        for place, speed, angle, spin in starts:
            for t in range(100):
                vote = x[0] * place + x[1] * speed + x[2] * angle + x[3] * spin + bias
                force = push if vote > 0.0 else -push
                spin += 0.03 * inertia * (9.81 * angle - force * (1.0 - 0.5 * angle**2))
                speed += 0.03 * force
                place, angle = place + 0.03 * speed, angle + 0.03 * spin
                total += 0.05 * place**2 + angle**2
                if abs(angle) > 0.4 or abs(place) > 2.4:
                    total += 100 - t
                    break
        return total


class BatchReactor(Family):
    """The temperatures over time that yield most of B in 2A → B → C (Ray, 1981)."""

    dimensions = (5, 10, 20, 40)

    @staticmethod
    def draw(rng: Generator, d: int) -> Instance:
        return Instance(298, 398, vary(rng, [4000, 620_000], 0.6))

    @staticmethod
    def value(temperatures: Floats, factors: Floats, table: Floats, scratch: Floats) -> float:
        forming, decaying = factors
        a, b = 1.0, 0.0
        for kelvin in temperatures:
            arrhenius = math.exp(-2500.0 / kelvin)
            kept = math.exp(-decaying * arrhenius**2 / 80.0)  # Over half of one of 40 steps.
            for _ in range(40 // len(temperatures)):
                left = a / (1.0 + forming * arrhenius * a / 40.0)
                a, b = left, (b * kept + a - left) * kept
        return -b


class QuantumPulse(Family):
    """The two quadratures of a pulse that flips a qubit despite errors in frequency and power."""

    dimensions = (6, 12, 20)
    real = ("residuals",)

    @staticmethod
    def draw(rng: Generator, d: int) -> Instance:
        errors = columns(vary(rng, [-0.6, -0.15, 0.25, 0.7], 0.3), vary(rng, [1] * 4, 0.12))
        return Instance(-1, 1, [vary(rng, 18 / d, 0.2)], errors)

    @staticmethod
    def value(x: Floats, duration: Floats, errors: Floats, scratch: Floats) -> float:
        total = 0.0
        for detuning, power in errors:
            ground, excited = 1.0 + 0j, 0j
            for j in range(0, len(x), 2):
                rate = math.sqrt(power**2 * (x[j] ** 2 + x[j + 1] ** 2) + detuning**2)
                half = 0.5 * rate * duration[0]
                sine = math.sin(half) / rate
                stay = complex(math.cos(half), -sine * detuning)
                flip = complex(sine * power * x[j + 1], -sine * power * x[j])
                ground, excited = (
                    stay * ground - flip.conjugate() * excited,
                    flip * ground + stay.conjugate() * excited,
                )
            total += squared(scratch, ground.real) + squared(scratch, ground.imag)
        return total / len(errors)
