"""The kinds of option that several algorithms take."""

import re
from typing import Annotated

from pydantic import BeforeValidator, Field

from affela_assets.core.errors import InputError
from affela_assets.optimizers.ledger import is_whole

# Ranking, duplicate removal and the swarm's spread each take time quadratic in the population.
LARGEST = 20_000


def size(value: object) -> int | str:
    if isinstance(value, str) and re.fullmatch(r"[1-9][0-9]{0,3}d", value):
        return value
    if is_whole(value, 1, LARGEST):
        return int(value)  # type: ignore[call-overload]
    raise InputError(
        f"must be a whole number from 1 to {LARGEST}, or a number per dimension such as '10d', "
        f"not {value!r}"
    )


Size = Annotated[int | str, BeforeValidator(size)]
Share = Annotated[float, Field(ge=0, le=1)]
Factor = Annotated[float, Field(ge=0, le=1000)]


def count(name: str, given: int | str, dim: int, least: int = 1) -> int:
    """A size such as 20 or "10d", in this dimension."""
    n = int(given[:-1]) * dim if isinstance(given, str) else given
    if not least <= n <= LARGEST:
        raise InputError(f"{name} must be from {least} to {LARGEST}, not {n}")
    return n
