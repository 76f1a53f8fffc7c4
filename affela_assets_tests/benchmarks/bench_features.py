"""Classical features beside pflacco and orivex: single samples, batches, growth and start-up."""

import subprocess
import sys
from functools import partial
from statistics import median

import numpy as np
import orivex
from threadpoolctl import threadpool_limits

from affela_assets import affine, ela
from affela_assets.core.records import SampleBatch
from affela_assets.features import pflacco_runner
from affela_assets.features.engine import Request
from affela_assets.features.feature_set import Ela
from affela_assets.features.names import CELL_GROUPS, NAMES, flatten, select
from affela_assets.problems.sampling import design
from affela_assets_tests.benchmarks.timing import cpu_seconds, show
from affela_assets_tests.features.samples import rugged

ALL = list(NAMES["pflacco"])
NON_CELL = [group for group in ALL if group not in CELL_GROUPS]
PAPER_1 = ("basic", *NON_CELL)
SAMPLES = 3

# Not `ru_maxrss`, which starts at the parent's.
FRESH_PROCESS = """
import sys, time
import numpy as np
from affela_assets import ela
X = np.random.default_rng(0).uniform(-5, 5, (int(sys.argv[1]), int(sys.argv[2])))
ela(X, np.sin(X).sum(axis=1))
peak = open("/proc/self/status").read().split("VmHWM:")[1].split()[0]
print(time.process_time(), int(peak) / 1000)
"""


def values(X, k):
    return affine(k % 24 + 1, 7 * k % 23 + 1, alpha=0.4, instance=1, dim=X.shape[1])(X)


def sample(n, dim, k):
    X = design("lhs", n, dim, k + 1) * 10 - 5
    return X, values(X, k)


def ours(X, dialect, groups, blocks=3):
    """The median of 30 calls, each on a new sample of this shape."""
    samples = [sample(*X.shape, k) for k in range(SAMPLES, SAMPLES + 30)]
    return median(cpu_seconds(partial(ela, *s, dialect, groups, -5, 5, blocks)) for s in samples)


def pflacco_seconds(X, y, groups):
    """The quicker of two runs in one process; starting it is not counted."""
    request = Request(X, np.array([y, y]), "none", -5, 5, 3, 0)
    batch, seconds = pflacco_runner.run(request, select("pflacco", groups))
    assert not any("raised" in reason for reason in batch.reasons.values()), batch.reasons
    return min(sum(groups.values()) for groups in seconds)


def orivex_seconds(X, y, names):
    def work():
        box = {"lower": [-5.0] * X.shape[1], "upper": [5.0] * X.shape[1]}
        orivex.compute(orivex.LandscapeSample(X, y, **box), names, y_normalization=None)

    return cpu_seconds(work, repeats=2)


def against_peers():
    shared = sorted({f.name for f in orivex.list_features()} & set(flatten(NAMES["pflacco"])))
    their_groups = {name.partition(".")[0] for name in shared}
    rows = []
    for work, dim, groups, peer, theirs, asked, target in (
        ("11 groups", 5, ALL, "pflacco", pflacco_seconds, ALL, 1500),
        ("7 non-cell groups", 10, NON_CELL, "pflacco", pflacco_seconds, NON_CELL, 600),
        (f"{len(shared)} shared features", 5, their_groups, "orivex", orivex_seconds, shared, 35),
    ):
        samples = [sample(500, dim, k) for k in range(SAMPLES)]
        # In turns, so that both meet the machine's quiet moments. pflacco's runs are long anyway.
        turns = range(1 if peer == "pflacco" else 20)
        pairs = []
        for X, y in samples:
            own, other = [ours(X, "pflacco", groups)], []
            for _ in turns:
                other.append(theirs(X, y, asked))
                own.append(ours(X, "pflacco", groups))
            pairs.append((min(own), min(other)))
        own, other = (1e3 * median(times) for times in zip(*pairs, strict=True))
        times = (f"{own:.2f}", peer, f"{other:,.1f}")
        rows.append((f"{work}, d={dim}", *times, f"{other / own:.0f}×", f"{target}×"))
    header = ("Work", "affela, ms", "Peer", "Peer, ms", "Speed-up", "Target")
    show("Single samples of 500 points", header, rows)


def batches():
    rows = []
    for work, n, dim, features in (
        ("paper 1's 77", 150, 3, Ela(groups=PAPER_1, blocks=1)),
        ("paper 1's 77", 500, 10, Ela(groups=PAPER_1, blocks=1)),
        ("pflacco's 81", 500, 5, Ela(dialect="pflacco", blocks=3)),
    ):
        X, _ = sample(n, dim, 0)
        alone = ours(X, features.dialect, features.groups, features.blocks)
        Y = np.array([values(X, k) for k in range(200)])
        batch = SampleBatch(X, Y, np.full(dim, -5.0), np.full(dim, 5.0))
        together = cpu_seconds(lambda f=features, b=batch: f.compute(b), repeats=2) / len(Y)
        rows.append((f"{work}, d={dim}, n={n}", f"{1e3 * alone:.2f}", f"{1e3 * together:.2f}"))
    show("Milliseconds a sample", ("Features", "Alone", "200 on one design"), rows)


def fresh_process(n, dim):
    """The CPU seconds and peak megabytes of a process that computes every flacco group."""
    command = [sys.executable, "-c", FRESH_PROCESS, str(n), str(dim)]
    return map(float, subprocess.check_output(command, text=True).split())


def growth():
    rows = []
    for n, dim in ((500, 5), (1250, 5), (2500, 5), (5000, 5), (5000, 40)):
        X, y = sample(n, dim, 0)
        warm = cpu_seconds(lambda X=X, y=y: ela(X, y), repeats=3 if dim == 5 else 1)
        first, peak = fresh_process(n, dim)
        rows.append((n, dim, f"{1e3 * warm:,.0f}", f"{first:.1f}", f"{peak:.0f}"))
    header = ("n", "d", "Warm, ms", "Fresh process, s", "Its peak memory, MB")
    show("Every flacco group", header, rows)


def largest():
    """Each group alone, so that what they share is counted in each."""
    X, y = rugged(50_000, 50)
    rows = [
        (name, f"{cpu_seconds(lambda groups=groups: ela(X, y, groups=groups)):.1f}")
        for name, groups in (("all", None), *((group, group) for group in NAMES["flacco"]))
    ]
    show("50,000 points at d = 50, flacco's dialect", ("Groups", "Seconds"), rows)
    print("A fresh process takes {:.1f} s and {:.0f} MB.".format(*fresh_process(*X.shape)))


def main():
    with threadpool_limits(1):
        ela(*sample(100, 2, 0))  # loads the kernels, and SciPy's BLAS for the next limit to see
        with threadpool_limits(1):
            against_peers()
            batches()
            growth()
            largest()


if __name__ == "__main__":
    main()
