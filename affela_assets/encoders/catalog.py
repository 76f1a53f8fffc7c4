"""This package's bundled components, for the registry."""

CATALOG: dict[str, dict[str, str]] = {
    "feature_set": {
        "deep_ela": "affela_assets.encoders.feature_sets:DeepElaFeatures",
        "transopt": "affela_assets.encoders.feature_sets:TransOptFeatures",
    },
    "encoder": {
        "deep_ela": "affela_assets.encoders.training.recipes:DeepElaRecipe",
        "transopt": "affela_assets.encoders.training.recipes:TransOptRecipe",
    },
}
