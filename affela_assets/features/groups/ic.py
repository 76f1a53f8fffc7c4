"""Information content (Muñoz et al., 2015) of the slopes along a nearest-neighbour tour."""

import math

import numpy as np

from affela_assets.core.jit import kernel
from affela_assets.core.records import Floats, Ints
from affela_assets.features.distances import tour
from affela_assets.features.sample import Design, Sample
from affela_assets.features.values import Undefined, Value

# A slope counts as flat when it is below the threshold ε.
THRESHOLDS = np.concatenate([[0.0], 10 ** np.linspace(-5, 15, 1000)])
SETTLED = 0.05


def compute(sample: Sample) -> list[Value]:
    design, y = sample.design, sample.y
    order, steps, _ = tour(design)
    if not steps.all():
        design, y = _merge_repeats(design, y)
        order, steps, _ = tour(design)
    if len(y) < 3 or not steps.all():
        raise Undefined("the tour needs at least three distinct points")
    along = y[order]
    slopes = (along[1:] - along[:-1]) / steps
    # The number of thresholds at which each slope is not flat.
    lives = np.where(slopes == 0, 0, THRESHOLDS.searchsorted(np.abs(slopes), "right"))
    entropy = _entropy(slopes, lives, _terms(len(y) - 2, sample.flacco), sample.flacco)
    changes, last = _sign_changes(slopes, lives, len(THRESHOLDS))
    highest = entropy.max()
    peak, settled = THRESHOLDS[entropy == highest], entropy < SETTLED
    return [
        highest,
        _log_threshold(int(settled.argmax()), "the entropy is below 0.05 already at ε = 0")
        if settled.any()
        else "the entropy is not below 0.05 at any ε up to 1e15",
        (peak[(len(peak) - 1) // 2] + peak[len(peak) // 2]) / 2,
        _log_threshold(last, "half the changes of slope vanish below the least ε, 1e-5; rescale y")
        if changes
        else "the slope never changes sign along the tour",
        changes / (len(slopes) - 1),
    ]


def _log_threshold(index: int, if_zero: str) -> Value:
    return math.log10(THRESHOLDS[index]) if index else if_zero


def _merge_repeats(design: Design, y: Floats) -> tuple[Design, Floats]:
    """As in both tools: a point with several values takes their mean and moves to the end."""
    values: dict[tuple[float, ...], set[float]] = {}
    for point, value in zip(design.X.tolist(), y.tolist(), strict=True):
        values.setdefault(tuple(point), set()).add(value)
    points = sorted(values, key=lambda point: len(values[point]) > 1)
    means = [sum(value / len(values[point]) for value in values[point]) for point in points]
    return Design(np.array(points), design.lower, design.upper, design.blocks), np.array(means)


@kernel
def _terms(pairs: int, flacco: bool) -> Floats:
    """−p log₆ p for each possible count, rounded as the tool does: eps_max turns on exact ties."""
    terms = np.zeros(pairs + 1)
    for count in range(1, pairs + 1):
        p = count / pairs
        terms[count] = (
            -p * (math.log(p) / math.log(6)) if flacco else -p * math.log(p) / math.log(6)
        )
    return terms


@kernel
def _entropy(slopes: Floats, lives: Ints, terms: Floats, extended: bool) -> Floats:
    """The entropy of unequal consecutive symbols at each threshold.

    A pair changes kind at most twice as ε grows, so only those changes are recorded. Its kind is
    3a + b for the symbols a and b: 0 falling, 1 flat, 2 rising. R adds in `extended` precision.
    """
    changes = np.zeros((len(THRESHOLDS) + 1, 9), np.int64)
    for i in range(len(slopes) - 1):
        a, b = 2 * (slopes[i] > 0), 2 * (slopes[i + 1] > 0)
        first, second = min(lives[i], lives[i + 1]), max(lives[i], lives[i + 1])
        half_flat = 3 + b if lives[i] < lives[i + 1] else 3 * a + 1
        changes[0, 3 * a + b] += 1
        changes[first, 3 * a + b] -= 1
        changes[first, half_flat] += 1
        changes[second, half_flat] -= 1
    entropy, counts = np.empty(len(THRESHOLDS)), np.zeros(9, np.int64)
    for level in range(len(THRESHOLDS)):
        total = lost = 0.0
        for kind in (1, 2, 3, 5, 6, 7):
            counts[kind] += changes[level, kind]
            term = terms[counts[kind]]
            rounded = total + term
            lost += min(total, term) - (rounded - max(total, term))
            total = rounded
        entropy[level] = total + lost if extended else total
    return entropy


@kernel
def _sign_changes(slopes: Floats, lives: Ints, levels: int) -> tuple[int, int]:
    """The changes of sign at ε = 0, and the last threshold that keeps more than half of them."""
    at_zero = _changes_at(slopes, lives, np.int64(0))
    low, high = 0, levels
    while high - low > 1:  # flattening a slope never adds a change
        middle = (low + high) // 2
        if 2 * _changes_at(slopes, lives, middle) > at_zero:
            low = middle
        else:
            high = middle
    return at_zero, low


@kernel
def _changes_at(slopes: Floats, lives: Ints, level: np.int64 | int) -> int:
    changes = previous = 0
    for i in range(len(slopes)):
        sign = (1 if slopes[i] > 0 else -1) if lives[i] > level else previous
        changes += sign * previous < 0
        previous = sign
    return changes
