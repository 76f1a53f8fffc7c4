import numpy as np
import pytest
from scipy.stats import ortho_group

from affela_assets.core.records import SampleBatch
from affela_assets.features.curvature import Curvature

X = np.random.default_rng(0).uniform(-5, 5, (300, 4))
SPECTRUM = np.array([1.0, 10, 50, 1000])


def describe(y, points=X):
    box = np.full(points.shape[1], 5.0)
    batch = Curvature().compute(SampleBatch(points, np.array([y]), -box, box))
    names = [name.removeprefix("curvature.") for name in Curvature().names()]
    return dict(zip(names, batch.values[0], strict=True)), set(batch.reasons.values())


@pytest.mark.parametrize("part", ["all", "best"])
@pytest.mark.parametrize("rotation", [np.eye(4), ortho_group.rvs(4, random_state=1)])
def test_a_quadratics_hessian_is_recovered(part, rotation):
    hessian = rotation @ np.diag(SPECTRUM) @ rotation.T
    found, reasons = describe(np.einsum("ni,ij,nj->n", X - 1, hessian, X - 1))
    off_diagonal = 1 - (np.diag(hessian) ** 2).sum() / (hessian**2).sum()
    expected = {"condition": 3, "lead": np.log10(20), "convexity": 1, "off_diagonal": off_diagonal}
    assert {m: found[f"{part}.value.{m}"] for m in expected} == pytest.approx(expected, abs=1e-6)
    assert (found[f"{part}.value.interaction"] > 5) == (off_diagonal > 0) and not reasons


def test_a_separable_quartic_is_additive():
    assert describe((X**4).sum(axis=1))[0]["all.value.additive"] < -5


def test_the_units_of_y_move_nothing_and_no_increasing_map_moves_the_ranks():
    y = np.sin(X).sum(axis=1) + X[:, 0] * X[:, 1] / 5
    plain, bent = describe(y)[0], describe(np.exp(y))[0]
    assert describe(1e12 * y - 3e12)[0] == pytest.approx(plain)
    assert {n for n in plain if bent[n] == pytest.approx(plain[n])} == {
        n for n in plain if ".rank." in n
    }


def test_rows_without_a_value_are_left_out():
    y = (X**2).sum(axis=1) + X[:, 0] ** 3
    with pytest.warns(UserWarning, match="left out 10"):
        found = describe(np.where(np.arange(300) < 10, np.nan, y))[0]
    assert found == pytest.approx(describe(y[10:], X[10:])[0])


@pytest.mark.parametrize(
    ("points", "y", "reason"),
    [
        (X, np.ones(300), "constant"),
        (X[:20], X[:20, 0], "at least 34 points"),
        (X[:, :1], X[:, 0], "2 to 40 dimensions"),
        (np.sign(X), X[:, 0], "distinct positions"),
    ],
)
def test_an_undefined_feature_has_its_reason(points, y, reason):
    found, [given] = describe(y, points)
    assert np.isnan(list(found.values())).all() and reason in given
