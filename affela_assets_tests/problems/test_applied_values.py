"""Applied families against published optima, closed forms and other libraries."""

import math

import numpy as np
import pytest
from scipy import linalg, optimize, signal, stats
from scipy.spatial.transform import Rotation
from sklearn.gaussian_process import GaussianProcessRegressor, kernels

from affela_assets.problems.applied.catalog import families
from affela_assets.problems.applied.notes import SIZE
from affela_assets.problems.applied.numerics import next_uniform, seed_at

FAMILIES = families()


def value(name, x, constants=(), table=((),)):
    arrays = (np.array(numbers, dtype=float) for numbers in (x, constants, table))
    return FAMILIES[name].value(*arrays, np.zeros(SIZE))


def drawn(name, d):
    """An instance's constants and table, a point in its box, and the value there."""
    rng = np.random.default_rng(1)
    instance = FAMILIES[name].draw(rng, d)
    x = rng.uniform(instance.lower, instance.upper, d)
    constants, table = np.array(instance.constants), np.array(instance.table)
    return constants, table, x, value(name, x, constants, table)


TEN_BARS = [23.2, 30.522, 0.1, 21.036, 7.457, 15.223, 0.1, 0.551, 0.1, 21.528]
GASES = np.array([40668, 147730, 783153, 1414, 485247, 693, 27399, 17947, 37314, 96871]) / 1e6


@pytest.mark.parametrize(
    ("name", "x", "constants", "table", "best"),
    [
        ("welded_beam", [0.20573, 3.470489, 9.036624, 0.20573], [6000, 14], [[]], 1.724852),
        ("pressure_vessel", [0.8125, 0.4375, 42.098445, 176.63661], [1296e3, 1], [[]], 6059.714),
        (
            "coil_spring",
            [0.051689061, 0.356717736, 11.288966],
            [71785, 12566, 140.45],
            [[]],
            0.012665,
        ),
        ("gear_train", [16, 43, 19, 49], [6.931], [[]], 2.700857e-12),
        ("truss_sizing", TEN_BARS, [100, 2], FAMILIES["truss_sizing"].bars(2, 360), 5060.85),
        ("heat_exchangers", [82.018, 113.583], [], [[300, 120], [400, 80], [600, 40]], 7049.25),
        (
            "chemical_equilibrium",
            np.log(GASES),
            [2, 1, 1],
            FAMILIES["chemical_equilibrium"].SPECIES,
            -47.7611,
        ),
        ("circle_packing", [0, 0, 0, 1, 1, 0, 1, 1, 0.5, 0.5], [], [[]], -(0.5**0.5)),
    ],
)
def test_a_published_optimum_has_its_published_value(name, x, constants, table, best):
    assert value(name, x, constants, table) == pytest.approx(best, rel=1e-4, abs=0)


@pytest.mark.parametrize(
    ("name", "start", "bounds", "constants", "best", "tolerance"),
    [
        ("morse_cluster", [1, 0.5, 0.9, 0.5, 0.3, 0.8, 0.5, 0.3, -0.8], None, [6], -9.044930, 1e-6),
        ("charges_on_sphere", [0.1, 0, 2, 0, 2, 2, 2, 4], None, [1] * 4, 3.674235, 1e-6),
        ("protein_chain", [1, 1.9, 0.2], None, [1] * 5, -2.84828, 1e-5),
        ("batch_reactor", [335] * 10, (298, 398), [4000, 620_000], -0.6101, 1e-3),
        # Half an arch of the cycloid of radius 1. Sixteen straight pieces are a little slower.
        ("brachistochrone", [1] * 16, (1e-3, 4), [math.pi, 2], math.pi / 9.81**0.5, 0.01),
        # Den Hartog's peak of √(1 + 2/μ), which the exact optimum just exceeds.
        ("vibration_absorber", [0.95, 0.13], None, [0.05, 0], 41**0.5, 0.005),
    ],
)
def test_a_descent_ends_at_the_known_optimum(name, start, bounds, constants, best, tolerance):
    method = "Nelder-Mead" if len(start) == 2 else "L-BFGS-B"
    found = optimize.minimize(
        lambda x: value(name, x, constants),
        start,
        method=method,
        tol=1e-10,
        bounds=bounds and [bounds] * len(start),
    )
    assert found.fun == pytest.approx(best, rel=tolerance)


def test_gaussian_process_against_scikit_learn():
    y, inputs, x, ours = drawn("gaussian_process", 5)
    variance, noise, *lengths = np.exp(x)
    model = GaussianProcessRegressor(variance * kernels.RBF(lengths), alpha=noise, optimizer=None)
    theirs = -model.fit(inputs, y).log_marginal_likelihood_value_
    assert ours + len(y) / 2 * math.log(math.tau) == pytest.approx(theirs)


