"""This package's bundled components, for the registry."""

CATALOG: dict[str, dict[str, str]] = {
    "selector": {
        "forest": "affela_assets.analysis.selectors.forest:Forest",
        "guarded": "affela_assets.analysis.selectors.guarded:Guarded",
        "knn": "affela_assets.analysis.selectors.knn:NearestNeighbors",
        "light_forest": "affela_assets.analysis.selectors.forest:LightForest",
        "pairwise_linear": "affela_assets.analysis.selectors.pairwise:PairwiseLinear",
        "pairwise_trees": "affela_assets.analysis.selectors.pairwise:PairwiseTrees",
    },
    "split": {
        "across_suites": "affela_assets.analysis.splits:AcrossSuites",
        "grouped": "affela_assets.analysis.splits:GroupedFolds",
        "leave_function_out": "affela_assets.analysis.splits:LeaveFunctionOut",
        "leave_instance_out": "affela_assets.analysis.splits:LeaveInstanceOut",
        "random": "affela_assets.analysis.splits:RandomFolds",
        "unseen_class": "affela_assets.analysis.splits:UnseenClass",
    },
}
