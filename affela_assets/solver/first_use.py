"""The solver's first use after installing, in which each method is compiled as it is needed."""

import math
import subprocess
import sys
import threading
from contextlib import suppress
from typing import Any

import numpy as np
from numba import float64, int64
from numba.core import event

from affela_assets.core.jit import is_cached
from affela_assets.core.records import Floats
from affela_assets.optimizers.stepwise.bfgs import BFGS
from affela_assets.optimizers.stepwise.bipop_cmaes import BipopCMAES
from affela_assets.optimizers.stepwise.lshade import LSHADE
from affela_assets.optimizers.stepwise.nelder_mead import NelderMead
from affela_assets.solver.scheduler import Scheduler
from affela_assets.solver.table import PENDING, Table, exchange

_SLOW_SECONDS = 0.5  # For the first sample.
_SIGNATURE = (*[float64[::1]] * 3, int64)


class _Notice(event.Listener):
    is_given = False

    def on_start(self, event: Any) -> None:
        module = event.data["dispatcher"].py_func.__module__
        if not self.is_given and module.startswith(
            (__package__, BFGS.__module__.rpartition(".")[0])
        ):
            self.is_given = True
            print("affela: compiling the solver, which is done only once", file=sys.stderr)

    def on_end(self, event: Any) -> None:
        pass


def compile_ahead(scheduler: Scheduler) -> None:
    """The first sample is drawn uncompiled. If f is slow, another process compiles meanwhile."""
    if exchange.signatures:  # type: ignore[attr-defined]
        return
    event.register("numba:compile", _Notice())
    if not is_cached(exchange, _SIGNATURE):
        scheduler.exchange = _interpreted_at_first
        timer = threading.Timer(_SLOW_SECONDS, _in_another_process, [scheduler])
        timer.daemon = True
        timer.start()


def _interpreted_at_first(turn: Floats, method: Floats, table: Floats, most: int) -> int:
    if not Table(table).count:
        # Where Python refuses a number that is too large, the compiled code takes over.
        with np.errstate(all="ignore"), suppress(OverflowError):
            return exchange.py_func(turn, method, table, most)  # type: ignore[attr-defined]
    return exchange(turn, method, table, most)


def _in_another_process(scheduler: Scheduler) -> None:
    silent: dict[str, Any] = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
    table = scheduler.evaluations
    is_evaluating = (table.status[: table.table.count] == PENDING).any()
    if is_evaluating and scheduler.known.typical == -math.inf:  # The first sample is not done.
        subprocess.run([sys.executable, "-P", "-m", __name__], check=False, **silent)


def compile_methods() -> None:
    exchange.compile(_SIGNATURE)  # type: ignore[attr-defined]
    for method in (BFGS, BipopCMAES, NelderMead, LSHADE):
        method().allocate(1)


if __name__ == "__main__":
    compile_methods()
