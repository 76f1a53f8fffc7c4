"""This package's bundled components, for the registry."""

CATALOG: dict[str, dict[str, str]] = {
    "suite": {
        "affine": "affela_assets.problems.suites:AffineSuite",
        "applied": "affela_assets.problems.applied_suite:AppliedSuite",
        "bbob": "affela_assets.problems.suites:BbobSuite",
        "ma_bbob": "affela_assets.problems.suites:MaBbobSuite",
        "bbob-constrained": "affela_assets.problems.outside.coco:BbobConstrainedSuite",
        "bbob-mixint": "affela_assets.problems.outside.coco:BbobMixintSuite",
        "bbob-noisy": "affela_assets.problems.outside.coco:BbobNoisySuite",
        "cec2006": "affela_assets.problems.outside.cec:Cec2006Suite",
        "cec2011": "affela_assets.problems.outside.cec:Cec2011Suite",
        "cec2022": "affela_assets.problems.outside.cec:Cec2022Suite",
        "cutest": "affela_assets.problems.outside.cutest:CutestSuite",
        "cutest_constrained": "affela_assets.problems.outside.cutest:ConstrainedCutestSuite",
        "more_wild": "affela_assets.problems.outside.more_wild:MoreWildSuite",
        "gtop": "affela_assets.problems.outside.gtop:GtopSuite",
        "ioh": "affela_assets.problems.ioh_suite:IohSuite",
        "random": "affela_assets.problems.random_functions.suite:RandomSuite",
    }
}
