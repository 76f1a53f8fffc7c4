"""Features of mixed and constrained samples, from arrays and from files."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.linear_model import LinearRegression
from sklearn.neighbors import NearestNeighbors

from affela_assets import ela
from affela_assets.core.errors import InputError
from affela_assets_tests.platform.harness import Lab

RNG = np.random.default_rng(0)
X = np.column_stack([RNG.random((300, 2)), RNG.integers(4, size=300)])
Y = np.square(X[:, :2] - 0.3).sum(axis=1) + np.array([2, 0, 5, 1])[X[:, 2].astype(int)]
G = np.column_stack([X[:, 0] + X[:, 1] - 1, 0.1 - np.square(X[:, :2] - 0.5).sum(axis=1), -X[:, 0]])
FRAME = pd.DataFrame({"a": X[:, 0], "b": X[:, 1], "kind": np.take([*"pqrs"], X[:, 2].astype(int))})
FRAME = FRAME.assign(y=Y, g1=G[:, 0], g2=G[:, 1], g3=G[:, 2])
LIMITS = [word for name in ("g1", "g2", "g3") for word in ("--inequality", name)]


def same(first, second):
    assert list(first) == list(second)
    values = (np.array([*one.values()], float) for one in (first, second))
    np.testing.assert_allclose(*values, 1e-7, 1e-9)


def test_a_category_becomes_the_mean_of_its_values_whatever_its_number():
    means = pd.Series(Y).groupby(X[:, 2]).transform("mean")
    by_hand = np.column_stack([X[:, :2], 3 * (means - means.min()) / np.ptp(means)])
    shuffled = np.column_stack([X[:, :2], np.take([2, 3, 0, 1], X[:, 2].astype(int))])
    same(ela(X, Y, categories=[2]), ela(by_hand, Y))
    same(ela(X, Y, categories=[2]), ela(shuffled, Y, categories=[2]))
    assert ela(X, Y, categories=[2])["ela_meta.lin_simple.adj_r2"] > 0.99
    assert ela(X, Y)["ela_meta.lin_simple.adj_r2"] < 0.5


def test_the_features_of_constraints_follow_their_definitions():
    found = ela(X, Y, groups="basic", inequalities=G * [1, 1e9, 1e-3])
    found = {name.removeprefix("constraints."): value for name, value in found.items()}
    feasible, excess = (G <= 0).all(axis=1), G[:, :2].clip(0)
    nearest = NearestNeighbors(n_neighbors=1).fit(X / np.ptp(X, axis=0)).kneighbors()[1][:, 0]
    violation = (excess / excess.max(axis=0)).sum(axis=1)
    r2 = LinearRegression().fit(X, G[:, 1]).score(X, G[:, 1])
    ideal = (Y - Y.min() <= np.ptp(Y) / 2) & (violation <= violation.max() / 2)
    expected = {
        "feasible_share": feasible.mean(),
        "boundary_share": (feasible != feasible[nearest]).mean(),
        "violation_cor": stats.spearmanr(Y, violation)[0],
        "ideal_zone_25": ideal.mean(),
        "inequalities": 3,
        "violated_share": (G > 0).mean(),
        "slack_share": 1 / 3,
        "linear_r2.median": 1,
        "linear_r2.min": 1 - (1 - r2) * 299 / 296,
    }
    assert {name: found[name] for name in expected} == pytest.approx(expected)


def test_an_equality_leaves_no_sampled_point_feasible_and_a_constant_says_why():
    found = ela(X, np.ones(300), groups="basic", equalities=G[:, 0])
    assert (found["constraints.feasible_share"], found["constraints.equalities"]) == (0, 1)
    assert "constant" in found.reasons["constraints.violation_cor"]


@pytest.mark.parametrize(
    ("given", "message"),
    [({"categories": [3]}, "columns from 0 to 2"), ({"equalities": G[:9]}, "each of the 300")],
)
def test_wrong_columns_are_refused(given, message):
    with pytest.raises(InputError, match=message):
        ela(X, Y, **given)


@pytest.mark.parametrize(
    ("frame", "options", "flags"),
    [
        (FRAME, {}, ["--category", "kind"]),
        (FRAME, {"sep": ";", "decimal": ","}, ["--category", "KIND"]),
        (
            FRAME.assign(kind=FRAME.kind + np.where(X[:, 0] < 0.5, "\u00e9", "e\u0301")),
            {},
            ["--category", "kind"],
        ),
        (FRAME.assign(kind=10 * X[:, 2]), {}, ["--category", "kind"]),
        (FRAME.assign(kind=np.where(X[:, 0] < 0.5, FRAME.kind, FRAME.kind.str.upper())), {}, []),
    ],
)
def test_a_file_gives_the_features_of_its_arrays(frame, options, flags, affela, tmp_path):
    frame.to_csv(path := tmp_path / "s.csv", index=False, **options)
    flags = flags or [word for name in ("a", "b", "kind") for word in ("--coordinate", name)]
    shown = affela("features", path, "--no-learned", "--format", "json", *flags, *LIMITS)
    same(json.loads(shown.out), ela(X, Y, categories=[2], inequalities=G))
    assert "categories: kind; met at 0 and below: g1, g2, g3" in shown.err


def test_optunas_text_parameters_are_categories(affela, tmp_path):
    names = {"a": "params_a", "b": "params_b", "kind": "params_kind", "y": "value"}
    FRAME[[*names]].rename(columns=names).to_csv(path := tmp_path / "trials.csv", index=False)
    shown = affela("features", path, "--no-learned", "--format", "json")
    same(json.loads(shown.out), ela(X, Y, categories=[2]))
    assert "has categories" in affela("recommend", path, code=1).err


@pytest.mark.parametrize("objective", ["y", "weight"])
def test_a_column_named_as_a_constraint_is_never_taken_for_something_else(
    objective, affela, tmp_path
):
    names = {"g1": "Constraint 1", "y": objective}
    FRAME[["a", "b", "y", "g1"]].rename(columns=names).to_csv(tmp_path / "s.csv", index=False)
    said = " ".join(affela("features", tmp_path / "s.csv", code=1).err.split())
    assert "Constraint 1 may be a constraint; name it with --inequality" in said


def test_a_study_takes_such_a_table(tmp_path):
    table = {"file": "s.csv", "id": "problem", "categories": "kind"}
    table["inequalities"] = ["g1", "g2", "g3"]
    lab = Lab(tmp_path, {"tables": {"samples": table}, "features": ["ela", "constraints"]})
    FRAME.assign(problem="one").to_csv(lab.path.with_name("s.csv"), index=False)
    lab.finish()
    expected = ela(X, Y, categories=[2], inequalities=G)
    for table, name in (
        ("ela", "nbc.nb_fitness.cor"),
        ("constraints", "constraints.violation_cor"),
    ):
        [(value,)] = lab.sql(f'SELECT "{name}" FROM features_{table}')
        assert value == pytest.approx(expected[name])
    kinds = lab.sql("SELECT variable_kinds, inequalities FROM problem_kinds")
    assert kinds == [(["real", "real", "categorical"], 3)]
