"""Compiling the solver, with a message and on two cores if they are idle."""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from numba.core import event

# The kernels that this process needs last. It compiles any that are not in the cache by then.
_AHEAD = """
import sys; sys.path.insert(0, sys.argv[1])
from affela_assets.optimizers.stepwise import state
from affela_assets.solver import scheduler
state.address_of_step(scheduler.advance_search), state.address_of_step(scheduler.begin_search)"""


def _idle_cores() -> float:
    """Two processes repeat some work, so on a busy machine one is faster."""
    return (os.cpu_count() or 1) - (os.getloadavg()[0] if hasattr(os, "getloadavg") else 0)


class _FirstCompile(event.Listener):
    started = False
    second: subprocess.Popen[bytes] | None = None

    def on_start(self, event: Any) -> None:
        if self.started:
            return
        self.started = True
        print("affela: compiling the solver, which is done only once", file=sys.stderr)
        if _idle_cores() > 1 and sys.executable and not hasattr(sys, "frozen"):
            command = [sys.executable, "-P", "-c", _AHEAD, str(Path(__file__).parents[2])]
            with suppress(OSError):
                null = subprocess.DEVNULL
                self.second = subprocess.Popen(command, stdin=null, stdout=null, stderr=null)

    def on_end(self, event: Any) -> None:
        pass


@contextmanager
def compiling() -> Iterator[None]:
    """Does nothing if all that is called within is in the cache."""
    listener = _FirstCompile()
    try:
        with event.install_listener("numba:compile", listener):
            yield
    finally:
        if listener.second:
            listener.second.kill()
            listener.second.wait()
