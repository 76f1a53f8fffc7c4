"""A study's analyses over made-up tables, the way that a user's own tables reach them."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from affela_assets.assembly.study import StudyPipeline
from affela_assets.assets.comparison.concept import Comparison
from affela_assets.assets.features.jobs.features import feature_table
from affela_assets.assets.performance.concept import Performance
from affela_assets.assets.performance.jobs.performance import PERFORMANCE
from affela_assets.assets.problems.concept import Problems
from affela_assets.assets.problems.jobs import PROBLEMS, spec_columns
from affela_assets.assets.selection.concept import Selection
from affela_assets.core.names import identifier
from affela_assets.frame.concept import Concept, Presentation
from affela_assets.frame.layout import FeatureColumns
from affela_assets.frame.shard_job import ShardJob
from affela_assets.measures.relative import ranks
from affela_assets.studies.document import Document
from affela_assets.studies.named_files import NamedFiles
from affela_assets.warehouse import database
from affela_assets.warehouse.folder import DataFolder
from affela_assets_tests.analysis.synthetic import affine_specs, planted_task

ALGORITHMS = ("de", "<b>ga</b>", "=o'p\"t", "$\\x_%$")
ODD = '_my <i>"set"</i>, 100%'
SETS = {
    "good": FeatureColumns("good", ("a.0", "a.1", "b.2", "b.3", "b.4", "c[5]")),
    ODD: FeatureColumns(ODD, ("a.0", "$\\frac$ <script>")),
}


@dataclass(frozen=True)
class Rows(ShardJob):
    name: str
    table: object
    rows: object

    version = 1
    not_fingerprinted = ("table", "rows")
    asset = property(lambda self: self.name)

    def tables(self):
        return [self.table]

    def reads(self):
        return []

    def compute(self, work):
        listed = [row for spec in self.shard.specs for row in self.rows(self.shard, spec)]
        return {self.table.name: self.table.from_rows(listed)}


class MadeUp:
    """Losses that follow two columns of the set `good`; the other set is noise."""

    def __init__(self, root, suites=None, size=100):
        self.folder = DataFolder(root)
        suites = suites or {"own": affine_specs(6, 2, (0.25, 0.5, 1))}
        self.listing = {(name, specs[0].dim): specs for name, specs in suites.items()}
        self.size = size
        self.row = {s.problem_id: i for i, s in enumerate(s for x in suites.values() for s in x)}
        self.task = planted_task(len(self.row))

    def _features(self, columns, offset):
        def rows(_, spec):
            values = self.task.features[self.row[spec.problem_id], offset:]
            return [
                {"problem_id": spec.problem_id, "repetition": repetition}
                | dict(zip(columns.names, values + shift, strict=False))
                for repetition, shift in ((1, -0.01), (0, 0.01), (2, np.nan))
            ]

        return columns.asset, feature_table(columns), rows

    def _scores(self, _, spec):
        losses = self.task.losses[[self.row[spec.problem_id]]]
        return [
            {"problem_id": spec.problem_id, "algorithm": name}
            | {"normalized_precision": loss, "mean_rank": rank}
            for name, loss, rank in zip(ALGORITHMS, losses[0], ranks(losses)[0], strict=True)
        ]

    def pipeline(self, figures=False, **sections):
        made = self
        assets = [
            ("problems", PROBLEMS, lambda shard, spec: [spec_columns(shard, spec)]),
            ("performance", PERFORMANCE, self._scores),
            self._features(SETS["good"], 0),
            self._features(SETS[ODD], 6),
        ]

        class Tables(Concept):
            summaries = (*Performance.summaries, *Problems.summaries)

            def declare(self):
                vars(self.layout).update(
                    listing=made.listing,
                    shard_size=made.size,
                    feature_sets=SETS,
                    algorithms=ALGORITHMS,
                )

            def jobs(self):
                return [Rows(s, *asset) for asset in assets for s in self.layout.shards.values()]

        analyses = [Comparison, Selection]
        if not figures:
            analyses = [
                type(c.__name__, (c,), {"presentation": lambda _: Presentation()}) for c in analyses
            ]
        document = Document(Path("made up.yaml"), sections, b"", NamedFiles((), self.folder.root))
        return StudyPipeline(document, self.folder, [Tables, *analyses])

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
