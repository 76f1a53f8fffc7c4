"""A policy: the weights by which stages get their turns, the stages' settings, and its lineage."""

from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from affela_assets.core.records import Floats
from affela_assets.core.yaml_text import dump_yaml, load_yaml
from affela_assets.solver.search_state import OBSERVATIONS, STAGES, SearchState, Settings

FOLDER = Path(__file__).parent / "policies"


@dataclass(frozen=True)
class Policy:
    settings: dict[str, float]
    weights: Floats
    lineage: dict[str, Any] = field(default_factory=dict)

    def write_into(self, state: SearchState) -> None:
        state.weights[:] = self.weights
        for name in Settings.fields:
            setattr(state, name, self.settings[name])

    def text(self) -> str:
        weights = {
            s: dict(zip(OBSERVATIONS, np.round(r, 2).tolist(), strict=False))
            for s, r in zip(STAGES, self.weights, strict=False)
        }
        return dump_yaml({"lineage": self.lineage, "settings": self.settings, "weights": weights})


@lru_cache
def read_policy(name: str) -> Policy:
    given = load_yaml((FOLDER / f"{name}.yaml").read_text())
    weights = np.array([[given["weights"][s].get(o, 0.0) for o in OBSERVATIONS] for s in STAGES])
    return Policy(given["settings"], weights, given["lineage"])
