"""NOMAD: mesh adaptive direct search (Audet et al., 2022), with constraints and integers."""

import json
import sys
from subprocess import DEVNULL, PIPE, Popen
from typing import Any, ClassVar

import numpy as np

from affela_assets.core.records import ConstraintValues
from affela_assets.optimizers.libraries import nomad_process
from affela_assets.optimizers.libraries.counted import CountedObjective, remaining
from affela_assets.optimizers.libraries.restarted import Library
from affela_assets.problems.kinds import discrete

_SEEDS = 10_000  # NOMAD steps its generator as often as the seed says.
_CHOICES = {
    "direction_type": ["ORTHO N+1 QUAD", "ORTHO N+1 NEG", "ORTHO 2N", "N+1 UNI", "SINGLE"],
    **dict.fromkeys(
        ("quad_model_search", "nm_search", "speculative_search", "vns_mads_search"), bool
    ),
}


class Nomad(Library):
    """Options are NOMAD's for its polls and searches.

    Each start has its own process: NOMAD keeps state from one search to the next, and at times
    crashes, which then only ends that start.
    """

    libraries = ("PyNomadBBO",)
    module = "PyNomad"
    methods: ClassVar[dict[str, dict[str, Any]]] = {"MADS": {}}
    kinds: ClassVar = {"MADS": ("constraints", "integers")}

    def __init__(self, method: str = "MADS", **options: Any) -> None:
        super().__init__(method, options)
        self.accept(list(_CHOICES))
        for name in options:
            self.require(name, _CHOICES[name])  # type: ignore[arg-type]

    def minimize(self, f: CountedObjective, rng: np.random.Generator) -> None:
        whole, upper = discrete(f.host.variable_kinds), f.steps

        def outputs(x: Any) -> list[float]:
            """An equality is the inequality that keeps it within the usual tolerance."""
            y, g, h, _ = f.outputs(np.array(x) / upper)
            return [y / unit, *g.tolist(), *(abs(h) - ConstraintValues.tolerance).tolist()]

        drawn = rng.random((2, f.dim))
        starts = np.where(whole, np.floor(drawn * (upper + 1)), drawn)
        first, second = (f.outputs(x / upper).y for x in starts)
        unit = abs(first - second) or 1.0  # Its tolerances are in units of f.
        x0 = starts[int(second < first)].tolist()
        settings = {
            "bb_output_type": "OBJ" + " PB" * (len(outputs(x0)) - 1),
            "bb_input_type": f"( {' '.join(np.where(whole, 'I', 'R'))} )",
            "max_bb_eval": remaining(f.host) + 1,
            "display_degree": 0,
            "seed": rng.integers(_SEEDS),
        }
        lines = [f"{name.upper()} {value}" for name, value in (settings | self.options).items()]
        command = sys.executable, "-P", nomad_process.__file__
        child: Any = Popen(command, stdin=PIPE, stdout=PIPE, stderr=DEVNULL, text=True)
        with child:
            try:
                print(json.dumps([x0, upper.tolist(), lines]), file=child.stdin, flush=True)
                for line in child.stdout:
                    print(*outputs(json.loads(line)), file=child.stdin, flush=True)
            finally:
                child.kill()
