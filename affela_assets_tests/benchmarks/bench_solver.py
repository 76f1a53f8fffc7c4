"""What `minimize` itself costs: per evaluation, to start, and to compile."""

import os
import subprocess
import sys
import tempfile
import time

import numpy as np
from scipy import optimize

from affela_assets import minimize
from affela_assets_tests.benchmarks.timing import cpu_seconds, show

CENTRE = np.linspace(-0.9, 0.8, 10)
BOX, BUDGET = [(-1, 1)] * 10, 10_000
FUNCTIONS = {
    "smooth": lambda x: float(np.square(np.cumsum(x - CENTRE)).sum()),
    "kinks": lambda x: float(abs(np.cumsum(x - CENTRE)).max()),
    "rugged": lambda x: float((np.square(x - CENTRE) - 0.4 * np.cos(30 * (x - CENTRE))).sum()),
}
FIRST_EVALUATION = """
import os
from affela_assets import minimize
minimize(lambda x: os._exit(0), [(0, 1)] * 10)"""


def own_microseconds(f):
    """The same search twice. In the timed one, the function only hands back the first's values."""
    y = minimize(f, BOX, BUDGET).y.tolist()

    def replay():
        values = iter(y)
        minimize(lambda x: next(values), BOX, BUDGET)

    return cpu_seconds(replay, 7) / BUDGET * 1e6


def peer_microseconds(f):
    calls = []

    def run():
        calls[:] = [optimize.dual_annealing(f, BOX, maxfun=BUDGET // 4, rng=0).nfev]

    bare = cpu_seconds(lambda: [f(CENTRE) for _ in range(BUDGET)], 3) / BUDGET
    return (cpu_seconds(run, 3) / calls[0] - bare) * 1e6


def seconds_to_start(**environment):
    start = time.perf_counter()
    subprocess.run(
        [sys.executable, "-c", FIRST_EVALUATION], env=os.environ | environment, check=True
    )
    return time.perf_counter() - start


if __name__ == "__main__":
    rows = [
        [name, f"{own_microseconds(f):.1f}", f"{peer_microseconds(f):.1f}"]
        for name, f in FUNCTIONS.items()
    ]
    show("Own µs an evaluation at d = 10", ["Function", "minimize", "dual_annealing"], rows)
    with tempfile.TemporaryDirectory() as empty:
        cold = seconds_to_start(NUMBA_CACHE_DIR=empty)
    warm = min(seconds_to_start() for _ in range(3))
    rows = [["compiled", f"{warm:.2f}"], ["first use", f"{cold:.1f}"]]
    show("Elapsed seconds from a new process to the first evaluation", ["", "Seconds"], rows)
