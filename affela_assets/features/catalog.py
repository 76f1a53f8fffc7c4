"""This package's bundled components, for the registry."""

CATALOG: dict[str, dict[str, str]] = {
    "feature_set": {
        "ela": "affela_assets.features.feature_set:Ela",
        "pflacco": "affela_assets.features.feature_set:Pflacco",
    },
}
