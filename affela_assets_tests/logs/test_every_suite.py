"""Random search on every suite of ioh and COCO: read as it was evaluated, or refused by name."""

import re
from contextlib import chdir

import cocoex
import ioh
import numpy as np
import pytest

from affela_assets.assets.imports.keys import TableFiles
from affela_assets.assets.imports.logs import files
from affela_assets.core.errors import InputError
from affela_assets.formats import coco, iohprofiler
from affela_assets.measures.anytime import COCO_TARGETS

CLASSES = ioh.ProblemClass.__members__
IOH_FUNCTIONS = {
    "BBOB": (range(1, 25), 2),
    "SBOX": (range(1, 25), 2),
    "CEC2013": (range(1101, 1121), 2),
    "CEC2022": (range(1001, 1013), 10),
    "PBO": (range(1, 26), 16),
    "STAR_REAL": ((30, 45, 59), 2),
    "STAR_INTEGER": ((30, 45, 59), 2),
    "REAL": ((1, 30, 1001, 1104), 2),
    "INTEGER": ((2, 19, 40), 16),
}
IOH_REFUSED = {
    ("GRAPH", 2000): "d = 800, outside the limit of 1 to 200",
    ("GRAPH", 2100): "MaxCoverage2100 has constraints",
    ("GRAPH", 2300): "PackWhileTravel2300 has constraints",
    ("INTEGER", 10001): "DynamicBinValUniform changes during a run",
}


class Here:
    def __init__(self, folder):
        self.find = folder.joinpath


def as_a_study_reads(folder):
    """The problems, and each one's only run."""
    found = files.read(TableFiles(iohprofiler="."), Here(folder), ())
    return found.problems, {name: run for name, (run,) in found.runs["sampler"].items()}


def draws(lower, upper, count=30, seed=0):
    rng, shape = np.random.default_rng(seed), (count, len(lower))
    whole = lower.dtype.kind == "i"
    return rng.integers(lower, upper + 1, shape) if whole else rng.uniform(lower, upper, shape)


def logged(folder, problem, X=None, **settings):
    """The values of one run."""
    names = {"root": str(folder), "folder_name": "log", "algorithm_name": "sampler"}
    problem.attach_logger(logger := ioh.logger.Analyzer(**names, **settings))
    X = draws(problem.bounds.lb, problem.bounds.ub) if X is None else X
    y = np.array([problem(x) for x in X])
    problem.reset()
    logger.close()
    return y


def curve(run):
    """The best value after each evaluation."""
    steps = np.searchsorted(run.evaluations, np.arange(1, run.spent + 1), "right")
    return np.append(np.inf, run.best)[steps]


def test_no_class_of_iohs_is_left_out():
    assert {*IOH_FUNCTIONS, *(name for name, _ in IOH_REFUSED)} == set(CLASSES)


@pytest.mark.parametrize("suite", IOH_FUNCTIONS)
def test_an_ioh_suite_reads_as_it_was_evaluated(suite, tmp_path):
    functions, dim = IOH_FUNCTIONS[suite]
    for function in functions:
        problem = ioh.get_problem(function, 1, dim, CLASSES[suite])
        sign = -1 if problem.meta_data.optimization_type == ioh.OptimizationType.MAX else 1
        y = logged(folder := tmp_path / str(function), problem)
        (joined,), (run,) = (found.values() for found in as_a_study_reads(folder))
        optimum_is_used = np.isfinite(problem.optimum.y) and not (dim == 16 and function > 17)
        assert joined.precision == optimum_is_used, function
        expected = np.minimum.accumulate(sign * (y - (problem.optimum.y if optimum_is_used else 0)))
        np.testing.assert_allclose(curve(run), expected, 1e-12, 1e-9, err_msg=str(function))


@pytest.mark.parametrize(("suite", "function"), IOH_REFUSED)
def test_the_others_of_iohs_are_refused(suite, function, tmp_path):
    logged(tmp_path, ioh.get_problem(function, 1, 8, CLASSES[suite]))
    with pytest.raises(InputError, match=IOH_REFUSED[suite, function]):
        as_a_study_reads(tmp_path)


def test_the_maxima_of_pbo_are_those_that_trying_every_point_finds(tmp_path):
    every_point = (np.arange(2**7)[:, None] >> np.arange(7)) & 1
    for function in range(1, 18):
        logged(tmp_path, ioh.get_problem(function, 3, 7, CLASSES["PBO"]), every_point)
    assert [run.best[-1] for run in as_a_study_reads(tmp_path)[1].values()] == [0] * 17


