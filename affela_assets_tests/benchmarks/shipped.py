"""Reading the results in data/results, and printing estimates from them."""

import numpy as np
import pandas as pd

from affela_assets.selection.metrics import ratio_interval
from affela_assets_tests.benchmarks.timing import show
from affela_assets_tests.platform.harness import ROOT

RESULTS = ROOT / "data/results"
PAPER_1, PAPER_2, UNSEEN = "learned_vs_classical", "group_generalization", "unseen_functions"


def read(study, name, **equal):
    filters = [(column, "=", value) for column, value in equal.items()]
    return pd.read_parquet(RESULTS / study / f"{name}.parquet", filters=filters or None)


def ranks(study):
    return read(study, "performance").set_index(["problem_id", "algorithm"]).mean_rank.unstack()


def interval(value, low, high, digits=2):
    if np.isnan(value):
        return "no gap"
    half = "" if np.isnan(low) else f" ± {(high - low) / 2:.{digits}f}"
    return f"{value:.{digits}f}{half}".replace("-", "−")


def mean_interval(values, digits=2):
    values = np.asarray(values)
    return interval(*ratio_interval(values, np.ones(len(values)), np.arange(len(values))), digits)


def show_frame(title, frame):
    flat = frame.reset_index()
    names = [" ".join(map(str, c)).strip() if isinstance(c, tuple) else c for c in flat.columns]
    show(title, names, flat.itertuples(index=False))


def show_hours(study):
    spent = read(study, "lineage").groupby("asset").seconds.agg(["count", "sum"])
    spent.loc["all"] = spent.sum()
    rows = ((asset, int(count), f"{s / 3600:.2f}") for asset, count, s in spent.itertuples())
    show(f"Time of {study}", ("Asset", "Partitions", "Core-hours"), rows)
