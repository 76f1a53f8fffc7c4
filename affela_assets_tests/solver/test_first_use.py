import os
import subprocess
import sys

import pytest

SEARCH = """
import sys, time
from pathlib import Path
from affela_assets import Search

def compiled():
    return {path.name.split(".")[0] for path in Path(sys.argv[1]).rglob("*._restart*.nbc")}

search = Search([(-1, 1)] * 2, 200)
X = search.ask()
assert not compiled()
while len(compiled()) < 4:  # A slow first sample.
    time.sleep(0.2)
search.tell(X, (X**2).sum(axis=1))
while not search.done:
    search.tell(X := search.ask(), (X**2).sum(axis=1))
assert search.result.fun < 1e-10
"""


@pytest.mark.long
def test_methods_are_compiled_while_a_slow_first_sample_is_evaluated(tmp_path):
    empty = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    command = sys.executable, "-c", SEARCH, tmp_path
    run = subprocess.run(command, env=empty, capture_output=True, text=True, timeout=300)
    assert run.returncode == 0, run.stderr
    assert run.stderr == "affela: compiling the solver, which is done only once\n"
