"""pflacco's module of this name. docs/pflacco.md explains the arguments."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from affela_assets.compat.pflacco import calls
from affela_assets.features.api import Features
from affela_assets.features.objective import optima_network
from affela_assets.features.objective.optima_network import OptimaNetwork


def compute_local_optima_network(
    f: calls.Function,
    dim: int,
    lower_bound: ArrayLike,
    upper_bound: ArrayLike,
    seed: int | None = None,
    stepsize: float = 2,
    basin_hopping_iteration: int = 100,
    stopping_threshold: int = 1000,
    precision: float = 1e-5,
    minimizer_kwargs: Mapping[str, Any] | None = None,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The nodes (id, fval, neutrality) and the edges (source, target, weight).

    Basin hopping starts `basin_hopping_iteration` times, and makes `stopping_threshold` hops.
    """
    explored = optima_network.explore(
        calls.counted(f, dim, lower_bound, upper_bound),
        calls.generator(seed),
        calls.whole("basin_hopping_iteration", basin_hopping_iteration),
        calls.whole("stopping_threshold", stopping_threshold, 0),
        calls.within("stepsize", stepsize, 0),
        optima_network.LOCAL_SEARCH if minimizer_kwargs is None else minimizer_kwargs,
    )
    network = optima_network.merge_plateaus(explored, precision)
    columns = {"id": network.ids, "fval": network.values, "neutrality": network.neutrality}
    hops = pd.DataFrame({"source": network.sources, "target": network.targets})
    edges = hops.groupby(["source", "target"]).size().reset_index(name="weight")
    return pd.DataFrame(columns, index=network.ids, dtype=float), edges


def calculate_lon_features(
    nodes: pd.DataFrame, edges: pd.DataFrame, f_opt: float | None = None
) -> Features:
    """The network's optima and funnels. The global funnel's share needs the optimal value."""
    ids, neutrality, sources, targets = (
        np.asarray(column, np.int64)
        for column in (nodes["id"], nodes["neutrality"], edges["source"], edges["target"])
    )
    network = OptimaNetwork(ids, np.asarray(nodes["fval"], float), neutrality, sources, targets)
    found = calls.features(optima_network.NAMES, lambda: optima_network.compute(network, f_opt))
    del found["lon.costs_runtime"]
    return found
