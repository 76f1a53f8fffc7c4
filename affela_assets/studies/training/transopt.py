"""TransOpt's assets, per dimension: corpus → labels → model → evaluation."""

from typing import Any

import numpy as np

from affela_assets.core.errors import InputError
from affela_assets.core.seeds import derive_seed
from affela_assets.encoders.shapes import TransOptShape
from affela_assets.encoders.training.recipes import Examples, TransOptRecipe
from affela_assets.studies.stage import Stage, Tables, Work
from affela_assets.studies.training.checks import evaluation_checks
from affela_assets.studies.training.plan import MODEL_TABLES, Plan, dimension, trained_model
from affela_assets.studies.training.tables import CORPUS, EVALUATIONS, LABELS

# The authors' shares; the rest is for training.
HELD_OUT = {"test": 0.075, "validation": 0.225}


def _corpus(plan: Plan[TransOptRecipe], work: Work) -> Tables:
    distinct: dict[str, str] = {}
    for row in work.read("problems", ["problem_id", "formula"]).to_pylist():
        distinct.setdefault(row["formula"] or row["problem_id"], row["problem_id"])
    ids = sorted(distinct.values(), key=lambda name: derive_seed(plan.recipe.seed, name))
    parts = [p for p, share in HELD_OUT.items() for _ in range(max(round(share * len(ids)), 1))]
    shared = {"encoder": plan.name, "dim": dimension(work.partition)}
    rows = [
        {**shared, "problem_id": name, "part": parts[at] if at < len(parts) else "train"}
        for at, name in enumerate(ids)
    ]
    return {CORPUS.name: CORPUS.from_rows(rows)}


def _labels(plan: Plan[TransOptRecipe], work: Work) -> Tables:
    table = work.read("performance", ["problem_id", "algorithm", "normalized_precision"])
    precision = {
        (name, a): value for name, a, value in zip(*table.to_pydict().values(), strict=True)
    }
    rows = []
    for row in work.read(CORPUS.name).to_pylist():
        scores = [precision[row["problem_id"], name] for name in plan.layout.algorithms]
        if max(scores) > min(scores):
            rows.append({**row, "scores": scores})
    if empty := sorted({"train", *HELD_OUT} - {row["part"] for row in rows}):
        raise InputError(
            f"encoders.{plan.name}: at {work.partition} no function on which the algorithms "
            f"differ is left for {' or '.join(empty)}; give the suite more functions"
        )
    return {LABELS.name: LABELS.from_rows(rows)}


def _examples(plan: Plan[TransOptRecipe], work: Work) -> dict[str, Examples]:
    functions = plan.functions(dimension(work.partition))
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


def _shape(plan: Plan[TransOptRecipe], work: Work) -> TransOptShape:
    return plan.recipe.shape((dimension(work.partition),), len(plan.layout.algorithms))


def _model(plan: Plan[TransOptRecipe], work: Work) -> Tables:
    from affela_assets.encoders.training.supervised import train_transopt

    examples, shape = _examples(plan, work), _shape(plan, work)
    network, journal = train_transopt(
        plan.recipe, examples["train"], examples["validation"], work.scratch
    )
    return plan.model_tables(work.partition, shape, network, journal)


def _evaluation(plan: Plan[TransOptRecipe], work: Work) -> Tables:
    from affela_assets.encoders.training.supervised import predict, regrets, untrained
    from affela_assets.encoders.weights_io import load_network

    recipe, shape, examples = plan.recipe, _shape(plan, work), _examples(plan, work)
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
    rows = plan.evaluation_rows(dimension(work.partition), "regret", outcomes, embeddings)
    return {EVALUATIONS.name: EVALUATIONS.from_rows(rows)}


def stages(plan: Plan[TransOptRecipe]) -> list[Stage]:
    return [
        plan.stage(
            "corpus",
            f"The functions that {plan.name} is trained, validated and tested on.",
            tables=(CORPUS,),
            partitions=plan.by_dimension,
            inputs=lambda partition: plan.suite_keys("problems", partition),
            compute=_corpus,
        ),
        plan.stage(
            "labels",
            f"The algorithms' scores that {plan.name} learns to predict.",
            tables=(LABELS,),
            partitions=plan.by_dimension,
            inputs=lambda partition: [
                plan.key("corpus", partition),
                *plan.suite_keys("performance", partition),
            ],
            compute=_labels,
        ),
        plan.stage(
            "model",
            f"The TransOpt networks {plan.name}, one per dimension.",
            tables=MODEL_TABLES,
            partitions=plan.by_dimension,
            inputs=lambda partition: [plan.key("labels", partition)],
            compute=_model,
        ),
        plan.stage(
            "evaluation",
            f"The regret of {plan.name}'s choice of algorithm on held-out functions.",
            tables=(EVALUATIONS,),
            partitions=plan.by_dimension,
            inputs=lambda partition: [plan.key(step, partition) for step in ("labels", "model")],
            compute=_evaluation,
            checks=evaluation_checks("regret", "constant", min),
        ),
    ]
