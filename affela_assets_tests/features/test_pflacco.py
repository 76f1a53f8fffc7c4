"""The real pflacco, as an oracle and as a feature set. Without its environment these fail."""

import sys

import numpy as np
import pytest

from affela_assets import ela
from affela_assets.core.errors import AffelaError
from affela_assets.core.records import SampleBatch
from affela_assets.core.registry import build
from affela_assets.features import pflacco_runner
from affela_assets_tests.features.samples import (
    NON_CELL,
    differences,
    has_sparse_cell,
    rugged,
)


def batch_of(X, *ys):
    box = np.full(X.shape[1], 5.0)
    return SampleBatch(X, np.array(ys), -box, box)


@pytest.mark.parametrize(
    ("n", "dim", "options"),
    [
        (311, 2, {"blocks": 4}),
        (330, 3, {"blocks": 3, "scaling": "minmax", "bounds": "sample"}),
        (143, 4, {"blocks": 3, "scaling": "rank"}),
        # Nine training points in ten dimensions: a singular class for QDA.
        (101, 10, {"groups": NON_CELL}),
    ],
)
def test_the_dialect_equals_pflacco_on_fresh_samples(n, dim, options):
    X, y = rugged(n, dim, seed=n)
    heavy_tailed, tied = np.exp(y / y.std() * 3), np.maximum(y.round(), np.quantile(y, 0.06))
    batch = batch_of(X, y * 1e-12, heavy_tailed, tied)
    ours = build("feature_set", "ela", {"dialect": "pflacco", **options})
    theirs = build("feature_set", "pflacco", options)
    assert ours.names() == theirs.names()
    found, expected = ours.compute(batch), theirs.compute(batch)
    assert not [reason for reason in expected.reasons.values() if "raised" in reason]
    skip = ["limo"] if has_sparse_cell(X, options.get("blocks", 3)) else []
    assert bool(skip) == (dim > 3)
    if dim == 10:  # pflacco reports an R² of 1 for 211 coefficients on 101 points
        skip.append("ela_meta.quad_w_interact")
    for row in range(len(batch.Y)):
        pair = (dict(zip(ours.names(), b.values[row], strict=True)) for b in (found, expected))
        assert differences(*pair, skip=skip) == {}


def test_a_grid_with_different_blocks_per_axis():
    X, y = rugged(260, 2, seed=7)
    request = pflacco_runner.Request(X, y[None], "none", [-6, -5], [5, 5.5], [5, 3], 0)
    groups = ["cm_angle", "cm_conv", "cm_grad", "limo"]
    chosen = build("feature_set", "pflacco", {"groups": groups})._chosen()
    expected, seconds = pflacco_runner.run(request, chosen)
    found = ela(X, y, "pflacco", groups, [-6, -5], [5, 5.5], [5, 3])
    assert differences(found, dict(zip(found, expected.values[0], strict=True))) == {}
    assert list(seconds[0]) == groups


def test_samples_that_break_pflacco_give_reasons_and_spare_the_others():
    X, y = rugged(120, 1)
    holed = np.where(np.arange(120) == 5, np.inf, y)
    features = build("feature_set", "pflacco", {"groups": ["cm_grad", "ela_distr"]})
    with pytest.warns(UserWarning, match="121 of 480 rows"):
        result = features.compute(batch_of(X, np.ones(120), y * np.nan, holed, y))
    assert "one dimension" in result.reasons[3, "cm_grad.mean"]
    assert result.reasons[0, "ela_distr.skewness"].startswith("pflacco raised")
    assert "finite" in result.reasons[1, "ela_distr.skewness"]
    assert np.isfinite(result.values[2:, 2:]).all()
    assert len(result.reasons) == np.isnan(result.values).sum()


def test_a_group_that_overruns_its_time_is_stopped():
    options = {"groups": ["cm_conv", "ela_distr"], "blocks": 7, "timeout": 0.3}
    result = build("feature_set", "pflacco", options).compute(batch_of(*rugged(100, 5)))
    assert "did not finish" in result.reasons[0, "cm_conv.convex.hard"]
    assert np.isfinite(result.values[0, 4:]).all()


@pytest.mark.parametrize("python", ["no/such/python", sys.executable])
def test_a_wrong_interpreter_is_explained(python):
    with pytest.raises(AffelaError, match=r"pip install -r .*pflacco_requirements\.txt"):
        build("feature_set", "pflacco", {"python": python}).compute(batch_of(*rugged(30, 2)))


def test_where_the_interpreter_is_looked_for(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(pflacco_runner, "_HERE", tmp_path / "site" / "affela_assets" / "features")
    monkeypatch.delenv("AFFELA_PFLACCO_PYTHON", raising=False)
    with pytest.raises(AffelaError, match="not set up"):
        pflacco_runner.interpreter()
    for folder in (tmp_path / "site", tmp_path):
        python = folder / ".venv-pflacco" / "bin" / "python"
        python.parent.mkdir(parents=True)
        python.touch()
        assert pflacco_runner.interpreter() == str(python)
    monkeypatch.setenv("AFFELA_PFLACCO_PYTHON", "variable")
    assert pflacco_runner.interpreter() == "variable"
    assert pflacco_runner.interpreter("option") == "option"
