"""The kinds of option that several algorithms take."""

from typing import Annotated

from pydantic import BeforeValidator, Field

from affela_assets.core.errors import InputError
from affela_assets.core.sizes import parse_size, size_at

# Ranking, duplicate removal and the swarm's spread each take time quadratic in the population.
LARGEST = 20_000


def size(value: object) -> int | str:
    return parse_size(value, LARGEST)


Size = Annotated[int | str, BeforeValidator(size)]
Share = Annotated[float, Field(ge=0, le=1)]
Factor = Annotated[float, Field(ge=0, le=1000)]


def count(name: str, given: int | str, dim: int, least: int = 1) -> int:
    """A size such as 20 or "10d", in this dimension."""
    n = size_at(given, dim)
    if not least <= n <= LARGEST:
        raise InputError(f"{name} must be from {least} to {LARGEST}, not {n}")
    return n
