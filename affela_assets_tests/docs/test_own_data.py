"""The pages on a user's own data and on selection do what they say."""

from affela_assets_tests.docs.pages import run_page, text


def test_own_data(lab, affela, tmp_path, monkeypatch):
    run_page("docs/own-data.md", affela, tmp_path, monkeypatch)
    query = "SELECT DISTINCT selector FROM solvers.selector_evaluations WHERE feature_set = 'basic'"
    assert affela("sql", query, "--format", "csv").out.split()[1:] == ["knn"]
    [note] = [n for n in affela("plan", "solvers").err.splitlines() if n.startswith("scores.csv")]
    assert note in text("docs/own-data.md")
