"""Principal components of x, and of x with y, from covariances and from correlations."""

from bisect import bisect_left
from itertools import accumulate

import numpy as np
from scipy.linalg.lapack import dsterf, dsytrd

from affela_assets.core.records import Floats
from affela_assets.features.sample import Design, Sample, per_design
from affela_assets.features.values import CONSTANT_Y, Value

CONSTANT_X = "a variable is constant"

Spectrum = list[float] | str
"""The share of the variance that the first k components explain, for each k; or why not."""


def compute(sample: Sample, wanted: tuple[float, ...] = (0.9, 0.9, 0.9, 0.9)) -> list[Value]:
    """The share of components that explain the `wanted` variance, and what the first explains."""
    design = sample.design
    joint, *of_x = _of_x(design)
    joint = joint.copy()
    joint[-1, :-1] = joint[:-1, -1] = design.standard @ sample.z / max(len(sample.y) - 1, 1)
    by_covariance, by_correlation = _both(joint, [*design.sd.tolist(), sample.sd])
    spectra = [*of_x, by_covariance, CONSTANT_Y if sample.constant else by_correlation]
    needed = (
        own if isinstance(own, str) else (bisect_left(own, share) + 1) / len(own)
        for own, share in zip(spectra, wanted, strict=True)
    )
    return [*needed, *(own if isinstance(own, str) else own[0] for own in spectra)]


@per_design
def _of_x(design: Design) -> tuple[Floats, Spectrum, Spectrum]:
    """The correlations of x with a row and column left for y, and the spectra of x alone."""
    joint = np.ones((len(design.sd) + 1,) * 2)
    joint[:-1, :-1] = design.correlations
    return joint, *_both(design.correlations, design.sd.tolist())


def _both(correlations: Floats, sd: list[float]) -> tuple[Spectrum, Spectrum]:
    """From covariances, then from correlations."""
    if not 0 < (largest := max(sd)) < np.inf:
        return ("the sample has no finite, positive variance",) * 2
    relative = np.array(sd) / largest
    by_covariance = _spectrum(correlations * relative * relative[:, None])
    return by_covariance, _spectrum(correlations) if all(sd) else CONSTANT_X


def _spectrum(matrix: Floats) -> list[float]:
    if len(matrix) == 1:
        return [1.0]
    _, diagonal, beside, _, _ = dsytrd(matrix)
    explained = list(accumulate(reversed(dsterf(diagonal, beside)[0].clip(0).tolist())))
    return [part / explained[-1] for part in explained]
