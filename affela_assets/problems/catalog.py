"""This package's bundled components, for the registry."""

CATALOG: dict[str, dict[str, str]] = {
    "suite": {
        "affine": "affela_assets.problems.suites:AffineSuite",
        "applied": "affela_assets.problems.applied_suite:AppliedSuite",
        "bbob": "affela_assets.problems.suites:BbobSuite",
        "ma_bbob": "affela_assets.problems.suites:MaBbobSuite",
        "cec2011": "affela_assets.problems.outside.cec:Cec2011Suite",
        "cec2022": "affela_assets.problems.outside.cec:Cec2022Suite",
        "cutest": "affela_assets.problems.outside.cutest:CutestSuite",
        "gtop": "affela_assets.problems.outside.gtop:GtopSuite",
        "ioh": "affela_assets.problems.ioh_suite:IohSuite",
        "random": "affela_assets.problems.random_functions.suite:RandomSuite",
    }
}
