"""A study that extends another."""

import pytest

from affela_assets.core.errors import InputError
from affela_assets_tests.platform.harness import OWN, WHOLE, WITH_RUNS, Lab


def test_it_computes_what_the_same_keys_in_one_file_would(lab):
    own = {
        "extends": "tiny",
        "without": ["selection", "algorithms.timid"],
        "samples": {"design": "uniform"},
        "algorithms": {"bold": {"step": 0.7}, "new": {"kind": f"{OWN}:Climber"}},
        "runs": {"checkpoints": [10]},
    }
    whole = WITH_RUNS | {
        "samples": {"points": 20, "design": "uniform"},
        "algorithms": {
            "bold": {"kind": f"{OWN}:Climber", "step": 0.7},
            "new": {"kind": f"{OWN}:Climber"},
        },
        "runs": WITH_RUNS["runs"] | {"checkpoints": [10]},
    }
    heir, plain = Lab(lab.folder.root, own, "heir"), Lab(lab.folder.root, whole, "plain")
    assert (before := heir.open().fingerprints) == plain.open().fingerprints
    lab.write(WHOLE | {"seed": 1})
    assert heir.open().fingerprints != before


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"extends": "heir.yaml"}, "extends itself"),
        ({"extends": "tinny"}, "Did you mean 'tiny'"),
        ({"extends": "tiny", "without": ["algorithms.bolt"]}, "without: .*Did you mean 'bold'"),
        (WHOLE | {"without": ["selection"]}, "that `extends` names"),
    ],
)
def test_a_bad_one_is_refused(lab, keys, message):
    with pytest.raises(InputError, match=message):
        Lab(lab.folder.root, keys, "heir").open()
