"""What exact hitting times add to a run: recording every improvement, and finding 51 targets."""

from functools import partial

import numpy as np

from affela_assets import bbob
from affela_assets.core.records import Budget
from affela_assets.measures.anytime import COCO_TARGETS, hitting_times
from affela_assets.optimizers.api import make_optimizer
from affela_assets.optimizers.catalog import CATALOG
from affela_assets_tests.benchmarks.timing import cpu_seconds, show

DIMENSIONS, PER_DIMENSION, SEEDS, REPEATS = (2, 5, 10), 1000, range(15), 7


def run(optimizer, problem, traced):
    traces = optimizer.run(problem, Budget((PER_DIMENSION * problem.dim,), False, traced), SEEDS)
    if traced:
        hitting_times(traces.improvements, len(SEEDS), COCO_TARGETS)


def overhead(algorithm, dim):
    """The two take turns on each function, so a busy spell slows both alike."""
    optimizer, totals = make_optimizer(algorithm, {}), np.zeros(2)
    for function in range(1, 25):
        both = [
            partial(run, optimizer, bbob(function, dim=dim), traced) for traced in (False, True)
        ]
        plain, traced = np.array([list(map(cpu_seconds, both)) for _ in range(REPEATS)]).T
        totals += np.median(plain) * np.array([1, np.median(traced / plain)])
    return f"{totals[1] / totals[0] - 1:+.0%}"


if __name__ == "__main__":
    show(
        f"BBOB, {PER_DIMENSION}d evaluations, {len(SEEDS)} seeds (target: 10% at most)",
        ("Algorithm", *(f"d = {dim}" for dim in DIMENSIONS)),
        [(name, *(overhead(name, dim) for dim in DIMENSIONS)) for name in CATALOG["optimizer"]],
    )
