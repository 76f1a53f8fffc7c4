"""Paper 2's errors on known classes, with the paper's set-up and with that of its authors' code.

Forests learn the shipped ranks of a few problems. Test problems have designs of their own.
"""

import numpy as np
import pandas as pd

from affela_assets import affine
from affela_assets.core.records import SampleBatch
from affela_assets.features.feature_set import Ela
from affela_assets.problems.sampling import design
from affela_assets.selection.metrics import pairwise_ranking_error
from affela_assets.selection.selectors.forest import Forest
from affela_assets_tests.benchmarks.shipped import PAPER_2, ranks, read, show_frame

TRAINING, DESIGNS = 2500, 4
ELA = Ela(dialect="pflacco")


def features(problems, points, first_design):
    parts = []
    for k in range(DESIGNS):
        some, X = problems[k::DESIGNS], 10 * design("lhs", points, 5, first_design + k) - 5
        keys = some[["function_1", "function_2", "alpha", "instance"]].itertuples(index=False)
        Y = np.array([affine(*key, floor=1e-20)(X) for key in keys])
        batch = ELA.compute(SampleBatch(X, Y, np.full(5, -5.0), np.full(5, 5.0), 0))
        parts.append(pd.DataFrame(batch.values, some.index, ELA.names()))
    return pd.concat(parts)


def errors(known, new, truth):
    losses, wanted = (truth.loc[rows.index].to_numpy() for rows in (known, new))
    said = {"baseline": np.tile(losses.mean(axis=0), (len(new), 1))}
    for group, names in known.columns.groupby(known.columns.str.split(".").str[0]).items():
        said[group] = Forest().predict(known[names].values, losses, new[names].values, [], 0)
    return {name: pairwise_ranking_error(value, wanted).mean() for name, value in said.items()}


if __name__ == "__main__":
    problems, truth = read(PAPER_2, "problems").set_index("problem_id"), ranks(PAPER_2)
    test = problems.query("instance > 5 and alpha == 1 and function_2 <= @DESIGNS")
    pools = {"split": problems.query("instance <= 5"), "no split": problems.drop(test.index)}
    found = {}
    for points in (500, 2500):
        new = features(test, points, DESIGNS)
        for name, pool in pools.items():
            known = features(pool.sample(TRAINING, random_state=0), points, 0)
            found[f"{points} points, {name}"] = errors(known, new, truth)
    show_frame("Ranking error at weight 0", pd.DataFrame(found).round(3))
