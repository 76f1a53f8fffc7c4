"""The compiled optimisers beside pymoo on ioh, and the compiled functions beside ioh's."""

from functools import partial

import ioh
import numpy as np

from affela_assets import affine, bbob, optimize
from affela_assets_tests.benchmarks.timing import cpu_seconds, show

FUNCTIONS = range(1, 25)
NATIVE_SEEDS = 30  # As many as paper 2 gives a problem.
PAPER_1 = {"dim": 10, "population": 100, "generations": 50}
PAPER_2 = {"dim": 5, "population": 20, "evaluations": 10_000}


def pairs(dim):
    """Twelve problems that hold all 24 functions."""
    return [affine(f, f + 12, alpha=0.5, instance=1, dim=dim) for f in range(1, 13)]


def timed_runs(problem, algorithm, engine, seeds, options):
    """CPU seconds and evaluations of one run, as means over the seeds."""
    results = []

    def work():
        results.append(optimize(problem, algorithm, engine=engine, seeds=range(seeds), **options))

    seconds = cpu_seconds(work, repeats=3 if engine == "native" else 1)
    return seconds / seeds, results[0].evaluations.mean()


def portfolio(algorithms, dim, **options):
    problems, measured = pairs(dim), {}
    for algorithm in algorithms:
        optimize(problems[0], algorithm, generations=2, engine="pymoo")  # Imports are not timed.
        measured[algorithm] = np.mean(
            [
                [
                    *timed_runs(problem, algorithm, "native", NATIVE_SEEDS, options),
                    *timed_runs(problem, algorithm, "pymoo", 1, options),
                ]
                for problem in problems
            ],
            axis=0,
        )
    measured["all"] = sum(measured.values())
    for name, (ours, our_count, theirs, their_count) in measured.items():
        each = ours / our_count, theirs / their_count
        times = f"{1e3 * ours:.2f}", f"{1e3 * theirs:,.0f}", f"{theirs / ours:.0f}×"
        yield name, *times, f"{1e9 * each[0]:.0f}", f"{each[1] / each[0]:.0f}×"


def functions():
    X = np.random.default_rng(0).uniform(-5, 5, (500, 5))
    rows = X.tolist()  # ioh is quickest on lists, and making them is not counted.
    ours, theirs = np.array(
        [
            [
                cpu_seconds(partial(bbob(f, instance=1, dim=5), X), repeats=200),
                cpu_seconds(partial(ioh.problem.BBOB.create(f, 1, 5), rows), repeats=30),
            ]
            for f in FUNCTIONS
        ]
    ).T * (1e9 / len(X))
    ratios = theirs / ours
    means = f"{ours.mean():.0f}", f"{theirs.mean():.0f}", f"{theirs.mean() / ours.mean():.1f}×"
    show(
        "The 24 functions, batches of 500, d=5 (target 6×)",
        ("affela, ns a point", "ioh, ns a point", "Speed-up of the mean", "Least", "Most"),
        [(*means, f"{ratios.min():.1f}×", f"{ratios.max():.1f}×")],
    )


def main():
    header = ("Algorithm", "affela, ms a run", "pymoo, ms a run", "Speed-up")
    header += ("affela, ns an evaluation", "Speed-up per evaluation")
    show(
        "d=5, population 20, 10,000 evaluations (target 300× in all, 100× each)",
        header,
        portfolio(("ga", "de", "pso", "es", "cmaes"), **PAPER_2),
    )
    title = "d=10, population 100, 50 generations (target 100×)"
    show(title, header, portfolio(("ga", "de", "pso", "es"), **PAPER_1))
    functions()


if __name__ == "__main__":
    main()
