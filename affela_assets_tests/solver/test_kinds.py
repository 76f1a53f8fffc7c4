"""Fits, constraints, integers, categories, noise and small budgets, alone and together."""

import itertools
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import scipy.optimize
from scipy.optimize import Bounds, LinearConstraint, NonlinearConstraint, curve_fit, rosen

from affela_assets import Categorical, Integer, Real, Search, design, minimize
from affela_assets.core.errors import InputError
from affela_assets.solver.quadratic_program import constrained_step
from affela_assets_tests.solver.test_minimize import BOX, Counted, hostile_functions, rugged

TIMES = np.linspace(0, 5, 40)
BALL = NonlinearConstraint(lambda x: x @ x, -np.inf, 2)


def decay(t, size, rate, level):
    return size * np.exp(-rate * t) + level


DATA = decay(TIMES, 300, 0.8, 20) + np.random.default_rng(0).normal(0, 4, len(TIMES))


def misfit(x):
    return decay(TIMES, *x) - DATA


@pytest.mark.parametrize("seed", range(10))
def test_a_constrained_step_is_scipys(seed):
    rng = np.random.default_rng(seed)
    root, free, A = (
        rng.normal(size=(4, 4)) + 2 * np.eye(4),
        rng.normal(size=4),
        rng.normal(size=(5, 4)),
    )
    c, inverse = -A @ rng.uniform(-0.5, 0.5, 4) - 0.1, np.linalg.inv(root)
    step, multipliers = constrained_step(root, free, A, c, -np.ones(4), np.ones(4))
    theirs = scipy.optimize.minimize(
        lambda p: np.square(inverse @ (p - free)).sum() / 2,
        np.zeros(4),
        method="SLSQP",
        bounds=Bounds(-1, 1),
        constraints=LinearConstraint(A, -np.inf, -c),
        tol=1e-14,
    )
    assert step == pytest.approx(theirs.x, abs=1e-4)
    assert multipliers == pytest.approx(theirs.multipliers, rel=1e-3, abs=1e-3)


@pytest.mark.parametrize(
    "given",
    [
        {"bounds": [(0, 1e3), (0, 10), (-100, 100)]},
        {"bounds": [Real(1, 1e6, log=True), Real(1e-4, 10, log=True), (-100, 100)]},
        {"bounds": None, "x0": [100, 1, 1]},
    ],
)
def test_a_fit_has_the_parameters_and_the_covariance_of_curve_fit(given):
    r = minimize(misfit, budget=150, residuals=True, **given)
    x, covariance = curve_fit(decay, TIMES, DATA, [300, 1, 20])
    assert r.x == pytest.approx(x, rel=1e-5) and r.fun == pytest.approx(r.residuals @ r.residuals)
    assert r.covariance == pytest.approx(covariance, rel=1e-2)
    assert r.stderr == pytest.approx(np.sqrt(np.diag(covariance)), rel=1e-2)


def test_an_active_constraint_or_bound_is_taken_as_exact():
    box = [(0, 1e3), (0, 10), (-100, 100)]
    total = LinearConstraint([1, 0, 1], 310, 310)
    r = minimize(misfit, box, 300, residuals=True, constraints=total)
    x, covariance = curve_fit(lambda t, a, b: decay(t, a, b, 310 - a), TIMES, DATA, [300, 1])
    assert r.x[:2] == pytest.approx(x, rel=1e-4)
    assert r.stderr == pytest.approx(np.sqrt(np.diag(covariance))[[0, 1, 0]], rel=1e-2)
    r = minimize(misfit, [*box[:2], (0, 10)], 300, residuals=True)
    _, covariance = curve_fit(lambda t, a, b: decay(t, a, b, 10), TIMES, DATA, [300, 1])
    assert r.stderr[:2] == pytest.approx(np.sqrt(np.diag(covariance)), rel=1e-2)
    assert np.isnan(r.stderr[2])


@pytest.mark.parametrize(
    ("f", "budget", "reason"),
    [
        (lambda x: misfit([x[0] + 100 * x[1], 0.8, x[2]]), 300, "do not determine x[0], x[1]"),
        (lambda x: x - 1, 300, "no more residuals"),
        (misfit, 14, "had not converged"),
    ],
)
def test_a_fit_says_why_it_has_no_errors(f, budget, reason):
    r = minimize(f, [(0, 1e3), (0, 2), (-100, 100)], budget, residuals=True)
    assert r.stderr is None and reason in r.message


