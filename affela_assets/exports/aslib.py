"""The study as an ASlib scenario (Bischl et al., 2016), with folds and feature costs."""

from collections import Counter
from pathlib import Path

from affela_assets.assets.study import StudyPipeline
from affela_assets.core.errors import InputError
from affela_assets.core.names import identifier
from affela_assets.engine.fingerprints import canonical
from affela_assets.formats.aslib import ScenarioRows, attribute_name, write_scenario
from affela_assets.selection.families import family
from affela_assets.selection.splits import GroupedFolds
from affela_assets.warehouse import database
from affela_assets.warehouse.database import Connection
from affela_assets.warehouse.partitions import Key

_FOLDS = 10


def _folds(pipeline: StudyPipeline, connection: Connection) -> dict[str, int]:
    """The first of the study's splits that tests each problem once; else folds by family."""
    specs, selection = pipeline.layout.specs(), pipeline.study.selection
    if selection and database.has_table(connection, pipeline.name, "folds"):
        for split in selection.splits:
            tested = connection.execute(
                "SELECT problem_id, dense_rank() OVER (ORDER BY length(fold), fold) "
                f"FROM {identifier(pipeline.name, 'folds')} WHERE split = ? AND role = 'test'",
                [split],
            ).fetchall()
            if len(tested) == len(dict(tested)) == len(specs):
                return dict(tested)
    count = min(_FOLDS, len(set(map(family, specs))))
    folds = GroupedFolds(count).folds(specs, pipeline.layout.seed) if count > 1 else []
    numbers = {specs[row].problem_id: i for i, fold in enumerate(folds, 1) for row in fold.test}
    return {spec.problem_id: numbers.get(spec.problem_id, 1) for spec in specs}


def _costs(pipeline: StudyPipeline) -> dict[str, list[float | None]]:
    """Each problem's seconds per sample for each set, as its partition's mean; None if imported."""
    costs: dict[str, list[float | None]] = {}
    for partition, shard in pipeline.layout.shards.items():
        keys = (Key(columns.asset, partition) for columns in pipeline.layout.feature_sets.values())
        receipts = (None if pipeline.jobs[key].local else pipeline.receipt(key) for key in keys)
        each = [r.seconds / r.tables[0].rows if r else None for r in receipts]
        costs |= {spec.problem_id: each for spec in shard.specs}
    return costs


def write(pipeline: StudyPipeline, connection: Connection, directory: Path) -> None:
    layout, schema = pipeline.layout, identifier(pipeline.name)
    sets = list(layout.feature_sets.values())
    if not sets or "performance" not in pipeline.stages:
        raise InputError(
            f"an ASlib scenario needs features and performance; {pipeline.name} lacks one"
        )
    pipeline.require("performance", *(columns.asset for columns in sets))
    uses = Counter(name for columns in sets for name in columns.names)
    steps = {
        attribute_name(s.name): [
            attribute_name(n if uses[n] == 1 else f"{s.name}:{n}") for n in s.names
        ]
        for s in sets
    }
    selected = ", ".join(identifier(s.table, name) for s in sets for name in s.names)
    joined = f"{schema}.{identifier(sets[0].table)}" + "".join(
        f" FULL JOIN {schema}.{identifier(s.table)} USING (problem_id, repetition)"
        for s in sets[1:]
    )
    values = connection.execute(
        f"SELECT problem_id, repetition + 1, {selected} FROM {joined} ORDER BY 1, 2"
    ).fetchall()
    runs = connection.execute(
        "SELECT problem_id, 1, algorithm, normalized_precision, mean_rank, 'ok' "
        f"FROM {schema}.performance ORDER BY ALL"
    ).fetchall()
    configurations = {n: canonical(pipeline.study.algorithms.get(n, {})) for n in layout.algorithms}
    folds = _folds(pipeline, connection)
    rows = ScenarioRows(steps, values, _costs(pipeline), runs, folds, configurations)
    write_scenario(pipeline.name, rows, directory)
