"""Paired tests and portfolios, against scipy, statsmodels and enumeration."""

from itertools import combinations, permutations

import numpy as np
import pytest
import scipy.stats
from statsmodels.stats.multitest import multipletests

from affela_assets.measures import paired, portfolios

LOSSES = np.random.default_rng(0).normal(np.linspace(0, 1.2, 5), size=(24, 5)).round(1)
WEIGHTS = np.random.default_rng(1).dirichlet(np.ones(24))


def loss(members):
    return WEIGHTS @ (LOSSES[:, list(members)].min(axis=1) if members else LOSSES.max(axis=1))


def test_paired_tests_equal_scipys_with_holms_correction():
    tests = paired.paired_tests(LOSSES)
    for test in tests:
        first, second = LOSSES[:, test.first], LOSSES[:, test.second]
        differ = first != second
        assert test.p_value == scipy.stats.wilcoxon(first[differ], second[differ]).pvalue
        interval = scipy.stats.ttest_rel(first, second).confidence_interval()
        assert (test.difference.low, test.difference.high) == pytest.approx(interval)
    expected = multipletests([test.p_value for test in tests], method="holm")[1]
    assert [test.p_holm for test in tests] == pytest.approx(expected)


def test_identical_algorithms_do_not_differ():
    same = LOSSES[:, [0, 0, 0]]
    assert {test.p_holm for test in paired.paired_tests(same)} == {1}
    assert paired.rank_test(same).p_value == 1


def test_more_instances_of_a_family_narrow_no_interval():
    once = paired.paired_interval(LOSSES[:, 0])
    repeated = paired.paired_interval(np.repeat(LOSSES[:, 0], 9), np.repeat(range(24), 9))
    assert vars(repeated) == pytest.approx(vars(once))
    assert np.isnan(paired.paired_interval(LOSSES[:, 0], ["one"] * 24).low)


def test_friedman_and_nemenyi():
    test = paired.rank_test(LOSSES)
    assert test.p_value == pytest.approx(scipy.stats.friedmanchisquare(*LOSSES.T).pvalue)
    assert test.mean_ranks == pytest.approx(scipy.stats.rankdata(LOSSES, axis=1).mean(axis=0))
    # Demšar's table 5 has 2.728 for five classifiers.
    assert test.critical_difference == pytest.approx(2.728 * np.sqrt(5 * 6 / (6 * 24)), rel=1e-3)


def test_contributions_equal_their_definitions():
    shapley = np.zeros(5)
    for order in permutations(range(5)):
        for place, joining in enumerate(order):
            shapley[joining] += (loss(order[:place]) - loss(order[: place + 1])) / 120
    assert portfolios.shapley_values(LOSSES, WEIGHTS) == pytest.approx(shapley)
    marginal = [loss(set(range(5)) - {left}) - loss(range(5)) for left in range(5)]
    assert portfolios.marginal_contributions(LOSSES, WEIGHTS) == pytest.approx(marginal)


@pytest.mark.parametrize("limit", [0, 10**8])
def test_the_best_pair_need_not_hold_the_best_algorithm(limit, monkeypatch):
    monkeypatch.setattr(portfolios, "_MOST_CELLS", limit)
    found = portfolios.best_portfolios(np.array([[4, 0, 9], [4, 9, 0.0]]), np.full(2, 0.5))
    assert [(p.members, p.loss) for p in found] == [((0,), 4), ((1, 2), 0), ((0, 1, 2), 0)]
    assert found[1].exhaustive == bool(limit)


def test_best_portfolios_are_the_best():
    for size, found in enumerate(portfolios.best_portfolios(LOSSES, WEIGHTS), 1):
        assert found.loss == pytest.approx(min(map(loss, combinations(range(5), size))))
