"""The `engine_agreement` asset: a few of the study's problems, run again through pymoo and ioh."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial

import numpy as np

from affela_assets.core.names import slug
from affela_assets.core.records import Budget, ProblemSpec
from affela_assets.optimizers.agreement import FALSE_ALARM, agreement
from affela_assets.optimizers.native import Native
from affela_assets.studies.layout import Shard
from affela_assets.studies.schema import Runs
from affela_assets.studies.sections import Component, at
from affela_assets.studies.stage import Check, Stage, Tables, Verdict, Work
from affela_assets.studies.stages.problems import Source
from affela_assets.studies.stages.runs import ALGORITHM
from affela_assets.warehouse.partitions import Key
from affela_assets.warehouse.tables import DOUBLE, INTEGER, Column, Table

# pymoo takes about 0.2 ms an evaluation, so the sample is small and its runs are short.
_PROBLEMS, _SEEDS = 4, range(4)
_MOST_EVALUATIONS, _MOST_GENERATIONS = 1000, 10

AGREEMENT = Table(
    "engine_agreement",
    "Each compiled algorithm against pymoo's, on a sample of the study's problems.",
    (
        ALGORITHM,
        Column("pymoo_runs", INTEGER, "How many runs pymoo made."),
        Column("win_share", DOUBLE, "The chance that a compiled run wins; 0.5 between equals."),
        Column("error", DOUBLE, "Its standard error between equal engines."),
        Column("p_value", DOUBLE, "The chance of a difference this large between equal engines."),
    ),
)


@dataclass(frozen=True)
class _Trial:
    picks: tuple[tuple[str, ProblemSpec], ...]
    budget: Budget


def _trial(shards: Mapping[str, Shard], settings: Runs) -> _Trial:
    """Problems spread over the lowest dimension's."""
    dim = min(shard.dim for shard in shards.values())
    listed = [(name, spec) for name, s in shards.items() if s.dim == dim for spec in s.specs]
    spread = np.unique(((np.arange(_PROBLEMS) + 0.5) * len(listed) / _PROBLEMS).astype(int))
    full = settings.budget(dim)
    most = _MOST_GENERATIONS if full.generations else _MOST_EVALUATIONS
    budget = Budget((min(most, full.checkpoints[-1]),), full.generations)
    return _Trial(tuple(listed[i] for i in spread), budget)


def _compute(source: Source, trial: _Trial, by_slug: Mapping[str, Component], work: Work) -> Tables:
    algorithm = by_slug[work.partition]
    options = {key: value for key, value in algorithm.options.items() if key != "engine"}
    problems = [source.build(source.shards[name], spec) for name, spec in trial.picks]
    with at(f"algorithm {algorithm.name!r}"):
        found = agreement(algorithm.kind, options, problems, trial.budget, _SEEDS)
    row = {"algorithm": algorithm.name, "pymoo_runs": found.runs}
    row |= {name: getattr(found, name) for name in ("win_share", "error", "p_value")}
    return {"engine_agreement": AGREEMENT.from_rows([row])}


def agrees_with_pymoo(work: Work, tables: Tables) -> Verdict:
    [row] = tables["engine_agreement"].to_pylist()
    return Verdict(
        row["p_value"] >= FALSE_ALARM,
        f"a compiled run wins with chance {row['win_share']:.2f} ± {row['error']:.2f} "
        f"(p = {row['p_value']:.2g}, {row['pymoo_runs']} pymoo runs)",
    )


def stages(source: Source, algorithms: Mapping[str, Component], settings: Runs) -> list[Stage]:
    compiled = {slug(a.name): a for a in algorithms.values() if isinstance(a.instance, Native)}
    if not compiled:
        return []
    trial = _trial(source.shards, settings)
    read = [Key("problems", name) for name in dict(trial.picks)]
    description = "The compiled algorithm's results could be pymoo's."
    return [
        Stage(
            name="engine_agreement",
            description=AGREEMENT.description,
            tables=(AGREEMENT,),
            partitions=tuple(compiled),
            inputs=lambda partition: read,
            settings=lambda partition: [compiled[partition].settings, trial],
            compute=partial(_compute, source, trial, compiled),
            checks=(Check("agrees_with_pymoo", description, agrees_with_pymoo, blocking=False),),
        )
    ]
