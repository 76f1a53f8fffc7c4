"""The subclasses from which mixture discriminant analysis starts, as mlr has R's mda find them.

Kohonen's learning vector quantisation (OLVQ1, then LVQ3) is tried five times on each training
set, and the codebook that classifies it best is kept. Each try on each training set is a
*run*, with its own SIMD lane: runs are the last axis of the arrays.
"""

from typing import Any, NamedTuple

import numpy as np
from numba.cpython.unsafe.tuple import tuple_setitem

from affela_assets.core.jit import kernel
from affela_assets.core.lanes import (
    WIDTH,
    Lanes,
    bits,
    fma,
    gather,
    inline,
    lane_numbers,
    load,
    minimum,
    routine,
    spread,
    store,
    where,
    zeros,
)
from affela_assets.core.records import Floats, Ints
from affela_assets.core.seeds import derive_seed
from affela_assets.features.kernels.discriminants import ABOVE, BELOW, FOLDS
from affela_assets.features.kernels.distances import NEIGHBOURS, is_large, neighbours
from affela_assets.features.sample import Design

TRIES = 5
RUNS = FOLDS * TRIES
# Three subclasses for each of two classes, shared out by class size; rounding can add one.
CODES, MAX_CODES = 6, 7
VOTERS = 5
OLVQ_STEPS, OLVQ_RATE = 40, 0.3
LVQ3_STEPS, LVQ3_RATE, LVQ3_WINDOW, LVQ3_EPSILON = 100, 0.03, 0.3, 0.1

with_item: Any = tuple_setitem


class Plan(NamedTuple):
    """What the search needs of a design. `voters` and `draws` are per training set."""

    columns: Floats
    fold: Ints
    voters: Ints  # each point's nearest training points
    picks: Ints  # the training point shown at each step of each run
    draws: Floats  # for choosing the first codes


def make_plan(design: Design, fold: Ints) -> Plan:
    generator = np.random.default_rng(derive_seed("codebooks", design.seed))
    picks = zeros((OLVQ_STEPS + LVQ3_STEPS) * MAX_CODES, RUNS, np.int64)
    for f in range(FOLDS):  # Fewer draws would change the features that a seed gives.
        drawn = generator.choice(np.flatnonzero(fold != f), (len(picks), WIDTH))
        picks[:, f * TRIES : (f + 1) * TRIES] = drawn[:, :TRIES]
    draws = generator.random((FOLDS, WIDTH, MAX_CODES))
    return Plan(design.centred, fold, _voters(design, fold), picks, draws)


def subclasses(plan: Plan, label: Ints) -> tuple[Ints, Ints]:
    """Per training set: each point's subclass, and each subclass's class or −1."""
    dim = len(plan.columns)
    codes = zeros(MAX_CODES * dim, RUNS).reshape(MAX_CODES, dim, -1)
    owner, counts = np.full((MAX_CODES, codes.shape[2]), -1), np.zeros(codes.shape[2], np.int64)
    chosen, wrong = np.empty((len(label), len(counts)), np.int64), np.empty_like(counts)
    _search(plan, label, codes, owner, counts, zeros(dim, WIDTH), chosen, wrong)
    best = np.arange(0, RUNS, TRIES) + wrong[:RUNS].reshape(FOLDS, TRIES).argmin(axis=1)
    return chosen.T.take(best, axis=0), owner.T.take(best, axis=0)


def _voters(design: Design, fold: Ints) -> Ints:
    """The lists of near points are doubled until each keeps `VOTERS` without any one fold."""
    voters, count = (
        np.zeros((FOLDS, len(fold), VOTERS), np.int64),
        NEIGHBOURS if is_large(design) else 12,
    )
    while True:
        count = min(count, len(fold) - 1)
        if _elect(neighbours(design, count).rows, fold, voters) or count == len(fold) - 1:
            return voters
        count *= 2


@kernel
def _elect(near: Ints, fold: Ints, voters: Ints) -> bool:
    enough = True
    for f in range(FOLDS):
        for i in range(len(fold)):
            found = 0
            for j in near[i]:
                if fold[j] != f and found < VOTERS:
                    voters[f, i, found] = j
                    found += 1
            enough &= found == VOTERS
    return enough


@kernel
def _search(
    plan: Plan,
    label: Ints,
    codes: Floats,
    owner: Ints,
    counts: Ints,
    point: Floats,
    chosen: Ints,
    wrong: Ints,
) -> None:
    """`codes[r, :, run]` is of class `owner[r, run]`, and the first `counts[run]` are trained."""
    for f in range(FOLDS):
        count = _first_codes(plan, f, label, codes, owner)
        for run in range(f * TRIES, (f + 1) * TRIES):
            counts[run] = count
    for at in range(0, RUNS, WIDTH):
        _train(plan.columns, plan.picks, label, codes, owner, counts, at, point)
        _classify(plan.columns, plan.fold, label, codes, owner, at, chosen, wrong)


