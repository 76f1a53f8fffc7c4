"""Identifying a system from its response to a known input."""

import math

import numpy as np
from numpy.random import Generator

from affela_assets.core.lanes import routine
from affela_assets.core.records import Floats
from affela_assets.problems.applied.family import Family, Instance, noisy, vary
from affela_assets.problems.applied.notes import misfit, squared


@routine
def _spike_trace(x: Floats, current: Floats, trace: Floats) -> None:
    recovery, sensitivity, reset, kick = x
    voltage, brake, level = -65.0, -65.0 * sensitivity, 0.0
    for t in range(len(current)):
        voltage += 0.04 * voltage**2 + 5.0 * voltage + 140.0 - brake + current[t]
        brake += recovery * (sensitivity * min(voltage, 30.0) - brake)
        level *= 0.92
        if voltage >= 30.0:
            voltage, brake, level = reset, brake + kick, level + 1.0
        trace[t] = level


class SpikingNeuron(Family):
    """Izhikevich's neuron, by van Rossum's distance from a recorded train of spikes."""

    dimensions = (4,)
    traits = ("steps",)
    real = ("residuals",)

    @staticmethod
    def draw(rng: Generator, d: int) -> Instance:
        truth, trace = vary(rng, [0.03, 0.2, -58, 4], 0.15), np.empty(180)
        current = np.repeat(rng.uniform(4, 22, 9), 20)
        _spike_trace(truth, current, trace)
        lower, upper = [0.005, 0.05, -75, 0.05], [0.15, 0.3, -45, 10]
        return Instance(lower, upper, current, [trace], truth, 0.0)

    @staticmethod
    def value(x: Floats, current: Floats, recorded: Floats, trace: Floats) -> float:
        _spike_trace(x, current, trace)
        return misfit(trace, recorded[0])


@routine
def _damper_force(x: Floats, travel: Floats, force: Floats) -> bool:
    stiffness, viscosity, strength, beta, gamma = x
    z = 0.0
    for t in range(1, len(travel)):
        move = travel[t] - travel[t - 1]
        z += move - beta * abs(move) * z * abs(z) - gamma * move * z * z
        if abs(z) > 100.0:
            return False
        force[t] = stiffness * travel[t] + viscosity * move + strength * z
    return True


class Hysteresis(Family):
    """Bouc and Wen's model of a damper under cyclic load. Some shapes of loop diverge."""

    dimensions = (5,)
    traits = ("failures",)
    real = ("residuals",)

    @staticmethod
    def draw(rng: Generator, d: int) -> Instance:
        travel = np.linspace(0.5, 3, 96) * np.sin(vary(rng, 0.2, 0.2) * np.arange(96))
        force = np.zeros(96)
        _damper_force(vary(rng, [40, 60, 300, 0.7, 0.25], 0.5), travel, force)
        return Instance([0, 0, 0, 0, -2], [300, 500, 2000, 3, 2], travel, [noisy(rng, force, 3)])

    @staticmethod
    def value(x: Floats, travel: Floats, measured: Floats, force: Floats) -> float:
        if not _damper_force(x, travel, force):
            return math.nan
        total = 0.0
        for t in range(1, len(travel)):
            total += squared(force, force[t] - measured[0, t])
        return math.sqrt(total / len(travel))


@routine
def _filter(x: Floats, signal: Floats, output: Floats) -> None:
    order = len(x) // 2
    for t in range(len(signal)):
        level = 0.0
        for j in range(min(order, t)):
            level += x[j] * signal[t - 1 - j] - x[order + j] * output[t - 1 - j]
        output[t] = level


class RecursiveFilter(Family):
    """The output error of a recursive (IIR) model. Unstable ones give enormous values."""

    dimensions = (4, 8, 12)
    real = ("residuals",)

    @staticmethod
    def draw(rng: Generator, d: int) -> Instance:
        poles = rng.uniform(0.6, 0.92, d // 4) * np.exp(1j * rng.uniform(0.3, 2.8, d // 4))
        truth = np.append(rng.uniform(-1, 1, d // 2), np.poly([*poles, *poles.conj()]).real[1:])
        signal, output = rng.standard_normal(48), np.empty(48)
        _filter(truth, signal, output)
        reach = np.maximum(1.5, 1.2 * abs(truth))
        return Instance(-reach, reach, signal, [noisy(rng, output, 0.02)])

    @staticmethod
    def value(x: Floats, signal: Floats, measured: Floats, output: Floats) -> float:
        _filter(x, signal, output)
        return misfit(output, measured[0]) / len(signal)
