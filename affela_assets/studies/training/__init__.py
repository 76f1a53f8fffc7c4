"""The `encoders` section of a study file, and the stages that train them."""

from dataclasses import replace
from typing import Self

from pydantic import model_validator

from affela_assets.core.errors import InputError, unknown
from affela_assets.encoders.feature_sets import Learned
from affela_assets.encoders.training.recipes import DeepElaRecipe, TransOptRecipe
from affela_assets.studies.layout import Layout
from affela_assets.studies.schema import Study
from affela_assets.studies.sections import Component, Entries, at, components
from affela_assets.studies.stage import Stage
from affela_assets.studies.stages.problems import Source
from affela_assets.studies.training import deep_ela, features, transopt
from affela_assets.studies.training.checks import embedding_checks
from affela_assets.studies.training.plan import Plan


class TrainingSections(Study):
    """Top-level keys of a study file: `encoders`."""

    encoders: Entries = {}  # noqa: RUF012

    @model_validator(mode="after")
    def _own_models_first(self) -> Self:
        """A learned set whose `model` is the name of one of `encoders` waits for that model."""
        own = recipes(self)
        for name, entry in self.features.items():
            options = dict(entry)
            kind = options.pop("kind", name)
            encoder = str(options.pop("model", kind))
            if kind in ("deep_ela", "transopt") and encoder in own:
                recipe = own[encoder].instance
                shape = recipe.shape(self.dimensions, len(self.algorithms))
                self.features[name] = features.awaiting(kind, options, encoder, shape)
        return self


def recipes(study: TrainingSections) -> dict[str, Component]:
    """The entries of `encoders`, built and checked against the rest of the study."""
    built = components("encoder", "encoders", study.encoders)
    for name, component in built.items():
        with at(f"encoders.{name}"):
            if not isinstance(component.instance, DeepElaRecipe | TransOptRecipe):
                raise InputError("the kind must be deep_ela or transopt")
            if component.instance.suite not in study.problems:
                raise unknown("suite in `problems`,", component.instance.suite, study.problems)
            if isinstance(component.instance, TransOptRecipe) and len(study.algorithms) < 2:
                raise InputError("TransOpt learns from the scores of two or more `algorithms`")
    return built


def stages(study: TrainingSections, layout: Layout) -> list[Stage]:
    """The training stages. They may read the layout's `problems` and `performance`."""
    found = []
    for name, component in recipes(study).items():
        recipe = component.instance
        suite = components("suite", "problems", {recipe.suite: study.problems[recipe.suite]})
        plan = Plan(name, recipe, layout, Source(suite, layout.shards))
        with at(f"encoders.{name}"):
            found += (deep_ela if isinstance(recipe, DeepElaRecipe) else transopt).stages(plan)
    return found


def adapt(study: TrainingSections, layout: Layout, feature_set: Component, stage: Stage) -> Stage:
    """A `features_<set>` stage with what a learned set adds: its checks, and a model as input."""
    instance, columns = feature_set.instance, layout.feature_sets[feature_set.name]
    if isinstance(instance, features.Awaiting):
        stage = features.after_training(stage, instance, columns, layout)
    elif not isinstance(instance, Learned):
        return stage
    return replace(stage, checks=(*stage.checks, *embedding_checks(columns)))
