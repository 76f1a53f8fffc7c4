"""A program for one search of NOMAD. It writes each point as a line, and reads its outputs."""

import json
import os
import resource
import sys
from typing import Any


def search() -> None:
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    points = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    import PyNomad

    x0, upper, settings = json.loads(input())

    def evaluate(point: Any) -> int:
        print([point.get_coord(i) for i in range(len(x0))], file=points, flush=True)
        if not (outputs := sys.stdin.readline()):
            os._exit(0)
        point.setBBO(outputs.strip().encode())
        return 1

    PyNomad.optimize(evaluate, x0, [0.0] * len(x0), upper, settings)


if __name__ == "__main__":
    search()
