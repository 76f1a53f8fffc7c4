"""Exports, read back by the tools that they are for, from a study full of awkward names."""

from pathlib import Path

import arff
import pyarrow.parquet as pq
import pytest

from affela_assets.core.names import slug
from affela_assets_tests.platform.harness import OWN, WHOLE, Lab

ALGORITHMS = ["=1+1", "o'p\"t, 100%_<b>"]
STEPS = dict(zip(ALGORITHMS, (0.5, 0.3), strict=True))  # So close that each wins somewhere.
SET = "a, \"b\" & <i>'c'_%"
AWKWARD = WHOLE | {
    "problems": {"../up": {"kind": f"{OWN}:Bowls", "prefix": '=it\'s, "5%"/'}},
    "features": {SET: {"kind": f"{OWN}:Moments", "labels": ["x'); DROP--", "%, {y}"]}},
    "algorithms": {name: {"kind": f"{OWN}:Climber", "step": step} for name, step in STEPS.items()},
}


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    made = Lab(tmp_path_factory.mktemp("awkward"), AWKWARD, "my study's")
    made.finish()
    return made


@pytest.fixture
def export(study, affela, monkeypatch):
    monkeypatch.setenv("AFFELA_DATA", str(study.folder.root))
    return lambda form: Path(affela("export", study.name, "--format", form).out.strip())


def test_parquet_holds_every_table(study, export):
    folder, tables = export("parquet"), study.tables()
    for name in tables.keys() - {"samples"}:
        assert pq.read_table(folder / f"{slug(name)}.parquet").num_rows == len(tables[name])
    assert set(pq.read_table(folder / "runs.parquet")["algorithm"].to_pylist()) == set(ALGORITHMS)
    assert (folder / "study.yaml").read_text() == study.path.read_text()


def test_asf_loads_the_scenario(study, export):
    from asf.scenario.aslib_reader import read_aslib_scenario

    folder = export("aslib")
    features, performance, costs, cv, *_ = read_aslib_scenario(str(folder))
    assert features.shape == (12, 2) and len(costs) == 12 and set(cv["fold"]) == {1, 2, 3}
    for problem, algorithm, loss in study.sql("SELECT #1, #2, #3 FROM performance"):
        assert performance.loc[problem, algorithm] == loss
    assert all(
        row[2] > 0 for row in arff.loads((folder / "feature_costs.arff").read_text())["data"]
    )


def test_a_scenario_comes_back_as_a_study(study, export, tmp_path):
    back = Lab(
        tmp_path, {"tables": {"aslib": str(export("aslib"))}, "selection": WHOLE["selection"]}
    )
    back.finish()
    query = (
        "SELECT selector, value FROM selector_evaluations WHERE metric = 'gap_closed' ORDER BY 1"
    )
    own, other = dict(back.sql(query)), dict(study.sql(query))
    assert own == other and own["vbs"] == 1


def test_iohinspector_loads_the_traces(study, export):
    from iohinspector import DataManager

    manager = DataManager()
    manager.add_folder(str(export("iohprofiler")))
    traces = manager.load(monotonic=False, include_meta_data=True)
    assert set(traces["algorithm_name"]) == set(ALGORITHMS)
    stored = study.sql("SELECT algorithm, evaluations, best FROM runs")
    assert sorted(traces.select("algorithm_name", "evaluations", "raw_y").rows()) == sorted(stored)


def test_latex_keeps_names_as_text(export):
    folder = export("latex")
    assert r"100\%\_\textless{}b\textgreater{}" in (folder / "the_portfolio.tex").read_text()
    rows = (folder / "selector_evaluations.tex").read_text().splitlines()[4:]
    assert len({row.count(" & ") for row in rows if row.endswith("\\\\")}) == 1


def test_exported_results_stand_in_for_a_study_that_has_not_run(affela, tmp_path, monkeypatch):
    ran, fresh = Lab(tmp_path / "ran"), Lab(tmp_path / "it's fresh")
    ran.finish()
    query = (
        "sql",
        "SELECT * EXCLUDE (low) FROM tiny.selector_evaluations, tiny.performance ORDER BY ALL",
    )
    monkeypatch.setenv("AFFELA_DATA", str(ran.folder.root))
    affela("export", "tiny", "--format", "results")
    rows = affela(*query).out
    ran.folder.results.rename(fresh.folder.results)
    monkeypatch.setenv("AFFELA_DATA", str(fresh.folder.root))
    assert affela(*query).out == rows
    Lab(fresh.folder.root, name="another").finish()
    assert affela(*query).out == rows
    fresh.finish(WHOLE | {"seed": 1})
    assert affela(*query).out != rows


def test_an_unfinished_study_leaves_its_exported_results_alone(lab, affela):
    lab.finish()
    folder = Path(affela("export", "tiny", "--format", "results").out.strip())
    before = {path: path.read_bytes() for path in folder.iterdir()}
    lab.write(WHOLE | {"seed": 1})
    assert "unfinished" in affela("export", "tiny", "--format", "results", code=1).err
    assert {path: path.read_bytes() for path in folder.iterdir()} == before
