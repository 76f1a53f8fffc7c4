"""What `minimize`, `Search` and `design` promise, whatever the policy."""

import copy
import json
import signal
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pytest
import scipy.optimize
from scipy.optimize import Bounds, rosen

from affela_assets import Real, Search, bbob, design, minimize
from affela_assets.core.errors import InputError
from affela_assets.solver.algorithm import Trials
from affela_assets.solver.policy import read_policy
from affela_assets.solver.stage import Stage
from affela_assets.solver.stages.catalog import STAGES

BOX = [(-2.0, 3.0), (-1.0, 4.0), (0.5, 2.0)]


def rugged(x):
    return float(np.sum((x - 0.7) ** 2 + 0.3 * abs(np.sin(7 * x))))


class Counted:
    def __init__(self, f, fails_at=None, error=ZeroDivisionError):
        self.f, self.fails_at, self.error, self.points = f, fails_at, error, []

    def __call__(self, x):
        if len(self.points) == self.fails_at:
            raise self.error
        self.points.append(x.copy())
        return self.f(x)

    def calls(self):
        return len(self.points)


def hostile_functions(rng):
    return [
        rugged,
        lambda x: 1.0,
        lambda x: np.nan,
        lambda x: x.sum(),
        lambda x: np.floor(3 * x).sum(),
        lambda x: rng.normal(),
        lambda x: rng.choice([np.nan, np.inf, -np.inf, 1e308, -1e308, 0.0, 5e-324]),
        lambda x: rugged(x) if x[0] > 0.6 else np.inf,
        lambda x: 1e308 * np.sin(9 * x.sum()),
    ]


@pytest.mark.parametrize("case", range(45))
def test_it_spends_the_budget_inside_the_box(case):
    rng = np.random.default_rng(case)
    d, budget = (1, 2, 5, 17, 100)[case % 5], int(rng.choice([1, 2, 7, 150, 1500]))
    lower = rng.normal(size=d) * 10.0 ** rng.integers(-3, 4, d)
    width = 10.0 ** rng.integers(-9, 10, d)
    upper = lower + width * np.append(True, rng.random(d - 1) < 0.8)
    unit = hostile_functions(rng)[case % 9]
    f = Counted(lambda x: unit((x - lower) / width))
    r = minimize(f, np.column_stack([lower, upper]), budget, seed=case)
    assert r.nfev == len(f.points) == budget == sum(r.spent.values())
    np.testing.assert_array_equal(r.X, f.points)
    assert r.noisy or len(np.unique(r.X, axis=0)) >= budget - 9  # Some test for noise.
    assert ((lower <= r.X) & (upper >= r.X)).all()
    finite = np.isfinite(r.y)
    assert r.success == finite.any()
    if r.success and not r.noisy:
        assert r.fun == r.y[finite].min()
        np.testing.assert_array_equal(r.x, r.X[r.y == r.fun][0])


@pytest.mark.parametrize("width", [1e-9, 1.0, 1e9])
@pytest.mark.parametrize(("scale", "offset"), [(1, 0), (1e-200, 0), (1e200, 0), (1, 1e6), (1, -50)])
def test_units_do_not_matter(width, scale, offset):
    bounds = [(0, width)] * 4
    r = minimize(lambda x: scale * rosen(5 * x / width - 2) + offset, bounds, 2000)
    assert rosen(5 * r.x / width - 2) < 1e-5


def test_it_solves_kinks_steps_failures_and_many_variables():
    centre = np.linspace(-0.9, 0.8, 100)
    assert minimize(lambda x: abs(x - centre[:5]).max(), [(-1, 1)] * 5, 5000).fun < 1e-5
    assert (
        minimize(lambda x: np.floor(20 * abs(x - centre[:5])).sum(), [(-1, 1)] * 5, 3000).fun == 0
    )
    assert minimize(lambda x: rosen(x) if x[0] > 0.5 else np.nan, BOX, 2000).fun < 1e-8
    assert minimize(lambda x: np.square(x - centre).sum(), [(-1, 1)] * 100, 1000).fun < 1e-10


@pytest.mark.parametrize("blur", [np.float32, lambda y: y + 1e-7 * np.sin(1e9 * y)])
def test_it_descends_through_a_simulators_noise(blur):
    found = [minimize(lambda x: blur(rosen(x) + 1), [(-2, 2.3)] * 6, 1200, s).x for s in range(5)]
    assert np.median([*map(rosen, found)]) < 1e-3


def test_the_centre_of_the_box_is_not_preferred():
    first = np.vstack([minimize(rosen, [(0, 1)] * 2, 200, seed).X[:5] for seed in range(100)])
    assert scipy.stats.kstest(first.ravel(), "uniform").pvalue > 0.001


