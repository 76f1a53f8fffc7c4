"""Any sample gets every name, and a reason for each NaN."""

import math
import tracemalloc

import numpy as np
import pytest

from affela_assets import ela
from affela_assets.features.engine import OUT_OF_RANGE
from affela_assets.features.names import NAMES, flatten
from affela_assets_tests.features.samples import DIALECTS, differences, rugged

pytestmark = pytest.mark.filterwarnings("error")

X, Y = rugged(200, 2)
LATTICE = np.array([(a, b) for a in range(-5, 6) for b in range(-5, 6)])
REPEATED = np.concatenate([X[:180], X[:20]])

# Each sample with the prefixes of the features that may be undefined on it.
AWKWARD = {
    "tied minimum": (X, np.maximum(Y, np.quantile(Y, 0.15)), ("ela_level", "limo")),
    "60 points": (X[:60], Y[:60], ("limo",)),
    "20 points": (X[:20], Y[:20], ("ela_level", "limo")),
    "equal x, different y": (REPEATED, Y, ()),
    "integer grid": (
        LATTICE,
        (LATTICE**2 * [1, 3]).sum(axis=1) + LATTICE[:, 0],
        ("nbc.nn_nb.cor", "nbc.nn_nb.sd_ratio", "ela_meta.lin_simple.coef.max_by", "limo.ratio"),
    ),
    "one dimension": (X[:, :1], Y, ("limo.cor",)),
    "constant variable": (np.c_[X, np.full(200, 0.1)], Y, ("ela_meta", "limo", "pca")),
    "tiny y": (X, Y * 1e-14, ("ic.eps_ratio", "ic.eps.ratio")),
    "huge y": (X, Y * 1e10, ()),
    "huge offset": (X, Y + 1e12, ()),
}


def check_total(found, dialect):
    assert list(found) == flatten(NAMES[dialect])
    assert all(type(value) is float and not math.isinf(value) for value in found.values())
    assert set(found.reasons) == {name for name, value in found.items() if math.isnan(value)}
    assert all(found.reasons.values())


@pytest.mark.parametrize("dialect", DIALECTS)
@pytest.mark.parametrize("name", AWKWARD)
def test_awkward_samples_lose_only_what_is_undefined(name, dialect):
    points, values, may_be_undefined = AWKWARD[name]
    found = ela(points, values, dialect, blocks=3)
    check_total(found, dialect)
    lost = {n: why for n, why in found.reasons.items() if not n.startswith(may_be_undefined)}
    # A ratio of error rates, and the dispersion of one point, can be undefined on any sample.
    assert {n: why for n, why in lost.items() if "divisor" not in why and "disp" not in n} == {}


@pytest.mark.parametrize("dialect", DIALECTS)
def test_constant_y(dialect):
    found = ela(X, np.full(200, 0.1), dialect)
    check_total(found, dialect)
    assert found.reasons["ela_distr.skewness"] == "y is constant"
    assert found.reasons["ela_meta.lin_simple.adj_r2"] == "y is constant"
    assert found["ela_meta.lin_simple.intercept"] == 0.1
    assert found["ela_meta.lin_simple.coef.max"] == found["ic.m0"] == 0
    assert found["disp.ratio_median_02"] == 1


@pytest.mark.parametrize("scaling", ["none", "minmax"])
@pytest.mark.parametrize("shift", [0, 10, 100, -1e6])
@pytest.mark.parametrize(("n", "dim"), [(12, 2), (100, 2), (600, 3), (500, 10)])
def test_ratios_of_rounding_errors_are_undefined(n, dim, shift, scaling):
    points, slopes = rugged(n, dim, seed=n)[0], np.arange(1.0, dim + 1) / 3
    plane = ela(points, points @ slopes + shift, scaling=scaling, blocks=2 if dim < 4 else 1)
    assert "zero, up to rounding" in plane.reasons["ela_meta.quad_simple.cond"]
    assert {"limo.sd_ratio.reg", "limo.sd_ratio.norm", "limo.cor.reg"} <= set(plane.reasons)
    assert plane["ela_meta.lin_simple.coef.max_by_min"] == pytest.approx(dim, rel=0.3)
    level = ela(points, points[:, 1:] @ slopes[1:] + shift, scaling=scaling, blocks=1)
    assert {"ela_meta.lin_simple.coef.max_by_min", "limo.ratio.mean"} <= set(level.reasons)
    assert level["ela_meta.lin_simple.coef.min"] == 0


def test_a_small_but_real_coefficient_is_kept():
    found = ela(X, X**2 @ [1, 1e-10] + 100, groups="ela_meta")
    assert found["ela_meta.quad_simple.cond"] == pytest.approx(1e10, rel=1e-3)


@pytest.mark.parametrize("dialect", DIALECTS)
def test_random_degenerate_samples(dialect):
    generator = np.random.default_rng(1)
    for _ in range(300):
        n, dim = generator.choice([1, 2, 3, 4, 9, 10, 11, 21, 64]), generator.choice([1, 2, 3, 7])
        levels, kinds = generator.choice([1, 2, 3, 10**9], 2)
        x_scale = generator.choice([1e-200, 1e-158, 1e-9, 1, 1, 1, 1e90])
        y_scale = generator.choice([5e-324, 1e-200, 1, 1, 1, 1e200, 1.7e308])
        points = generator.integers(levels, size=(n, dim)) / levels * x_scale
        values = (generator.integers(kinds, size=n) / kinds * 2 - 1) * y_scale
        scaling = str(generator.choice(["none", "none", "minmax", "rank"]))
        blocks = generator.choice([None, 1, 2, 3, 50])
        found = ela(points, values, dialect, blocks=blocks, scaling=scaling)
        check_total(found, dialect)
        if x_scale == y_scale == 1:
            assert OUT_OF_RANGE not in found.reasons.values()


@pytest.mark.parametrize("dialect", DIALECTS)
def test_rows_without_a_finite_y_are_left_out_and_counted(dialect):
    holed = Y.copy()
    holed[[0, 7, 9]] = np.nan, np.inf, -np.inf
    with pytest.warns(UserWarning, match="left out 3 of 200 rows") as caught:
        found = ela(X, holed, dialect)
    assert [warning.filename for warning in caught] == [__file__]
    kept = np.isfinite(holed)
    assert differences(found, ela(X[kept], Y[kept], dialect), tolerance=0) == {}
    with pytest.warns(UserWarning, match="200 of 200"):
        nothing = ela(X, Y * np.nan, dialect)
    check_total(nothing, dialect)
    assert len(nothing.reasons) == len(nothing)


def test_too_large_a_grid_or_model_is_not_allocated():
    points, values = rugged(300, 200)
    ela(X, Y)  # compiling must not count
    tracemalloc.start()
    found = ela(points, values, blocks=3)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    check_total(found, "flacco")
    assert peak < 50e6
    assert "cells" in found.reasons["cm_conv.convex.hard"]
    assert "80,201 coefficients" in found.reasons["ela_meta.quad_w_interact.adj_r2"]
    assert found["basic.cells_total"] == pytest.approx(3.0**200)
    assert math.isfinite(found["ela_meta.lin_simple.adj_r2"])


def test_a_model_that_fits_the_sample_but_not_the_memory_is_refused():
    found = ela(*rugged(8000, 45), groups="ela_meta")
    assert list(found.reasons) == ["ela_meta.quad_w_interact.adj_r2"]
    assert "too large" in found.reasons["ela_meta.quad_w_interact.adj_r2"]
