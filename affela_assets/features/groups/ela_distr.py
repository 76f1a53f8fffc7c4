"""The distribution of y (Mersmann et al., 2011): skewness, kurtosis and number of peaks."""

import numpy as np

from affela_assets.core.records import Bools, Floats, Ints
from affela_assets.features.density import GRID, binned_density, exact_density, sheather_jones
from affela_assets.features.sample import Sample
from affela_assets.features.values import CONSTANT_Y, Undefined, Value

# R convolves by FFT, so below this share of the highest density it has only rounding noise.
_FFT_NOISE = 1e-16


def compute(sample: Sample) -> list[Value]:
    if sample.constant:
        return [CONSTANT_Y, CONSTANT_Y, CONSTANT_Y]
    z, squares = sample.z, sample.z**2
    try:
        peaks: Value = _flacco_peaks(sample) if sample.flacco else _pflacco_peaks(sample)
    except Undefined as why:
        peaks = str(why)
    # Type 3 of Joanes and Gill (1998).
    return [squares.dot(z) / len(z), squares.dot(squares) / len(z) - 3, peaks]


def _pflacco_peaks(sample: Sample) -> int:
    """pflacco adds a mode's mean density to its width, in y's units, where flacco multiplies."""
    density, step = exact_density(sample.z, len(sample.z) ** -0.2, sample.sd)
    dips = _dips(density)
    dips[-1] = False
    starts, lengths = _modes(np.flatnonzero(dips) + 1)
    # It also leaves a mode's last point out of the mean.
    sums = np.add.reduceat(density, starts) - density[starts + lengths - 1]
    return int((sums / (lengths - 1) + (lengths - 1) * step * sample.sd > 0.1).sum())


def _flacco_peaks(sample: Sample) -> int:
    density, step = binned_density(sample.z, sheather_jones(sample))
    # In R a gap between modes is full of dips, made by the noise.
    dips = _dips(density) | (density[1:-1] < _FFT_NOISE * density.max())
    # flacco starts a mode one point before its dip.
    starts, lengths = _modes(np.flatnonzero(dips))
    return int((np.add.reduceat(density, starts) / lengths * (lengths - 1) * step > 0.01).sum())


def _dips(density: Floats) -> Bools:
    """Which of the inner grid points are strict minima."""
    return (density[1:-1] < density[:-2]) & (density[1:-1] < density[2:])


def _modes(borders: Ints) -> tuple[Ints, Ints]:
    """Where each stretch between borders starts, and how many grid points it has."""
    edges = np.concatenate([[0], borders, [GRID]])
    return edges[:-1], edges[1:] - edges[:-1]
