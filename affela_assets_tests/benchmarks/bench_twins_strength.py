"""The five optimisers that restart, beside their library twins and COCO's runs of 2009.

Their constants were chosen on instance 1 of the open applied families, and on BBOB's instances 2
and 3. The comparison with the twins uses other instances.
"""

from dataclasses import replace

import numpy as np

from affela_assets import bbob
from affela_assets.core import registry
from affela_assets.core.records import Budget
from affela_assets.measures.anytime import hitting_times
from affela_assets.measures.fixed_budget import scaled_log_precision, uniform_quantile
from affela_assets.measures.paired import paired_interval
from affela_assets.optimizers.api import make_optimizer
from affela_assets.optimizers.twins import twin_of
from affela_assets_tests.benchmarks.timing import show

ALGORITHMS = "bfgs", "nelder_mead", "bipop_cmaes", "lshade", "random_search"
PER_DIMENSION, OUR_SEEDS, TWIN_SEEDS = (100, 1000), range(10), range(2)
TARGET, ERT_FUNCTIONS, ERT_BUDGET = 1e-8, (1, 8, 10, 15), 500_000
COCO_2009 = {
    "bipop_cmaes": {1: 726, 8: 2341, 10: 2152, 15: 25_476},
    "bfgs": {1: 13, 8: 615},
    "nelder_mead": {1: 236, 8: 1364, 10: 1117},
}


def suites():
    """Each suite's problems, with their families."""
    options = {"instances": [2], "dimensions_per_family": 2, "part": "open", "largest_dim": 20}
    applied = registry.build("suite", "applied", options)
    specs = [spec for dim in applied.dimensions() for spec in applied.specs(dim)]
    return {
        "applied": [(spec.family, applied.build(spec)) for spec in specs],
        "BBOB": [(f, bbob(f, instance=1, dim=dim)) for f in range(1, 25) for dim in (5, 10)],
    }


def bests(optimizer, problem, seeds):
    """`[seed, budget]`."""
    marks = tuple(each * problem.dim for each in PER_DIMENSION)
    if getattr(optimizer, "plans_by_budget", False):
        return np.hstack([optimizer.run(problem, Budget((m,)), seeds).best for m in marks])
    return optimizer.run(problem, Budget(marks), seeds).best


def scores(problem):
    """`[algorithm, ours or the twin's, budget]`."""
    runs = [
        (
            bests(make_optimizer(algorithm, {}), problem, OUR_SEEDS),
            bests(twin_of(algorithm).build({}, problem.dim), problem, TWIN_SEEDS),
        )
        for algorithm in ALGORITHMS
    ]
    optimum = min(best.min() for pair in runs for best in pair) if problem.f_opt is None else 0
    quantile = uniform_quantile(problem) - (problem.f_opt or 0)
    return [
        [scaled_log_precision(best, optimum, quantile).mean(axis=0) for best in pair]
        for pair in runs
    ]


def comparison(name, members):
    families, problems = zip(*members, strict=True)
    measured, rows = np.array([scores(problem) for problem in problems]), []
    for a, algorithm in enumerate(ALGORITHMS):
        cells = []
        for ours, theirs in measured[:, a].transpose(2, 1, 0):
            own, other, lead = (paired_interval(v, families) for v in (ours, theirs, ours - theirs))
            interval = f"{lead.mean:+.3f} ± {lead.high - lead.mean:.3f}"
            cells += [f"{own.mean:.2f}", f"{other.mean:.2f}", interval]
        rows.append((algorithm, twin_of(algorithm).name, *cells))
    header = [text for each in PER_DIMENSION for text in (f"At {each}d", "Twin", "Lead")]
    title = f"{name}: {len(problems)} problems of {len(set(families))} families"
    show(title, ("Algorithm", "Twin", *header), rows)


def ert(algorithm, function):
    spent = successes = 0
    for instance in range(1, 16):
        problem = bbob(function, instance=instance, dim=5)
        ending_at_target = replace(problem, floor=problem.f_opt + TARGET / 2)
        budget = Budget((ERT_BUDGET,), improvements=True)
        traces = make_optimizer(algorithm, {}).run(ending_at_target, budget, [0])
        hit = hitting_times(traces.improvements, 1, [TARGET]).item()
        spent, successes = spent + min(hit, ERT_BUDGET), successes + np.isfinite(hit)
    published = COCO_2009.get(algorithm, {}).get(function)
    ours = f"{spent / successes:,.0f}" if successes else "never"
    return f"{ours} ({published:,})" if published else ours


def main():
    show(
        "ERT to 1e-8 at d = 5 over 15 instances (and COCO's of 2009)",
        ("Algorithm", *(f"f{function}" for function in ERT_FUNCTIONS)),
        [(a, *(ert(a, function) for function in ERT_FUNCTIONS)) for a in ALGORITHMS[:-1]],
    )
    for name, members in suites().items():
        comparison(name, members)


if __name__ == "__main__":
    main()
