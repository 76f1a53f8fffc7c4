"""MA-BBOB mixtures with given weights: their shares, names and families."""

from collections.abc import Mapping, Sequence
from hashlib import sha256
from math import fsum, isfinite
from typing import Annotated, Any

from pydantic import BeforeValidator

from affela_assets.core.errors import InputError
from affela_assets.problems.identity import checked

FUNCTIONS = 24


def _listed(given: Any) -> Any:
    if isinstance(given, Mapping):
        by_number = {checked("function", _number(name)): value for name, value in given.items()}
        if len(by_number) < len(given):
            raise InputError("a mixture names a function twice")
        return [by_number.get(function, 0) for function in range(1, FUNCTIONS + 1)]
    if isinstance(given, str) or not hasattr(given, "__len__") or len(given) != FUNCTIONS:
        raise InputError("a mixture is a mapping such as {1: 0.3, 8: 0.7}, or 24 weights")
    return given


def _number(name: object) -> object:
    """8, "8" and "f8" are the same function."""
    digits = str(name).removeprefix("f")
    return int(digits) if digits.isdecimal() else name


Weights = Annotated[tuple[float, ...], BeforeValidator(_listed)]


def shares(weights: Mapping[int, float] | Sequence[float]) -> tuple[float, ...]:
    """The 24 weights, scaled to a sum of 1."""
    listed = [float(weight) + 0.0 for weight in _listed(weights)]
    if not (min(listed) >= 0 and isfinite(sum(listed)) and any(listed)):
        raise InputError("weights: none may be negative or infinite, and one must be above 0")
    return tuple(weight / fsum(listed) for weight in listed)


def mixture_name(mixed: Sequence[float]) -> str:
    """The same for the same shares in any study, since runs are seeded by a problem's id."""
    return "ma_w" + sha256(" ".join(f"{share:.12g}" for share in mixed).encode()).hexdigest()[:10]


def mixture_family(mixed: Sequence[float]) -> str:
    """The functions that have any weight, as for `bbob` and `affine`, whose relatives these are."""
    return "_".join(f"f{index + 1}" for index, share in enumerate(mixed) if share)
