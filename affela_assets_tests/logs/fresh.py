"""Logs written by ioh and by COCO themselves, with every value that the runs saw."""

from contextlib import chdir

import ioh
import numpy as np


def climb(problem, dim, seed, evaluations, shrink=0.9, sign=1):
    """A (1+1) evolution strategy. Returns the values in order."""
    rng = np.random.default_rng(seed)
    x, best, step, seen = rng.uniform(-4, 4, dim), np.inf, 2.0, []
    for _ in range(evaluations):
        trial = (x + step * rng.normal(size=dim)).clip(-5, 5)
        seen.append(problem(trial))
        if sign * seen[-1] < best:
            x, best, step = trial, sign * seen[-1], step * 1.5
        else:
            step *= shrink
    return np.array(seen)


def with_ioh(root, name, problems, runs=3, evaluations=300, shrink=0.9, **settings):
    """Each run's values, less the optimum where it is known."""
    logger = ioh.logger.Analyzer(root=str(root), folder_name=name, algorithm_name=name, **settings)
    seen = []
    for problem in problems:
        problem.attach_logger(logger)
        sign = -1 if problem.meta_data.optimization_type == ioh.OptimizationType.MAX else 1
        for seed in range(runs):
            y = climb(problem, problem.meta_data.n_variables, seed, evaluations, shrink, sign)
            seen.append(y - np.nan_to_num(problem.optimum.y, posinf=0, neginf=0))
            problem.reset()
    logger.close()
    return seen


def with_coco(root, name, evaluations=300):
    """f1 and f8, instances 1 and 2, at d = 2 and 3: `{(function, instance, dim): precisions}`."""
    import cocoex

    cocoex.log_level("error")
    suite, seen = cocoex.Suite("bbob", "instances:1-2", "function_indices:1,8 dimensions:2,3"), {}
    with chdir(root):
        observer = cocoex.Observer("bbob", f"result_folder: {name} algorithm_name: {name}")
        for problem in suite:
            key = problem.id_function, problem.id_instance, problem.dimension
            problem.observe_with(observer)
            seen[key] = climb(problem, key[2], 0, evaluations) - ioh.get_problem(*key).optimum.y
            problem.free()
    return seen
