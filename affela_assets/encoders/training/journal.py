"""A training run's progress: shown as it goes, and saved so that a killed run carries on."""

import sys
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch

from affela_assets.core.errors import AffelaError

SAVE_SECONDS = 30.0
_BARS = "▁▂▃▄▅▆▇█"


class Journal:
    """The loss curve and the CPU time so far, kept in `folder` with the state of `parts`.

    `parts` have `state_dict` and `load_state_dict`. `curve` has a row for each finished step.
    The folder must serve one recipe alone.
    """

    def __init__(self, folder: Path, title: str, steps: int, parts: Mapping[str, Any]) -> None:
        self.path, self.title, self.steps, self.parts = folder / "training.pt", title, steps, parts
        self.curve: list[dict[str, float]] = []
        self._started, self._saved = time.process_time(), time.monotonic()
        folder.mkdir(parents=True, exist_ok=True)
        if self.path.exists():
            saved = torch.load(self.path, map_location="cpu", weights_only=True)
            for name, part in parts.items():
                part.load_state_dict(saved[name])
            self.curve = saved["curve"]
            self._started -= saved["seconds"]
            print(f"{title}: resuming after step {len(self.curve)}", file=sys.stderr)

    @property
    def seconds(self) -> float:
        return time.process_time() - self._started

    def record(self, **figures: float) -> None:
        """Finish a step; `figures` include `loss`. Now and then, save and show the curve."""
        if not np.isfinite(list(figures.values())).all():
            raise AffelaError(
                f"{self.title}: the loss is not finite at step {len(self.curve) + 1}; "
                "lower learning_rate"
            )
        self.curve.append(figures)
        if time.monotonic() - self._saved >= SAVE_SECONDS or len(self.curve) == 1:
            self.save()

    def save(self) -> None:
        state = {name: part.state_dict() for name, part in self.parts.items()}
        draft = self.path.with_suffix(".draft")
        torch.save({**state, "curve": self.curve, "seconds": self.seconds}, draft)
        draft.replace(self.path)
        self._saved = time.monotonic()
        self._show()

    def _show(self) -> None:
        losses = binned([row["loss"] for row in self.curve], 30)
        print(
            f"{self.title}: step {len(self.curve)}/{self.steps}, {self.seconds / 60:.1f} CPU min, "
            f"loss {losses[0]:.3f} {sparkline(losses)} {losses[-1]:.3f}",
            file=sys.stderr,
            flush=True,
        )


def binned(values: Sequence[float], bins: int) -> list[float]:
    """Means over at most `bins` consecutive runs."""
    return [float(part.mean()) for part in np.array_split(values, min(bins, len(values)))]


def sparkline(values: Sequence[float]) -> str:
    edges = np.linspace(min(values), max(values), len(_BARS) + 1)[1:-1]
    return "".join(_BARS[level] for level in np.searchsorted(edges, values))
