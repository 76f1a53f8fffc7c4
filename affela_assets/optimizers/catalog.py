"""This package's bundled components, for the registry."""

CATALOG: dict[str, dict[str, str]] = {
    "optimizer": {
        name: f"affela_assets.optimizers.{name}:{name.upper()}"
        for name in ("ga", "de", "pso", "es", "cmaes")
    }
}
