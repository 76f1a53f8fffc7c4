"""TransOpt's assets, per dimension: corpus → labels → model → evaluation."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from affela_assets.assets.encoders.jobs.checks import evaluation_checks
from affela_assets.assets.encoders.jobs.tables import CORPUS, EVALUATIONS, LABELS
from affela_assets.assets.encoders.jobs.training_job import (
    MODEL_TABLES,
    EncoderEntry,
    TrainingJob,
    trained_model,
)
from affela_assets.core.errors import InputError
from affela_assets.core.seeds import derive_seed
from affela_assets.encoders.shapes import TransOptShape
from affela_assets.encoders.training.recipes import Examples, TransOptRecipe
from affela_assets.engine.job import Check, Job, Output, Work
from affela_assets.warehouse.partitions import Key
from affela_assets.warehouse.tables import Table

# The authors' shares; the rest is for training.
HELD_OUT = {"test": 0.075, "validation": 0.225}


def _examples(job: TrainingJob[TransOptRecipe], work: Work) -> dict[str, Examples]:
    functions = job.functions()
    parts: dict[str, list[dict[str, Any]]] = {}
    for row in work.read(LABELS.name).to_pylist():
        parts.setdefault(row["part"], []).append(row)
    return {
        part: Examples(
            [functions[row["problem_id"]] for row in rows],
            np.array([row["scores"] for row in rows]),
        )
        for part, rows in parts.items()
    }


def _shape(job: TrainingJob[TransOptRecipe]) -> TransOptShape:
    return job.encoder.recipe.shape((job.dim or 0,), len(job.encoder.algorithms))


class CorpusJob(TrainingJob[TransOptRecipe]):
    version = 1
    step = "corpus"

    def description(self) -> str:
        return f"The functions that {self.encoder.name} is trained, validated and tested on."

    def tables(self) -> Sequence[Table]:
        return [CORPUS]

    def inputs(self) -> list[Key]:
        return self.suite_keys("problems")

    def compute(self, work: Work) -> Output:
        distinct: dict[str, str] = {}
        for row in work.read("problems", ["problem_id", "formula"]).to_pylist():
            distinct.setdefault(row["formula"] or row["problem_id"], row["problem_id"])
        ids = sorted(
            distinct.values(), key=lambda name: derive_seed(self.encoder.recipe.seed, name)
        )
        parts = [p for p, share in HELD_OUT.items() for _ in range(max(round(share * len(ids)), 1))]
        shared = {"encoder": self.encoder.name, "dim": self.dim}
        rows = [
            {**shared, "problem_id": name, "part": parts[at] if at < len(parts) else "train"}
            for at, name in enumerate(ids)
        ]
        return {CORPUS.name: CORPUS.from_rows(rows)}


class LabelsJob(TrainingJob[TransOptRecipe]):
    version = 1
    step = "labels"

    def description(self) -> str:
        return f"The algorithms' scores that {self.encoder.name} learns to predict."

    def tables(self) -> Sequence[Table]:
        return [LABELS]

    def inputs(self) -> list[Key]:
        return [self.key_of("corpus"), *self.suite_keys("performance")]

    def compute(self, work: Work) -> Output:
        table = work.read("performance", ["problem_id", "algorithm", "normalized_precision"])
        precision = {
            (name, a): value for name, a, value in zip(*table.to_pydict().values(), strict=True)
        }
        rows = []
        for row in work.read(CORPUS.name).to_pylist():
            scores = [precision[row["problem_id"], name] for name in self.encoder.algorithms]
            if max(scores) > min(scores):
                rows.append({**row, "scores": scores})
        if empty := sorted({"train", *HELD_OUT} - {row["part"] for row in rows}):
            raise InputError(
                f"encoders.{self.encoder.name}: at d={self.dim} no function on which the "
                f"algorithms differ is left for {' or '.join(empty)}; give the suite more functions"
            )
        return {LABELS.name: LABELS.from_rows(rows)}


class TransOptModelJob(TrainingJob[TransOptRecipe]):
    version = 1
    step = "model"

    def description(self) -> str:
        return f"The TransOpt networks {self.encoder.name}, one per dimension."

    def tables(self) -> Sequence[Table]:
        return MODEL_TABLES

    def inputs(self) -> list[Key]:
        return [self.key_of("labels")]

    def compute(self, work: Work) -> Output:
        from affela_assets.encoders.training.supervised import train_transopt

        examples, shape = _examples(self, work), _shape(self)
        network, journal = train_transopt(
            self.encoder.recipe, examples["train"], examples["validation"], work.scratch
        )
        return self.model_tables(shape, network, journal)


class RegretJob(TrainingJob[TransOptRecipe]):
    version = 1
    step = "evaluation"

    def description(self) -> str:
        return f"The regret of {self.encoder.name}'s choice of algorithm on held-out functions."

    def tables(self) -> Sequence[Table]:
        return [EVALUATIONS]

    def inputs(self) -> list[Key]:
        return [self.key_of("labels"), self.key_of("model")]

    def compute(self, work: Work) -> Output:
        from affela_assets.encoders.training.supervised import predict, regrets, untrained
        from affela_assets.encoders.weights_io import load_network

        recipe, shape, examples = self.encoder.recipe, _shape(self), _examples(self, work)
        test, constant = examples["test"], examples["train"].scores.mean(axis=0)
        networks = {
            "trained": load_network(trained_model(shape, work), "cpu"),
            "untrained": untrained(recipe, shape),
        }
        embeddings, outcomes = {}, {}
        for name, network in networks.items():
            embeddings[name], predicted = predict(network, test.functions, recipe.points_per_dim)
            outcomes[name] = regrets(predicted, test.scores)
        outcomes["constant"] = regrets(np.broadcast_to(constant, test.scores.shape), test.scores)
        return self.evaluation_tables("regret", outcomes, embeddings)

    def checks(self) -> Sequence[Check]:
        return evaluation_checks("regret", "constant", min)


def jobs(encoder: EncoderEntry[TransOptRecipe]) -> Iterator[Job]:
    for dim in encoder.dimensions:
        yield from (
            job(encoder, dim) for job in (CorpusJob, LabelsJob, TransOptModelJob, RegretJob)
        )
