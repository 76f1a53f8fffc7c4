"""pflacco 1.2.2's public functions, with their arguments and keys, over affela's kernels.

They can be imported from here, or from modules that are named as pflacco's are.
"""

from affela_assets.compat.pflacco.classical_ela_features import (
    calculate_cm_angle,
    calculate_cm_conv,
    calculate_cm_grad,
    calculate_dispersion,
    calculate_ela_conv,
    calculate_ela_curvate,
    calculate_ela_distribution,
    calculate_ela_level,
    calculate_ela_local,
    calculate_ela_meta,
    calculate_information_content,
    calculate_limo,
    calculate_nbc,
    calculate_pca,
)
from affela_assets.compat.pflacco.local_optima_network_features import (
    calculate_lon_features,
    compute_local_optima_network,
)
from affela_assets.compat.pflacco.misc_features import (
    calculate_fitness_distance_correlation,
    calculate_gradient_features,
    calculate_hill_climbing_features,
    calculate_length_scales_features,
    calculate_sobol_indices_features,
)
from affela_assets.compat.pflacco.sampling import create_initial_sample

__all__ = [
    "calculate_cm_angle",
    "calculate_cm_conv",
    "calculate_cm_grad",
    "calculate_dispersion",
    "calculate_ela_conv",
    "calculate_ela_curvate",
    "calculate_ela_distribution",
    "calculate_ela_level",
    "calculate_ela_local",
    "calculate_ela_meta",
    "calculate_fitness_distance_correlation",
    "calculate_gradient_features",
    "calculate_hill_climbing_features",
    "calculate_information_content",
    "calculate_length_scales_features",
    "calculate_limo",
    "calculate_lon_features",
    "calculate_nbc",
    "calculate_pca",
    "calculate_sobol_indices_features",
    "compute_local_optima_network",
    "create_initial_sample",
]
