import shutil
from pathlib import Path

import numpy as np
import pytest

REFERENCE = Path(__file__).parents[1] / "reference"


def reference_sample(name):
    rows = np.loadtxt(REFERENCE / "samples" / f"{name}.csv", delimiter=",", skiprows=1)
    return rows[:, :-1], rows[:, -1]


@pytest.fixture
def tiny_model(tmp_path):
    """A copy, to be damaged, of the small network in the authors' layout."""
    return Path(
        shutil.copytree(REFERENCE / "deep_ela", tmp_path / "m", copy_function=shutil.copyfile)
    )
