"""The BBOB functions as problems."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from affela_assets.core.records import Floats
from affela_assets.problems import on_ioh
from affela_assets.problems.compiled import CompiledProblem
from affela_assets.problems.evaluation import Term, evaluate, pack, work_rows
from affela_assets.problems.identity import bbob_id, checked
from affela_assets.problems.instances import instantiate

Twin = Callable[[], Callable[[Floats], Floats]]


@dataclass(frozen=True, eq=False, kw_only=True)
class BbobProblem(CompiledProblem):
    """A BBOB function or a mixture of them. `on_ioh()` builds the same function from ioh's."""

    on_ioh: Twin = field(repr=False)


def assemble(
    name: str,
    terms: Sequence[Term],
    header: Sequence[float],
    x_opt: Floats,
    f_opt: float,
    twin: Twin,
) -> BbobProblem:
    """A problem on [−5, 5]^d; `terms` and `header` are those of `evaluation.pack`."""
    d = len(x_opt)
    box = np.full(d, -5.0), np.full(d, 5.0)
    floor = header[-1] if header else f_opt
    ints, floats = pack(terms, header)
    return BbobProblem(
        name, evaluate, ints, floats, *box, x_opt.copy(), f_opt, floor, work_rows(d), on_ioh=twin
    )


def bbob(function: int, instance: int = 1, dim: int = 5) -> BbobProblem:
    """BBOB function 1 to 24, with ioh's values: `p(X[n, d]) -> y[n]`, `p.x_opt`, `p.f_opt`."""
    key = checked("function", function), checked("instance", instance), checked("dim", dim)
    steps = instantiate(*key)
    term = Term(steps, 1.0, (np.zeros(dim), np.zeros(dim)))
    return assemble(bbob_id(*key), [term], (), steps.x_opt, steps.f_opt, partial(on_ioh.bbob, *key))
