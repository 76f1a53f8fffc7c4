"""Each peer's time per evaluation in affela, beside the same calls of it on ioh's bare function."""

import time
from types import SimpleNamespace

import ioh
import numpy as np

from affela_assets import bbob
from affela_assets.core.records import Budget
from affela_assets.optimizers.api import make_optimizer
from affela_assets_tests.benchmarks.timing import show
from affela_assets_tests.optimizers.test_libraries import PEERS

DIM, EVALUATIONS = 10, 10_000


class Bare:
    """The least that a library needs: ioh's f15 on the unit cube, and an end to the run."""

    def __init__(self):
        self.dim, self.function, budget = DIM, ioh.get_problem(15, 1, DIM), Budget((EVALUATIONS,))
        self.host = SimpleNamespace(budget=budget, evaluations=0, end_generation=lambda: None)

    def __call__(self, x, count=1):
        if self.host.evaluations >= EVALUATIONS:
            raise TimeoutError
        self.host.evaluations += count
        return self.function(10 * np.asarray(x) - 5)

    def batch(self, X):
        return self(X, len(X)).tolist()


def bare(optimizer):
    f, rng = Bare(), np.random.default_rng(0)
    while f.host.evaluations < EVALUATIONS:
        try:
            optimizer.minimize(f, rng)
        except Exception as error:
            if f.host.evaluations < EVALUATIONS and not isinstance(error, optimizer.breakdowns()):
                raise
    return f.host.evaluations


def hosted(optimizer):
    return optimizer.run(bbob(15, dim=DIM), Budget((EVALUATIONS,)), [0]).evaluations.sum()


def microseconds(run, optimizer):
    start = time.process_time()
    return 1e6 / run(optimizer) * (time.process_time() - start)


if __name__ == "__main__":
    rows = []
    for kind, method in PEERS:
        optimizer = make_optimizer(kind, {"method": method})
        times = [min(microseconds(run, optimizer) for _ in range(3)) for run in (hosted, bare)]
        rows.append([kind, method, *(f"{each:.1f}" for each in times)])
    show("µs an evaluation", ["Kind", "Method", "In affela", "On ioh, bare"], rows)
