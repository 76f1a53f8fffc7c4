"""This package's bundled components, for the registry."""

CATALOG: dict[str, dict[str, str]] = {
    "feature_set": {
        "probe": "affela_assets.probes.probe:Probe",
        "trajectory": "affela_assets.probes.trajectory:Trajectory",
    },
}
