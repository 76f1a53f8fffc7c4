"""The README and the manual quote what the shipped tables hold."""

import re

import pytest

from affela_assets.assembly.study import open_named
from affela_assets.assembly.study_results import study_results
from affela_assets_tests.docs.pages import text
from affela_assets_tests.docs.quoted import QUOTED, interval

FIGURE = r"−?\d\.\d+ \(−?\d\.\d+ to −?\d\.\d+\)"


@pytest.mark.parametrize("page", QUOTED)
def test_the_manual_quotes_the_tables(page):
    written = " ".join(text(page).split())
    assert [line for table in QUOTED[page] for line in table() if line not in written] == []


def test_each_figure_of_the_readme_is_a_studys_answer(lab):
    answers = set()
    for study in (
        "learned_vs_classical",
        "group_generalization",
        "applied_selection",
        "minimize_vs_peers",
        "minimize_beyond_boxes",
    ):
        with study_results(open_named(study)) as results:
            for _, rows in results.present(results.pipeline.presentation.answer):
                figures = rows[["value" if "value" in rows else "lead", "low", "high"]].to_numpy()
                answers |= {interval(*figure, 3) for figure in figures}
            if study == "learned_vs_classical":
                findings = results.pipeline.presentation.findings
                [finding] = [f for f in findings if "beat the best fixed algorithm" in f.title]
                verdicts = results.rows(finding)
    quoted = re.findall(FIGURE, " ".join(text("README.md").split()))
    assert len(quoted) >= 8 and set(quoted) <= answers
    strict = verdicts.query("feature_set == 'ela' and split in ('grouped', 'equal_budget')")
    assert len(strict) == 6 and set(strict.verdict) == {"better"}  # As docs/reproduction.md says.
