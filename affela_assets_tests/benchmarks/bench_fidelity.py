"""Whether the native optimisers' results are distributed as those of pymoo on ioh.

pymoo's runs take most of the time; a folder named as the argument keeps them for a repeat. They
are spread thin, two to a problem, and each is ranked among many native runs.
"""

import sys
import tempfile
from itertools import product
from pathlib import Path

import numpy as np
from scipy.stats import rankdata

from affela_assets import affine, bbob, optimize
from affela_assets.optimizers.agreement import coarse, compare
from affela_assets_tests.benchmarks.timing import show

ALGORITHMS = ("ga", "de", "pso", "es", "cmaes")
DIMENSIONS = (2, 3, 5, 10)
BUDGETS = (100, 1000)  # Evaluations per dimension.
PYMOO_RUNS, NATIVE_RUNS = 2, 100
FLOOR = 1e-12

# One operator of each algorithm, set wrongly on purpose.
WRONG = {
    "ga": {"mutation_eta": 5},
    "de": {"CR": 0.5},
    "pso": {"adaptive": False},
    "es": {"offspring": 140},
    "cmaes": {"sigma": 0.02},
}


def problems(dim):
    """All 24 functions, and 24 pairs in which each is first once and second once."""
    functions = range(1, 25)
    pairs = [affine(f, (f + dim + 4) % 24 + 1, (f % 3 + 1) / 4, f % 5 + 1, dim) for f in functions]
    return [bbob(f, 1, dim) for f in functions] + pairs


def results(algorithm, dim, engine, runs, **options):
    """Best values `[problem, run, budget]`. No two runs of an algorithm share a start."""
    *early, last = (budget * dim for budget in BUDGETS)
    offset = 10**6 * (engine == "native")
    options |= {"population": 20, "evaluations": last, "checkpoints": early, "engine": engine}
    histories = [
        optimize(p, algorithm, seeds=offset + k * runs + np.arange(runs), **options).history
        for k, p in enumerate(problems(dim))
    ]
    return np.maximum(histories, FLOOR)


def reference(algorithm, dim, folder):
    path = folder / f"{algorithm}_{dim}.npy"
    if not path.exists():
        print(f"pymoo: {algorithm}, d = {dim}", file=sys.stderr)
        np.save(path, results(algorithm, dim, "pymoo", PYMOO_RUNS))
    return np.load(path)


def pooled(native, pymoo):
    """The agreement at one budget, over the problems of all the dimensions given."""
    runs = native.shape[-1], pymoo.shape[-1]
    return compare(native.reshape(-1, runs[0]), pymoo.reshape(-1, runs[1]))


def share_rows(native, pymoo):
    for (a, name), (b, budget) in product(enumerate(ALGORITHMS), enumerate(BUDGETS)):
        ours, theirs = native[a, ..., b], pymoo[a, ..., b]
        each = [pooled(*pair) for pair in zip(ours, theirs, strict=True)]
        whole = pooled(ours, theirs)
        shares = [f"{result.win_share:.3f}" for result in (*each, whole)]
        again = retest(name, budget) if whole.p_value < 0.05 else ""
        yield name, f"{budget}d", *shares, f"{whole.p_value:.2g}", again


def retest(name, budget):
    """The same comparison on fresh seeds, with three times the pymoo runs."""
    cases = [problem for dim in DIMENSIONS for problem in problems(dim)]

    def batch(engine, runs, offset):
        for k, p in enumerate(cases):
            seeds, evaluations = offset + k * runs + np.arange(runs), budget * p.dim
            run = optimize(
                p, name, population=20, evaluations=evaluations, seeds=seeds, engine=engine
            )
            yield np.maximum(run.best, FLOOR)

    native, pymoo = (
        batch("native", NATIVE_RUNS, 3 * 10**6),
        batch("pymoo", 3 * PYMOO_RUNS, 2 * 10**6),
    )
    found = compare(list(native), list(pymoo))
    return f"{found.win_share:.3f} ± {found.error:.3f} (p = {found.p_value:.2g})"


def rank_rows(native, pymoo):
    """Ranks are taken within a run, so a batch is one run of the portfolio on every problem."""
    for b, budget in enumerate(BUDGETS):
        ours, theirs = (
            rankdata(coarse(values[..., b]), axis=0).reshape(len(ALGORITHMS), -1, values.shape[-2])
            for values in (native, pymoo)
        )
        first, second = theirs[..., :1], theirs[..., 1:]
        across = np.mean([abs(ours - batch).mean(axis=(0, 2)) for batch in (first, second)], axis=0)
        within = abs(first - second).mean(axis=(0, 2))
        error = (across - within).std(ddof=1) / np.sqrt(len(within))
        for batch, ranks, gap in (
            ("pymoo, first", first, f"{within.mean():.3f}"),
            ("pymoo, second", second, f"{within.mean():.3f}"),
            ("native", ours, f"{across.mean():.3f} ± {error:.3f}"),
        ):
            yield f"{budget}d", batch, *(f"{rank:.2f}" for rank in ranks.mean(axis=(1, 2))), gap


def wrong_rows(pymoo):
    for a, (name, options) in enumerate(WRONG.items()):
        wrong = np.array([results(name, dim, "native", 20, **options) for dim in DIMENSIONS])
        verdicts = [pooled(wrong[..., b], pymoo[a, ..., b]) for b in range(len(BUDGETS))]
        yield name, options, *(f"{v.win_share:.3f} (p = {v.p_value:.1g})" for v in verdicts)


def main(folder=None):
    with tempfile.TemporaryDirectory() as temporary:
        kept = Path(folder or temporary)
        kept.mkdir(parents=True, exist_ok=True)
        pymoo = np.array([[reference(a, dim, kept) for dim in DIMENSIONS] for a in ALGORITHMS])
    native = np.array(
        [[results(a, dim, "native", NATIVE_RUNS) for dim in DIMENSIONS] for a in ALGORITHMS]
    )
    error = pooled(native[0, ..., 0], pymoo[0, ..., 0]).error
    show(
        f"Chance that a native run wins; ± {2 * error:.3f} a dimension, ± {error:.3f} in all",
        [
            "Algorithm",
            "Budget",
            *(f"d = {d}" for d in DIMENSIONS),
            "All",
            "p",
            "Again, if p < 0.05",
        ],
        share_rows(native, pymoo),
    )
    header = ["Budget", "Batch", *ALGORITHMS, "Distance to a pymoo batch"]
    show("Mean ranks", header, rank_rows(native, pymoo))
    header = ["Algorithm", "Wrong setting", *(f"{budget}d" for budget in BUDGETS)]
    show("Deliberate faults", header, wrong_rows(pymoo))


if __name__ == "__main__":
    main(*sys.argv[1:])
