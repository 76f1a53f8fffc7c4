"""Reading the study's ASlib scenario, and storing its runs and feature steps."""

from pathlib import Path

import numpy as np

from affela_assets.assets.imports.aslib.files.features import scenario_features
from affela_assets.assets.imports.aslib.files.runs import scenario_runs
from affela_assets.assets.imports.aslib.files.scenario import COSTS, FOLDS, RUNS, read_scenario
from affela_assets.assets.imports.aslib.jobs.rules import (
    RUNS_TABLE,
    STEPS_TABLE,
    ScenarioRules,
    stated_splits,
)
from affela_assets.assets.imports.keys import ScenarioFolder
from affela_assets.assets.problems.jobs import PROBLEM_ID
from affela_assets.assets.runs.jobs.tables import ALGORITHM
from affela_assets.core.places import at
from affela_assets.engine.job import Tables
from affela_assets.formats.matrices import repeat_order
from affela_assets.frame.layout import Shard
from affela_assets.warehouse.tables import BOOLEAN, DOUBLE, INTEGER, TEXT, Column, Table

SCENARIO_RUNS = Table(
    RUNS_TABLE,
    "Each run of the ASlib scenario, and what it counts for.",
    (
        PROBLEM_ID,
        ALGORITHM,
        Column("repetition", INTEGER, "Counts the algorithm's runs on the problem, from 0."),
        Column("status", TEXT, "How it ended: `ok`, `timeout`, `memout` and so on."),
        Column("solved", BOOLEAN, "Whether it ended `ok`, and within the cutoff of a timed one."),
        Column("value", DOUBLE, "The measure, as the scenario records it.", nullable=True),
        Column("loss", DOUBLE, "PAR10 for a running time; else the value, negated if maximised."),
    ),
    bulky=True,
)
SCENARIO_STEPS = Table(
    STEPS_TABLE,
    "How each step of the scenario's feature computation ended, and what it cost.",
    (
        PROBLEM_ID,
        Column("repetition", INTEGER, "As in `features_aslib`."),
        Column("step", TEXT, "The scenario's name for a group of features computed together."),
        Column("status", TEXT, "How it ended: `ok`, `presolved`, `timeout` and so on."),
        Column("cost", DOUBLE, "In the unit of the running times; NULL if unknown.", True),
    ),
    bulky=True,
)


def read(entry: ScenarioFolder, folder: Path) -> ScenarioRules:
    source = read_scenario(folder)
    with at(f"{RUNS}.arff"):
        runs = scenario_runs(source, entry.measure)
    with at(f"{FOLDS}.arff"):
        splits = stated_splits(source)
    charged = entry.feature_costs and runs.measure.penalty is not None
    return ScenarioRules(
        folder, source, runs, scenario_features(source, entry.steps), splits, charged
    )


def notes(rules: ScenarioRules) -> list[str]:
    """How the scenario was understood."""
    measure, features = rules.runs.measure, rules.features
    folds = [len(set(split.instance.tested_in.values())) for split in rules.splits.values()]
    parts = [
        f"{len(features.matrix.by_problem):,} problems",
        f"{len({key[2] for key in rules.runs.keys})} algorithms",
        f"measure: {measure.name}"
        + (f" of {measure.column}" if measure.name != measure.column else "")
        + (f" with the cutoff {measure.cutoff:g}" if measure.cutoff else "")
        + (", maximised" if measure.maximize else ", minimised"),
        f"{len(rules.default_features)} of {len(features.matrix.names)} features, from the steps "
        + (", ".join(features.default_steps) or "(none are named)"),
        "feature costs are " + "not " * (not rules.charged or COSTS not in rules.source.relations)
        + "charged",
        f"{' + '.join(map(str, folds)) or 'no'} folds",
    ]  # fmt: skip
    return ["; ".join(parts), *rules.runs.notes, *features.matrix.notes]


def rows(rules: ScenarioRules, shard: Shard) -> Tables:
    runs, features, ids = rules.runs, rules.features, [spec.problem_id for spec in shard.specs]
    wanted, keys = set(ids), runs.keys
    own = sorted(
        (i for i, key in enumerate(keys) if key[0] in wanted),
        key=lambda i: (keys[i][0], keys[i][2], repeat_order(keys[i][1])),
    )
    pairs = [(keys[i][0], keys[i][2]) for i in own]
    first = {pair: row for row, pair in reversed(list(enumerate(pairs)))}
    statuses = [runs.statuses[i] for i in own]
    penalty = np.inf if runs.measure.penalty is None else runs.measure.penalty
    of_runs = {
        "problem_id": [problem for problem, _ in pairs],
        "algorithm": [algorithm for _, algorithm in pairs],
        "repetition": [row - first[pair] for row, pair in enumerate(pairs)],
        "status": statuses,
        "solved": (np.array(statuses) == "ok") & (runs.losses[own] < penalty),
        "value": runs.values[own],
        "loss": runs.losses[own],
    }
    of_steps = [
        {"problem_id": problem, "repetition": repetition, "step": step}
        | {"status": features.statuses[step][row], "cost": features.costs[step][row]}
        for problem in ids
        for repetition, row in enumerate(features.matrix.by_problem[problem])
        for step in features.statuses
    ]
    return {
        RUNS_TABLE: SCENARIO_RUNS.conform(of_runs),
        STEPS_TABLE: SCENARIO_STEPS.from_rows(of_steps),
    }
