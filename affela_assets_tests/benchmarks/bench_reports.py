"""The report of each shipped study, and a LaTeX document of all its figures and tables."""

import os
import shutil
import subprocess
import sys
import time

from affela_assets_tests.benchmarks.runs import workspace
from affela_assets_tests.benchmarks.shipped import RESULTS
from affela_assets_tests.benchmarks.timing import show

# A text block of 6.5 by 9 inches.
DOCUMENT = r"""\documentclass{article}
\usepackage[margin=1in]{geometry}
\usepackage{booktabs,longtable,graphicx}
\begin{document}
%s
\end{document}
"""


def affela(root, *arguments):
    """Wall and CPU seconds."""
    before, start = os.times(), time.monotonic()
    command = [sys.executable, "-m", "affela_assets", *arguments]
    subprocess.run(
        command, env=os.environ | {"AFFELA_DATA": str(root)}, check=True, capture_output=True
    )
    return time.monotonic() - start, sum(os.times()[2:4]) - sum(before[2:4])


def typeset(root, study):
    """How many boxes pdflatex finds too wide or too high."""
    if not shutil.which("pdflatex"):
        return "no pdflatex"
    affela(root, "export", study, "--format", "latex")
    figures = sorted((root / "reports" / study).glob("*.pdf"))
    parts = [
        rf"\input{{{path}}}" for path in sorted((root / "exports" / study).glob("latex/*.tex"))
    ]
    parts += [rf"\noindent\includegraphics{{{path}}}\par" for path in figures]
    (root / f"{study}.tex").write_text(DOCUMENT % "\n".join(parts))
    for _ in range(2):  # A longtable knows its columns' widths on the second pass.
        command = ["pdflatex", "-halt-on-error", "-interaction=batchmode", study]
        subprocess.run(command, cwd=root, check=True, capture_output=True)
    return (root / f"{study}.log").read_text(errors="replace").count("Overfull")


def main(root, studies):
    root.mkdir(exist_ok=True)
    shutil.copytree(RESULTS, root / "results", dirs_exist_ok=True)
    rows = []
    for study in studies or sorted(path.name for path in RESULTS.iterdir()):
        wall, cpu = affela(root, "report", study)
        directory = root / "reports" / study
        megabytes = (directory / "report.html").stat().st_size / 1e6
        count = len(list(directory.glob("*.pdf")))
        rows.append(
            (study, f"{wall:.1f}", f"{cpu:.1f}", f"{megabytes:.1f}", count, typeset(root, study))
        )
    header = "Study", "Seconds", "CPU seconds", "MB of HTML", "Figures", "Overfull boxes"
    show("Reports from shipped results", header, rows)


if __name__ == "__main__":
    with workspace(next(iter(sys.argv[1:]), None)) as folder:
        main(folder, sys.argv[2:])
