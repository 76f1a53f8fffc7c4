"""Optimisers that join by import path."""

import numpy as np
import pytest

from affela_assets import bbob, optimize
from affela_assets.core.errors import InputError
from affela_assets_tests.optimizers.helpers import Climber, Recorder


def asking(*answers):
    class Scripted(Climber):
        def start(self, lower, upper, rng):
            self.answers = iter(answers)

        def ask(self):
            return next(self.answers, None)

        def tell(self, X, y):
            X[:], y[:] = np.nan, -1

    return Scripted


def test_an_ask_tell_class_solves_a_sphere():
    assert optimize(bbob(1, dim=2), Climber, evaluations=1000, step=0.5).best[0] < 1e-6


def test_a_run_that_stops_early_keeps_its_value_and_count():
    problem = bbob(1, dim=2)
    result = optimize(problem, asking(np.zeros((3, 2))), evaluations=50, checkpoints=[10])
    assert result.history.tolist() == [[problem([0, 0]) - problem.f_opt] * 2]
    assert result.evaluations[0] == 3


@pytest.mark.parametrize(
    ("answers", "message"),
    [
        ([np.zeros((4, 3))], r"shape \(n, 2\)"),
        ([np.zeros((0, 2))], "shape"),
        ([[[0, np.nan]]], "NaN"),
        ([], "before it proposed"),
    ],
)
def test_bad_proposals_are_refused(answers, message):
    with pytest.raises(InputError, match=message):
        optimize(bbob(1, dim=2), asking(*answers), evaluations=50)


@pytest.mark.parametrize(
    "name",
    [
        "nelder:NelderMead",
        "pattern:PatternSearch",
        "g3pcx:G3PCX",
        "isres:ISRES",
        "direct:DIRECT",
        "random_search:RandomSearch",
        "cmaes:BIPOPCMAES",
        "pso_ep:EPPSO",
        "ga_niching:NicheGA",
        "nrbo:NRBO",
    ],
)
def test_pymoos_other_algorithms_keep_the_rules(name):
    problem = Recorder()
    result = optimize(problem, f"pymoo.algorithms.soo.nonconvex.{name}", evaluations=260)
    X = problem.points
    assert len(X) == result.evaluations[0] <= 260
    assert ((problem.lower <= X) & (problem.upper >= X)).all()
    assert result.best[0] == problem.function(X).min()
