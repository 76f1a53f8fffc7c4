"""Components in plain NumPy, which need no compiling, and some that misbehave on request."""

import os
import signal
import time
from pathlib import Path

import numpy as np

from affela_assets.core.records import ProblemSpec


class Bowl:
    def __init__(self, dim, number, f_opt):
        self.dim, self.power, self.f_opt = dim, 0.5 + number % 12 / 4, f_opt
        self.lower, self.upper = np.full(dim, -1.0), np.full(dim, 2.0)
        self.x_opt = np.full(dim, number % 4 - 1.0)

    def __call__(self, X):
        return (np.abs(X - self.x_opt) ** self.power).sum(axis=1)


class Bowls:
    listing = ("count",)

    def __init__(self, count: int = 12, prefix: str = "bowl", f_opt: float | None = 0.0):
        self.count, self.prefix, self.f_opt = count, prefix, f_opt

    def specs(self, dim):
        return [ProblemSpec(f"{self.prefix}{i}_d{dim}", dim, i) for i in range(1, self.count + 1)]

    def build(self, spec):
        return Bowl(spec.dim, spec.function_1, self.f_opt)


class Void(Bowl):
    """It claims an optimum of 0, somewhere, and is `offset` everywhere."""

    def __init__(self, dim, offset):
        super().__init__(dim, 1, 0.0)
        self.x_opt, self.offset = None, offset

    def __call__(self, X):
        return np.full(len(X), self.offset)


class Voids(Bowls):
    def __init__(self, offset: float = np.nan):
        super().__init__()
        self.offset = offset

    def build(self, spec):
        return Void(spec.dim, self.offset)


class Moments:
    """While the file that $AFFELA_TEST_TRAP names exists, does what it says: raise, die or wait."""

    def __init__(self, labels: tuple[str, str] = ("mean", "spread"), blank: bool = False):
        self.labels, self.blank = labels, blank

    def names(self):
        return self.labels

    def compute(self, batch):
        _spring(Path(os.environ.get("AFFELA_TEST_TRAP", "no trap")))
        values = np.column_stack([batch.Y.mean(axis=1), batch.Y.std(axis=1)])
        return values * np.nan if self.blank else values


def _spring(trap):
    try:
        order = trap.read_text()
        if order == "die":
            trap.rename(trap.with_suffix(".sprung"))
    except FileNotFoundError:
        return
    trap.with_suffix(".sprung").touch()
    if order == "die":
        os.kill(os.getpid(), signal.SIGKILL)
    if order == "raise":
        raise ZeroDivisionError("out of luck")
    while trap.exists():
        time.sleep(0.05)


class Climber:
    def __init__(self, step: float = 0.3):
        self.step = step

    def start(self, lower, upper, rng):
        self.rng, self.x, self.y = rng, rng.uniform(lower, upper), np.inf

    def ask(self):
        return self.x + self.step * self.rng.standard_normal((10, len(self.x)))

    def tell(self, X, y):
        if y.min() < self.y:
            self.x, self.y = X[y.argmin()], y.min()
