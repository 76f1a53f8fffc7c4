import json

import numpy as np
import pandas as pd
import pytest

from affela_assets import bbob
from affela_assets.problems.sampling import design

X = design("lhs", 250, 5, 7) * 10 - 5


@pytest.fixture
def advise(tmp_path, affela):
    def call(X, y, *flags):
        pd.DataFrame(X).add_prefix("x").assign(y=y).to_csv(tmp_path / "s.csv", index=False)
        return json.loads(affela("recommend", tmp_path / "s.csv", "--format", "json", *flags).out)

    return call


def test_the_bundled_table_knows_a_new_instance_in_any_units(advise):
    y = bbob(10, instance=77, dim=5)(X)
    advice = advise(X, y)
    losses = {row["algorithm"]: row["expected_loss"] for row in advice["ranking"]}
    assert set(losses) == {"ga", "de", "pso", "es", "cmaes"}
    assert list(losses.values()) == sorted(losses.values())
    # On the rotated ellipsoid CMA-ES scores 0 and ES 0.005; the baseline has DE between them.
    assert set(list(losses)[:2]) == {"cmaes", "es"}
    # Both do badly on the separable Rastrigin function, which DE solves.
    assert advise(X, bbob(3, instance=77, dim=5)(X))["ranking"][0]["algorithm"] == "de"
    assert (advice["dim"], advice["budget"]) == (5, "10,000 evaluations")
    assert len(advice["similar"]) == 5 and not advice["warnings"]
    rescaled = advise(X * 40 + 300, y / 1000 - 7)
    assert rescaled["distance"] == pytest.approx(advice["distance"], rel=0.05)


def test_a_strange_sample_is_called_far_and_shrunk(advise):
    familiar, strange = advise(X, bbob(1, 77, 5)(X)), advise(X, np.sign(X[:, 0] * X[:, 1]))
    assert strange["distance"] > 1.5 * familiar["distance"]
    assert strange["shrinkage"] > familiar["shrinkage"]
    assert any("unlike the known problems" in warning for warning in strange["warnings"])


def test_another_dimension_is_said(advise):
    advice = advise(X[:, :4], (X[:, :4] ** 2).sum(axis=1))
    assert "has 4 variables, but the advice holds for 5" in advice["warnings"][0]


def test_a_study_advises_with_its_own_features_and_portfolio(done, advise):
    points, y = zip(
        *done.sql("SELECT x, y FROM samples WHERE problem_id = 'bowl9_d2'"), strict=True
    )
    advice = advise(points, y, "--study", "tiny", "--lower", -1, "--upper", 2)
    assert {row["algorithm"] for row in advice["ranking"]} == {"bold", "timid"}
    assert advice["similar"][0]["problem_id"] == "bowl9_d2"
    assert advice["budget"] == "60 evaluations"
