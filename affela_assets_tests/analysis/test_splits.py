import pytest

from affela_assets.core.errors import InputError
from affela_assets.core.registry import build
from affela_assets.selection.splits import UnseenClass
from affela_assets_tests.analysis.synthetic import affine_specs, anonymous_specs

PROBLEMS = affine_specs(alphas=(0, 0.25, 0.5, 0.75, 1), same=True)
PARTITIONS = ["random", "grouped", "leave_instance_out", "leave_function_out"]


def sides(kind, problems=PROBLEMS, seed=1, **options):
    return [
        ({problems[i] for i in fold.train}, {problems[i] for i in fold.test})
        for fold in build("split", kind, options).folds(problems, seed)
    ]


def weights(problem):
    total = dict.fromkeys((problem.function_1, problem.function_2), 0)
    total[problem.function_1] += problem.alpha
    total[problem.function_2] += 1 - problem.alpha
    return frozenset((function, weight) for function, weight in total.items() if weight)


@pytest.mark.parametrize("kind", PARTITIONS)
def test_every_problem_is_tested_once_whatever_their_order(kind):
    folds = sides(kind)
    assert sum(len(test) for _, test in folds) == len(PROBLEMS)
    assert set().union(*(test for _, test in folds)) == set(PROBLEMS)
    assert not any(train & test for train, test in folds)
    assert sides(kind, PROBLEMS[::-1]) == folds


@pytest.mark.parametrize(
    ("kind", "leaks"), [("random", True), ("grouped", False), ("leave_function_out", False)]
)
def test_only_random_folds_part_twins(kind, leaks):
    shared = [set(map(weights, train)) & set(map(weights, test)) for train, test in sides(kind)]
    assert any(shared) == leaks


def test_the_seed_changes_random_folds():
    assert sides("random", seed=1) != sides("random", seed=2)


def test_a_left_out_function_or_instance_is_absent_from_training():
    for function, (train, test) in enumerate(sides("leave_function_out"), start=1):
        assert all(function not in dict(weights(problem)) for problem in train)
        assert all(dict(weights(problem))[function] >= 0.5 for problem in test)
    for train, test in sides("leave_instance_out"):
        assert not {p.instance for p in train} & {p.instance for p in test}


def test_unseen_class_has_the_papers_sizes():
    problems = affine_specs(24, 10, [i / 10 for i in range(11)], same=True)
    split = UnseenClass()
    folds = split.folds(problems, 0)
    assert [(len(f.train), len(f.test)) for f in folds] == [(23 * 23 * 55, 23 * 55)] * 24
    train, test = ([problems[i] for i in side] for side in (folds[6].train, folds[6].test))
    assert all(7 not in (p.function_1, p.function_2) and p.instance <= 5 for p in train)
    assert all(p.function_2 == 7 != p.function_1 and p.instance > 5 for p in test)
    assert split.unseen_weights(test)[:3].tolist() == [1, 0.9, 0.8]


@pytest.mark.parametrize("kind", ["random", "grouped"])
def test_problems_known_only_by_name_can_be_dealt(kind):
    assert [len(test) for _, test in sides(kind, anonymous_specs(7), k=3)] == [3, 2, 2]


@pytest.mark.parametrize(
    ("kind", "problems", "message"),
    [
        ("random", anonymous_specs(4), "at least 10 problems"),
        ("leave_instance_out", anonymous_specs(4), "instance"),
        ("leave_function_out", anonymous_specs(4), "function_1"),
        ("leave_instance_out", affine_specs(instances=1), "no problem to train on"),
        ("unseen_class", affine_specs(), "no problem to test on"),
    ],
)
def test_an_impossible_split_says_why(kind, problems, message):
    with pytest.raises(InputError, match=message):
        sides(kind, problems)
