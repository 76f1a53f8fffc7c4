import gc
import shutil
import signal
import sys
from types import SimpleNamespace

import pytest

from affela_assets.cli.main import main
from affela_assets_tests.platform.harness import Lab

# With torch, numba and Dagster loaded, a full collection takes seconds.
gc.set_threshold(100_000)


def pytest_collection_modifyitems(items):
    """The platform's long tests go first, so that no worker is left alone with one at the end."""
    items.sort(key=lambda item: item.path.parent.name != "platform")


@pytest.fixture
def lab(tmp_path, monkeypatch):
    """A study that has not run, in the data folder that the command line will use."""
    made = Lab(tmp_path / "data")
    monkeypatch.setenv("AFFELA_DATA", str(made.folder.root))
    monkeypatch.setenv("AFFELA_TEST_TRAP", str(made.trap))
    return made


@pytest.fixture(scope="session")
def undisturbed(tmp_path_factory):
    made = Lab(tmp_path_factory.mktemp("undisturbed"))
    made.finish()
    return made


@pytest.fixture
def done(lab, undisturbed):
    """`lab`, finished. It is a copy, so every test that uses it is of a folder that has moved."""
    shutil.copytree(undisturbed.folder.root, lab.folder.root, dirs_exist_ok=True)
    return lab


@pytest.fixture
def affela(monkeypatch, capsys):
    """The command line, in this process. It must end with the status `code`."""
    handlers = {stop: signal.getsignal(stop) for stop in (signal.SIGINT, signal.SIGTERM)}

    def call(*arguments, code=0):
        monkeypatch.setattr(sys, "argv", ["affela", *map(str, arguments)])
        capsys.readouterr()
        with pytest.raises(SystemExit) as stop:
            main()
        out, err = capsys.readouterr()
        assert stop.value.code == code, err
        return SimpleNamespace(out=out, err=err)

    yield call
    for stop, handler in handlers.items():
        signal.signal(stop, handler)
