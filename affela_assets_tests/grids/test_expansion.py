"""Writing out a study's grids, and the keys that name their entries."""

import pytest

from affela_assets.core.errors import InputError
from affela_assets.core.yaml_text import dump_yaml, load_yaml
from affela_assets.studies.grids import abridged, combinations
from affela_assets_tests.platform.harness import OWN, WITH_RUNS, Lab

CLIMBERS = {"climber": {"kind": f"{OWN}:Climber", "grid": {"step": [0.5, 0.15]}}}
STUDY = WITH_RUNS | {"algorithms": CLIMBERS}
ELA = {"ela": {"grid": {"groups": [["disp"], ["disp", "ela_distr"]]}}}
SETS = ["ela(groups=disp)", "ela(groups=disp+ela_distr)"]


def opened(root, **keys):
    return Lab(root, STUDY | keys).open()


def test_names_say_the_choices_and_outlast_a_larger_grid():
    small = combinations("de", {"F": 1, "grid": {"variant": ["rand/1/bin"], "population": [8, 16]}})
    assert small == {
        f"de(population={n} variant=rand/1/bin)": {"F": 1, "variant": "rand/1/bin", "population": n}
        for n in (8, 16)
    }
    grid = {"population": [4, 8, 16], "variant": ["best/1/bin", "rand/1/bin"]}
    large = combinations("de", {"F": 1, "grid": grid})
    assert len(large) == 6 and all(large[name] == small[name] for name in small)
    assert abridged(next(iter(small))) == ("de(8 rand/1/bin)", "de(population variant)")
    assert abridged("de") is abridged("de (mine)") is None


def test_any_value_gives_a_short_name_that_a_yaml_list_can_hold():
    values = [None, True, 1e-8, [1, [2, 3]], {"a": [1]}, "x" * 300, "x" * 301]
    names = list(combinations("a", {"grid": {"v": values}}))
    assert len(names) == 7 and max(map(len, names)) < 50
    assert load_yaml(f"[{', '.join(names)}]".encode()) == names


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ({"grid": {"F": []}}, r"grid: F: expected a list of values, not \[\]"),
        ({"grid": {"F": 1}}, "grid: F: expected a list"),
        ({"grid": ["F"]}, "grid: expected options with lists"),
        ({"grid": {"F": [1, 0.5, 1]}}, "grid: F: '1' appears twice"),
        ({"F": 1, "grid": {"F": [1]}}, "grid: F is given both"),
        ({"grid": {k: [*range(10)] for k in "abcdefghijkl"}}, "grid: 1,000,000,000,000 comb"),
    ],
)
def test_a_bad_grid_is_refused_with_its_place(tmp_path, entry, message):
    with pytest.raises(InputError, match=f"algorithms.de: {message}"):
        opened(tmp_path, algorithms={"de": entry})


def test_a_bad_option_in_a_grid_lists_the_valid_ones(tmp_path):
    with pytest.raises(InputError, match=r"algorithms\.de\(cr=1\): unknown option.*population"):
        opened(tmp_path, algorithms={"de": {"grid": {"cr": [1]}}})


def test_a_grid_is_the_study_that_lists_its_entries(tmp_path):
    listed = {f"climber(step={s})": {"kind": f"{OWN}:Climber", "step": s} for s in (0.5, 0.15)}
    plain, gridded = opened(tmp_path / "a", algorithms=listed), opened(tmp_path / "b")
    shared = [key for key in plain.jobs if key.asset != "algorithm_options"]
    assert any(key.asset.startswith("runs_climber") for key in shared)
    assert all(gridded.fingerprints[key] == plain.fingerprints[key] for key in shared)


