"""Installing the committed code from a wheel and from git, and using it from an empty folder.

The argument names the interpreter for the git install; give it the newest Python at hand.
"""

import os
import subprocess
import sys
import time

import numpy as np

from affela_assets_tests.benchmarks.runs import workspace
from affela_assets_tests.benchmarks.timing import show
from affela_assets_tests.platform.browser import answers, browser_page, free_port
from affela_assets_tests.platform.harness import ROOT, until

# File modes would not stop root, so the package is mounted read-only in a namespace.
READ_ONLY = 'mount --bind "$0" "$0" && mount -o remount,ro,bind "$0" && exec "$@"'
COUNT = """
import duckdb
with duckdb.connect("affela.duckdb", read_only=True) as connection:
    print(len(connection.sql("FROM demo.samples")))
"""


def call(*command, **options):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, **options).stdout


def environment(python, folder, *requirements):
    call(python, "-m", "venv", folder)
    call(folder / "bin/pip", "install", "--quiet", "--no-compile", *requirements)
    return folder


def use(venv, empty, read_only):
    """Runs the demo, asks for advice and opens the UI. Returns the demo's seconds."""
    empty.mkdir()
    own = {k: v for k, v in os.environ.items() if not k.startswith(("AFFELA", "PYTHON", "NUMBA"))}
    options = {"cwd": empty, "env": own | {"XDG_CACHE_HOME": str(empty / "cache")}}
    [package] = venv.glob("lib/*/site-packages/affela_assets")
    guard = ("unshare", "-rm", "sh", "-c", READ_ONLY, package) if read_only else ()
    affela, start = (*guard, venv / "bin/affela"), time.monotonic()
    assert "gap_closed" in call(*affela, "run", "demo", **options)
    seconds = time.monotonic() - start
    assert any(empty.glob("cache/numba/*")) == read_only
    X = np.random.default_rng(0).uniform(-5, 5, (250, 5))
    np.savetxt(empty / "sample.csv", np.column_stack([X, (X**2).sum(axis=1)]), delimiter=",")
    assert "cmaes" in call(*affela, "recommend", "sample.csv", **options)
    url = f"http://127.0.0.1:{(port := free_port())}"
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([*affela, "ui", "--port", str(port)], **options, **quiet) as ui:
        try:
            until(lambda: answers(url))
            with browser_page(url) as page:
                page.goto("/assets/demo/performance?view=checks")
                page.get_by_text("matrix_complete").first.wait_for()
        finally:
            ui.terminate()
    return seconds


def main(root, newest=sys.executable):
    call("git", "clone", "--quiet", ROOT, root / "clone")
    call(sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", "-w", root, root / "clone")
    [wheel] = root.glob("*.whl")
    cases = {
        "wheel": (sys.executable, (wheel, "-c", ROOT / "constraints.txt"), True),
        "git": (newest, (f"git+{ROOT.as_uri()}",), False),
    }
    old, rows = environment(sys.executable, root / "duckdb", "duckdb==1.4.*"), []
    for name, (python, requirements, read_only) in cases.items():
        venv = environment(python, root / name, *requirements)
        seconds = use(venv, root / f"{name} user", read_only)
        count = call(old / "bin/python", "-c", COUNT, cwd=root / f"{name} user" / "data")
        rows.append((name, call(python, "-V").strip(), read_only, f"{seconds:.0f}", int(count)))
    header = ("From", "On", "Read-only", "Demo, s", "Samples' rows in DuckDB 1.4")
    show(f"Installing; the wheel has {wheel.stat().st_size / 1e6:.1f} MB", header, rows)


if __name__ == "__main__":
    with workspace() as folder:
        main(folder, *sys.argv[1:])
