"""Tables as LaTeX, for the packages booktabs and longtable."""

from collections.abc import Sequence
from typing import Any

_ESCAPES = str.maketrans(
    {sign: "\\" + sign for sign in "&%$#_{}"}
    # Braces keep a row's first bracket or star from being read as an argument of `\\`.
    | {sign: "{" + sign + "}" for sign in "[]*"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        '"': r"\texttt{\char34}",
        "`": r"\textasciigrave{}",
        "α": r"$\alpha$",
        "−": "$-$",
    }
)


def escape(text: str) -> str:
    return " ".join(text.split()).translate(_ESCAPES)


def _cell(value: Any) -> str:
    if isinstance(value, float):
        return f"${value:.3f}$"
    return "--" if value is None else escape(str(value))


def longtable(caption: str, header: Sequence[str], rows: Sequence[Sequence[Any]]) -> str:
    shown = [i for i in range(len(header)) if any(row[i] is not None for row in rows)]
    align = "".join("l" if any(isinstance(row[i], str) for row in rows) else "r" for i in shown)
    lines = [
        rf"\begin{{longtable}}{{{align}}}",
        rf"\caption{{{escape(caption)}}} \\",
        r"\toprule",
        " & ".join(escape(header[i].replace("_", " ")) for i in shown) + r" \\",
        r"\midrule",
        *(" & ".join(_cell(row[i]) for i in shown) + r" \\" for row in rows),
        r"\bottomrule",
        r"\end{longtable}",
    ]
    return "% Needs \\usepackage{booktabs,longtable}\n" + "\n".join(lines) + "\n"
