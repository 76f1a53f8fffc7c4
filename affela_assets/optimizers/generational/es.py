"""A self-adaptive (μ, λ) evolution strategy with pymoo's mechanisms.

Each coordinate has its own step size, and the first μ − 1 children make a differential step
instead (Runarsson and Yao, 2005).
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar

from affela_assets.core.jit import kernel
from affela_assets.core.lanes import (
    WIDTH,
    append,
    fma,
    gather,
    inline,
    lane_numbers,
    load,
    minimum,
    spread,
    store,
)
from affela_assets.core.records import Floats, Ints
from affela_assets.core.rng import Generator, below, fill_normal
from affela_assets.core.vmath import exp
from affela_assets.optimizers.generational.native import (
    Native,
    Run,
    RunFactory,
    WorkArrays,
    begin,
    evaluate,
)
from affela_assets.optimizers.generational.operators import argsort, take
from affela_assets.optimizers.options import Size, count
from affela_assets.optimizers.structs import FloatMatrix

_OFFSPRING, _GAMMA, _REDRAWS = 200, 0.85, 10


class _ESArrays(WorkArrays):
    """Column k of `parents` and `parent_sigmas` is the parent of child k."""

    children: FloatMatrix
    sigmas: FloatMatrix
    parents: FloatMatrix
    parent_sigmas: FloatMatrix
    values: Floats
    shared_noise: Floats
    order: Ints
    partners: Ints


@dataclass(frozen=True, kw_only=True)
class ES(Native):
    """`offspring` is at least twice the population, and 200 by default if that is enough.

    `population` defaults to a seventh of the offspring.
    """

    population: Size | None = None
    offspring: Size | None = None

    name: ClassVar[str] = "es"

    def sizes(self, dim: int) -> tuple[int, int]:
        children = count("offspring", self.offspring or _OFFSPRING, dim)
        parents = count("population", self.population or math.ceil(children / 7), dim)
        if self.offspring is None:
            children = max(children, 2 * parents)
        return parents, count("offspring", children, dim, least=2 * parents)

    def searcher(self, factory: RunFactory) -> Callable[[Floats], object]:
        _, children = self.sizes(factory.dim)
        run, memory = factory.allocate(_ESArrays, children)
        return lambda start: _search(run, memory, start, children)


@kernel(_nrt=False)
def _search(run: Run, memory: Floats, start: Floats, n: int) -> None:
    """σ′ᵢ = σᵢ·exp(τ′·N + τ·Nᵢ) and x′ᵢ = xᵢ + σ′ᵢ·Nᵢ, with τ′ = 1/√(2d) and τ = 1/√(2√d).

    The differential step is x′ₖ = xₖ + γ·(x₁ − xₖ₊₁), with the parents in order of rank.
    """
    arrays = _ESArrays(memory)
    X, y, sigma, order = arrays.children, arrays.values, arrays.sigmas, arrays.order
    parents, inherited = arrays.parents, arrays.parent_sigmas
    shared, partners = arrays.shared_noise, arrays.partners
    d, mu, rng, noise = len(X), len(start), run.rng, arrays.reals
    shared_rate, own_rate = 1 / math.sqrt(2 * d), 1 / math.sqrt(2 * math.sqrt(d))
    padded = n + -n % WIDTH
    going, ranked = begin(run, start, X, y), mu
    for i in range(d):
        for k in range(mu):
            sigma[i, k] = (run.upper[i] - run.lower[i]) / math.sqrt(d)
    while going:
        _rank_best(y, ranked, mu, order, arrays.integers, noise, partners)
        for k in range(mu, n):
            order[k] = order[k - mu]
        take(X, order, n, parents, 0)
        take(sigma, order, n, inherited, 0)
        fill_normal(rng, shared, n)
        for i in range(d):
            low, high = run.lower[i], run.upper[i]
            widest = (high - low) / math.sqrt(d)
            fill_normal(rng, noise, 2 * padded)
            for k in range(0, n, WIDTH):
                store(partners, k, below(rng, spread(n)))
            for k in range(0, n, WIDTH):
                mean = 0.5 * (load(inherited, i, k) + gather(inherited, i, partners, k))
                factor = exp(fma(shared_rate, load(shared, k), own_rate * load(noise, k)))
                step = minimum(mean * factor, widest)
                store(sigma, i, k, step)
                store(X, i, k, fma(step, load(noise, padded + k), load(parents, i, k)))
            for k in range(mu - 1):
                X[i, k] = parents[i, k] + _GAMMA * (parents[i, 0] - parents[i, k + 1])
                sigma[i, k] = inherited[i, k]
            _redraw_outside(rng, X[i], parents[i], sigma[i], n, low, high, noise, partners)
        going, ranked = evaluate(run, X, n, y), n


@inline
def _rank_best(
    y: Floats, n: int, mu: int, order: Ints, scratch: Ints, values: Floats, places: Ints
) -> None:
    """The first `mu` of an `argsort`, which is spared the values that cannot be among them."""
    size, limit, count = n // mu, -math.inf, 0
    for group in range(mu):  # Each group has a value within the limit.
        least = math.inf
        for k in range(group * size, (group + 1) * size):
            least = min(least, y[k])
        limit = max(limit, least)
    for k in range(0, n, WIDTH):
        within = (load(y, k) <= limit) & (lane_numbers() + k < n)
        append(values, count, within, load(y, k))
        count = append(places, count, within, lane_numbers() + k)
    argsort(values, count, order, scratch)
    for k in range(mu):
        order[k] = places[order[k]]


@inline
def _redraw_outside(
    rng: Generator,
    row: Floats,
    parents: Floats,
    sigma: Floats,
    n: int,
    low: float,
    high: float,
    noise: Floats,
    outside: Ints,
) -> None:
    """Draw a coordinate that is out of bounds again around its parent's, and at last take that."""
    count = 0
    for k in range(0, n, WIDTH):
        x, column = load(row, k), lane_numbers() + k
        count = append(outside, count, ((x < low) | (x > high)) & (column < n), column)
    for _ in range(_REDRAWS):
        if count == 0:
            return
        fill_normal(rng, noise, count)
        for s in range(count):
            k = outside[s]
            noise[s] = row[k] = parents[k] + sigma[k] * noise[s]
        tried, count = count, 0
        for s in range(0, tried, WIDTH):
            x, counted = load(noise, s), lane_numbers() + s < tried
            count = append(outside, count, ((x < low) | (x > high)) & counted, load(outside, s))
    for s in range(count):
        row[outside[s]] = parents[outside[s]]
