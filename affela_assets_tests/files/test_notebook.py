"""`open_study` on a finished study. The tutorial's test runs one, and asks it for advice."""

import pytest

from affela_assets import open_study
from affela_assets.core.errors import AffelaError


def test_queries_and_tables_are_data_frames(done):
    study = open_study("tiny")
    assert study.table("performance").shape == (24, 5)
    counts = study.sql(
        "SELECT count(*) AS n FROM tiny.problems JOIN performance USING (problem_id)"
    )
    assert counts.to_dict("list") == {"n": [24]}
    assert len(open_study(done.path).table("samples")) == 12 * 20
    with pytest.raises(ValueError, match="Did you mean 'performance'"):
        study.table("performanc")
    for query in ("DROP TABLE problems", f"COPY problems TO '{done.trap}'", " "):
        with pytest.raises(ValueError, match=r"read-only|disabled|empty"):
            study.sql(query)


def test_a_study_without_results_says_so(done):
    done.path.with_name("other.yaml").write_text(done.path.read_text())
    with pytest.raises(AffelaError, match="other has no results yet"):
        open_study("other").table("problems")


def test_exported_results_are_read_as_affela_sql_reads_them(done, affela, tmp_path, monkeypatch):
    expected = open_study("tiny").sql("FROM performance ORDER BY ALL")
    affela("export", "tiny", "--format", "results", "--output", tmp_path / "new/results/tiny")
    monkeypatch.setenv("AFFELA_DATA", str(tmp_path / "new"))
    found = open_study(done.path).table("performance")
    assert found.sort_values(list(found), ignore_index=True).equals(expected)


def test_a_failed_run_raises_the_commands_message(lab):
    study = open_study("tiny")
    lab.write({"dimensions": "many"})
    with pytest.raises(AffelaError, match=r"tiny\.yaml: dimensions"):
        study.run()
