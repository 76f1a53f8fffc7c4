"""Random numbers that a tree's node alone decides, whichever other branches have been grown."""

from typing import Any

import numpy as np

from affela_assets.core.lanes import inline


@inline
def first_state(key: int) -> np.uint64:
    state = np.uint64(key) * np.uint64(0x9E3779B97F4A7C15)
    return state ^ (state >> np.uint64(29))


@inline
def draw_below(state: np.uint64, count: int) -> tuple[np.uint64, Any]:
    """The generator's next state, and a whole number below `count`."""
    state = state * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    return state, (np.int64(state >> np.uint64(32)) * count) >> 32