def test_every_way_of_driving_it_gives_the_same_search():
    alone = minimize(rugged, BOX, 400, seed=3)
    assert not np.array_equal(alone.X, minimize(rugged, BOX, 400, seed=4).X)
    search = Search(Bounds(*np.transpose(BOX)), 400, seed=3)
    while not search.done:
        x = search.ask()[-1]
        search.tell(x, rugged(x))
        if search.result.nfev == 123:
            search = copy.deepcopy(search)
    mapped = minimize(rugged, BOX, 400, seed=3, workers=map)
    together = minimize(lambda X: [*map(rugged, X)], BOX, 400, seed=3, vectorized=True)
    for other in (search.result, mapped, together):
        np.testing.assert_array_equal(other.X, alone.X)
        np.testing.assert_array_equal(other.y, alone.y)


@pytest.mark.parametrize("function", [7, 13, 15, 21])
def test_studies_and_training_run_the_search_that_users_run(function):
    problem = bbob(function, dim=3)
    X, y = Trials(problem).run(read_policy("default"), 3000, 5, -np.inf)
    r = minimize(problem, [(-5, 5)] * 3, 3000, 5, vectorized=True)
    np.testing.assert_array_equal(r.X, X)
    np.testing.assert_array_equal(r.y, y)


def test_a_new_stage_needs_only_its_class_and_its_registration(monkeypatch):
    class Diagonal(Stage):
        name, weighed = "diagonal", False

        def is_due(self):
            return not self.record.starts and self.known.best_value < np.inf

        def capacity(self):
            return 5

        def begin(self):
            self.propose(np.outer(np.linspace(0.1, 0.9, 5), np.ones(self.known.dim)))

        def tell(self, y):
            told.append(y)

    told = []
    for module in ("scheduler", "result"):
        monkeypatch.setattr(f"affela_assets.solver.{module}.STAGES", [*STAGES, Diagonal])
    r = minimize(np.sum, [(0, 10)] * 2, 100)
    assert r.spent["diagonal"] == 5
    np.testing.assert_allclose(told, [[2, 6, 10, 14, 18]])


def test_it_takes_a_policy(tmp_path):
    (path := tmp_path / "mine.yaml").write_text(
        "settings: {}\nweights: {nelder_mead: {constant: 9}}"
    )
    assert next(iter(minimize(rugged, BOX, 400, policy=path).spent)) == "nelder_mead"


def test_named_parameters_reach_f_the_result_and_the_journal(tmp_path):
    def loss(p):
        return np.log10(p["rate"] / 3e-5) ** 2 + (p["depth"] - 4) ** 2

    space = {"rate": Real(1e-8, 1, log=True), "depth": Real(1, 12)}
    r = minimize(loss, space, 300, journal=tmp_path / "j.csv")
    assert r.x == pytest.approx({"rate": 3e-5, "depth": 4}, rel=1e-4)
    assert 0.3 < np.mean(r.X[:10, 0] < 1e-4) < 0.7
    assert (tmp_path / "j.csv").read_text().splitlines()[1] == "rate,depth,y"
    assert minimize(loss, space, 50, x0={"rate": 0.5, "depth": 2}).X[0].tolist() == [0.5, 2]
    assert set(Search(space).ask(2)[1]) == {"rate", "depth"}


def test_it_ends_at_a_target_or_when_the_time_is_up(monkeypatch):
    r = minimize(rosen, BOX, 3000, target=1e-3)
    assert r.success and r.y[-1] == r.fun <= 1e-3 < r.y[:-1].min()
    f = Counted(rosen)
    monkeypatch.setattr("affela_assets.solver.running.time", SimpleNamespace(monotonic=f.calls))
    r = minimize(f, BOX, 3000, max_time=40.5)
    assert r.nfev == 41 and "The time was up" in r.message


@pytest.mark.parametrize("error", [ZeroDivisionError, KeyboardInterrupt])
def test_an_exception_keeps_every_evaluation(error):
    with pytest.raises(error) as caught:
        minimize(f := Counted(rugged, 57, error), BOX, 400)
    r = caught.value.result
    np.testing.assert_array_equal(r.X, f.points)
    assert r.fun == min(map(rugged, f.points)) and not r.success


