"""This package's bundled components, for the registry."""

CATALOG: dict[str, dict[str, str]] = {
    "optimizer": {
        name: f"affela_assets.optimizers.libraries.with_{name}:{name.capitalize()}"
        for name in (
            *("scipy", "pycma", "minionpy", "modcma", "nlopt", "fcmaes"),
            *("catcma", "optuna", "pybads", "nomad", "dfols"),
        )
    }
}
