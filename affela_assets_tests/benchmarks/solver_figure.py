"""Draws docs/solver.png and docs/solver-kinds.png from the shipped tables."""

from affela_assets.assembly.study import open_results
from affela_assets.assembly.study_results import study_results
from affela_assets.assets.portfolio.presentation.peers import FIGURES
from affela_assets.frame import charts, drawing
from affela_assets_tests.platform.harness import ROOT

TITLE = {
    "text": "minimize against nine optimisers, on problems that it was never trained on",
    "subtitle": "Higher is better. A bar is the paired 95% interval of the distance from the line.",
    "subtitleFontSize": 8,
    "anchor": "middle",
    "offset": 8,
}

if __name__ == "__main__":
    with study_results(open_results("minimize_vs_peers")) as results:
        rows = results.rows(FIGURES[0]).query("budget != '20d'").assign(measure="score")
    chart = FIGURES[0].draw(rows) | {"data": {"values": charts.records(rows)}, "title": TITLE}
    (ROOT / "docs/solver.png").write_bytes(drawing.to_png(charts.styled(chart, rows, {})))
    with study_results(open_results("minimize_beyond_boxes")) as results:
        [figure] = [f for f in results.pipeline.presentation.figures if f.name == "leads_by_group"]
        [picture] = results.pictures(figure)
    (ROOT / "docs/solver-kinds.png").write_bytes(drawing.to_png(picture.chart))
