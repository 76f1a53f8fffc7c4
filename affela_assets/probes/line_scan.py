"""How a function rises and falls along a line through the box."""

import math

import numpy as np

from affela_assets.core.records import Floats
from affela_assets.probes.recording import RecordedProblem, log_ratio

LINE_SCAN = ("turns", "uphill", "roughness")


def line_scan(f: RecordedProblem, start: Floats, end: Floats, points: int) -> dict[str, float]:
    """The features in `LINE_SCAN`, from even steps towards `end`, which is not evaluated."""
    y = f(np.linspace(start, end, points + 1)[:-1])
    if len(rises := np.diff(y[np.isfinite(y)])) < 2:
        return dict.fromkeys(LINE_SCAN, math.nan)
    return {
        "turns": float(np.mean(np.sign(rises[1:]) * np.sign(rises[:-1]) < 0)),
        "uphill": float(np.mean(rises > 0)),
        "roughness": log_ratio(np.median(abs(np.diff(rises))), np.median(abs(rises))),
    }
