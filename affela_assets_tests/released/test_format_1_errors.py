"""What commit d72dcc9 got wrong is computed again, and nothing else.

`format_1_errors.tar.xz` holds the partitions of its study `flawed`, which has a suite of exact
planes, a suite of problems without names, and a sound one.
"""

import shutil
import tarfile
from pathlib import Path

import pandas as pd
import pytest

from affela_assets.assembly.claiming import claim
from affela_assets.assembly.study import open_file
from affela_assets.warehouse.folder import DataFolder

WRONG = {
    "features_ela/planes_d2_000",
    "runs_narrow/nameless_d2_000",
    "runs_wide/nameless_d2_000",
    "performance/nameless_d2_000",
}
BY_SHARD = ("problems", "samples", "features", "runs", "performance")


@pytest.fixture
def folder(tmp_path, monkeypatch):
    with tarfile.open(Path(__file__).with_name("format_1_errors.tar.xz")) as archive:
        archive.extractall(tmp_path / "data", filter="data")
    monkeypatch.setenv("AFFELA_DATA", str(tmp_path / "data"))
    return DataFolder(tmp_path / "data")


def opened(folder, study="flawed"):
    return open_file(folder.studies / f"{study}.yaml", folder)


def run(folder, study="flawed"):
    claim(opened(folder, study))
    pipeline = opened(folder, study)  # As a worker opens it.
    return {key for key in pipeline.jobs if key.asset != "figures" and pipeline.materialize(key)[1]}


def table(folder, asset, study="flawed"):
    pipeline = opened(folder, study)
    name = pipeline.stages[asset].jobs[0].tables()[0].name
    return pipeline.gather(pipeline.stages[asset].keys()).read(name).to_pandas()


@pytest.mark.parametrize("before", ["nothing", "upgrade", "copy"])
def test_what_was_wrong_is_recomputed_once(folder, tmp_path, affela, before):
    study = "twin" if before == "copy" else "flawed"
    shutil.copy(folder.studies / "flawed.yaml", folder.studies / "twin.yaml")
    if before != "nothing":  # As commit 059ed06 upgraded it: it took everything over.
        opened(folder).upgrade()
        opened(folder).publish()
        affela("clean", "--yes")
        assert table(folder, "features_ela")["ela_meta.quad_simple.cond"].notna().all()
    computed = run(folder, study)
    assert {str(key) for key in computed if key.kind in BY_SHARD} == WRONG
    assert any(key.asset == "selector_predictions" and "knn" in key.partition for key in computed)
    assert not run(folder, study)

    fresh = DataFolder(tmp_path / "fresh")
    shutil.copytree(folder.studies, fresh.studies)
    run(fresh)
    for asset in ("features_ela", "runs_narrow", "runs_wide", "performance"):
        found, expected = table(folder, asset, study), table(fresh, asset)
        pd.testing.assert_frame_equal(found, expected, rtol=1e-6)


def test_a_plan_counts_it_and_writes_nothing(folder):
    before, pipeline = sorted(folder.root.rglob("*")), opened(folder)
    pipeline.outdate_known_errors(store=False)
    lacking = {k for k in pipeline.jobs if k.kind in BY_SHARD and not pipeline.reusable(k)}
    assert set(map(str, lacking)) == WRONG
    assert sorted(folder.root.rglob("*")) == before