def test_a_killed_search_resumes_and_pays_for_nothing_twice(tmp_path):
    journal = tmp_path / "journal.csv"
    program = f"""
import os, sys
from scipy.optimize import rosen
from affela_assets import Search, design, minimize
calls = iter(range(999))
def f(x):
    assert not {{"dagster", "torch"}} & sys.modules.keys()
    return os.kill(os.getpid(), 9) if next(calls) == 130 else rosen(x)
minimize(f, {BOX}, 300, journal={str(journal)!r})"""
    assert (
        subprocess.run([sys.executable, "-c", program], check=False).returncode == -signal.SIGKILL
    )
    journal.write_bytes(journal.read_bytes() + b"0.25,1.")  # Half a row.
    resumed = minimize(f := Counted(rosen), BOX, 300, journal=journal)
    assert len(f.points) == 170 + 2  # The best and the worst row show that f is the same.
    np.testing.assert_array_equal(resumed.X, minimize(rosen, BOX, 300).X)
    longer = minimize(f := Counted(rosen), BOX, 1000, journal=journal)
    assert (len(f.points), longer.nfev) == (700 + 2, 1000)
    before = journal.read_bytes()
    with pytest.raises(InputError, match="other bounds or another seed"):
        minimize(rosen, BOX, 300, seed=1, journal=journal)
    assert journal.read_bytes() == before


def test_known_points_are_used_and_not_repeated():
    def needle(x):
        return min(np.square(x - [2.5, 0.1, 1.9]).sum(), 1e-3)

    X = np.vstack([design(BOX, 700), [2.51, 0.11, 1.89]])
    r = minimize(needle, BOX, 100, known=(X, [*map(needle, X)]), x0=X[3])
    assert r.nfev == 100 and r.fun < 1e-10
    assert not {*map(bytes, X)} & {*map(bytes, r.X)}


def test_it_is_a_method_of_scipy():
    seen = []
    r = scipy.optimize.minimize(
        lambda x, shift: rosen(x) + shift,
        [0.0, 0.0, 1.5],
        args=(2,),
        method=minimize,
        bounds=BOX,
        options={"budget": 900},
        callback=lambda intermediate_result: seen.append(intermediate_result.fun),
    )
    assert r.X[0].tolist() == [0, 0, 1.5] and r.nfev == 900
    assert r.fun == seen[-1] == pytest.approx(2)
    assert minimize(rosen, BOX, 900, callback=lambda x: rosen(x) < 1).nfev < 900


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"bounds": [(0, None)]}, "finite"),
        ({"bounds": [(1, 0)]}, "lower <= upper"),
        ({"bounds": [0, 1]}, "pair for each variable"),
        ({"bounds": [(0, 1)] * 501}, "at most 500"),
        ({"budget": 0}, "budget must be"),
        ({"x0": [9, 9, 9]}, "within the bounds"),
        ({"known": ([[0, 0]], [1])}, "row of 3 numbers"),
        ({"bounds": ([0, 0], [5, 5])}, "zip.lower, upper"),
        ({"bounds": {"rate": Real(0, 1, log=True)}}, "above 0"),
        ({"bounds": {"=cmd()": (0, 1)}}, "spreadsheet"),
        ({"timeout": 0}, "timeout must be"),
        ({"policy": "nowhere.yaml"}, "policy"),
        ({"f": lambda x: x}, "one value"),
        ({"f": lambda x: None}, "must return a number"),
    ],
)
def test_bad_input_is_refused(arguments, message):
    with pytest.raises(InputError, match=message):
        minimize(**{"f": rosen, "bounds": BOX} | arguments)


def test_a_design_is_a_latin_hypercube():
    lower, upper = np.transpose(BOX)
    strata = np.floor((design(BOX, 40, seed=1) - lower) / (upper - lower) * 40)
    assert (np.arange(40) == np.sort(strata, axis=0).T).all()


def test_the_commands(affela, tmp_path):
    box = "--lower", "-2", "--upper", "3,4,2"
    header, *rows = affela("design", *box, "-n", "10d").out.splitlines()
    X = np.loadtxt(rows, delimiter=",")
    np.testing.assert_array_equal(X, design([(-2, 3), (-2, 4), (-2, 2)], 30))
    table = tmp_path / "paid.csv"
    np.savetxt(table, np.c_[X, rosen(X.T)], delimiter=",", header=f"{header},y", comments="")
    options = "--known", table, "--budget", "300d", "--format", "json"
    done = affela("minimize", "scipy.optimize:rosen", *box, *options)
    assert json.loads(done.out)["x"] == pytest.approx([1, 1, 1], abs=1e-4)
    assert "/900 evaluations" in done.err
    fit = affela("minimize", "numpy:diff", *box, "--residuals", "--budget", 60, "--format", "json")
    assert json.loads(fit.out)["fun"] < 1e-12
    assert "--upper needs" in affela("design", *box, "--dim", 4, code=1).err
