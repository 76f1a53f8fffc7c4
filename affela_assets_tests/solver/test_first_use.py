import os
import subprocess
import sys

import numpy as np
import pytest

from affela_assets import Categorical, Integer, Real, Search
from affela_assets.solver import first_use

SEARCH = """
import sys, time
from pathlib import Path
from affela_assets import Search

def compiled():
    return {path.name.split(".")[0] for path in Path(sys.argv[1]).rglob("*._restart*.nbc")}

search = Search([(-1, 1)] * 2, 200)
X = search.ask()
assert not list(Path(sys.argv[1]).rglob("*.nbc"))
while len(compiled()) < 4:  # A slow first sample.
    time.sleep(0.2)
search.tell(X, (X**2).sum(axis=1))
while not search.done:
    search.tell(X := search.ask(), (X**2).sum(axis=1))
assert search.result.fun < 1e-10
"""


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("bounds", "x0"),
    [
        ([(-2, 3), (1, 1), (0, 1e-9)], None),
        ([(-np.inf, np.inf), (0, 1e30)], [2, 5]),
        ([Real(1e-300, 1e308, log=True)] * 2, None),
        ({"n": Integer(1, 3), "kind": Categorical(["a", "b"])}, None),
    ],
)
def test_the_first_sample_is_the_same_without_machine_code(bounds, x0):
    interpreted, compiled = (Search(bounds, 5000, x0=x0) for _ in range(2))
    interpreted._scheduler.exchange = first_use._interpreted_at_first
    for _ in range(3):
        X = interpreted.ask()
        np.testing.assert_array_equal(X, compiled.ask())
        for search in (interpreted, compiled):
            search.tell(X, np.sin(np.arange(len(X))))


def test_a_first_sample_that_has_its_values_starts_no_other_process(monkeypatch):
    started = []
    monkeypatch.setattr(subprocess, "run", lambda command, **_: started.append(command))
    search = Search([(-1, 1)] * 2, 200)
    X = search.ask()
    first_use._in_another_process(search._scheduler)
    assert len(started) == 1
    search.tell(X, X.sum(axis=1))
    first_use._in_another_process(search._scheduler)
    assert len(started) == 1


@pytest.mark.long
def test_methods_are_compiled_while_a_slow_first_sample_is_evaluated(tmp_path):
    empty = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    command = sys.executable, "-c", SEARCH, tmp_path
    run = subprocess.run(command, env=empty, capture_output=True, text=True, timeout=300)
    assert (run.returncode, run.stderr) == (0, "")


@pytest.mark.long
def test_a_search_that_waits_for_the_compiler_says_so_once(tmp_path):
    empty = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    search = "import affela_assets; affela_assets.minimize(sum, [(-1, 1)] * 2, 100)"
    run = subprocess.run((sys.executable, "-c", search), env=empty, capture_output=True, text=True)
    assert run.stderr == "affela: compiling the solver, which is done only once\n"
