"""What identifies a problem: the ranges of its numbers, its id and its family."""

from collections.abc import Iterable
from numbers import Integral
from typing import Annotated

from pydantic import Field

from affela_assets.core.errors import InputError

# Beyond these instances the generator's seeds overflow; beyond 40 dimensions f13 changes its form.
_RANGES = {"function": (1, 24), "instance": (1, 200_000), "dim": (2, 40)}

FunctionNumber = Annotated[int, Field(ge=1, le=_RANGES["function"][1])]
InstanceNumber = Annotated[int, Field(ge=1, le=_RANGES["instance"][1])]

FLOOR, CEILING, LOWEST_FLOOR = 1e-12, 1e12, 1e-100


def checked(what: str, value: object) -> int:
    """`value` as an integer, if it is a possible `function`, `instance` or `dim`."""
    low, high = _RANGES[what]
    if isinstance(value, bool) or not isinstance(value, Integral) or not low <= int(value) <= high:
        raise InputError(f"{what} must be a whole number from {low} to {high}, not {value!r}")
    return int(value)


def lacks_dimension(what: str, dim: int, dimensions: Iterable[int]) -> InputError:
    own = ", ".join(map(str, dimensions))
    return InputError(f"{what} has no problem in {dim} dimensions, only in {own}")


def bbob_family(first: int, second: int | None = None, alpha: float = 1.0) -> str:
    """The functions that have any weight, in ascending order: "f8", or "f3_f8" for a mixture."""
    weighted = {f for f, weight in ((first, alpha), (second, 1 - alpha)) if f and weight > 0}
    return "_".join(f"f{function}" for function in sorted(weighted))


def affine_id(first: int, second: int, alpha: float, instance: int, dim: int) -> str:
    return f"f{first}_f{second}_a{alpha!r}_i{instance}_d{dim}"


def bbob_id(function: int, instance: int, dim: int) -> str:
    return f"f{function}_i{instance}_d{dim}"


def ma_bbob_id(instance: int, dim: int, mixture: str = "ma") -> str:
    """`mixture` is the name of given weights, which replace the instance's own."""
    return f"{mixture}_i{instance}_d{dim}"
