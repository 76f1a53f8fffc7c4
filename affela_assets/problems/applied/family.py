"""What a family of applied problems consists of, and helpers for drawing its instances.

A family is a class with its `dimensions`, its `traits` and two static methods:

- `draw(rng, d)` gives an `Instance`: a box, and the numbers that the objective needs.
- `value(x, constants, table, scratch)` is the objective at one point, and names its arrays as
  suits it. It is compiled when first used, and cannot allocate: `scratch` has `SCRATCH` numbers
  of any content. It returns NaN where the model fails.

If the problem really has constraints, residuals, integers or noise, the class lists them as
`real`, and `value` goes through the routines of `notes`.

Defining the class in a module that `catalog.FIELDS` lists adds it to the suite.
"""

import re
from dataclasses import dataclass
from typing import Any, ClassVar, Literal

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from affela_assets.core.records import Floats, Kind

SCRATCH = 512

# Kinks are jumps in the slope and steps are jumps in the value. A family with no trait but
# "penalty" is smooth.
Trait = Literal["kinks", "steps", "failures", "noise", "penalty"]


@dataclass(frozen=True)
class Instance:
    """One problem of a family. A scalar bound holds for every variable.

    A variable that really is a whole multiple of something has that as its `step`.
    """

    lower: ArrayLike
    upper: ArrayLike
    constants: ArrayLike = ()
    table: ArrayLike = ((),)
    x_opt: ArrayLike | None = None
    f_opt: float | None = None
    step: ArrayLike = 0


class Family:
    """The base of all families. A family's name is that of its class, in snake case."""

    name: ClassVar[str]
    dimensions: ClassVar[tuple[int, ...]]
    traits: ClassVar[tuple[Trait, ...]] = ()
    real: ClassVar[tuple[Kind, ...]] = ()

    def __init_subclass__(cls) -> None:
        cls.name = re.sub(r"(?<!^)(?=[A-Z])", "_", cls.__name__).lower()

    @staticmethod
    def draw(rng: Generator, d: int, /) -> Instance:
        raise NotImplementedError

    @staticmethod
    def value(x: Floats, constants: Floats, table: Floats, scratch: Floats, /) -> float:
        raise NotImplementedError


def vary(rng: Generator, typical: ArrayLike, spread: float) -> Any:
    """Each typical value, times its own factor between exp(−spread) and exp(spread)."""
    return np.asarray(typical) * np.exp(rng.uniform(-spread, spread, np.shape(typical)))


def noisy(rng: Generator, exact: ArrayLike, deviation: ArrayLike) -> Floats:
    """Measurements of `exact`, with normal errors."""
    return np.asarray(exact) + np.asarray(deviation) * rng.standard_normal(np.shape(exact))


def columns(*arrays: Any) -> Floats:
    return np.column_stack(arrays)
