"""What each stage of `minimize` beyond the box earns: the search with it, against one without.

The problems are the open applied families, in instances that no stage was designed on.
"""

import sys
from contextlib import contextmanager
from unittest.mock import patch

import numpy as np

from affela_assets import optimize
from affela_assets.measures.fixed_budget import scaled_log_precision, uniform_quantiles
from affela_assets.measures.paired import paired_interval
from affela_assets.problems.applied.catalog import families
from affela_assets.problems.applied_suite import AppliedSuite
from affela_assets.problems.kinds import kinds_of
from affela_assets.solver.knowledge import Knowledge
from affela_assets.solver.stages.model import Model
from affela_assets.solver.stages.noise import NoisyCmaes, OutlierTest
from affela_assets.solver.stages.parzen import Parzen
from affela_assets_tests.benchmarks.timing import show

SEEDS = range(100, 106)


def problems(form, having=None):
    names = [n for n, f in families().items() if having in f.real] if having else None
    suite = AppliedSuite(None, (4,), "open", None if having else 1, 10, form)
    specs = (spec for dim in suite.dimensions() for spec in suite.specs(dim))
    return [(s.family, suite.build(s)) for s in specs if s.family in (names or [s.family])]


def with_outliers():
    """One value in ten gets a Cauchy error, and the others are exact."""

    def draws(p):
        return lambda X, rng: (
            p(X) + p.deviation * rng.standard_cauchy(n := len(X)) * (rng.random(n) < 0.1)
        )

    for _, problem in (found := problems("noisy")):
        problem.noisy_values = draws(problem)
    return found


def without(stage):
    return lambda: patch.object(stage, "suits", lambda known: False)


@contextmanager
def without_sqp():
    """The plain descents take its place, on the penalty or the sum of squares."""
    with patch.object(
        Knowledge, "is_structured", property(lambda s: False, lambda s, _: None), create=True
    ):
        yield


# The stage, how to leave it out, the problems, their budget, and the digits that count.
CASES = [
    ("SQP", without_sqp, "Constraints", lambda: problems("real", "constraints"), 30, 4),
    ("SQP", without_sqp, "Fits", lambda: problems("real", "residuals"), 20, 6),
    ("`model`", without(Model), "Boxes", lambda: problems("box"), 10, 3),
    ("`model`", without(Model), "Mixed", lambda: problems("discretized"), 10, 3),
    ("`parzen`", without(Parzen), "Mixed", lambda: problems("discretized"), 20, 3),
    ("`parzen`", without(Parzen), "Mixed", lambda: problems("discretized"), 100, 3),
    ("`noisy_cmaes`", without(NoisyCmaes), "Noisy", lambda: problems("noisy"), 100, 3),
    ("The test for outliers", without(OutlierTest), "With outliers", with_outliers, 100, 3),
    ("The test for outliers", without(OutlierTest), "Boxes", lambda: problems("box"), 100, 6),
    ("The test for outliers", without(OutlierTest), "Boxes", lambda: problems("box"), 1000, 6),
]


def scores(problem, leave_out, budget, digits):
    """With the stage and without it, from the best of these runs and a long one without noise."""

    def run(problem, budget, seeds):
        return optimize(problem, "minimize", evaluations=budget * problem.dim, seeds=seeds).best

    full = run(problem, budget, SEEDS)
    with leave_out():
        less = run(problem, budget, SEEDS)
    exact = problem._box if "noise" in kinds_of(problem) else problem
    best = 0.0 if problem.f_opt is not None else min(*full, *less, *run(exact, 200, [0]))
    tenth, low, high = uniform_quantiles(problem, 0) - (problem.f_opt or 0)
    start = best + high - low if "constraints" in kinds_of(problem) else tenth
    return scaled_log_precision([full, less], best, start, digits).mean(axis=1)


def rows(chosen):
    for stage, leave_out, kind, listed, budget, digits in CASES:
        if kind in (chosen or [kind]):
            names, own = zip(*listed(), strict=True)
            full, less = np.transpose([scores(p, leave_out, budget, digits) for p in own])
            gain = paired_interval(full - less, names)
            shown = f"{gain.mean:.3f} ({gain.low:.3f} to {gain.high:.3f})".replace("-", "−")
            yield stage, kind, gain.units, f"{budget}d", shown


if __name__ == "__main__":
    show("Stages", ["Stage", "Problems", "Families", "Budget", "Gain"], list(rows(sys.argv[1:])))
