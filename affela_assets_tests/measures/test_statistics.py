"""Paired tests and portfolios, against scipy, statsmodels and enumeration."""

from itertools import combinations, permutations, product

import numpy as np
import pytest
import scipy.stats
from statsmodels.stats.multitest import multipletests

from affela_assets.measures import paired, portfolios

LOSSES = np.random.default_rng(0).normal(np.linspace(0, 1.2, 5), size=(24, 5)).round(1)
WEIGHTS = np.random.default_rng(1).dirichlet(np.ones(24))


def loss(members):
    return WEIGHTS @ (LOSSES[:, list(members)].min(axis=1) if members else LOSSES.max(axis=1))


@pytest.mark.parametrize("families", [24, 70])
def test_paired_tests_equal_scipys_with_holms_correction(families):
    """Some differences are zero. No others tie, since scipy would then only approximate."""
    losses = np.random.default_rng(0).normal(np.linspace(0, 1.2, 5), size=(families, 5))
    losses[:3] = -8
    tests = paired.paired_tests(losses)
    for test in tests:
        first, second = losses[:, test.first], losses[:, test.second]
        assert test.p_value == pytest.approx(scipy.stats.wilcoxon(first[3:], second[3:]).pvalue)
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


@pytest.mark.parametrize("count", [1, 5, 9])
def test_the_signed_rank_test_is_exact_with_ties(count):
    differences = np.random.default_rng(count).choice([-2, -1, 1, 2, 3.0], count)
    ranks = scipy.stats.rankdata(np.abs(differences))
    every = np.array(list(product((-1, 1), repeat=count))) @ ranks
    expected = np.mean(np.abs(every) >= abs(np.sign(differences) @ ranks))
    assert paired.signed_rank_p(np.append(differences, 0)) == pytest.approx(expected)


def test_a_bar_joins_each_longest_run_of_close_ranks():
    assert paired.indistinct_groups([1, 1.5, 2.2, 2.4, 4, 6, 6.1], 1) == [(0, 1), (1, 3), (5, 6)]
    assert paired.indistinct_groups([1, 2], 0.5) == []


def test_a_copy_adds_luck_in_hindsight_and_nothing_on_held_out_runs():
    truth = np.tile([[0, 0, -4], [0, 0, 9]], (5000, 1))
    first, second = truth + np.random.default_rng(0).normal(0, 0.5, (2, *truth.shape))
    weights = np.full(len(truth), 1e-4)
    assert portfolios.marginal_contributions(first, weights)[0] > 0.1
    held_out = weights @ portfolios.held_out_contributions(first, second)
    assert held_out == pytest.approx([0, 0, 2], abs=0.015)  # Four standard errors.
