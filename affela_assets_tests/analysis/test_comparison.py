import numpy as np
import pandas as pd
import pytest
from robustranking import Benchmark
from robustranking.comparison import BootstrapComparison
from scipy.stats import f_oneway, spearmanr

from affela_assets.comparison.statistics import signal_to_noise, spearman
from affela_assets.selection.ranking import robust_ranking, tied_groups


def test_signal_to_noise_is_the_f_statistic_over_the_group_size():
    rng = np.random.default_rng(0)
    values = rng.normal(size=(12, 1, 3)) * [0, 1, 9] + rng.normal(size=(12, 5, 3))
    ratio = signal_to_noise(values.reshape(60, 3), np.repeat(range(12), 5).tolist())
    assert ratio == pytest.approx(f_oneway(*values).statistic / 5)


def test_signal_to_noise_where_a_variance_is_zero_or_unknown():
    values = np.array([[0.1, 0.1]] * 3 + [[0.1, 0.7]] * 3)
    np.testing.assert_array_equal(signal_to_noise(values, "aaabbb"), [np.nan, np.inf])
    assert np.isnan(signal_to_noise(values, "abcdef")).all()
    alike = np.array([[0.1], [0.7], [0.2], [0.7], [0.2], [0.1]])
    assert signal_to_noise(alike, "aaabbb") == [0]


def test_spearman_is_scipys():
    values = np.random.default_rng(0).integers(9, size=(40, 7)).astype(float)
    assert spearman(values[:, :3], values[:, 3:]) == pytest.approx(spearmanr(values)[0][:3, 3:])
    assert np.isnan(spearman(np.ones((40, 1)), values)).all()


def peer_ranking(losses, resamples):
    frame = pd.DataFrame(losses).rename(columns="s{}".format).reset_index(names="instance")
    benchmark = Benchmark()
    benchmark.from_pandas(frame.melt("instance"), "variable", "instance", "value")
    peer = BootstrapComparison(benchmark, bootstrap_runs=resamples, alpha=0.1)
    return peer, peer.compute().get_ranking()


@pytest.mark.parametrize("seed", range(8))
def test_groups_are_robustrankings_on_the_same_resamples(seed):
    rng = np.random.default_rng(seed)
    peer, expected = peer_ranking(rng.normal(rng.random(8), size=(60, 8)), 500)
    cache = peer._get_cache()
    groups = tied_groups(cache["distributions"][..., 0].T, 0.1)
    assert groups.tolist() == expected.group[list(cache["meta_data"]["algorithms"])].tolist()


def test_the_whole_ranking_is_robustrankings():
    losses = np.random.default_rng(1).normal([0, 0.02, 1, 1.03, 2], 0.5, size=(150, 5))
    expected = peer_ranking(losses, 10_000)[1].sort_index()
    ours = robust_ranking(losses, 10_000, 0.1, seed=3)
    assert ours.group.tolist() == expected.group.tolist()
    # Five Monte Carlo standard errors of the difference between two such quantiles.
    found = np.column_stack([ours.low, ours.median, ours.high])
    assert found == pytest.approx(expected[["ci_lb", "ci_median", "ci_ub"]].values, abs=0.006)


def test_equal_solvers_tie():
    losses = np.random.default_rng(0).random((50, 1)) + np.array([0, 1, 0, 0, 0, 0, 1])
    assert robust_ranking(losses, 200, 0.1, 0).group.tolist() == [1, 2, 1, 1, 1, 1, 2]
