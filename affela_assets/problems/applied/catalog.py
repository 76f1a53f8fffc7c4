"""The applied families by name, and which of them are sealed."""

from functools import cache
from importlib import import_module

from affela_assets.problems.applied.family import Family

FIELDS = (
    *("astronomy", "calibration", "control", "curve_fits", "estimation", "finance", "geometry"),
    *("learning", "mechanisms", "operations", "physics", "plants", "responses", "signals"),
    "structures",
)

# Nothing may be trained, tuned or chosen on these. They are the third of the first 72 families
# with the lowest `derive_seed("sealed", name)`. The list is fixed: a new family is open.
SEALED = {
    "appointments",
    "blind_equalizer",
    "charges_on_sphere",
    "deblurring",
    "fixed_point_filter",
    "garch",
    "gaussian_process",
    "gear_train",
    "harmonic_elimination",
    "morse_cluster",
    "pid_tuning",
    "protein_chain",
    "rainfall_runoff",
    "recursive_filter",
    "reservoir_release",
    "scan_matching",
    "score_card",
    "slope_stability",
    "spectral_peaks",
    "spiking_neuron",
    "tail_risk_portfolio",
    "truss_sizing",
    "volatility_smile",
    "wind_farm",
}


@cache
def families() -> dict[str, type[Family]]:
    modules = [import_module(f"affela_assets.problems.applied.{field}") for field in FIELDS]
    return {
        member.name: member
        for module in modules
        for member in vars(module).values()
        if getattr(member, "__base__", None) is Family
    }
