"""Uniform random search: the baseline that any other method must beat."""

from dataclasses import dataclass
from typing import ClassVar

from affela_assets.core.jit import kernel
from affela_assets.core.records import Floats
from affela_assets.core.rng import fill_uniform
from affela_assets.optimizers.stepwise.driver import Stepwise, new_memory
from affela_assets.optimizers.stepwise.state import State, begin_at_random, propose

_SAMPLING = 1


@dataclass(frozen=True, kw_only=True)
class RandomSearch(Stepwise):
    """`population` points are drawn at a time. The search never converges."""

    name: ClassVar[str] = "random_search"
    state: ClassVar[type[State]] = State

    def default_population(self, dim: int) -> int:
        return 128

    def new_state(self, dim: int, population: int, sample: int) -> Floats:
        memory = new_memory(State, (_advance, _restart), dim, max(population, sample))
        State(memory).population = population
        return memory


@kernel(_nrt=False)
def _advance(address: int) -> None:
    s = State(address)
    for i in range(len(s.points)):
        fill_uniform(s.rng, s.points[i], s.population)
    propose(s, _SAMPLING, s.population)


@kernel(_nrt=False)
def _restart(address: int) -> None:
    begin_at_random(State(address))
