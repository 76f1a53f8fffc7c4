"""The SIMD functions and random numbers, against NumPy and SciPy."""

import os
import subprocess
import sys

import numpy as np
import pytest
from scipy import stats

from affela_assets.core import vmath
from affela_assets.core.jit import kernel
from affela_assets.core.lanes import WIDTH, append, load, spread, store, zeros
from affela_assets.core.rng import below, fill_normal, uniform, uniform_pair, words


@kernel
def functions(x):
    out = np.empty((5, len(x)))
    for k in range(0, len(x), WIDTH):
        v = load(x, k)
        store(out, 0, k, vmath.exp(v))
        store(out, 1, k, vmath.log(abs(v)))
        store(out, 2, k, vmath.sinpi(v))
        store(out, 3, k, vmath.cospi(v))
        store(out, 4, k, vmath.power(v, spread(0.9)))
    return out


@kernel
def draws(rng, n):
    first, out = np.empty(WIDTH, np.int64), np.empty((5, n))
    store(first, 0, words(rng))
    for k in range(0, n, WIDTH):
        a, b = uniform_pair(rng)
        store(out, 0, k, uniform(rng))
        store(out, 1, k, a)
        store(out, 2, k, b)
        store(out, 3, k, below(rng, spread(7)))
    fill_normal(rng, out[4], n)
    return first, out


@kernel
def positives(x):
    out, count = np.empty(len(x) + WIDTH), 0
    for k in range(0, len(x), WIDTH):
        count = append(out, count, load(x, k) > 0.0, load(x, k))
    return out[:count]


def test_functions_are_within_a_few_units_in_the_last_place():
    rng = np.random.default_rng(0)
    x = rng.choice([-1, 1], 8000) * 10 ** rng.uniform(-12, 2.8, 8000)
    exp, log, sin, cos, power = functions(x)
    angle = np.pi * np.fmod(x, 2)
    np.testing.assert_allclose(exp, np.exp(x), rtol=1e-15)
    np.testing.assert_allclose(log, np.log(abs(x)), rtol=1e-15)
    np.testing.assert_allclose([sin, cos], [np.sin(angle), np.cos(angle)], rtol=0, atol=2e-15)
    np.testing.assert_allclose(power, np.maximum(x, 0) ** 0.9, rtol=1e-14)


def test_functions_at_the_ends_of_their_ranges():
    exp, log, sin, cos, power = functions(np.array([0, 1, -800, 800, np.inf, np.nan, 1e300, -1]))
    np.testing.assert_array_equal(exp[[0, 2, 3, 4, 5]], [1, 0, np.inf, np.inf, np.nan])
    np.testing.assert_array_equal(log[[1, 4, 5]], [0, np.inf, np.nan])
    np.testing.assert_array_equal(power[[0, 1, 4, 5, 7]], [0, 1, np.inf, np.nan, 0])
    assert log[0] < -700
    assert (sin[6], abs(cos[6])) == (0, 1)


def test_the_generator_is_splitmix64():
    first, _ = draws(np.zeros(1, np.uint64), 16)
    published = [0xE220A8397B1DCDAF, 0x6E789E6AA1B965F4, 0x06C45D188009454F]
    assert first.view(np.uint64)[:3].tolist() == published


def test_draws_have_their_distributions_and_are_uncorrelated():
    _, out = draws(np.array([5], np.uint64), 80_000)
    for row, law in ((0, "uniform"), (1, "uniform"), (2, "uniform"), (4, "norm")):
        assert stats.kstest(out[row], law).pvalue > 1e-3
    counts = np.bincount(out[3].astype(int))
    assert len(counts) == 7
    assert stats.chisquare(counts).pvalue > 1e-3
    correlations = np.corrcoef([*out, np.roll(out[4], WIDTH)])
    assert abs(correlations - np.eye(6)).max() < 0.02


def test_append_keeps_the_chosen_lanes_in_order():
    x = np.random.default_rng(0).normal(size=800)
    np.testing.assert_array_equal(positives(x), x[x > 0])


@pytest.mark.parametrize(("columns", "padded"), [(1, 8), (8, 8), (21, 24)])
def test_zeros_pads_and_aligns_rows(columns, padded):
    matrix = zeros(3, columns)
    assert matrix.shape == (3, padded)
    assert matrix.ctypes.data % 64 == 0


def test_the_vectors_also_compile_for_the_plainest_cpu(tmp_path):
    plainest = os.environ | {"NUMBA_CPU_NAME": "generic", "NUMBA_CACHE_DIR": str(tmp_path)}
    code = f"import {__name__} as tests; tests.test_append_keeps_the_chosen_lanes_in_order()"
    assert subprocess.run([sys.executable, "-c", code], env=plainest).returncode == 0
