"""A study's analyses over made-up tables, the way that a user's own tables reach them."""

from collections import Counter
from dataclasses import asdict
from pathlib import Path

import numpy as np

from affela_assets.analysis.performance import ranks
from affela_assets.core.names import identifier
from affela_assets.reports import api as reports
from affela_assets.studies import analyses
from affela_assets.studies.document import StudyFile
from affela_assets.studies.layout import FeatureColumns, Layout, shard
from affela_assets.studies.pipeline import Pipeline
from affela_assets.studies.stage import Stage
from affela_assets.studies.stages import features, performance, problems
from affela_assets.warehouse import database
from affela_assets.warehouse.folder import DataFolder
from affela_assets_tests.analysis.synthetic import affine_specs, planted_task

ALGORITHMS = ("de", "<b>ga</b>", "=o'p\"t", "$\\x_%$")
ODD = '_my <i>"set"</i>, 100%'
SETS = {
    "good": FeatureColumns("good", ("a.0", "a.1", "b.2", "b.3", "b.4", "c[5]")),
    ODD: FeatureColumns(ODD, ("a.0", "$\\frac$ <script>")),
}


class MadeUp:
    """Losses that follow two columns of the set `good`; the other set is noise."""

    def __init__(self, root, suites=None, size=100):
        self.folder = DataFolder(root)
        suites = suites or {"own": affine_specs(6, 2, (0.25, 0.5, 1))}
        shards = {}
        for name, specs in suites.items():
            shards |= shard(name, specs[0].dim, specs, size)
        self.layout = Layout(0, shards, SETS, ALGORITHMS)
        self.row = {spec.problem_id: i for i, spec in enumerate(self.layout.specs())}
        self.task = planted_task(len(self.row))

    def _source(self, asset, table, rows):
        def compute(work):
            part = self.layout.shards[work.partition]
            listed = [row for spec in part.specs for row in rows(spec, part.suite)]
            return {table.name: table.from_rows(listed)}

        partitions = self.layout.partitions()
        return Stage(asset, asset, (table,), partitions, lambda _: [], lambda _: 0, compute)

    def _features(self, columns, offset):
        def rows(spec, _):
            values = self.task.features[self.row[spec.problem_id], offset:]
            return [
                {"problem_id": spec.problem_id, "repetition": repetition}
                | dict(zip(columns.names, values + shift, strict=False))
                for repetition, shift in ((1, -0.01), (0, 0.01), (2, np.nan))
            ]

        return self._source(columns.asset, features.table(columns), rows)

    def _scores(self, spec, _):
        losses = self.task.precision[[self.row[spec.problem_id]]]
        return [
            {"problem_id": spec.problem_id, "algorithm": name}
            | {"normalized_precision": loss, "mean_rank": rank}
            for name, loss, rank in zip(ALGORITHMS, losses[0], ranks(losses)[0], strict=True)
        ]

    def pipeline(self, figures=False, **sections):
        study = StudyFile.model_validate(sections)
        stages = [
            self._source(
                "problems",
                problems.PROBLEMS,
                lambda p, s: [dict(list(asdict(p).items())[:6]) | {"suite": s}],
            ),
            self._source("performance", performance.PERFORMANCE, self._scores),
            self._features(SETS["good"], 0),
            self._features(SETS[ODD], 6),
            *analyses.stages(study, self.layout),
        ]
        stages += reports.stages(stages) if figures else []
        return Pipeline(Path("made up.yaml"), study, self.layout, stages, self.folder)

    def run(self, **sections):
        """Finish and publish the study; count the partitions computed, by asset."""
        pipeline = self.pipeline(**sections)
        self.folder.prepare()
        computed = Counter(
            key.asset for key in pipeline.fingerprints if pipeline.materialize(key)[1]
        )
        pipeline.publish()
        return computed

    def sql(self, query, *values):
        with database.reading(self.folder) as connection:
            connection.execute(f"USE {identifier('affela', 'made up')}")
            return connection.execute(query, values).fetchall()
