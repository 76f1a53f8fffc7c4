"""What a job will cost, and the means to measure that."""

import os
import time
from collections.abc import Callable, Hashable
from typing import Any, NamedTuple, TypeVar

from affela_assets.warehouse.folder import DataFolder

T = TypeVar("T")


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


class Planner:
    """What jobs share while they work out their costs: the `pipeline`, and a folder to try in."""

    def __init__(self, pipeline: Any, scratch: DataFolder) -> None:
        self.pipeline, self.scratch = pipeline, scratch
        self._kept: dict[Hashable, Any] = {}

    def once(self, key: Hashable, make: Callable[[], T]) -> T:
        """What `make` gives, made once in a plan."""
        if key not in self._kept:
            self._kept[key] = make()
        return self._kept[key]

    def seconds(self, shape: Hashable, work: Callable[[], object]) -> float:
        """CPU time of `work`. Work of one `shape` is timed once."""
        return self.once(("seconds", shape), lambda: seconds_of(work))
