import numpy as np
import pytest
from sklearn.feature_selection import RFE
from sklearn.model_selection import cross_val_predict
from sklearn.preprocessing import minmax_scale
from sklearn.svm import SVR

from affela_assets.comparison.svr import fit, predictability
from affela_assets.selection.splits import RandomFolds
from affela_assets_tests.analysis.synthetic import anonymous_specs

FOLDS = RandomFolds(5).folds(anonymous_specs(300), 0)


def related(seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(300, 9)) + rng.normal(size=(300, 1))
    return X, X @ [5, -4, 3, 2.4, -1.8, 1.2, 0.8, 0.4, 0] + 3 * rng.normal(size=300)


@pytest.mark.parametrize("solver", ["quick", "libsvm"])
@pytest.mark.parametrize("seed", range(3))
def test_error_ranks_and_weights_are_scikit_learns(solver, seed):
    X, y = related(seed)
    [found] = predictability(X, y[:, None], FOLDS, solver)
    X, y, peer = minmax_scale(X), minmax_scale(y), SVR(kernel="linear", tol=1e-6)
    held_out = cross_val_predict(peer, X, y, cv=[(f.train, f.test) for f in FOLDS])
    assert found.nrmse == pytest.approx(np.sqrt(np.mean((held_out - y) ** 2)) / y.std(), rel=2e-3)
    rfe = RFE(peer).fit(X, y)
    assert found.rank.tolist() == rfe.ranking_.tolist()
    assert found.weight[rfe.support_] == pytest.approx(rfe.estimator_.coef_[0], abs=5e-3)
    assert not found.weight[~rfe.support_].any()


@pytest.mark.parametrize("shape", [(200, 6), (8, 30), (3, 1)])
@pytest.mark.parametrize("power", [1, 9])
def test_the_objective_is_libsvms_on_awkward_data(shape, power):
    rng = np.random.default_rng(power)
    X = minmax_scale(rng.exponential(size=shape) ** power)
    X, y = np.hstack([X, X[:, :1]]), minmax_scale(rng.exponential(size=len(X)) ** power)
    design = np.vstack([X.T, np.ones(len(X))])
    peer = SVR(kernel="linear", tol=1e-8).fit(X, y)

    def objective(w):
        return w[:-1] @ w[:-1] / 2 + np.maximum(np.abs(w @ design - y) - 0.1, 0).sum()

    # Rounding the corner over 0.001 changes a row's loss by 0.001 / 8 at most.
    slack = len(X) * 0.001 / 8
    best = objective(np.append(peer.coef_, peer.intercept_))
    assert objective(fit(design, y, "quick")) <= best + slack


def test_a_constant_target_has_no_model_and_gaps_are_filled():
    X, y = related(0)
    X[::5, 0], X[:, 8], y[3] = np.nan, np.nan, np.inf
    constant, varying = predictability(X, np.column_stack([np.ones(300), y]), FOLDS, "quick")
    assert constant is None
    assert varying.nrmse < 0.7 and varying.rank[8] == varying.rank.max()
