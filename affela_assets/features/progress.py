"""Lines on standard error while a large sample is worked on."""

import sys
import time

QUIET_SECONDS = 3.0


class Progress:
    """Says nothing at first, and then where the work stands every `QUIET_SECONDS`."""

    def __init__(self, groups: list[str]) -> None:
        self._groups, self._current = groups, 0
        self._started = self._spoke = time.monotonic()

    def begin(self, group: int) -> None:
        self._current = group
        self(0.0)

    def __call__(self, share: float) -> None:
        """`share` is of the current pass over the points. A group may make several passes."""
        if (now := time.monotonic()) - self._spoke >= QUIET_SECONDS:
            self._spoke, name = now, self._groups[self._current]
            place = f" (group {self._current + 1} of {len(self._groups)})" * (len(self._groups) > 1)
            line = f"features, after {now - self._started:.0f} s: {name}{place}"
            print(f"{line}, {share:.0%} of a pass", file=sys.stderr, flush=True)