@pytest.mark.parametrize(("of_f", "of_c"), [(1, 1), (1e9, 1e-6), (1e-9, 1e5)])
@pytest.mark.parametrize(
    "form",
    [
        lambda c: NonlinearConstraint(c, 0, np.inf),
        lambda c: [{"type": "ineq", "fun": lambda x, sign: sign * c(x), "args": (1,)}],
        lambda c: {"type": "eq", "fun": c},
    ],
)
def test_it_finds_the_constrained_minimum_at_any_scale(form, of_f, of_c):
    f, c = Counted(lambda x: of_f * x.sum()), Counted(lambda x: of_c * (3 - x @ x))
    r = minimize(f, [(-4, 3)] * 3, 200, constraints=form(c))
    assert r.success and r.maxcv <= 1e-8 and r.fun == pytest.approx(-3 * of_f, rel=2e-3)
    np.testing.assert_array_equal(f.points, r.X)
    np.testing.assert_array_equal(c.points, r.X)
    np.testing.assert_array_equal(r.y, of_f * r.X.sum(axis=1))


def test_it_agrees_with_slsqp_as_a_method_of_scipy():
    constraints = [BALL, LinearConstraint([[1, -1, 0], [0, 1, 1]], [0.1, 0.9], [0.1, 5])]
    given = {"x0": [0, 0, 1], "bounds": BOX, "constraints": constraints}
    ours = scipy.optimize.minimize(rosen, method=minimize, options={"budget": 300}, **given)
    theirs = scipy.optimize.minimize(rosen, method="SLSQP", tol=1e-12, **given)
    assert ours.x == pytest.approx(theirs.x, abs=1e-5)


def test_without_a_feasible_point_it_says_so_and_gives_the_least_violation():
    r = minimize(np.sum, [(2, 3)] * 2, 100, constraints=BALL, target=1e9)
    assert not r.success and r.message.startswith("No feasible point in 100 of 100")
    assert r.x.tolist() == [2, 2] and r.maxcv == 6 == r.violations.min()


SPACE = {"n": Integer(1, 1000, log=True), "kind": Categorical(["a", None, 3.5]), "rate": Real(0, 1)}


def tuning(p):
    assert type(p["n"]) is int and type(p["rate"]) is float
    return np.log(p["n"] / 37) ** 2 + {"a": 1, None: 0, 3.5: 2}[p["kind"]] + (p["rate"] - 0.3) ** 2


@pytest.mark.parametrize("budget", [45, 300])
def test_it_finds_integers_and_categories(budget):
    r = minimize(tuning, SPACE, budget)
    assert r.x == {"n": 37, "kind": None, "rate": pytest.approx(0.3, abs=0.01)}
    assert ("model" if budget == 45 else "parzen") in r.spent and len(
        np.unique(r.X, axis=0)
    ) == budget


@pytest.mark.parametrize("best", [1, 2, 5, 37, 400])
def test_a_whole_number_on_a_log_scale_is_found_at_any_size(best):
    def f(p):
        return np.log(p["n"] / best) ** 2 + (p["rate"] - 0.3) ** 2

    for seed in range(4):
        r = minimize(f, {"n": Integer(1, 1000, log=True), "rate": Real(0, 1)}, 200, seed)
        assert r.x == {"n": best, "rate": pytest.approx(0.3, abs=0.001)}


