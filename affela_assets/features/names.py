"""Each dialect's groups, and their features as that tool names and orders them."""

from collections.abc import Iterable
from typing import Literal

from affela_assets.core.errors import InputError, unknown

Dialect = Literal["flacco", "pflacco"]
Scaling = Literal["none", "minmax", "rank"]

CELL_GROUPS = ("cm_angle", "cm_conv", "cm_grad", "limo")


def _crossed(template: str, outer: str, inner: str) -> str:
    return " ".join(template.format(a, b) for a in outer.split() for b in inner.split())


_ANGLES = "dist_ctr2best dist_ctr2worst angle y_ratio_best2worst"
_BOTH = {
    "cm_conv": "convex.hard concave.hard convex.soft concave.soft",
    "cm_grad": "mean sd",
    "disp": _crossed("{}_{}", "ratio_mean ratio_median diff_mean diff_median", "02 05 10 25"),
    "ela_distr": "skewness kurtosis number_of_peaks",
    "ela_meta": "lin_simple.adj_r2 lin_simple.intercept lin_simple.coef.min lin_simple.coef.max "
    "lin_simple.coef.max_by_min lin_w_interact.adj_r2 quad_simple.adj_r2 quad_simple.cond "
    "quad_w_interact.adj_r2",
    "nbc": "nn_nb.sd_ratio nn_nb.mean_ratio nn_nb.cor dist_ratio.coeff_var nb_fitness.cor",
    "pca": _crossed("{}.{}", "expl_var expl_var_PC1", "cov_x cor_x cov_init cor_init"),
}
_OWN = {
    "flacco": {
        "basic": "dim observations lower_min lower_max upper_min upper_max objective_min "
        "objective_max blocks_min blocks_max cells_total cells_filled minimize_fun",
        "cm_angle": _crossed("{}.{}", _ANGLES, "mean sd"),
        "ela_level": _crossed(
            "{1}_{0}", "10 25 50", "mmce_lda mmce_qda mmce_mda lda_qda lda_mda qda_mda"
        ),
        "ic": "h.max eps.s eps.max eps.ratio m0",
        "limo": "avg_length.reg avg_length.norm length.mean length.sd cor.reg cor.norm ratio.mean "
        "ratio.sd sd_ratio.reg sd_ratio.norm sd_mean.reg sd_mean.norm",
    },
    "pflacco": {
        "cm_angle": _crossed("{}_{}", _ANGLES, "mean sd"),
        "ela_level": _crossed("{1}_{0}", "10 25 50", "mmce_lda mmce_qda lda_qda"),
        "ic": "h_max eps_s eps_max eps_ratio m0",
        "limo": "avg_length avg_length_norm length_mean length_sd cor cor_norm ratio_mean "
        "ratio_sd sd_ratio_reg sd_ratio_norm sd_mean_reg sd_mean_norm",
    },
}

NAMES: dict[str, dict[str, tuple[str, ...]]] = {
    dialect: {
        group: tuple(f"{group}.{feature}" for feature in features.split())
        for group, features in sorted((_BOTH | own).items())
    }
    for dialect, own in _OWN.items()
}

# Groups that are computed only when they are named.
_FITNESS_DISTANCE = "fd_correlation fd_cov distance_mean distance_std fitness_mean fitness_std"
ON_REQUEST = {"fitness_distance": tuple(f"fitness_distance.{n}" for n in _FITNESS_DISTANCE.split())}


def select(dialect: str, groups: str | Iterable[str] | None) -> dict[str, tuple[str, ...]]:
    """The chosen groups with their features, in the dialect's order. None is the usual ones."""
    if not isinstance(dialect, str) or dialect not in NAMES:
        raise unknown("dialect", dialect, NAMES)
    if groups is None:
        return NAMES[dialect]
    known = NAMES[dialect] | ON_REQUEST
    several = isinstance(groups, Iterable) and not isinstance(groups, str)
    chosen = [str(group) for group in groups] if several else [str(groups)]
    for group in chosen:
        if group not in known:
            raise unknown(f"{dialect} group", group, known)
    if not chosen:
        raise InputError(f"groups is empty. Leave it out, or choose from: {', '.join(known)}")
    return {group: names for group, names in known.items() if group in chosen}


def flatten(groups: dict[str, tuple[str, ...]]) -> list[str]:
    return [name for names in groups.values() for name in names]
