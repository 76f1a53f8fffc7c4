"""The progress of a run: a bar on a terminal, a line now and then in a log."""

import time
from collections import Counter
from collections.abc import Mapping, Sequence
from statistics import fmean, median_low

from rich import progress

from affela_assets.cli.output import RUN_OVERHEAD_SECONDS, duration, notes
from affela_assets.defs.launch import Outcome
from affela_assets.warehouse.partitions import Key

_LOG_SECONDS = 10


class RunProgress:
    """The time left takes an asset's partitions to cost what its finished ones have.

    An asset that has not started is taken to be like those of its kind, or else like the
    average partition.
    """

    def __init__(self, pending: Sequence[Key], workers: int) -> None:
        self._left = Counter(key.asset for key in pending)
        self._kinds = {key.asset: key.kind for key in pending}
        self._seconds: dict[str, list[float]] = {}
        self._total, self._workers, self._logged = len(pending), workers, time.monotonic()
        self.bar = progress.Progress(
            progress.BarColumn(),
            progress.MofNCompleteColumn(),
            progress.TimeElapsedColumn(),
            progress.TextColumn("{task.description}", markup=False),
            console=notes,
            transient=True,
            disable=not notes.is_terminal,
        )
        self._estimate = "starting"
        self._task = self.bar.add_task(self._estimate, total=self._total)

    def finished(self, key: Key, outcome: Outcome) -> None:
        self._left[key.asset] -= 1
        if outcome.error:
            notes.print(f"{key} failed: {outcome.error}")
            return
        self._seconds.setdefault(key.asset, []).append(outcome.seconds or 0.0)
        self._estimate = f"about {duration(self._seconds_left())} left"
        self.bar.update(self._task, advance=1, description=self._estimate)

    def running(self, seconds: Mapping[Key, float]) -> None:
        """Names the partition that has run longest, so that a hang can be found."""
        key = max(seconds, key=seconds.__getitem__)
        status = f"{self._estimate}; longest running: {key}, for {duration(seconds[key])}"
        self.bar.update(self._task, description=status)
        if not notes.is_terminal and time.monotonic() - self._logged >= _LOG_SECONDS:
            self._logged = time.monotonic()
            notes.print(f"{self._total - self._left.total()}/{self._total} partitions, {status}")

    def _seconds_left(self) -> float:
        # The lower median, since a worker's first partition includes compiling.
        typical = {asset: median_low(times) for asset, times in self._seconds.items()}
        usual = fmean(typical.values(), [len(times) for times in self._seconds.values()])
        work = 0.0
        for asset, count in self._left.items():
            alike = [s for other, s in typical.items() if self._kinds[other] == self._kinds[asset]]
            each = typical.get(asset, fmean(alike or [usual]))
            work += count * (each + RUN_OVERHEAD_SECONDS)
        return work / self._workers
