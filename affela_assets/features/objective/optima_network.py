"""`lon` (Adair et al., 2019): the network of the local optima that basin hopping moves between."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.random import RandomState

from affela_assets.core.records import Floats, Ints
from affela_assets.features.objective.counted import CountedFunction
from affela_assets.features.values import Undefined, Value

NAMES = tuple(
    f"lon.{name}"
    for name in ("n_optima", "neutral_nodes_proportion", "n_funnels", "global_funnel_strength_norm")
)
LOCAL_SEARCH = {"method": "L-BFGS-B", "options": {"maxiter": 150, "ftol": 1e-7}}
# Optima are one node if no coordinate differs by this much.
_SAME_POINT = 1e-5
# A node is a global optimum if its value agrees with f_opt to this many decimals.
_DECIMALS = 8


class OptimaNetwork(NamedTuple):
    """The nodes' `ids`, `values` and how many optima each stands for; and one edge for each hop."""

    ids: Ints
    values: Floats
    neutrality: Ints
    sources: Ints
    targets: Ints


def explore(
    f: CountedFunction,
    random: RandomState,
    restarts: int,
    hops: int,
    step: float,
    local_search: Mapping[str, Any],
) -> OptimaNetwork:
    """Monotonic basin hopping from random points. An edge leads to an optimum that is no worse."""
    from scipy.optimize import basinhopping

    points, values, edges = np.empty((0, f.dim)), list[float](), list[tuple[int, int]]()
    path: list[int] = []

    def arrive(x: Floats, value: float, accepted: bool) -> None:
        nonlocal points
        if not (accepted and np.isfinite(value)):
            return
        same = np.flatnonzero((np.abs(points - x) < _SAME_POINT).all(axis=1))
        if not len(same):
            points = np.vstack([points, x])
            values.append(value)
        node = int(same[0]) if len(same) else len(values) - 1
        edges.extend((last, node) for last in path[-1:] if last != node)
        path.append(node)

    settings = {"minimizer_kwargs": {**local_search, "bounds": f.bounds}, "callback": arrive}
    for _ in range(restarts):
        path.clear()
        basinhopping(f, random.uniform(f.lower, f.upper), hops, 0.0, step, seed=random, **settings)
    sources, targets = np.array(edges, np.int64).reshape(-1, 2).T
    ids = np.arange(len(values))
    return OptimaNetwork(ids, np.array(values), np.ones_like(ids), sources, targets)


def merge_plateaus(network: OptimaNetwork, precision: float) -> OptimaNetwork:
    """Fold each node into the first that it leads to whose value is within `precision`."""
    values, neutrality = network.values, network.neutrality.copy()
    sources, targets = network.sources.copy(), network.targets.copy()
    kept = np.ones(len(values), bool)
    for node in network.ids.tolist():
        reached = targets[sources == node]
        level = reached[np.abs(values[reached] - values[node]) < precision]
        if len(level) and (heir := level[0]) != node:
            kept[node], neutrality[heir] = False, neutrality[heir] + neutrality[node]
            others = (sources != node) | (targets != heir)
            sources, targets = sources[others], targets[others]
            sources[sources == node], targets[targets == node] = heir, heir
    moves = sources != targets
    return OptimaNetwork(
        network.ids[kept], values[kept], neutrality[kept], sources[moves], targets[moves]
    )


def compute(network: OptimaNetwork, f_opt: float | None) -> list[Value]:
    """A funnel ends in a node that no edge leaves."""
    ids, neutrality = network.ids, network.neutrality
    if not len(ids):
        raise Undefined("no local search reached an optimum")
    share: Value = "the optimal value is not known"
    if f_opt is not None:
        leading = np.round(network.values, _DECIMALS) == round(f_opt, _DECIMALS)
        found = 0
        while found < leading.sum():  # Add the nodes with an edge to one, until there are no more.
            found = leading.sum()
            leading |= np.isin(ids, network.sources[np.isin(network.targets, ids[leading])])
        share = leading.mean()
    neutral = neutrality[neutrality > 1].sum() / neutrality.sum()
    return [len(ids), neutral, int((~np.isin(ids, network.sources)).sum()), share]
