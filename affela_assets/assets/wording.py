"""Numbers and names as the findings state them."""

import math
from collections.abc import Sequence


def number(value: float) -> str:
    """Three decimals, or what it takes to show two digits of a smaller value."""
    if abs(value) >= 1000:
        text = f"{value:,.0f}"
    else:
        text = f"{value:#.2g}" if 0 < abs(value) < 0.01 else f"{value + 0:.3f}"
    return text.replace("-", "−")


def estimate(value: float, low: float | None, high: float | None, level: float = 0.95) -> str:
    """Such as `0.420 (95% interval 0.310 to 0.530)`."""
    if low is None or high is None or math.isnan(low + high):
        return f"{number(value)} (too few cases for an interval)"
    return f"{number(value)} ({level:.0%} interval {number(low)} to {number(high)})"


def listing(names: Sequence[object], most: int = 4) -> str:
    """Such as `a, b and c`, or `a, b, c and 7 more`."""
    words = [str(name) for name in names]
    if len(words) > most:
        words[most - 1 :] = [f"{len(words) - most + 1} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def in_dimension(dim: int) -> str:
    """`d = 5`. Pooled dimensions are stored as 0."""
    return f"d = {dim}" if dim else "all dimensions"
