"""Gradients by finite differences, with steps that suit the function's noise and curvature.

A forward difference is most accurate at h = 2·√(noise / curvature) (Nocedal and Wright, 2006,
section 8.1). The noise is that of rounding, unless a third difference along a short line shows
more (after Moré and Wild, 2011).
"""

import math

from affela_assets.core.lanes import WIDTH, inline, store
from affela_assets.core.records import Floats
from affela_assets.optimizers.stepwise.box_qp import BoxQP
from affela_assets.optimizers.stepwise.state import ROUNDING, State

_NARROWEST_SPACING, WIDEST_SPACING = 1e-12, 0.1
PROBES = 3


class Differences(BoxQP, State):
    """Around `x`, where f is `value`. `curvature` estimates the Hessian's diagonal.

    `spacing` holds the forward steps. While `probing`, the batch ends with points that measure the
    noise: it was `measured_noise` where f was `measured_at`. `signal` is the largest change of f.
    """

    value: float
    central: int
    probing: int
    measured_noise: float
    measured_at: float
    signal: float
    x: Floats
    spacing: Floats
    curvature: Floats


@inline
def noise(s: Differences) -> float:
    """Rounding of f and of x, and the measured noise, which is taken to fall with |f|."""
    level = ROUNDING * abs(s.value)
    for i in range(len(s.points)):
        level += abs(s.gradient[i]) * s.resolution[i]
    share = abs(s.value / s.measured_at)
    return max(level, s.measured_noise * (share if share < 1.0 else 1.0))


@inline
def choose_spacing(s: Differences) -> None:
    level = noise(s)
    for i in range(len(s.points)):
        h = 2 * math.sqrt(level / s.curvature[i])
        least = max(_NARROWEST_SPACING, 8 * s.resolution[i])
        s.spacing[i] = max(h, least) if max(h, least) < WIDEST_SPACING else WIDEST_SPACING


@inline
def lay_out(s: Differences) -> int:
    """Write the batch, and return its size. At a bound, both central steps go inwards."""
    d, points = len(s.points), s.points
    n = 2 * d if s.central else d
    count = n + PROBES * s.probing
    for i in range(d):
        x, h = s.x[i], min(s.spacing[i] * (10.0 if s.central else 1.0), WIDEST_SPACING)
        h = h if x + PROBES * h <= 1.0 else -h
        for k in range(0, count, WIDTH):
            store(points, i, k, x)
        points[i, i] = x + h
        if s.central:
            points[i, d + i] = x - h if 0.0 <= x - h <= 1.0 else x + 2 * h
        for k in range(n, count):
            points[i, k] = x + (k - n + 1) * math.copysign(min(s.spacing[i], 0.01), h) / 4
    return count


@inline
def read(s: Differences) -> bool:
    """Set the gradient and the limits of a step, which may not go where an evaluation failed.

    False if a forward difference failed.
    """
    d, y, complete = len(s.points), s.values, True
    s.signal = 0.0
    for i in range(d):
        other = d + i if s.central else i
        a, b = s.points[i, i] - s.x[i], s.points[i, other] - s.x[i]
        first, second = (y[i] - s.value) / a, (y[other] - s.value) / b
        s.least[i], s.most[i] = -s.x[i], 1.0 - s.x[i]
        if not (abs(first) < math.inf and abs(second) < math.inf):
            complete = False
            for offset, slope in ((a, first), (b, second)):
                if not abs(slope) < math.inf:
                    (s.most if offset > 0 else s.least)[i] = 0.0
            first = first if abs(first) < math.inf else second if abs(second) < math.inf else 0.0
        elif s.central:
            first -= a * ((second - first) / (b - a))
        s.gradient[i], s.signal = first, max(s.signal, abs(first * a))
    if s.probing:
        near, middle, far = y[s.count - 3], y[s.count - 2], y[s.count - 1]
        third = abs(far - s.value + 3 * (near - middle))
        s.measured_noise, s.measured_at = third / 4 if third < math.inf else 0.0, s.value
    return complete or s.central != 0
