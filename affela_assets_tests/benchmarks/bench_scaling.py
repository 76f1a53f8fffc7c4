"""The tables on larger encoders in docs/reproduction.md, from the shipped results.

A path as the argument also gets the figure of selection against training compute.
"""

import sys
from itertools import product
from pathlib import Path

from affela_assets.assets import charts
from affela_assets.assets.figures import pictures
from affela_assets.assets.study import open_results
from affela_assets.assets.study_results import study_results
from affela_assets_tests.benchmarks.shipped import (
    CONTROLS,
    SCALING,
    gaps,
    read,
    show_frame,
    show_hours,
    show_leads,
    show_table_1,
)

TRAINED = {
    "deep_ela_small": "deep_ela_v10_untrained",
    "deep_ela_applied": "deep_ela_v10_untrained",
    "deep_ela_v10": "deep_ela_v10_untrained",
    "deep_ela_long": "deep_ela_v10_untrained",
    "deep_ela_large": "deep_ela_large_untrained",
    "transopt": "transopt_untrained",
    "transopt_large": "transopt_untrained",
}
RIVALS = [
    *TRAINED.items(),
    *((name, "ela") for name in (*TRAINED, "deep_ela_tiny")),
    ("hybrid", "ela"),
    ("hybrid_large", "ela"),
    ("deep_ela_applied", "deep_ela_small"),
    *product(("deep_ela_long", "deep_ela_large"), ("deep_ela_tiny", "deep_ela_v10")),
    ("transopt_large", "transopt"),
]


def figure(path):
    with study_results(open_results(SCALING)) as results:
        shown = results.pipeline.presentation
        [drawn] = [figure for figure in shown.figures if figure.name == "training_compute"]
        first = next(pictures(drawn, results.rows(drawn), shown.names))
    title = "Deep-ELA's features in a forest, on pairs of functions that it has not seen"
    Path(path).write_bytes(charts.to_png(first.chart | {"title": title}))


if __name__ == "__main__":
    for study in (CONTROLS, SCALING):
        show_frame(f"Gap closed in {study}", gaps(study).text.unstack("dim"))
        show_leads(study, RIVALS)
    show_table_1(SCALING)
    models = read(SCALING, "models").set_index("encoder")
    show_frame("Models", models[["parameters", "cpu_seconds"]])
    show_hours(SCALING)
    for path in sys.argv[1:]:
        figure(path)
