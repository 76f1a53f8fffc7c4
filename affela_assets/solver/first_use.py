"""The solver's first use after installing, in which each method is compiled as it is needed."""

import subprocess
import sys
import threading
from collections.abc import Callable
from typing import Any

from numba import float64, int64
from numba.core import event

from affela_assets.optimizers.stepwise.bfgs import BFGS
from affela_assets.optimizers.stepwise.bipop_cmaes import BipopCMAES
from affela_assets.optimizers.stepwise.lshade import LSHADE
from affela_assets.optimizers.stepwise.nelder_mead import NelderMead
from affela_assets.solver.table import exchange

_SLOW_SECONDS = 0.5  # For the first sample.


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


def compile_ahead(is_sampling: Callable[[], bool]) -> None:
    """If the first sample is slow to evaluate, another process compiles the methods meanwhile."""
    if exchange.signatures:  # type: ignore[attr-defined]
        return
    event.register("numba:compile", notice := _Notice())
    exchange.compile((*[float64[::1]] * 3, int64))  # type: ignore[attr-defined]
    if notice.is_given:
        timer = threading.Timer(_SLOW_SECONDS, _in_another_process, [is_sampling])
        timer.daemon = True
        timer.start()


def _in_another_process(is_wanted: Callable[[], bool]) -> None:
    silent: dict[str, Any] = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
    if is_wanted():
        subprocess.run([sys.executable, "-P", "-m", __name__], check=False, **silent)


def compile_methods() -> None:
    for method in (BFGS, BipopCMAES, NelderMead, LSHADE):
        method().allocate(1)


if __name__ == "__main__":
    compile_methods()
