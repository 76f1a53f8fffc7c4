"""Deep-ELA's assets: corpus → model → evaluation. It needs no labels."""

from affela_assets.encoders.training.evidence import retrieved
from affela_assets.encoders.training.recipes import DeepElaRecipe, Draw
from affela_assets.studies.stage import Stage, Tables, Work
from affela_assets.studies.training.checks import evaluation_checks
from affela_assets.studies.training.plan import (
    EVERY_DIMENSION,
    MODEL_TABLES,
    Plan,
    dimension,
    trained_model,
)
from affela_assets.studies.training.tables import EVALUATIONS, STREAM


def _corpus(plan: Plan[DeepElaRecipe], work: Work) -> Tables:
    draws = enumerate(plan.recipe.stream(), 1)
    rows = [{"encoder": plan.name, "step": step, **draw._asdict()} for step, draw in draws]
    return {STREAM.name: STREAM.from_rows(rows)}


def _model(plan: Plan[DeepElaRecipe], work: Work) -> Tables:
    from affela_assets.encoders.training.contrastive import train_deep_ela

    stream = [Draw(**row) for row in work.read(STREAM.name, Draw._fields).to_pylist()]
    network, journal = train_deep_ela(plan.recipe, stream, work.scratch)
    return plan.model_tables(work.partition, plan.recipe.network, network, journal)


def _evaluation(plan: Plan[DeepElaRecipe], work: Work) -> Tables:
    from affela_assets.encoders.training.contrastive import two_views, untrained
    from affela_assets.encoders.weights_io import load_network

    recipe, dim = plan.recipe, dimension(work.partition)
    functions = list(plan.functions(dim).values())
    networks = {
        "trained": load_network(trained_model(recipe.network, work), "cpu"),
        "untrained": untrained(recipe),
    }
    views = {name: two_views(n, functions, recipe.points_per_dim) for name, n in networks.items()}
    outcomes = {name: retrieved(*pair) for name, pair in views.items()}
    embeddings = {name: pair[0] for name, pair in views.items()}
    rows = plan.evaluation_rows(dim, "retrieval", outcomes, embeddings)
    return {EVALUATIONS.name: EVALUATIONS.from_rows(rows)}


def stages(plan: Plan[DeepElaRecipe]) -> list[Stage]:
    for dim in plan.layout.dimensions:
        plan.recipe.network.check_dimension(dim)
    return [
        plan.stage(
            "corpus",
            f"The stream of random functions that {plan.name} is trained on.",
            tables=(STREAM,),
            partitions=(EVERY_DIMENSION,),
            inputs=lambda partition: (),
            compute=_corpus,
        ),
        plan.stage(
            "model",
            f"The Deep-ELA network {plan.name}, trained without labels.",
            tables=MODEL_TABLES,
            partitions=(EVERY_DIMENSION,),
            inputs=lambda partition: [plan.key("corpus", partition)],
            compute=_model,
        ),
        plan.stage(
            "evaluation",
            f"How often {plan.name} matches two views of a held-out function.",
            tables=(EVALUATIONS,),
            partitions=plan.by_dimension,
            inputs=lambda partition: [
                plan.key("model", EVERY_DIMENSION),
                *plan.suite_keys("problems", partition),
            ],
            compute=_evaluation,
            checks=evaluation_checks("retrieval", "untrained", max),
        ),
    ]