@kernel
def _first_codes(plan: Plan, f: int, label: Ints, codes: Floats, owner: Ints) -> int:
    """Draw codes among the points that most of their neighbours agree with; return how many.

    A class that gets none is represented by its mean, which comes last and is not trained.
    """
    n, dim = len(label), len(plan.columns)
    pool, pooled, sizes = np.empty((2, n), np.int64), np.zeros(2, np.int64), np.zeros(2)
    for i in range(n):
        if plan.fold[i] != f:
            c, votes = label[i], 0
            for k in range(VOTERS):
                votes += label[plan.voters[f, i, k]] == c
            pool[c, pooled[c]] = i
            pooled[c] += 2 * votes > VOTERS
            sizes[c] += 1
    count = 0
    for c in range(2):
        share = round(CODES * (sizes[c] / (sizes[ABOVE] + sizes[BELOW])))
        wanted = 1 if pooled[c] == 1 else min(pooled[c], share)
        for t in range(TRIES):
            for r in range(wanted):
                other = r + int(plan.draws[f, t, count + r] * (pooled[c] - r))
                pool[c, r], pool[c, other] = pool[c, other], pool[c, r]
                owner[count + r, f * TRIES + t] = c
                for k in range(dim):
                    codes[count + r, k, f * TRIES + t] = plan.columns[k, pool[c, r]]
        count, pooled[c] = count + wanted, wanted
    last = count
    for c in range(2):
        if pooled[c] == 0:
            for k in range(dim):
                total = 0.0
                for i in range(n):
                    total += plan.columns[k, i] * ((label[i] == c) & (plan.fold[i] != f))
                for run in range(f * TRIES, (f + 1) * TRIES):
                    codes[last, k, run], owner[last, run] = total / sizes[c], c
            last += 1
    return count


@inline
def _per_code(value: float) -> tuple[Lanes, ...]:
    """`MAX_CODES` vectors, which stay in registers."""
    each = spread(value)
    return each, each, each, each, each, each, each


@routine
def _train(
    columns: Floats,
    picks: Ints,
    label: Ints,
    codes: Floats,
    owner: Ints,
    counts: Ints,
    at: int,
    point: Floats,
) -> None:
    """Train the runs from `at` on. A code that does not move is pulled by zero."""
    count, pulls, rates = load(counts, at), _per_code(0.0), _per_code(OLVQ_RATE)
    switch, steps = count * float(OLVQ_STEPS), count * float(OLVQ_STEPS + LVQ3_STEPS)
    for step in range(len(picks) + 1):
        # One pass moves the codes for the last point, and measures them against the next.
        distances, shown = _per_code(0.0), picks[min(step, len(picks) - 1)]
        for k in range(len(point)):
            last, own = load(point, k, 0), gather(columns, k, shown, at)
            store(point, k, 0, own)
            for r in range(MAX_CODES):
                code = fma(pulls[r], last - load(codes, r, k, at), load(codes, r, k, at))
                store(codes, r, k, at, code)
                distances = with_item(distances, r, fma(own - code, own - code, distances[r]))
        if not bits(step < steps):
            return
        # The two nearest codes, and whether each is of the point's class (1) or not (−1).
        truth, least, next_least = gather(label, shown, at), spread(np.inf), spread(np.inf)
        first = second = spread(-1)
        sign = next_sign = rate = spread(0.0)
        for r in range(MAX_CODES):
            squared = where((r < count) & (step < steps), distances[r], np.inf)
            agrees = where(truth == load(owner, r, at), 1.0, -1.0)
            wins, follows = squared < least, squared < next_least
            next_least = where(wins, least, minimum(next_least, squared))
            second = where(wins, first, where(follows, r, second))
            next_sign = where(wins, sign, where(follows, agrees, next_sign))
            least, first = minimum(least, squared), where(wins, r, first)
            sign, rate = where(wins, agrees, sign), where(wins, rates[r], rate)
        # OLVQ1 moves the nearest, at a rate of its own. LVQ3 moves both: apart if they differ and
        # the point is near their border, or a little towards it if both are right.
        border = least > next_least * ((1 - LVQ3_WINDOW) / (1 + LVQ3_WINDOW))
        both = where(sign + next_sign > 0.0, LVQ3_EPSILON, 0.0)
        gain = where((sign + next_sign == 0.0) & border, 1.0, both)
        gain = where(step < switch, 0.0, gain * (LVQ3_RATE * (steps - step) / (steps - switch)))
        pull, next_pull = sign * where(step < switch, rate, gain), next_sign * gain
        for r in range(MAX_CODES):
            own = where(first == r, pull, where(second == r, next_pull, 0.0))
            pulls = with_item(pulls, r, own)
        if bits(step < switch):
            rate = minimum(rate / (1.0 + pull), OLVQ_RATE)
            for r in range(MAX_CODES):
                rates = with_item(rates, r, where(first == r, rate, rates[r]))


@routine
def _classify(
    columns: Floats,
    fold: Ints,
    label: Ints,
    codes: Floats,
    owner: Ints,
    at: int,
    chosen: Ints,
    wrong: Ints,
) -> None:
    """Give each point its own class's nearest code, and count the runs' training errors.

    A code that no point of its class chooses is dropped before the errors are counted.
    """
    runs, kept = lane_numbers() + at, spread(0)  # A bit for each code.
    for r in range(MAX_CODES):
        kept |= where(load(owner, r, at) >= 0, 1 << r, 0)
    for _ in range(2):
        errors = used = spread(0)
        for i in range(len(label)):
            distances = _per_code(0.0)
            for k in range(len(columns)):
                for r in range(MAX_CODES):
                    gap = columns[k, i] - load(codes, r, k, at)
                    distances = with_item(distances, r, fma(gap, gap, distances[r]))
            index, least, rival = spread(0), spread(np.inf), spread(np.inf)
            for r in range(MAX_CODES):
                squared = where(kept & 1 << r > 0, distances[r], np.inf)
                is_own = load(owner, r, at) == label[i]
                index = where(is_own & (squared < least), r, index)
                least = where(is_own, minimum(least, squared), least)
                rival = where(is_own, rival, minimum(rival, squared))
            store(chosen, i, at, index)
            trains = (runs < fold[i] * TRIES) | (runs >= (fold[i] + 1) * TRIES)
            errors += where(trains & (rival < least), 1, 0)
            used |= where(trains, 1 << index, 0)
        store(wrong, at, errors)
        if not bits(kept & ~used > 0):
            return
        kept &= used
