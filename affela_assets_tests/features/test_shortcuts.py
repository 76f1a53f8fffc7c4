"""Each fast method against the plain one, from SciPy, scikit-learn or NumPy."""

import numpy as np
import pytest
from scipy.spatial.distance import pdist
from scipy.stats import gaussian_kde
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import StratifiedKFold
from sklearn.preprocessing import PolynomialFeatures

from affela_assets import ela
from affela_assets.features.density import exact_density
from affela_assets.features.discriminants import stratified_folds
from affela_assets.features.groups import disp
from affela_assets.features.ranks import STRIDE, at_ranks
from affela_assets_tests.features.samples import DIALECTS, cell_of, rugged


@pytest.mark.parametrize("limit", [disp.MAX_PAIRS, 4000], ids=["held", "streamed"])
@pytest.mark.parametrize("dialect", DIALECTS)
@pytest.mark.parametrize(("n", "decimals"), [(150, 9), (152, 9), (151, 0)])
def test_dispersion(n, decimals, dialect, limit, monkeypatch):
    monkeypatch.setattr(disp, "MAX_PAIRS", limit)
    X, y = rugged(n, 2)
    X = X.round(decimals)
    best, every = (pdist(points) for points in (X[y <= np.quantile(y, 0.25)], X))
    if dialect == "pflacco":
        best, every = best[best > 0], every[every > 0]
    found = ela(X, y, dialect, "disp")
    assert found["disp.ratio_mean_25"] == pytest.approx(best.mean() / every.mean(), 1e-12)
    assert found["disp.diff_median_25"] == pytest.approx(np.median(best) - np.median(every), 1e-12)


@pytest.mark.parametrize("misleading", [False, True])
@pytest.mark.parametrize("low", [0, 4000, 9001])
def test_order_statistics(low, misleading):
    values = np.random.default_rng(low).random(9003)
    values[::STRIDE] += misleading
    assert at_ranks(values.copy(), low, low + 1) == tuple(np.sort(values)[low : low + 2])


@pytest.mark.parametrize(("n", "power"), [(5, 1), (300, 1), (300, 9), (5000, 40)])
def test_density(n, power):
    y = np.random.default_rng(n).exponential(size=n) ** power
    sd, bandwidth = y.std(ddof=1), n**-0.2
    grid = np.linspace(y.min() - 3 * bandwidth * sd, y.max() + 3 * bandwidth * sd, 512)
    density, step = exact_density((y - y.mean()) / sd, bandwidth, sd)
    np.testing.assert_allclose(density, gaussian_kde(y)(grid), rtol=1e-9, atol=1e-300)
    assert step * sd == pytest.approx(grid[1] - grid[0])


@pytest.mark.parametrize("seed", range(8))
def test_stratified_folds(seed):
    generator = np.random.default_rng(seed)
    label = (generator.random(generator.integers(90, 200)) < 0.4).astype(np.int64)
    fold = stratified_folds(label)
    for number, (_, test) in enumerate(StratifiedKFold(10).split(label, label)):
        assert np.flatnonzero(fold == number).tolist() == test.tolist()


def test_sparse_cells_get_the_shortest_gradient_that_fits():
    X, y = rugged(500, 5)
    cell, lengths = cell_of(X, 3), []
    for number in range(cell.max() + 1):
        points, values = X[cell == number], y[cell == number]
        gradient = np.linalg.lstsq(points - points.mean(axis=0), values - values.mean(), 1e-10)[0]
        lengths.append(np.linalg.norm(gradient))
    found = ela(X, y, "pflacco", "limo", -5, 5, 3)
    assert found["limo.length_mean"] == pytest.approx(np.mean(lengths), 1e-9)
    assert found["limo.length_sd"] == pytest.approx(np.std(lengths, ddof=1), 1e-9)


@pytest.mark.parametrize(
    ("n", "dim", "step"), [(213, 10, 1e-9), (200, 3, 7)], ids=["barely determined", "collinear"]
)
def test_the_largest_meta_model(n, dim, step):
    X, y = rugged(n, dim)
    X = (X / step).round() * step
    terms = PolynomialFeatures(interaction_only=True, include_bias=False).fit_transform(
        np.c_[X, X**2]
    )
    full = np.c_[np.ones(n), terms]
    residuals = y - full @ np.linalg.lstsq(full, y, 1e-12)[0]
    unexplained = residuals @ residuals / (n - full.shape[1]) / y.var(ddof=1)
    found = ela(X, y, groups="ela_meta")
    assert 1 - found["ela_meta.quad_w_interact.adj_r2"] == pytest.approx(unexplained, 1e-7)
    linear = LinearRegression().fit(X, y)
    assert found["ela_meta.lin_simple.intercept"] == pytest.approx(linear.intercept_, 1e-9)
