"""What an evaluation of each applied family and each outside suite costs."""

from functools import partial

import numpy as np

from affela_assets.core import registry
from affela_assets.problems.applied.catalog import families
from affela_assets_tests.benchmarks.timing import cpu_seconds, show


def microseconds(suite, points):
    """For each of the suite's problems, at uniform points."""
    times = []
    for dim in suite.dimensions():
        for problem in map(suite.build, suite.specs(dim)):
            X = np.random.default_rng(0).uniform(problem.lower, problem.upper, (points, dim))
            problem(X[0])
            times.append(1e6 * cpu_seconds(partial(problem, X), repeats=2) / points)
    return np.array(times)


def row(name, times):
    return name, len(times), *(f"{t:,.1f}" for t in np.percentile(times, [0, 50, 100]))


def main():
    times = {
        name: microseconds(
            registry.build("suite", "applied", {"families": [name], "part": "all"}), 2000
        )
        for name in families()
    }
    header = ("Problems", "Least", "Median", "Most")
    show("µs an evaluation", ("Family", *header), [row(*item) for item in times.items()])
    rows = [row("applied", np.concatenate(list(times.values())))]
    for kind, points in (("cec2011", 100), ("cec2022", 100), ("gtop", 100), ("cutest", 2)):
        rows.append(row(kind, microseconds(registry.build("suite", kind), points)))
    show("µs an evaluation", ("Suite", *header), rows)


if __name__ == "__main__":
    main()
