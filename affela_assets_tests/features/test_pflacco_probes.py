"""The feature set `pflacco_probes`: what it finds on known functions, and what it spends."""

import numpy as np
import pytest

from affela_assets.core.errors import InputError
from affela_assets.core.registry import build
from affela_assets_tests.platform.harness import FEATURES_ONLY, Lab

SMALL = {
    "sample_coefficient": 5,
    "ela_conv_nsample": 40,
    "sample_size_factor": 2,
    "ela_local_local_searches_factor": 2,
    "n_runs": 3,
    "budget_factor_per_dim": 5,
    "sampling_coefficient": 512,
    "basin_hopping_iteration": 2,
    "stopping_threshold": 2,
}


class Watched:
    """A function of two variables in a small box, beside one that is fixed."""

    dim, x_opt, f_opt = 3, None, 0.0
    lower, upper = np.array([0, 7, 0.0]), np.array([0.01, 7, 0.01])

    def __init__(self, function):
        self.function, self.calls = function, 0

    def __call__(self, X):
        assert ((self.lower <= X) & (self.upper >= X)).all()
        self.calls += len(X)
        return self.function(*(X[:, ::2].T * 1000 - 5))


def probe(function, **options):
    features, problem = build("feature_set", "pflacco_probes", SMALL | options), Watched(function)
    found = features.probe(problem, 1)
    values = dict(zip(features.names(), found.values, strict=True))
    assert found.evaluations == problem.calls > 0
    assert set(found.reasons) == {name for name, value in values.items() if np.isnan(value)}
    return values


def test_an_ellipsoid():
    found = probe(lambda a, b: a**2 + 9 * b**2)
    assert found["ela_curv.hessian_cond.med"] == pytest.approx(9)
    assert found["ela_conv.conv_prob"] > 0.8 and found["ela_conv.lin_dev_orig"] < 0
    assert found["hill_climbing.avg_dist_between_opt"] < 1e-3
    assert found["lon.n_funnels"] == found["lon.global_funnel_strength_norm"] == 1
    assert abs(found["fla_metrics.sobol_indices.degree_of_variable_interaction"]) < 0.02
    # The variables' variances are as 1 to 81.
    assert found["fla_metrics.sobol_indices.coeff_var_x_sensitivy"] == pytest.approx(80 / 82, 0.01)
    alone = probe(lambda a, b: a**2 + 9 * b**2, groups=["gradient", "ela_curv"])
    assert alone == {name: found[name] for name in alone}


def test_a_product_is_all_interaction_and_a_plane_has_one_gradient():
    found = probe(np.multiply, groups=["fla_metrics"])
    assert found["fla_metrics.sobol_indices.degree_of_variable_interaction"] == pytest.approx(
        1, 0.05
    )
    found = probe(lambda a, b: 3 * a + 4 * b, groups=["ela_curv"])
    assert found["ela_curv.grad_norm.max"] == pytest.approx(5)
    assert found["ela_curv.hessian_cond.nas"] == 1


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("value", [0, np.nan])
def test_a_constant_or_failing_objective_gives_reasons(value):
    found = probe(lambda a, b: np.full(len(a), value))
    assert np.isnan(found["gradient.g_avg"]) and found["ela_curv.hessian_cond.nas"] == 1


def test_a_study_counts_the_evaluations(tmp_path):
    probes = {"kind": "pflacco_probes", "groups": ["ela_conv", "gradient"], **SMALL}
    features = {"more": probes, "ela": {"groups": ["fitness_distance"]}}
    lab = Lab(tmp_path, FEATURES_ONLY | {"features": features})
    lab.finish()
    assert lab.sql("SELECT DISTINCT evaluations FROM features_more") == [(10 + 40 + 10,)]
    assert lab.sql('SELECT count("fitness_distance.fd_cov") FROM features_ela') == [(12,)]
    with pytest.raises(InputError, match="Did you mean 'ela_curv'"):
        build("feature_set", "pflacco_probes", {"groups": ["ela_curvate"]})
