from html.parser import HTMLParser

import pytest

from affela_assets.assets import graph
from affela_assets.assets.comparison.concept import Comparison
from affela_assets.assets.selection.concept import Selection
from affela_assets.core.errors import AffelaError
from affela_assets.reports.page import write_report
from affela_assets_tests.analysis.made_up import ALGORITHMS, ODD, MadeUp

FIGURES = graph.figures([Comparison, Selection])
EVERYTHING = {
    "figures": True,
    "description": "<script>alert(1)</script>",
    "selection": {
        "selectors": {
            "$\\frac$ ../<u>": {"kind": "knn", "only": {"splits": ["unseen_class"]}},
            "knn": {"forward_selection": {"max_features": 2}, "only": {"splits": ["random"]}},
        },
        "splits": {
            "random": {"k": 3},
            "unseen_class": {"train_instances": [1], "test_instances": [2]},
        },
        "ranking": {"resamples": 100},
    },
    "comparison": {"prediction": {}},
}


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.texts = [], {}
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, text):
        if text.strip():
            self.texts.setdefault(self.tags[-1][0], []).append(text.strip())

    def values(self, attribute):
        return [given[attribute] for _, given in self.tags if attribute in given]


@pytest.fixture(scope="module")
def reported(tmp_path_factory):
    study = MadeUp(tmp_path_factory.mktemp("data"))
    study.run(**EVERYTHING)
    path = write_report(study.pipeline(**EVERYTHING), study.folder.root / "report")
    return study, path.parent, Page(path)


def test_headlines_come_first_then_every_figure(reported):
    summaries = graph.summaries(reported[0].pipeline().concepts)
    assert len(summaries) == 5 and len(FIGURES) == 10
    assert reported[2].texts["h2"] == [part.title for part in (*summaries, *FIGURES)]


def test_the_page_needs_no_other_file_and_links_each_pdf(reported):
    _, directory, page = reported
    sources = page.values("src")
    assert all(source.startswith("data:image/png;base64,iVBOR") for source in sources)
    linked = [name for name in page.values("href") if name.endswith(".pdf")]
    assert len(set(linked)) == len(sources) >= len(FIGURES)
    assert {path.name for path in directory.iterdir()} == {"report.html", *linked}
    assert all((directory / name).read_bytes().startswith(b"%PDF") for name in linked)


def test_the_sql_on_the_page_runs_as_shown(reported):
    study, _, page = reported
    assert len(page.texts["pre"]) == len(page.texts["h2"])
    assert all(study.sql(query) for query in page.texts["pre"])


def test_names_stay_text(reported):
    page = reported[2]
    assert not {"script", "b", "i", "u"} & {tag for tag, _ in page.tags}
    assert {ODD, *ALGORITHMS} <= set(page.texts["td"])
    assert EVERYTHING["description"] in page.texts["p"]


def test_an_unfinished_study_says_so_and_shows_no_outdated_figure(reported, tmp_path):
    study = reported[0]
    changed = study.pipeline(**EVERYTHING | {"comparison": {"prediction": {"folds": 2}}})
    page = Page(write_report(changed, tmp_path))
    assert "unfinished" in page.texts["p"][1]
    assert FIGURES[-1].title not in page.texts["h2"]
    assert FIGURES[0].title in page.texts["h2"]


def test_a_study_that_never_ran_has_no_report(tmp_path):
    with pytest.raises(AffelaError, match="no results yet"):
        write_report(MadeUp(tmp_path).pipeline(), tmp_path)