def test_a_log_scale_may_span_more_than_the_largest_ratio():
    bounds = [Real(1e-300, 1e300, log=True)]
    r = minimize(lambda x: (np.log10(x[0]) + 120) ** 2, bounds, 200)
    assert np.log10(r.x[0]) == pytest.approx(-120)
    assert sorted(np.log10(design(bounds, 6)[:, 0]) // 100) == [-3, -2, -1, 0, 1, 2]


def test_guesses_known_points_and_designs_have_the_kinds():
    points, guess = design(SPACE, 30), {"n": 5, "kind": 3.5, "rate": 0.5}
    assert sorted(str(p["kind"]) for p in points) == sorted(["a", "None", "3.5"] * 10)
    r = minimize(tuning, SPACE, 100, x0=guess, known=(points, [*map(tuning, points)]))
    assert r.X[0].tolist() == [5, 2, 0.5]


def test_a_small_discrete_space_is_enumerated_and_no_more():
    r = minimize(
        lambda x: (x[0] - 2) ** 2 - x[1], [(-0.5, 3.2), (0, 2)], 500, integrality=True, noisy=False
    )
    assert sorted(map(tuple, r.X)) == list(itertools.product(range(4), range(3)))
    assert r.success and r.x.tolist() == [2, 2]


def test_a_knapsack_has_the_optimum_of_milp():
    weights, values = np.random.default_rng(3).uniform(1, 9, (2, 6))
    given = {"constraints": LinearConstraint(weights, 0, 40), "integrality": [1, 1, 1, 1, 0, 1]}
    best = scipy.optimize.milp(-values, bounds=Bounds(0, 3), **given).fun
    assert minimize(lambda x: -values @ x, [(0, 3)] * 6, 1200, **given).fun == pytest.approx(best)


def test_a_model_gains_at_a_small_budget():
    def median(budget):
        found = (
            minimize(lambda x: np.square(x - 0.8).sum() ** 0.5, BOX, budget, s) for s in range(5)
        )
        return np.median([np.min(r.y[:30]) for r in found])

    assert median(30) < 0.3 * median(60)


def test_under_noise_the_estimate_is_unbiased_and_its_error_is_right():
    rng, errors, found = np.random.default_rng(0), [], []
    for seed in range(60):
        r = minimize(lambda x: x @ x + rng.normal(0, 0.5), [(-2, 3)] * 3, 600, seed)
        assert r.noisy and r.nfev == 600 and "f is noisy" in r.message
        errors.append((r.fun - r.x @ r.x) / r.fun_stderr)
        found.append([r.x @ r.x, np.square(r.X[r.y.argmin()]).sum()])
    assert abs(np.mean(errors)) < 0.4 and 0.8 < np.std(errors) < 1.5
    assert np.divide(*np.median(found, axis=0)) < 0.85  # It beats the luckiest draw.


def test_rare_outliers_are_noticed_and_do_not_become_the_answer():
    rng, found = np.random.default_rng(0), []
    for seed in range(15):
        r = minimize(
            lambda x: x @ x + rng.standard_cauchy() * (rng.random() < 0.05),
            [(-2, 3)] * 3,
            900,
            seed,
        )
        found.append([r.noisy, r.x @ r.x < 1e-3])
    assert (np.mean(found, axis=0) > 0.85).all()


def test_a_jump_in_an_exact_function_is_looked_at_and_is_no_noise():
    r = minimize(lambda x: x.sum() + 9 * (x[0] < 0.3), BOX, 2000)
    assert not r.noisy and 1 < r.spent["noise_test"] <= 9


@pytest.mark.parametrize("f", [rosen, rugged, lambda x: np.sin(1e14 * x).sum(), lambda x: 1.0])
def test_a_rough_function_is_not_taken_for_a_noisy_one(f):
    r = minimize(f, BOX, 200)
    assert (
        not r.noisy
        and r.fun_stderr is None
        and len(np.unique(r.X, axis=0)) >= 200 - r.spent["noise_test"]
    )


@pytest.mark.parametrize("n", [3, 16, 50])
def test_many_open_points_leave_the_estimate_its_evaluations(n):
    rng, search = np.random.default_rng(n), Search(BOX, 800)
    while not search.done:
        search.tell(X := search.ask(n), [rugged(x) + rng.normal() for x in X])
    assert search.result.spent["estimate"] == 20 and search.result.fun_stderr > 0


def test_noise_can_be_stated_or_denied():
    rng = np.random.default_rng(0)
    assert minimize(rosen, BOX, 200, noisy=True).fun_stderr == pytest.approx(0)
    r = minimize(lambda x: rng.normal(), BOX, 200, noisy=False)
    assert r.fun == r.y.min() and len(np.unique(r.X, axis=0)) == 200


KINDS = list(itertools.product([False, True], repeat=4))


def problem(fits, bound, whole, noisy):
    """Its noise is drawn by the number of the call, so that two searches meet the same."""

    def f(x):
        residuals = np.append(x - [0.3, 2.2, 1.4], x[0] * x[1]) + noisy * rng.normal(0, 0.01, 4)
        return residuals if fits else residuals @ residuals

    rng = np.random.default_rng(0)
    return f, {"residuals": fits, "constraints": [BALL] * bound, "integrality": [0, whole, 0]}


@pytest.mark.parametrize("kinds", KINDS)
def test_the_kinds_combine(kinds):
    f, given = problem(*kinds)
    exact = problem(False, False, False, False)[0]
    r = minimize(f, BOX, 600, **given)
    grid = [(-1, 4)] if not kinds[2] else [(n, n) for n in range(-1, 2 if kinds[1] else 5)]
    fits = (
        scipy.optimize.minimize(
            exact, [0, 0, 1], bounds=[BOX[0], pair, BOX[2]], constraints=given["constraints"]
        )
        for pair in grid
    )
    assert r.success and r.noisy == kinds[3] and (not kinds[1] or r.x @ r.x <= 2 + 1e-10)
    assert exact(r.x) == pytest.approx(min(fit.fun for fit in fits), abs=0.05 if kinds[3] else 1e-5)


@pytest.mark.parametrize("kinds", KINDS)
def test_each_combination_resumes_and_can_be_asked_and_pickled(kinds, tmp_path):
    (f, given), journal = problem(*kinds), tmp_path / "j.csv"
    whole = minimize(f, BOX, 150, journal=journal, **given)
    journal.write_text("".join(journal.read_text().splitlines(keepends=True)[:102]))
    resumed = minimize(f := Counted(f), BOX, 150, journal=journal, **given)
    same = 100 if kinds[3] else 150
    np.testing.assert_array_equal(resumed.X[:same], whole.X[:same])
    assert resumed.nfev == 150 and len(f.points) < 62

    given["constraints"] = [NonlinearConstraint(np.linalg.norm, 0, 2**0.5)] * kinds[1]
    searches = [Search(BOX, 150, **given) for _ in range(2)]
    while not searches[0].done:
        X, copy = (search.ask(7) for search in searches)
        np.testing.assert_array_equal(X, copy)
        y = [*map(f, X)]
        for search in searches:
            search.tell(X, y)
        searches[1] = pickle.loads(pickle.dumps(searches[1]))
    with ThreadPoolExecutor(4) as pool:
        for r in (searches[0].result, minimize(f, BOX, 150, workers=pool, **given)):
            assert r.success and r.nfev == 150 and (r.fun_stderr is not None) == kinds[3]


def test_a_journal_with_other_constraints_is_refused(tmp_path):
    minimize(rosen, BOX, 60, constraints=BALL, journal=tmp_path / "j.csv")
    for other, message in (
        ((), "constraints"),
        (NonlinearConstraint(BALL.fun, -np.inf, 3), "changed"),
    ):
        with pytest.raises(InputError, match=message):
            minimize(rosen, BOX, 60, constraints=other, journal=tmp_path / "j.csv")


@pytest.mark.parametrize("case", range(54))
def test_hostile_outputs_spend_the_budget_inside_the_box(case):
    rng = np.random.default_rng(case)
    functions, d = hostile_functions(rng), (1, 3, 6)[case % 3]
    f, g = functions[case % 9], functions[rng.integers(9)]
    fits, bound, whole = KINDS[2 * (case % 7 + 1)][:3]
    budget, bounds = int(rng.choice([1, 9, 40, 150])), [(0, 999), *[(-1, 2)] * (d - 1)]
    r = minimize(
        (lambda x: [f(x), g(x)]) if fits else f,
        bounds,
        budget,
        case,
        residuals=fits,
        constraints=[NonlinearConstraint(g, -1, rng.choice([-1, 3]))] * bound,
        integrality=[whole] + [0] * (d - 1),
    )
    lower, upper = np.transpose(bounds)
    assert r.nfev == budget and ((lower <= r.X) & (upper >= r.X)).all()
    if bound and not r.noisy:
        assert r.success or not (r.violations == 0).any()
        assert r.fun <= r.y[r.violations == 0].min(initial=np.inf)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"constraints": rosen}, "must be scipy's"),
        ({"constraints": {"type": "leq", "fun": rosen}}, "'eq' or 'ineq'"),
        ({"constraints": NonlinearConstraint(rosen, 1, 0)}, "lb <= ub"),
        ({"constraints": NonlinearConstraint(np.copy, [0, 0], 1)}, "gives 3 values"),
        ({"constraints": NonlinearConstraint(rosen, 0, 1, keep_feasible=True)}, "keep_feasible"),
        ({"f": lambda x: np.ones(2 + (x[0] > 0)), "residuals": True}, "must not change"),
        ({"integrality": [1, 0]}, "one flag, or 3"),
        ({"bounds": [(0.2, 0.8)], "integrality": True}, "no whole number"),
        ({"bounds": [Categorical([1, 2])]}, "needs a name"),
        ({"bounds": SPACE, "x0": {"n": 1, "kind": "b", "rate": 0}}, "no choice of kind"),
    ],
)
def test_bad_input_is_refused(arguments, message):
    with pytest.raises(InputError, match=message):
        minimize(**{"f": rosen, "bounds": BOX, "budget": 50} | arguments)
