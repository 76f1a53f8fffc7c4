"""Exported results, such as those that come with the source: when they stand for a study."""

import platform
import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import pyarrow.parquet as pq

from affela_assets.assembly import graph
from affela_assets.assembly.study import StudyPipeline
from affela_assets.core.errors import AffelaError
from affela_assets.core.names import slug
from affela_assets.core.places import at
from affela_assets.core.yaml_text import load_yaml
from affela_assets.frame.wording import listing
from affela_assets.studies import document, names
from affela_assets.studies.bundled_facts import packaged
from affela_assets.studies.components import releases
from affela_assets.studies.edits import components_in
from affela_assets.studies.keys import parse
from affela_assets.warehouse import results
from affela_assets.warehouse.folder import DataFolder
from affela_assets.warehouse.manifest import manifests

_WORDS = ("description", "question", "titles", "headline")
_PACKAGES = ("affela", "numba", "numpy", "scikit-learn", "scipy", "torch")


def installed_versions(pipeline: StudyPipeline) -> dict[str, Any]:
    """With the libraries that the study's components run on."""
    used = (c for stage in pipeline.stages.values() for c in components_in(stage.jobs[0]))
    libraries = {name for component in used for name in component.identity.get("libraries", ())}
    return {"python": platform.python_version()} | releases({*_PACKAGES, *libraries})


def directory(pipeline: StudyPipeline) -> Path | None:
    """The study's export in the data folder, or else the one that comes with a bundled study."""
    if (path := pipeline.folder.results / slug(pipeline.name)) in results.exported(pipeline.folder):
        return path
    return packaged().get(pipeline.name) if names.is_bundled(pipeline.path) else None


def seconds_a_partition(pipeline: StudyPipeline) -> tuple[str, dict[str, float]]:
    """The nearest shipped study that this one is or extends, and the mean of each of its assets."""
    for path in (pipeline.path, *pipeline.document.extended):
        if names.is_bundled(path) and (exported := packaged().get(path.stem)):
            lineage = pq.ParquetFile(exported / "lineage.parquet").read(["asset", "seconds"])
            means = lineage.group_by("asset").aggregate([("seconds", "mean")]).to_pydict()
            return path.stem, dict(zip(means["asset"], means["seconds_mean"], strict=True))
    return "", {}


def standing_for(pipeline: StudyPipeline) -> Path | None:
    """That export, if it was made with the settings that the study has."""
    exported = directory(pipeline)
    return None if exported and differences(exported, pipeline.document.content) else exported


def differences(exported: Path, content: Mapping[str, Any]) -> list[str]:
    """The top-level keys in which a study differs from the one that these results are of."""
    with at(str(exported / "study.yaml")):
        then = dict(parse(graph.study_keys(), load_yaml((exported / "study.yaml").read_bytes())))
    now = parse(graph.study_keys(), dict(content))
    return [key for key, value in now if key not in _WORDS and value != then[key]]


def why_no_results(pipeline: StudyPipeline) -> str:
    """For a study without results: why the exported ones do not count."""
    if not (exported := directory(pipeline)):
        return ""
    if keys := listing(differences(exported, pipeline.document.content)):
        return f"The results in {exported} were made with other settings of {keys}."
    return f"The results in {exported} can be exported as latex or parquet only."


def standing_in(folder: DataFolder, query: str) -> dict[str, tuple[Path, list[str]]]:
    """The studies that SQL reads from an export, and the keys in which their files now differ.

    They are those never run here, and those run in part with the export's settings. Of the exports
    that come with the package, only those count that the query names.
    """
    files = {slug(name): (name, path) for name, path in names.known_studies(folder).items()}
    begun, found = {slug(study): manifest for study, manifest in manifests(folder).items()}, {}
    asked = files.keys() & re.findall(r"\w+", query.lower())
    named = {
        name: path
        for name, path in packaged().items()
        if name in asked and names.is_bundled(files[name][1])
    }
    for exported in (named | {path.name: path for path in results.exported(folder)}).values():
        name, path = files.get(exported.name, (exported.name, None))
        own = begun.get(exported.name)
        if own and len(own.receipts(folder)) == len(own.fingerprints):
            continue
        differing = []
        with suppress(AffelaError):  # A broken study file is no reason to refuse a query.
            differing = differences(exported, document.read(path, folder).content) if path else []
        if not (own and differing):
            found[name] = exported, differing
    return found
