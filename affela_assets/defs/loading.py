"""Opening a study with all its stages. Nothing here imports Dagster."""

from pathlib import Path

from affela_assets.reports import api as reports
from affela_assets.studies import document, graph
from affela_assets.studies.pipeline import Pipeline
from affela_assets.studies.sections import at
from affela_assets.warehouse.folder import DataFolder


def open_file(path: Path, folder: DataFolder) -> Pipeline:
    folder.check_format()
    with at(path.name):
        return assemble(path, document.read(path), folder)


def assemble(path: Path, study: document.StudyFile, folder: DataFolder) -> Pipeline:
    document.import_from(path.parent)
    layout, stages = graph.build(study, path.parent)
    return Pipeline(path, study, layout, [*stages, *reports.stages(stages)], folder)


def open_study(study: str) -> Pipeline:
    """The study that a name or path stands for, in the default data folder."""
    folder = DataFolder.default()
    return open_file(document.locate(folder, study), folder)