def test_gaussian_mixture_against_scipy():
    sample, _, x, ours = drawn("gaussian_mixture", 9)
    density = stats.norm.pdf(sample[:, None], x[1::3], x[2::3]) @ x[::3] / x[::3].sum()
    assert ours + len(sample) / 2 * math.log(math.tau) == pytest.approx(-np.log(density).sum())


def test_recursive_filter_against_scipy():
    given, measured, x, ours = drawn("recursive_filter", 8)
    output = signal.lfilter([0, *x[:4]], [1, *x[4:]], given)
    assert ours == pytest.approx(np.mean((output - measured) ** 2))


def test_output_feedback_against_eigenvalues():
    open_loop, effects, x, ours = drawn("output_feedback", 6)
    closed = (open_loop + x @ effects).reshape(4, 4)
    assert ours == pytest.approx(abs(np.linalg.eigvals(closed)).max(), rel=0.005)


def test_quantum_pulse_against_matrix_exponentials():
    duration, errors, x, ours = drawn("quantum_pulse", 6)
    left = []
    for detuning, power in errors:
        state = np.array([1, 0])
        for drive in power * x.view(complex):
            energy = np.array([[detuning, drive.conjugate()], [drive, -detuning]]) / 2
            state = linalg.expm(-1j * duration * energy) @ state
        left.append(abs(state[0]) ** 2)
    assert ours == pytest.approx(np.mean(left))


def test_camera_pose_against_scipys_rotations():
    _, landmarks, x, ours = drawn("camera_pose", 6)
    seen = Rotation.from_quat([*x[:3], 1]).apply(landmarks[:, :3]) + x[3:]
    assert ours == pytest.approx(((800 * seen[:, :2] / seen[:, 2:] - landmarks[:, 3:]) ** 2).sum())


def test_radial_velocity_against_the_true_anomaly():
    _, nights, (period, size, e, periastron, phase, drift), ours = drawn("radial_velocity", 6)
    mean = math.tau * nights[:, 0] / period + phase
    anomaly = optimize.newton(lambda E: E - e * np.sin(E) - mean, mean)
    true = 2 * np.arctan(((1 + e) / (1 - e)) ** 0.5 * np.tan(anomaly / 2))
    model = drift + size * (np.cos(true + periastron) + e * np.cos(periastron))
    assert ours == pytest.approx(((model - nights[:, 1]) ** 2).sum() / 4, rel=1e-4)


def test_hidden_markov_against_matrix_products():
    symbols, _, x, ours = drawn("hidden_markov", 9)
    stay, first, second = x.reshape(3, 3).T
    moves = np.diag(stay) + np.roll(np.diag(1 - stay), 1, axis=1)
    emits, belief = [first, (1 - first) * second, (1 - first) * (1 - second)], np.eye(3)[0]
    for symbol in symbols:
        belief = belief @ moves * emits[symbol]
    assert ours == pytest.approx(-np.log(belief.sum()))


def test_antenna_array_against_its_sum_of_cosines():
    sector, _, gaps, ours = drawn("antenna_array", 6)
    pattern = np.cos(math.tau * np.outer(np.linspace(*sector, 64), gaps.cumsum() - gaps[0] / 2))
    assert ours == pytest.approx(20 * np.log10(abs(pattern.mean(axis=1)).max()))


def test_order_statistics_against_sorting():
    y, inputs, x, ours = drawn("least_median_regression", 4)
    assert ours == pytest.approx(np.median((y - inputs @ x) ** 2))
    _, returns, x, ours = drawn("tail_risk_portfolio", 10)
    gains = np.sort(returns @ x / x.sum())
    assert ours == pytest.approx(-gains[:4].mean() - gains.mean())


def test_one_film_against_airys_formula():
    outer, inner = (1 - 2.2) / (1 + 2.2), (2.2 - 1.6) / (2.2 + 1.6)
    delay = np.exp(-2j * math.tau * 2.2 * 90 / np.arange(420, 720, 30))
    reflected = abs((outer + inner * delay) / (1 + outer * inner * delay)) ** 2
    assert value("optical_coating", [90, 0], [2.2, 1.4, 1.6]) == pytest.approx(
        100 * reflected.mean()
    )


def test_a_weak_lens_focuses_where_the_lensmakers_equation_says():
    def blur(curvature):
        return value("lens_design", [curvature, 0], [2000, 0], [[1, 1.5], [2000, 1]])

    assert blur(1 / (0.5 * 2000)) < 1e-3 < 1 < blur(1.1 / (0.5 * 2000))


def test_noise_is_uniform_and_changes_with_the_last_bits_of_a_point():
    points = 1 + np.arange(2000)[:, None] * np.array([1e-14, 0])
    draws = np.array([next_uniform(seed_at(x))[1] for x in points])
    assert stats.kstest(draws, "uniform").pvalue > 0.01
    assert abs(np.corrcoef(draws[1:], draws[:-1])[0, 1]) < 0.1
