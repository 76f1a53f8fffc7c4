"""Tables as LaTeX, for the packages booktabs and longtable."""

import unicodedata
from collections.abc import Sequence
from typing import Any

_GREEK = "αβγδεζηθικλμνξπρστυφχψω"
# A text block of 6.5 inches, and the width of a typical character at each size, in points.
_WIDTH, _GAP = 455, 6
_SIZES = {"normalsize": 5.1, "small": 4.7, "footnotesize": 4.35, "scriptsize": 4.1}


def _command(greek: str) -> str:
    """Unicode and LaTeX name the letters alike, but for one."""
    name = unicodedata.name(greek).split()[-1].lower().replace("lamda", "lambda")
    return f"$\\{name}$"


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
        "−": "$-$",
        "≤": r"$\leq$",
        "≥": r"$\geq$",
        "≈": r"$\approx$",
        "∞": r"$\infty$",
    }
    | {chr(0x2080 + digit): f"$_{digit}$" for digit in range(10)}
    | {letter: _command(letter) for letter in _GREEK}
)


def escape(text: str) -> str:
    return " ".join(text.split()).translate(_ESCAPES)


def _plain(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{value:.2g}" if 0 < abs(value) < 0.01 else f"{value:.3f}"
    return "--" if value is None else str(value)


def _cell(value: Any) -> str:
    if not isinstance(value, float):
        return escape(_plain(value))
    digits, _, power = _plain(value).replace("inf", r"\infty").partition("e")
    return f"${digits}" + (rf"\cdot 10^{{{int(power)}}}$" if power else "$")


def _as_wide(value: Any) -> str:
    """Text of about the cell's width. A minus sign and a power of ten are wider than typed."""
    text = _plain(value)
    return text.replace("-", "--").replace("e", "·10") if isinstance(value, float) else text


def _layout(header: Sequence[str], columns: Sequence[Sequence[Any]]) -> tuple[str, str]:
    """The largest size at which it fits, and the columns. At the least, long text is wrapped."""
    texts = [{*name.split(), *map(_as_wide, c)} for name, c in zip(header, columns, strict=True)]
    lengths = [max(map(len, own)) for own in texts]
    words = [max(len(word) for text in own for word in text.split()) + 1 for own in texts]
    room = _WIDTH - _GAP * len(columns)
    size = next((s for s, each in _SIZES.items() if each * sum(lengths) <= room), "scriptsize")
    widths = list(lengths)
    while _SIZES[size] * sum(widths) > room:
        if not (loose := [i for i, width in enumerate(widths) if width > words[i]]):
            break
        widths[max(loose, key=widths.__getitem__)] -= 1
    aligned = [
        f"p{{{width * _SIZES[size]:.0f}pt}}"
        if width < length
        else "rl"[any(isinstance(value, str) for value in column)]
        for column, width, length in zip(columns, widths, lengths, strict=True)
    ]
    return size, "".join(aligned)


def _heading(name: str) -> str:
    words = list(map(escape, name.split()))
    return r"\shortstack{" + r"\\".join(words) + "}" if len(words) > 1 else "".join(words)


def longtable(caption: str, header: Sequence[str], rows: Sequence[Sequence[Any]]) -> str:
    shown = [i for i in range(len(header)) if any(row[i] is not None for row in rows)]
    names = [header[i].replace("_", " ") for i in shown]
    size, align = _layout(names, [[row[i] for row in rows] for i in shown])
    head = [r"\toprule", " & ".join(map(_heading, names)) + r" \\", r"\midrule"]
    lines = [
        rf"\begingroup\{size}\setlength{{\tabcolsep}}{{{_GAP // 2}pt}}",
        rf"\begin{{longtable}}{{{align}}}",
        rf"\caption{{{escape(caption)}}} \\",
        *head,
        r"\endfirsthead",
        *head,
        r"\endhead",
        *(" & ".join(_cell(row[i]) for i in shown) + r" \\" for row in rows),
        r"\bottomrule",
        r"\end{longtable}",
        r"\endgroup",
    ]
    return "% Needs \\usepackage{booktabs,longtable}\n" + "\n".join(lines) + "\n"
