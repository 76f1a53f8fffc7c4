"""What is too large is refused before any work, and what cannot be right is not stored."""

import shutil
from types import SimpleNamespace

import pytest

from affela_assets.core.errors import AffelaError, InputError
from affela_assets.engine.pipeline import ChecksFailed
from affela_assets_tests.platform.harness import FEATURES_ONLY, OWN, WHOLE, WITH_RUNS

LETTERS = "abcdefghi"
ALIASES = ", ".join(
    f"&{name} [{','.join([inner] * 10)}]"
    for name, inner in zip(LETTERS, ["x", *(f"*{c}" for c in LETTERS)], strict=False)
)


def test_a_file_of_nested_aliases_is_refused(lab):
    lab.path.write_text(f"dimensions: [2]\nproblems: [bbob]\ndescription: [{ALIASES}]")
    with pytest.raises(InputError, match="1,000,000"):
        lab.open()


@pytest.mark.parametrize(
    ("change", "place"),
    [
        (
            {
                "dimensions": [40],
                "problems": ["affine"],
                "problems_per_partition": 250,
                "samples": {"points": 50_000, "repetitions": 1000},
            },
            "samples",
        ),
        ({"selection": {"selectors": {"forest": {"trees": 10**9}}}}, "trees"),
        ({"problems": {"random": {"count": 10**6}}}, "problems.random"),
        ({"problems": {"affine": {"instances": list(range(1, 5000))}}}, "problems.affine"),
        ({"runs": {"evaluations": 100, "seeds": 10**9}}, "runs"),
        ({"runs": {"evaluations": 10**15}}, "runs"),
        ({"dimensions": [10**9]}, "dimensions"),
        ({"algorithms": {"de": {"population": 10**12}, "pso": {}}}, "algorithms.de"),
        ({"selection": {"ranking": {"resamples": 10**12}}}, "resamples"),
    ],
)
def test_what_passes_a_limit_is_refused_by_name(lab, change, place):
    lab.write(WHOLE | change)
    with pytest.raises(InputError, match=place):
        lab.open()


def test_a_run_that_cannot_fit_the_disk_does_not_start(lab, affela, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda path: SimpleNamespace(free=1000))
    assert "has 1.0 kB free" in affela("run", "tiny", code=1).err
    assert not lab.receipts()


@pytest.mark.parametrize(
    ("options", "check"),
    [
        ({"kind": f"{OWN}:Voids"}, "some_run_finite"),
        ({"kind": f"{OWN}:Voids", "offset": -5}, "optimum_not_beaten"),
    ],
)
def test_runs_that_cannot_be_right_are_not_scored(lab, options, check):
    with pytest.raises(ChecksFailed, match=f"{check}.*bowl1_d2"):
        lab.compute(WITH_RUNS | {"problems": {"bowls": options}, "features": {}})
    assert "performance" not in {key.asset for key in lab.receipts()}


@pytest.mark.parametrize(
    "source",
    [
        "import sys; sys.exit(0)",
        "class Set:\n  def __init__(self): raise SystemExit(0)",
        "class Set:\n  def names(self): raise SystemExit(0)\n  def compute(self, batch): pass",
        "class Set:\n  def names(self): return ['v']\n  def compute(self, batch): raise SystemExit",
    ],
)
def test_a_plug_in_that_exits_is_an_error(lab, source):
    lab.path.with_name("leaving.py").write_text(source)
    with pytest.raises(AffelaError, match=r"(?is)own.*exit"):
        lab.compute(FEATURES_ONLY | {"features": {"own": {"kind": "leaving:Set"}}})
