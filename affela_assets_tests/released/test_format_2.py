"""What was made with commit 059ed06 still works.

`format_2.tar.xz` is a project folder that it wrote at another path: the study `plugged` with its
module, a data folder with that study, `built_in`, its exported results and a table of the user's,
a journal of `minimize`, and a trained policy.
"""

import shutil
import tarfile
from pathlib import Path

import numpy as np
import pytest

from affela_assets import bbob, minimize, open_study, optimize
from affela_assets.assembly.claiming import claim
from affela_assets.assembly.study import open_named
from affela_assets.solver.policy import read_policy
from affela_assets.warehouse.folder import DataFolder
from affela_assets_tests.released.test_format_1 import rows

STUDIES = pytest.mark.parametrize("study", ["plugged", "built_in"])
REUSED = ("problems", "samples", "features", "runs", "performance")
BOUNDS = [(-2, 2), (-2, 2)]


@pytest.fixture
def project(tmp_path, monkeypatch):
    with tarfile.open(Path(__file__).with_name("format_2.tar.xz")) as archive:
        archive.extractall(tmp_path, filter="data")
    monkeypatch.setenv("AFFELA_DATA", str(tmp_path / "data"))
    return tmp_path


def is_costly(key):
    return key.kind in REUSED or (key.asset == "selector_predictions" and "knn" in key.partition)


@STUDIES
def test_its_results_are_reused_and_keep_their_rows(project, study, affela):
    folder, pipeline = DataFolder.default(), open_named(study)
    before = rows(folder, study)
    claim(pipeline)
    computed = [k for k in pipeline.jobs if k.asset != "figures" and pipeline.materialize(k)[1]]
    assert not list(filter(is_costly, computed))
    assert len(list(filter(is_costly, pipeline.jobs))) >= 6
    pipeline.publish()
    affela("clean", "--yes")
    affela("verify")
    after = rows(folder, study)
    assert before.keys() <= after.keys()
    for name in [name for name in before if name.partition("_")[0] in REUSED]:
        assert after[name].select(before[name].column_names) == before[name], name
    assert open_study(study).sql("FROM affela.main.notes")["note"].tolist() == ["mine"]


@STUDIES
def test_it_is_read_without_a_run(project, study, affela):
    published = rows(DataFolder.default(), study)
    assert "Nothing to remove" in affela("clean", "--yes").out
    assert len(published) > 5
    for name, table in published.items():
        assert len(open_study(study).table(name)) == len(table)
    affela("export", study, "--format", "parquet")
    assert not open_named(study).count_missing()
    assert len(list(project.glob("data/exports/**/runs.parquet"))) == 1


@pytest.mark.long
def test_it_is_reported_without_a_run(project, affela):
    page = Path(affela("report", "built_in").out.strip()).read_text()
    assert "knn" in page


def test_its_exported_results_stand_in_for_the_study(project, affela):
    query = "SELECT count(*) FROM built_in.selector_evaluations", "--format", "csv"
    count = affela("sql", *query).out
    shutil.rmtree(project / "data" / "partitions")
    (project / "data" / "affela.duckdb").unlink()
    assert affela("sql", *query).out == count and int(count.split()[1]) > 0


def test_its_journal_resumes(project):
    calls = []

    def f(x):
        calls.append(x)
        return float((x[0] - 1) ** 2 + 10 * (x[1] + 0.5) ** 4 + abs(x[0] * x[1]))

    journal = project / "journal.csv"
    paid = np.loadtxt(journal, delimiter=",", skiprows=2)
    result = minimize(f, BOUNDS, budget=60, seed=3, journal=journal)
    assert len(paid) == 40 and result.nfev == 60
    np.testing.assert_array_equal(result.y[:40], paid[:, 2])
    assert 20 <= len(calls) < 25  # It may check a few points, to see that f is the same.


def test_its_policy_loads(project):
    path = str(project / "policy.yaml")
    assert read_policy(path).digest() != read_policy("default").digest()
    assert optimize(bbob(1, dim=2), "minimize", evaluations=200, policy=path).best[0] < 1e-6
