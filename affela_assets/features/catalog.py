"""This package's bundled components, for the registry."""

CATALOG: dict[str, dict[str, str]] = {
    "feature_set": {
        "constraints": "affela_assets.features.constraints:Constraints",
        "curvature": "affela_assets.features.curvature:Curvature",
        "ela": "affela_assets.features.feature_set:Ela",
        "pflacco": "affela_assets.features.feature_set:Pflacco",
        "pflacco_probes": "affela_assets.features.objective.feature_set:PflaccoProbes",
    },
}
