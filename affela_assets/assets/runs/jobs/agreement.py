"""The `engine_agreement` asset: a few of the study's problems, run again by other libraries."""

from collections.abc import Mapping
from dataclasses import dataclass

from affela_assets.assets.runs.jobs.tables import ALGORITHM
from affela_assets.core.names import slug
from affela_assets.core.places import at
from affela_assets.core.records import Budget
from affela_assets.engine.job import Check, Job, Output, Tables, Verdict, Work
from affela_assets.frame.layout import Shard
from affela_assets.studies.components import Component
from affela_assets.warehouse.partitions import Key
from affela_assets.warehouse.tables import DOUBLE, INTEGER, Column, Table

# pymoo takes about 0.2 ms an evaluation, so the sample is small and its runs are short.
PROBLEMS, _SEEDS = 4, range(4)
MOST_EVALUATIONS, MOST_GENERATIONS = 1000, 10

AGREEMENT = Table(
    "engine_agreement",
    "Each compiled algorithm against its twin in another library, on a few of the problems.",
    (
        ALGORITHM,
        Column("pymoo_runs", INTEGER, "How many runs the twin made, in pymoo or elsewhere."),
        Column("win_share", DOUBLE, "The chance that a compiled run wins; 0.5 between equals."),
        Column("error", DOUBLE, "Its standard error between equal engines."),
        Column("p_value", DOUBLE, "The chance of a difference this large between equal engines."),
    ),
)


def agrees_with_library(work: Work, tables: Tables) -> Verdict:
    from affela_assets.optimizers.agreement import FALSE_ALARM

    [row] = tables["engine_agreement"].to_pylist()
    return Verdict(
        row["p_value"] >= FALSE_ALARM,
        f"a compiled run wins with chance {row['win_share']:.2f} ± {row['error']:.2f} "
        f"(p = {row['p_value']:.2g}, {row['pymoo_runs']} runs of the twin)",
    )


@dataclass(frozen=True)
class AgreementJob(Job):
    """`picks` are shards of one problem each."""

    algorithm: Component
    picks: tuple[Shard, ...]
    budget: Budget
    libraries: Mapping[str, str | None]

    version = 1

    @property
    def key(self) -> Key:
        return Key(AGREEMENT.name, slug(self.algorithm.name))

    def tables(self) -> list[Table]:
        return [AGREEMENT]

    def inputs(self) -> list[Key]:
        return [Key("problems", name) for name in dict.fromkeys(s.name for s in self.picks)]

    def compute(self, work: Work) -> Output:
        from affela_assets.optimizers.agreement import agreement

        algorithm = self.algorithm
        options = {key: value for key, value in algorithm.options.items() if key != "engine"}
        problems = [shard.build(shard.specs[0]) for shard in self.picks]
        with at(f"algorithm {algorithm.name!r}"):
            found = agreement(algorithm.kind, options, problems, self.budget, _SEEDS)
        row = {"algorithm": algorithm.name, "pymoo_runs": found.runs}
        row |= {name: getattr(found, name) for name in ("win_share", "error", "p_value")}
        return {AGREEMENT.name: AGREEMENT.from_rows([row])}

    def checks(self) -> list[Check]:
        description = "The compiled algorithm's results could be its twin's, or are no worse."
        return [Check("agrees_with_library", description, agrees_with_library, blocking=False)]
