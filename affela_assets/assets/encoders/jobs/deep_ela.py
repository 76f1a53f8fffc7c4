"""Deep-ELA's assets: corpus → model → evaluation. It needs no labels."""

from collections.abc import Iterator, Sequence

from affela_assets.assets.encoders.jobs.checks import evaluation_checks
from affela_assets.assets.encoders.jobs.tables import EVALUATIONS, STREAM
from affela_assets.assets.encoders.jobs.training_job import (
    MODEL_TABLES,
    EncoderEntry,
    TrainingJob,
    encoder_key,
    trained_model,
)
from affela_assets.encoders.devices import resolve
from affela_assets.encoders.training.metrics import retrieved
from affela_assets.encoders.training.recipes import DeepElaRecipe, Draw
from affela_assets.engine.job import Check, Job, Output, Work
from affela_assets.warehouse.partitions import Key
from affela_assets.warehouse.tables import Table


class StreamJob(TrainingJob[DeepElaRecipe]):
    version = 1
    step = "corpus"

    def description(self) -> str:
        return f"The stream of random functions that {self.encoder.name} is trained on."

    def tables(self) -> Sequence[Table]:
        return [STREAM]

    def inputs(self) -> list[Key]:
        return []

    def compute(self, work: Work) -> Output:
        draws = enumerate(self.encoder.recipe.stream(), 1)
        rows = [
            {"encoder": self.encoder.name, "step": step, **draw._asdict()} for step, draw in draws
        ]
        return {STREAM.name: STREAM.from_rows(rows)}


class DeepElaModelJob(TrainingJob[DeepElaRecipe]):
    version = 1
    step = "model"

    def description(self) -> str:
        return f"The Deep-ELA network {self.encoder.name}, trained without labels."

    def tables(self) -> Sequence[Table]:
        return MODEL_TABLES

    def inputs(self) -> list[Key]:
        return [self.key_of("corpus")]

    def compute(self, work: Work) -> Output:
        from affela_assets.encoders.training.contrastive import train_deep_ela

        stream = [Draw(**row) for row in work.read(STREAM.name, Draw._fields).to_pylist()]
        network, journal = train_deep_ela(self.encoder.recipe, stream, work.scratch)
        if self.encoder.recipe.stored_as == "float16":
            network.half()
        return self.model_tables(self.encoder.recipe.network, network, journal)


class RetrievalJob(TrainingJob[DeepElaRecipe]):
    version = 2
    step = "evaluation"

    def description(self) -> str:
        return f"How often {self.encoder.name} matches two views of a held-out function."

    def tables(self) -> Sequence[Table]:
        return [EVALUATIONS]

    def inputs(self) -> list[Key]:
        return [encoder_key("model", self.encoder.name, None), *self.suite_keys("problems")]

    def compute(self, work: Work) -> Output:
        from affela_assets.encoders.training.contrastive import two_views, untrained
        from affela_assets.encoders.weights_io import load_network

        recipe = self.encoder.recipe
        functions, device = list(self.functions().values()), resolve(recipe.device)
        networks = {
            "trained": load_network(trained_model(recipe.network, work), device),
            "untrained": untrained(recipe).to(device),
        }
        views = {
            name: two_views(n, functions, recipe.points_per_dim) for name, n in networks.items()
        }
        outcomes = {name: retrieved(*pair) for name, pair in views.items()}
        embeddings = {name: pair[0] for name, pair in views.items()}
        return self.evaluation_tables("retrieval", outcomes, embeddings)

    def checks(self) -> Sequence[Check]:
        return evaluation_checks("retrieval", "untrained", max)


def jobs(encoder: EncoderEntry[DeepElaRecipe]) -> Iterator[Job]:
    yield from (StreamJob(encoder, None), DeepElaModelJob(encoder, None))
    for dim in encoder.dimensions:
        encoder.recipe.network.check_dimension(dim)
        yield RetrievalJob(encoder, dim)
