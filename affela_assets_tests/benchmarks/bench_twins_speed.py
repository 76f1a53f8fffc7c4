"""The five optimisers that restart, beside their C++ twins on ioh: CPU time per evaluation.

The twins call ioh directly, in batches where they can, with none of affela's code in between.
"""

from dataclasses import replace
from functools import partial

import ioh
import minionpy
import nlopt
import numpy as np
from modcma import c_maes

from affela_assets import bbob
from affela_assets.core.records import Budget
from affela_assets.optimizers.api import make_optimizer
from affela_assets.optimizers.stepwise.state import ask, restart, tell
from affela_assets_tests.benchmarks.timing import cpu_seconds, show

FUNCTIONS, DIMENSIONS, SEEDS, PER_DIMENSION = range(1, 25), (5, 10, 20), 16, 500
RNG = np.random.default_rng(0)


def with_minionpy(method, f, dim, budget):
    x0 = None if method == "LSHADE" else [RNG.uniform(-5, 5, dim).tolist()]
    minionpy.Minimizer(f, [(-5, 5)] * dim, x0=x0, algo=method, maxevals=budget, seed=1).optimize()


def with_modcma(f, dim, budget):
    box = {"lb": np.full(dim, -5.0), "ub": np.full(dim, 5.0)}
    options = {"restart_strategy": "BIPOP", "active": True, "budget": budget}
    c_maes.ModularCMAES(c_maes.settings_from_dict(dim, **options, **box)).run(f)


def with_nlopt(method, f, dim, budget):
    steps = np.vstack([np.zeros(dim), 1e-8 * np.eye(dim)])

    def value(x, gradient):
        if not gradient.size:
            return f(x.tolist())
        y = f((x + steps).tolist())
        gradient[:] = 1e8 * (np.array(y[1:]) - y[0])
        return y[0]

    solver = nlopt.opt(method, dim)
    solver.set_lower_bounds(-5.0)
    solver.set_upper_bounds(5.0)
    solver.set_min_objective(value)
    solver.set_xtol_abs(1e-10)
    solver.set_maxeval(budget if method == nlopt.LN_NELDERMEAD else budget // dim + 1)
    try:
        solver.optimize(RNG.uniform(-5, 5, dim))
    except (nlopt.RoundoffLimited, nlopt.runtime_error):
        return


def with_numpy(f, dim, budget):
    min(f(RNG.uniform(-5, 5, (min(budget, 500), dim)).tolist()))


TWINS = {
    "bfgs": {
        "NLopt SLSQP": partial(with_nlopt, nlopt.LD_SLSQP),
        "NLopt L-BFGS": partial(with_nlopt, nlopt.LD_LBFGS),
        "minionpy": partial(with_minionpy, "L_BFGS_B"),
    },
    "nelder_mead": {
        "NLopt": partial(with_nlopt, nlopt.LN_NELDERMEAD),
        "minionpy": partial(with_minionpy, "NelderMead"),
    },
    "bipop_cmaes": {"modcma": with_modcma, "minionpy": partial(with_minionpy, "BIPOP_aCMAES")},
    "lshade": {"minionpy": partial(with_minionpy, "LSHADE")},
    "random_search": {"NumPy": with_numpy},
}


def twin_time(twin, function, dim):
    f, budget = ioh.problem.BBOB.create(function, 1, dim), PER_DIMENSION * dim

    def work():
        while f.state.evaluations < budget:
            twin(f, dim, budget - f.state.evaluations + 20 * dim)

    return cpu_seconds(work) / f.state.evaluations


def our_time(algorithm, function, dim, seeds, improvements=False):
    budget = Budget((PER_DIMENSION * dim,), improvements=improvements)
    problem = replace(bbob(function, dim=dim), floor=-np.inf)  # No run stops at the optimum.
    run = partial(make_optimizer(algorithm, {}).run, problem, budget, range(seeds))
    return cpu_seconds(run) / (seeds * PER_DIMENSION * dim)


def speeds(algorithm, dim):
    """Each function is timed with every contender in turn, so a busy spell slows all alike."""
    twins = TWINS[algorithm]
    our_time(algorithm, 1, dim, 1)
    times = [
        [
            our_time(algorithm, function, dim, 1),
            our_time(algorithm, function, dim, SEEDS),
            our_time(algorithm, function, dim, SEEDS, improvements=True),
            *(twin_time(twin, function, dim) for twin in twins.values()),
        ]
        for function in FUNCTIONS
    ]
    alone, ours, logged, *theirs = 1e9 * np.mean(times, axis=0)
    best, name = min(zip(theirs, twins, strict=True))
    ratios = f"{best / ours:.1f}×", f"{best / alone:.1f}×", f"{logged / ours - 1:+.0%}"
    return algorithm, dim, f"{ours:.0f}", name, f"{best:,.0f}", *ratios


def ask_and_tell(algorithm, evaluations=20_000):
    memory = make_optimizer(algorithm, {}).allocate(10)
    X, values = np.empty((1, 10)), list(RNG.random((evaluations, 1)))

    def work():
        for y in values:
            if not ask(memory, X):
                restart(memory, evaluations)
            tell(memory, y)

    return algorithm, f"{1e6 * cpu_seconds(work, repeats=3) / evaluations:.1f}"


def main():
    header = "Algorithm", "d", "ns", "Fastest twin", "Its ns", "Speed-up", "With one seed"
    show(
        f"BBOB, {PER_DIMENSION}d evaluations, {SEEDS} seeds (targets 8×, and 10% for improvements)",
        (*header, "Recording improvements"),
        [speeds(algorithm, dim) for algorithm in TWINS for dim in DIMENSIONS],
    )
    title = "Asked for and told one point at a time from Python, d = 10"
    show(title, ("Algorithm", "µs an evaluation"), map(ask_and_tell, TWINS))


if __name__ == "__main__":
    main()
