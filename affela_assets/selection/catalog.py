"""This package's bundled components, for the registry."""

CATALOG: dict[str, dict[str, str]] = {
    "selector": {
        "forest": "affela_assets.selection.selectors.forest:Forest",
        "guarded": "affela_assets.selection.selectors.guarded:Guarded",
        "knn": "affela_assets.selection.selectors.knn:NearestNeighbors",
        "light_forest": "affela_assets.selection.selectors.forest:LightForest",
        "pairwise_linear": "affela_assets.selection.selectors.pairwise:PairwiseLinear",
        "pairwise_trees": "affela_assets.selection.selectors.pairwise:PairwiseTrees",
    },
    "split": {
        "across_suites": "affela_assets.selection.splits:AcrossSuites",
        "grouped": "affela_assets.selection.splits:GroupedFolds",
        "leave_family_out": "affela_assets.selection.splits:LeaveFamilyOut",
        "leave_function_out": "affela_assets.selection.splits:LeaveFunctionOut",
        "leave_instance_out": "affela_assets.selection.splits:LeaveInstanceOut",
        "random": "affela_assets.selection.splits:RandomFolds",
        "unseen_class": "affela_assets.selection.splits:UnseenClass",
    },
}
