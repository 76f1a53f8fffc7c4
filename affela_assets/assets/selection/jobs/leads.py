"""The `feature_set_leads` asset: the pairs of feature sets that a study asks to compare."""

from dataclasses import dataclass

from affela_assets.assets.selection.jobs.columns import (
    INTERVAL,
    OPTIMISTIC,
    WEIGHT,
    WHO,
    estimate_rows,
)
from affela_assets.assets.selection.jobs.evaluations import (
    EvaluationJob,
    contenders,
    labels,
    true_losses,
    weight_levels,
)
from affela_assets.assets.selection.jobs.units import units_of
from affela_assets.engine.job import Job, Output, Work
from affela_assets.frame.scopes import partition_name
from affela_assets.selection.intervals import mean_interval, share_interval
from affela_assets.selection.metrics import best_fixed
from affela_assets.warehouse.partitions import Key
from affela_assets.warehouse.tables import DOUBLE, TEXT, Column, Table

LEADS = Table(
    "feature_set_leads",
    "How far a feature set leads another with the same selector, on the same held-out problems.",
    (
        *WHO,
        Column("against", TEXT, "The feature set that it is compared with."),
        WEIGHT,
        Column("metric", TEXT, "`gap_closed_fixed`, the picks' `loss`, or `pre`."),
        Column("value", DOUBLE, "Above 0, `feature_set` is the better; NULL without a gap.", True),
        *INTERVAL,
        OPTIMISTIC,
    ),
)


@dataclass(frozen=True)
class FeatureSetLeadJob(Job):
    """`names` are the selector, the feature set of `own`, and that of `other`."""

    own: EvaluationJob
    other: EvaluationJob
    names: tuple[str, str, str]

    version = 1

    @property
    def key(self) -> Key:
        return Key(LEADS.name, partition_name(self.own.split.dim, self.own.split.name, *self.names))

    def inputs(self) -> list[Key]:
        return [*self.own.inputs(), *self.other.predictions]

    def tables(self) -> list[Table]:
        return [LEADS]

    def compute(self, work: Work) -> Output:
        (selector, first, second), found, job = self.names, contenders(work), self.own
        own, other = found[selector, first], found[selector, second]
        true, units = true_losses(found), units_of(job.units, work, own)
        saved = job.losses(work, other, true) - job.losses(work, own, true)
        fewer_errors, rows = other["pre"].to_numpy() - own["pre"].to_numpy(), []
        for weight, at in weight_levels(own):
            gap = true[at, best_fixed(true[at])] - true[at].min(axis=1)
            estimates = {
                "gap_closed_fixed": share_interval(saved[at], gap, units[at]),
                "loss": mean_interval(saved[at], units[at]),
                "pre": mean_interval(fewer_errors[at], units[at]),
            }
            marks = {"against": second, "unseen_weight": weight, "optimistic": job.optimistic}
            rows += estimate_rows(labels(own) | marks, estimates)
        return {LEADS.name: LEADS.from_rows(rows)}
