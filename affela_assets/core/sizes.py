"""Sizes that may be given per dimension: `500`, or `10d` for ten times the dimension."""

import re
from numbers import Integral

from affela_assets.core.errors import InputError


def parse_size(value: object, most: int) -> int | str:
    """`value` as a whole number or as text such as `10d`, if its number is from 1 to `most`."""
    text = str(value) if isinstance(value, str | Integral) else ""
    found = re.fullmatch(r"([0-9]{1,18})(d?)", text)
    if not found or not 1 <= int(found[1]) <= most:
        raise InputError(
            f"must be a whole number from 1 to {most:,}, or a number per dimension such as '10d', "
            f"not {value!r}"
        )
    return f"{int(found[1])}d" if found[2] else int(found[1])


def size_at(size: int | str, dim: int) -> int:
    """A parsed size, in this dimension."""
    return int(size.removesuffix("d")) * dim if isinstance(size, str) else size
