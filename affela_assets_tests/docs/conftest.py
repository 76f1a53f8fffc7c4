import pytest

from affela_assets import notebook
from affela_assets_tests.docs.pages import run_page
from affela_assets_tests.measures.components import finished


@pytest.fixture
def quickly(lab, affela, tmp_path, monkeypatch):
    """Runs a page. Its studies go without Dagster and figures, which other tests cover."""

    def command(name, study, *rest):
        if name != "run":
            return affela(name, study, *rest)
        lab.path = tmp_path / study
        return finished(lab)

    monkeypatch.setattr(notebook, "_command", lambda arguments, data: command(*arguments))
    return lambda page: run_page(page, command, tmp_path, monkeypatch)
