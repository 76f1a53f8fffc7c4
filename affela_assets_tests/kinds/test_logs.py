"""COCO's logs of constrained, mixed and noisy runs, beside runs that a study makes."""

from contextlib import chdir

import cocoex
import numpy as np
import pytest

from affela_assets.core.errors import AffelaError
from affela_assets.formats import coco
from affela_assets_tests.problems.test_outside import only


def logged(folder, name, function, search):
    cocoex.log_level("error")
    suite = cocoex.Suite(name, "instances: 1", f"function_indices: {function} dimensions: 5")
    with chdir(folder):
        observer, problem = cocoex.Observer(name, "algorithm_name: theirs"), suite[0]
        search(problem.observe_with(observer))
        problem.free()
    return folder / "exdata"


def test_only_feasible_points_count_and_each_costs_one_evaluation(tmp_path):
    ours = only("bbob-constrained", 1, smallest_dim=5)
    X = np.random.default_rng(0).uniform(-5, 5, (300, 5))
    feasible = np.ravel(ours.constraint_values(X)[0]) <= 0
    X, feasible = (a[np.argsort(feasible, kind="stable")] for a in (X, feasible))

    def search(problem):
        for x in X:
            problem.constraint(x), problem(x)

    [run] = coco.read(logged(tmp_path, "bbob-constrained", 1, search))
    assert run.spent == 300 and feasible[run.evaluations - 1].all()
    np.testing.assert_allclose(run.best, ours(X[run.evaluations - 1]) - ours.f_opt, 1e-8)
    assert run.best[-1] == pytest.approx(ours(X[feasible]).min() - ours.f_opt, rel=0.03)


def test_a_run_without_a_feasible_point_has_found_nothing(lab):
    ours = only("bbob-constrained", 1, smallest_dim=5)
    X = np.random.default_rng(0).uniform(-5, 5, (60, 5))
    X = X[np.ravel(ours.constraint_values(X)[0]) > 0][:20]
    logged(lab.path.parent, "bbob-constrained", 1, lambda p: [(p.constraint(x), p(x)) for x in X])
    keys = {"tables": {"coco": "exdata"}, "algorithms": ["scipy"], "features": ["constraints"]}
    lab.finish(keys | {"runs": {"evaluations": 20, "seeds": 1}})
    found = lab.sql("SELECT problem_id, algorithm, best < 'inf' FROM runs ORDER BY ALL")
    name = "bbob-constrained_f1_i1_d5"
    assert found == [(name, "scipy", True), (name, "theirs", False)]
    assert lab.sql('SELECT "constraints.inequalities" FROM features_constraints') == [(1,)]


def test_a_noisy_log_gets_features_but_is_not_set_beside_answers(lab):
    logged(lab.path.parent, "bbob-noisy", 1, lambda problem: problem(np.zeros(5)))
    lab.finish({"tables": {"coco": "exdata"}, "features": {"ela": {"groups": ["basic"]}}})
    ours = only("bbob-noisy", 101, smallest_dim=5)
    [(best,)] = lab.sql("SELECT best FROM runs JOIN features_ela USING (problem_id)")
    assert best == pytest.approx(ours(np.zeros(5)) - ours.f_opt)
    assert "the best that it visited" in lab.open().layout.notes[0]
    lab.write({"tables": {"coco": "exdata"}, "algorithms": ["minimize"]})
    with pytest.raises(AffelaError, match="cannot be compared"):
        lab.open()
