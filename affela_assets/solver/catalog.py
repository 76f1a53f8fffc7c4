"""This package's bundled components, for the registry."""

CATALOG: dict[str, dict[str, str]] = {
    "optimizer": {"minimize": "affela_assets.solver.algorithm:Solver"}
}
