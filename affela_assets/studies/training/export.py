"""A study's trained models as folders that `load_encoder` and the option `model` take.

python -m affela_assets.studies.training.export STUDY FOLDER
"""

import argparse
from pathlib import Path
from typing import Any

import safetensors.numpy

from affela_assets.core.errors import AffelaError, InputError
from affela_assets.core.names import slug
from affela_assets.encoders.folders import hparams
from affela_assets.studies import document, graph
from affela_assets.studies.pipeline import Pipeline
from affela_assets.studies.training import recipes
from affela_assets.studies.training.plan import asset
from affela_assets.studies.training.tables import WEIGHTS
from affela_assets.warehouse.folder import DataFolder, write_atomically


def export_models(pipeline: Pipeline, target: Path) -> list[Path]:
    """Write `target/<encoder>/hparams.yaml` and `weights.safetensors`; return those folders."""
    if not (encoders := recipes(pipeline.study)):
        raise InputError(f"{pipeline.name} has no `encoders` section, so it trains no model")
    weights = {name: _weights(pipeline, name) for name in encoders}
    folders = [target / slug(name) for name in encoders]
    for folder, (name, encoder) in zip(folders, encoders.items(), strict=True):
        shape = encoder.instance.shape(pipeline.layout.dimensions, len(pipeline.layout.algorithms))
        folder.mkdir(parents=True, exist_ok=True)
        write_atomically(folder / "weights.safetensors", weights[name])
        write_atomically(folder / "hparams.yaml", hparams(shape).encode())
    return folders


def _weights(pipeline: Pipeline, encoder: str) -> bytes:
    """The networks of all the model's partitions, in one file."""
    tensors: dict[str, Any] = {}
    for key in pipeline.stages[asset("model", encoder)].keys():
        if (receipt := pipeline.receipt(key)) is None:
            raise AffelaError(f"{key} is missing or outdated; run the study first")
        blob = next(b for b in pipeline.store.blobs(receipt) if b.stored.table == WEIGHTS.name)
        tensors |= safetensors.numpy.load(blob.read()["safetensors"][0].as_py())
    return safetensors.numpy.save(tensors)


def main() -> None:
    parser = argparse.ArgumentParser(description="Write a study's trained models to folders.")
    parser.add_argument("study", help="a study's name, or a YAML file's path")
    parser.add_argument("folder", type=Path, help="gets one folder per encoder")
    arguments, data = parser.parse_args(), DataFolder.default()
    try:
        path = document.locate(data, arguments.study)
        study = document.read(path)
        pipeline = Pipeline(path, study, *graph.build(study), data)
        print(*export_models(pipeline, arguments.folder), sep="\n")
    except (AffelaError, OSError) as error:
        parser.exit(1, f"error: {error}\n")


if __name__ == "__main__":
    main()