def test_every_component_takes_a_grid_and_lists_follow_it(tmp_path):
    selection = {
        "feature_sets": {"ela": {}, "both": {"sets": ["ela", "moments"]}, "moments": {}},
        "selectors": {
            "knn": {"grid": {"k": [1, 2]}, "only": {"splits": ["random"], "feature_sets": ["both"]}}
        },
        "splits": {
            "random": {"grid": {"k": [2, 3]}, "suites": ["bbob"]},
            "other": {"kind": "random", "k": 2},
        },
        "importance": {"selectors": ["knn"]},
    }
    pipeline = opened(
        tmp_path,
        problems={"bbob": {"instances": [1], "grid": {"functions": [[1, 2, 3], [4, 5, 6]]}}},
        samples={"points": 100},
        features=ELA | WITH_RUNS["features"],
        algorithms={"any": {"population": 8, "grid": {"kind": ["de", "pso"]}}},
        measures={"log_precision": {"grid": {"floor": [0.01, 0.1]}}},
        selection=selection,
    )
    layout, section = pipeline.layout, pipeline.study.selection
    assert layout.suites == ("bbob(functions=1+2+3)", "bbob(functions=4+5+6)")
    assert layout.algorithms == ("any(kind=de)", "any(kind=pso)")
    assert list(layout.feature_sets) == [*SETS, "moments"]
    assert {"log_precision(floor=0.01)", "log_precision(floor=0.1)"} < set(layout.measures)
    assert section.feature_sets["both(groups=disp)"] == {"sets": [SETS[0], "moments"]}
    assert section.importance.selectors == ("knn(k=1)", "knn(k=2)")
    setups = [job.setup for job in pipeline.jobs.values() if hasattr(job, "setup")]
    assert {(s.selector.name, s.split.name, s.view.name) for s in setups} == {
        (f"knn(k={k})", f"random(k={folds})", f"both(groups={groups})")
        for k in (1, 2)
        for folds in (2, 3)
        for groups in ("disp", "disp+ela_distr")
    }


def test_prediction_takes_a_grid_of_models_and_of_targets(tmp_path):
    ridge = {"kind": "sklearn.linear_model:Ridge", "grid": {"alpha": [1, 10]}}
    section = opened(
        tmp_path,
        measures={"log_precision": {"grid": {"floor": [0.01, 0.1]}}},
        prediction={"targets": ["log_precision"], "models": {"r": ridge}, "splits": ["random"]},
    ).study.prediction
    assert list(section.models) == ["r(alpha=1)", "r(alpha=10)"]
    assert list(section.targets) == ["log_precision(floor=0.01)", "log_precision(floor=0.1)"]


def test_a_learned_set_follows_the_grid_of_its_encoder(tmp_path):
    pipeline = opened(
        tmp_path,
        encoders={"transopt": {"suite": "bowls", "grid": {"epochs": [1, 2]}}},
        features={"transopt": {}},
    )
    assert list(pipeline.layout.learns_from) == ["transopt(epochs=1)", "transopt(epochs=2)"]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"against_peers": "climber"}, r"algorithm: 'climber' has a grid.*climber\(step=0.5\)"),
        (
            {"measures": {"aocc": {"grid": {"floor": [0.1]}}}, "selection": {"target": "aocc"}},
            "selection.target: 'aocc' has a grid",
        ),
        (
            {
                "features": ELA | {"more": {"kind": "ela"} | ELA["ela"]},
                "selection": {"feature_sets": {"both": {"sets": ["ela", "more"]}}},
            },
            "both: sets: only one.*'more' has a grid",
        ),
        ({"algorithms": CLIMBERS | {"climber(step=0.5)": {"kind": "de"}}}, "appears twice"),
    ],
)
def test_a_key_that_needs_one_variant_says_so(tmp_path, keys, message):
    with pytest.raises(InputError, match=message):
        opened(tmp_path, **keys)


def lattice(f, lower, upper, grid):
    f(lower)


def anything(f, **options):
    f([0, 0])


@pytest.mark.parametrize(
    ("function", "grid"), [("lattice", 5), ("lattice", {"x": [1, 2]}), ("anything", [3, 3])]
)
def test_a_component_keeps_an_option_of_its_own_called_grid(tmp_path, function, grid):
    entries = {"mine": {"kind": f"{__name__}:{function}", "grid": grid}}
    assert opened(tmp_path, algorithms=entries).study.algorithms == entries


@pytest.mark.parametrize(
    ("own", "names"),
    [
        ({"grid": {"F": [0.5]}}, ["de(CR=0.1 F=0.5)", "de(CR=0.9 F=0.5)"]),
        ({"grid": {"CR": [0.3]}}, ["de(CR=0.3)"]),
        ({"CR": 0.3}, ["de"]),
    ],
)
def test_an_heir_moves_options_into_the_grid_and_out_of_it(tmp_path, own, names):
    parent = STUDY | {"algorithms": {"de": {"F": 0.9, "grid": {"CR": [0.1, 0.9]}}}}
    lab = Lab(tmp_path, {"extends": "parent", "algorithms": {"de": own}})
    lab.path.with_name("parent.yaml").write_text(dump_yaml(parent))
    assert list(lab.open().layout.algorithms) == names
