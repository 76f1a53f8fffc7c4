"""This package's bundled components, for the registry."""

CATALOG: dict[str, dict[str, str]] = {
    "suite": {
        "affine": "affela_assets.problems.suites:AffineSuite",
        "applied": "affela_assets.problems.applied_suite:AppliedSuite",
        "bbob": "affela_assets.problems.suites:BbobSuite",
        "ma_bbob": "affela_assets.problems.suites:MaBbobSuite",
        "ioh": "affela_assets.problems.ioh_suite:IohSuite",
        "random": "affela_assets.problems.random_functions.suite:RandomSuite",
    }
}
