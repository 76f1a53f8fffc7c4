"""Dispersion (Lunacek and Whitley, 2006): how close together the best points lie."""

import math
from collections.abc import Iterator

import numpy as np

from affela_assets.core.jit import kernel
from affela_assets.core.lanes import WIDTH, load, spread, sqrt, store, total, where
from affela_assets.core.records import Floats, Ints
from affela_assets.features.distances import geometry, squared_from
from affela_assets.features.ranks import at_ranks
from affela_assets.features.sample import Design, Sample, per_design
from affela_assets.features.values import Undefined, Value, explained

SHARES = (0.02, 0.05, 0.10, 0.25)
# The most pairs held at once: 128 MB.
MAX_PAIRS = 2**24
_DIGIT = 21


def compute(sample: Sample) -> list[Value]:
    design, zeros = sample.design, sample.flacco
    mean, median = _of_all(design, zeros)
    if not mean > 0:
        raise Undefined("there are no two distinct points")
    best = [np.flatnonzero(sample.y <= sample.quantile(share)) for share in SHARES]
    means, medians = np.array([_of_some(design, members, zeros) for members in best]).T
    reason = "fewer than two distinct points reach this quantile of y"
    return [
        *explained((means / mean).tolist(), reason),
        *explained((medians / median).tolist(), reason if median else "most points coincide"),
        *explained([*(means - mean).tolist(), *(medians - median).tolist()], reason),
    ]


def _of_some(design: Design, members: Ints, zeros: bool) -> tuple[float, float]:
    if len(members) == len(design.X):
        return _of_all(design, zeros)
    return _mean_and_median(design, members, zeros)


@per_design
def _of_all(design: Design, zeros: bool) -> tuple[float, float]:
    return _mean_and_median(design, np.arange(len(design.X)), zeros)


def _mean_and_median(design: Design, members: Ints, zeros: bool) -> tuple[float, float]:
    """Of the distances between `members`. flacco counts those that are zero; pflacco does not."""
    pairs = len(members) * (len(members) - 1) // 2
    if pairs > MAX_PAIRS:
        return _streamed(design, members, zeros)
    squared, summed, coincident = _pairs(geometry(design)[0], members, 0, len(members))
    skipped = 0 if zeros else coincident
    count = pairs - skipped
    if count == 0:
        return math.nan, math.nan
    below, above = at_ranks(squared, skipped + (count - 1) // 2, skipped + count // 2)
    return summed / count, (math.sqrt(below) + math.sqrt(above)) / 2


def _streamed(design: Design, members: Ints, zeros: bool) -> tuple[float, float]:
    """The same in bounded memory: three passes each fix 21 bits of the two middle distances."""
    pairs = len(members) * (len(members) - 1) // 2
    prefixes, passed = [0, 0], [0, 0]
    for shift in (2 * _DIGIT, _DIGIT, 0):
        counts = {prefix: np.zeros(2**_DIGIT, np.int64) for prefix in prefixes}
        summed, skipped = 0.0, 0
        for squared, subtotal, coincident in _chunks(design, members):
            summed, skipped = summed + subtotal, skipped + (0 if zeros else coincident)
            for prefix, tally in counts.items():
                _tally(squared.view(np.int64), prefix, shift, tally)
        count = pairs - skipped
        if count == 0:
            return math.nan, math.nan
        for side, rank in enumerate(((count - 1) // 2, count // 2)):
            tally = counts[prefixes[side]]
            digit = int(np.searchsorted(np.cumsum(tally), skipped + rank - passed[side], "right"))
            passed[side] += int(tally[:digit].sum())
            prefixes[side] = prefixes[side] << _DIGIT | digit
    return summed / count, float(np.sqrt(np.array(prefixes).view(np.float64)).mean())


def _chunks(design: Design, members: Ints) -> Iterator[tuple[Floats, float, int]]:
    step = max(1, MAX_PAIRS // 4 // len(members))
    for start in range(0, len(members), step):
        yield _pairs(geometry(design)[0], members, start, min(start + step, len(members)))


@kernel
def _tally(bits: Ints, prefix: int, shift: int, counts: Ints) -> None:
    for value in bits:
        if value >> shift >> _DIGIT == prefix:
            counts[value >> shift & (2**_DIGIT - 1)] += 1


@kernel
def _pairs(columns: Floats, members: Ints, start: int, stop: int) -> tuple[Floats, float, int]:
    """Squared distances from members `start:stop` to earlier ones; their roots' sum; the zeros.

    Computing a subset's distances afresh is quicker than picking them out of a table.
    """
    own = np.zeros((len(columns), stop + WIDTH))
    for k in range(len(columns)):
        for i in range(stop):
            own[k, i] = columns[k, members[i]]
    out, filled = np.empty((stop * (stop - 1) - start * (start - 1)) // 2 + WIDTH), 0
    for i in range(start, stop):
        squared_from(own, own, i, out[filled : filled + i])
        filled += i
    store(out, filled, 0.0)
    summed, positive = spread(0.0), spread(0)
    for j in range(0, filled, WIDTH):
        summed += sqrt(load(out, j))
        positive += where(load(out, j) > 0.0, 1, 0)
    return out[:filled], total(summed), filled - total(positive)
