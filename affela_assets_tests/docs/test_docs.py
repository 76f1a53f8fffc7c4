"""The manual's snippets run, and its references are complete."""

import re

import pytest

from affela_assets.assembly.study import open_file
from affela_assets.core.yaml_text import load_yaml
from affela_assets.studies.keys import Section
from affela_assets.studies.names import BUNDLED, bundled
from affela_assets_tests.docs.pages import blocks, run_page, text
from affela_assets_tests.platform.harness import ROOT, Lab

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), *ROOT.glob("affela_assets/**/*.md")]


def test_the_guide(lab, affela, tmp_path, monkeypatch):
    run_page("docs/guide.md", affela, tmp_path, monkeypatch)
    query = "SELECT DISTINCT selector FROM ripples.selector_evaluations WHERE feature_set > ''"
    assert affela("sql", query, "--format", "csv").out.split()[1:] == ["ridge"]
    assert "computed 0 partitions" in affela("run", "ripples").err


def test_the_page_on_problems_beyond_boxes(lab, affela, tmp_path, monkeypatch):
    run_page("docs/beyond-boxes.md", affela, tmp_path, monkeypatch)
    query = "SELECT algorithm FROM depots.standings WHERE reported ORDER BY place"
    assert affela("sql", query, "--format", "csv").out.split()[1] == "minimize"


def test_the_queries_give_rows_on_a_small_demo(tmp_path):
    keys = load_yaml((BUNDLED / "demo.yaml").read_text())
    keys["problems"]["affine"]["functions"] = [1, 2, 8, 21]
    lab = Lab(tmp_path, keys | {"checks": {"agreement": False}}, "demo")
    lab.finish()
    queries = [
        c for page in ("README.md", "docs/tables.md") for kind, c in blocks(page) if kind == "sql"
    ]
    assert len(queries) > 5 and all(map(lab.sql, queries))
    assert lab.sql("FROM checks WHERE NOT passed") == []


def sections(base):
    own = [m for m in base.__subclasses__() if m.__module__.startswith("affela_assets.")]
    own = [model for model in own if model.__name__ != "StudyFile"]  # It joins all concepts' keys.
    return [model for child in own for model in (child, *sections(child))]


def test_every_study_key_is_documented():
    models = sections(Section)
    assert len(models) > 20
    named = set(re.findall(r"\w+", " ".join(re.findall(r"`(.*?)`", text("docs/studies.md")))))
    assert {key for model in models for key in model.model_fields} <= named


def test_every_table_is_documented_with_its_columns(lab):
    rows = dict(re.findall(r"^\| `(\w+)` \|(.*)", text("docs/tables.md"), re.M))
    for study in (
        "learned_vs_classical_small",
        "unseen_functions",
        "train_transopt",
        "train_deep_ela",
    ):
        for stage in open_file(bundled()[study], lab.folder).stages.values():
            for table in stage.jobs[0].tables():
                if table.published and not table.name.startswith("features_"):
                    assert set(table.schema.names) <= set(re.findall(r"\w+", rows[table.name]))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text(page)):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", text(target), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]