def test_functions_that_sbox_shares_with_bbob_go_with_their_folder(tmp_path):
    for name in ("BBOB", "SBOX"):
        logger = ioh.logger.Analyzer(root=str(tmp_path), folder_name=name)
        for problem in (ioh.get_problem(f, 1, 5, CLASSES[name]) for f in (1, 5, 9)):
            problem.attach_logger(logger)
            problem(draws(problem.bounds.lb, problem.bounds.ub).tolist())
            problem.reset()
        logger.close()
    assert [run.problem.suite for run in iohprofiler.read(tmp_path)] == ["bbob"] * 3 + ["sbox"] * 3


def test_points_outside_the_box_of_sbox_do_not_count(tmp_path):
    problem = ioh.get_problem(1, 1, 2, CLASSES["SBOX"])
    near = [-5.01, problem.optimum.x[1]]
    X = [near, [4, 4], near, [3.5, 3.5], near]
    y = logged(tmp_path / "default", problem, X)
    (run,) = iohprofiler.read(tmp_path / "default")
    np.testing.assert_allclose(curve(run), np.minimum.accumulate(y - problem.optimum.y))
    logged(tmp_path / "always", problem, X, triggers=[ioh.logger.trigger.ALWAYS])
    with pytest.raises(InputError, match="outside the box"):
        iohprofiler.read(tmp_path / "always")


def test_a_point_without_a_value_is_passed_over(tmp_path):
    y = logged(tmp_path, ioh.get_problem(30, 1, 2, CLASSES["STAR_REAL"]), [[2, 2], [0.5, 0.5]])
    assert curve(*iohprofiler.read(tmp_path)).tolist() == [np.inf, -y[1]]


@pytest.mark.parametrize(
    ("X", "watched"),
    [
        ([[1, 1], [-4, -4]], []),
        ([[-4, -4], [1, 1]], []),
        ([[-1, -1]], [ioh.logger.property.VIOLATION]),
    ],
)
def test_an_infeasible_point_is_not_scored(X, watched, tmp_path):
    positive = ioh.RealConstraint(lambda x: float(max(0, -x[0])), 100.0)
    problem = ioh.wrap_problem(sum, "bounded_sum", dimension=2, constraints=[positive])
    logged(tmp_path, problem, X, additional_properties=watched)
    with pytest.raises(InputError, match="constraints"):
        iohprofiler.read(tmp_path)


def test_a_log_without_every_improvement_is_refused(tmp_path):
    X = [[5, 5], [4, 4], [3, 3], [0, -1], [2, 2], [2, 2]]
    logged(tmp_path, ioh.get_problem(1, 1, 2), X, triggers=[ioh.logger.trigger.Each(3)])
    with pytest.raises(InputError, match="does not hold every improvement"):
        iohprofiler.read(tmp_path)


@pytest.mark.parametrize("name", [n for n in cocoex.known_suite_names if "constrained" not in n])
def test_a_coco_suite_reads_as_it_was_evaluated_or_is_refused(name, tmp_path):
    cocoex.log_level("error")
    dim = 20 if "largescale" in name else 5
    suite = cocoex.Suite(name, "instances:2", f"function_indices:1,2 dimensions:{dim}")
    seen = []
    with chdir(tmp_path):
        observer = cocoex.Observer("bbob-biobj" if "biobj" in name else "bbob", "")
        for problem in suite:
            problem.observe_with(observer)
            X = draws(problem.lower_bounds, problem.upper_bounds, 200)
            seen.append([problem(x) for x in X])
            if name == "bbob-noisy":  # Its first functions are the sphere, with noise.
                seen[-1] = [*map(ioh.get_problem(1, 2, dim), X)]
            problem.free()
    if "biobj" in name:
        with pytest.raises(InputError, match="several objectives"):
            coco.read(tmp_path)
        return
    targets = np.array(COCO_TARGETS)
    for run, y in zip(coco.read(tmp_path), seen, strict=True):
        header = next(tmp_path.rglob(f"*_f{run.problem.function}_*.dat")).read_text()
        true = np.minimum.accumulate(y) - float(re.search(r"Fopt \((.*?)\)", header)[1])
        assert run.problem.suite == name
        np.testing.assert_allclose(run.best, true[run.evaluations - 1], 1e-8)
        np.testing.assert_allclose(run.best[-1], true[-1], 1e-8)
        np.testing.assert_array_equal(curve(run)[:, None] <= targets, true[:, None] <= targets)
