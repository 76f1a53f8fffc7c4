"""The unit of a plan."""

import os
import time
from collections.abc import Callable
from typing import NamedTuple


class Cost(NamedTuple):
    """Computing time on one core, and the size of the partition files."""

    seconds: float
    size: float

    def scaled(self, factor: float) -> "Cost":
        return Cost(self.seconds * factor, self.size * factor)


def cpu_clock() -> float:
    """With ended child processes. The wall clock would suffer from a run beside the plan."""
    spent = os.times()
    return time.process_time() + spent.children_user + spent.children_system


def seconds_of(work: Callable[[], object]) -> float:
    """CPU time of a call. A short one is repeated, which also leaves out loading and compiling."""
    times: list[float] = []
    while len(times) < 2 or (sum(times) < 0.05 and len(times) < 10):
        start = cpu_clock()
        work()
        times.append(cpu_clock() - start)
    return min(times)
