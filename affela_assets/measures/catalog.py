"""This package's bundled components, for the registry."""

CATALOG: dict[str, dict[str, str]] = {
    "measure": {
        "aocc": "affela_assets.measures.anytime:Aocc",
        "ert": "affela_assets.measures.anytime:Ert",
        "feasible_share": "affela_assets.measures.fixed_budget:FeasibleShare",
        "log_precision": "affela_assets.measures.fixed_budget:LogPrecision",
        "mean_rank": "affela_assets.measures.relative:MeanRank",
        "normalized_precision": "affela_assets.measures.relative:NormalizedPrecision",
        "scaled_log_precision": "affela_assets.measures.fixed_budget:ScaledLogPrecision",
    }
}
