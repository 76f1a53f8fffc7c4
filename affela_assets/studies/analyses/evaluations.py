"""The `selector_evaluations` and `selector_ranking` assets: summaries of the predictions."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from affela_assets.analysis.metrics import gap_closed, ratio_interval
from affela_assets.analysis.ranking import robust_ranking
from affela_assets.core.records import Floats
from affela_assets.core.seeds import derive_seed
from affela_assets.studies.analyses.choices import Chosen
from affela_assets.studies.analyses.inputs import stage_of
from affela_assets.studies.analyses.predictions import Baselines, Piece
from affela_assets.studies.analyses.sections import Ranking
from affela_assets.studies.analyses.tables import EVALUATIONS, PICKS, PREDICTIONS, RANKING
from affela_assets.studies.stage import Check, Stage, Tables, Verdict, Work
from affela_assets.warehouse.partitions import Key

_WHO = ("dim", "selector", "feature_set", "split")


def _contenders(work: Work) -> dict[tuple[str, str | None], pa.Table]:
    """The predictions of each selector and feature set. Their rows match, problem for problem."""
    table = work.read("selector_predictions", PREDICTIONS.schema.names[:-1])
    rows: dict[tuple[str, str | None], list[int]] = {}
    names = table["selector"].to_pylist(), table["feature_set"].to_pylist()
    for row, who in enumerate(zip(*names, strict=True)):
        rows.setdefault(who, []).append(row)
    return {who: table.take(rows[who]) for who in sorted(rows, key=str)}


def _labels(predictions: pa.Table) -> dict[str, object]:
    return {name: predictions[name][0].as_py() for name in _WHO}


@dataclass(frozen=True)
class Evaluation:
    """The metrics of one trial's `pieces`, or of a choice; of the baselines, if there are none."""

    baselines: Baselines
    pieces: tuple[Piece, ...] | tuple[Chosen] = ()

    @property
    def key(self) -> Key:
        first = self.pieces[0] if self.pieces else self.baselines
        name = first.trial.partition() if isinstance(first, Piece) else first.key.partition
        return Key("selector_evaluations", name)

    def inputs(self) -> list[Key]:
        return [self.baselines.key, *(piece.key for piece in self.pieces)]

    def settings(self) -> object:
        return {}

    def compute(self, work: Work) -> Tables:
        contenders = _contenders(work)
        sbs, vbs = (contenders[n, None]["normalized_precision"].to_numpy() for n in ("sbs", "vbs"))
        metrics, picks = [], []
        for (_, feature_set), own in contenders.items():
            if self.pieces and feature_set is None:
                continue
            metrics += [_labels(own) | row for row in _metrics(own, sbs, vbs)]
            counts = Counter(own["algorithm"].to_pylist())
            for name in self.baselines.arena.algorithms:
                picks.append(_labels(own) | {"algorithm": name, "problems": counts[name]})
        return {
            EVALUATIONS.name: EVALUATIONS.from_rows(metrics),
            PICKS.name: PICKS.from_rows(picks),
        }


def _metrics(own: pa.Table, sbs: Floats, vbs: Floats) -> Iterator[dict[str, object]]:
    loss, pre = own["normalized_precision"].to_numpy(), own["pre"].to_numpy()
    fold = np.unique(own["fold"].to_numpy(), return_inverse=True)[1]
    weights, level = np.unique(own["unseen_weight"].to_numpy(), return_inverse=True)
    for i, weight in enumerate(weights):
        rows = np.flatnonzero(level == i)
        estimates = {
            "normalized_precision": ratio_interval(loss[rows], np.ones(len(rows)), fold[rows]),
            "gap_closed": gap_closed(loss[rows], sbs[rows], vbs[rows], fold[rows]),
            "pre": ratio_interval(pre[rows], np.ones(len(rows)), fold[rows]),
        }
        for metric, estimate in estimates.items():
            row = {"unseen_weight": weight, "metric": metric, "problems": len(rows)}
            yield row | dict(zip(("value", "low", "high"), estimate, strict=True))


def scores_in_range(work: Work, tables: Tables) -> Verdict:
    rows = tables["selector_evaluations"]
    value, gap = rows["value"].to_numpy(), rows["metric"].to_numpy() == "gap_closed"
    # A selector may do worse than the single best solver, but never better than the virtual best.
    inside = np.where(gap, ~(value > 1 + 1e-9), (value >= 0) & (value <= 1))
    return Verdict(bool(inside.all()), f"{(~inside).sum()} of {len(inside)} scores out of range")


@dataclass(frozen=True)
class Standings:
    """The robust ranking of every contender under one split."""

    baselines: Baselines
    pieces: tuple[Piece, ...]
    metric: str
    rules: Ranking
    chosen: tuple[Chosen, ...] = ()

    @property
    def key(self) -> Key:
        return Key("selector_ranking", self.baselines.key.partition)

    def inputs(self) -> list[Key]:
        contenders = [piece.key for piece in self.pieces] + [job.key for job in self.chosen]
        return [self.baselines.key, *contenders]

    def settings(self) -> object:
        return [self.metric, self.rules]

    def compute(self, work: Work) -> Tables:
        contenders = list(_contenders(work).values())
        losses = np.column_stack([own[self.metric].to_numpy() for own in contenders])
        seed = derive_seed(self.baselines.arena.division.seed, "ranking")
        found = robust_ranking(losses, self.rules.resamples, self.rules.alpha, seed)
        rows = [
            _labels(own)
            | {"metric": self.metric, "rank": found.group[i], "median": found.median[i]}
            | {"low": found.low[i], "high": found.high[i]}
            for i, own in enumerate(contenders)
        ]
        return {RANKING.name: RANKING.from_rows(rows)}


def stages(evaluations: Sequence[Evaluation], standings: Sequence[Standings]) -> list[Stage]:
    check = Check(
        "scores_in_range",
        "Precisions and ranking errors lie from 0 to 1, and no selector beats the virtual best.",
        scores_in_range,
    )
    return [
        *stage_of(evaluations, EVALUATIONS.description, (EVALUATIONS, PICKS), (check,)),
        *stage_of(standings, RANKING.description, (RANKING,)),
    ]
