"""Tables as LaTeX. Users' text stays text."""

from __future__ import annotations

import re
import zlib

from lexscore.reports.marks import PARTIAL, TIED, marked_texts
from lexscore_scorer.problems import printable
from lexscore_scorer.reports.tables import Table

_WIDEST_IN_A_COLUMN = 6  # A table with more columns stands across both of a paper's.
OPENING = r"""% Needs \usepackage{booktabs} and, to shrink wide tables, \usepackage{graphicx}.
% pdfLaTeX prints the code point of a letter that it lacks.
\providecommand{\lexscorechar}[2]{\ifdefined\Umathchar #2\else[U+#1]\fi}
\providecommand{\lexscorefit}[1]{\sbox0{#1}%
  \ifdim\wd0>\linewidth\ifdefined\resizebox\sbox0{\resizebox{\linewidth}{!}{#1}}\fi\fi\usebox0}

"""
_SIGNS = {
    **{sign: "\\" + sign for sign in "&%$#_{}"},
    **{sign: f"{{{sign}}}" for sign in "[]*`"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    TIED: r"$^\dagger$",
    PARTIAL: r"$^\ddagger$",
    "²": "$^2$",
    "–": r"\textendash{}",
}
_LETTERS = "áàâäãåæçčćéèêëěğíìîïıłñńňóòôöõőøœřšśşßúùûüűůýžźżÁÀÂÄÅÇČÉÈÍİŁÑÓÖØŠŞÚÜŽ"


def table_text(table: Table) -> str:
    numeric = table.numeric
    head, *body = marked_texts(table, _escaped, r"\textbf{{}}", r"\rlap{{}}")
    rows = [
        head,
        *([re.sub(r"-(?=\d)", "$-$", text) if n else text for text, n in zip(row, numeric)] for row in body),
    ]
    lines = [" & ".join(row) + r" \\" for row in rows]
    columns = "".join("r" if right else "l" for right in numeric)
    wide = "table*" if len(numeric) > _WIDEST_IN_A_COLUMN else "table"
    caption = _escaped(". ".join(filter(None, [table.title, table.legend])))
    words = re.findall("[a-z0-9]+", table.title.lower())
    label = "-".join(
        words if table.title.isascii() else [*words, f"{zlib.crc32(table.title.encode(errors='replace')):x}"]
    )
    return "\n".join(
        [
            rf"\begin{{{wide}}}[!htbp]",
            rf"\centering\small\lexscorefit{{\begin{{tabular}}{{{columns}}}",
            *[r"\toprule", lines[0], r"\midrule", *lines[1:], r"\bottomrule"],
            r"\end{tabular}}",
            rf"\caption{{{caption}}}\label{{tab:{label}}}",
            rf"\end{{{wide}}}",
        ]
    )


def _escaped(text: str) -> str:
    return "".join(
        _SIGNS.get(char, char)
        if char.isascii() or char in _LETTERS or char in _SIGNS
        else rf"\protect\lexscorechar{{{ord(char):04X}}}{{{char}}}"
        for char in printable(text)
    ).replace("--", "-{}-")


def preview(*names: str) -> str:
    """A LaTeX document that shows these files."""
    packages = [r"\usepackage[margin=2cm]{geometry}", r"\usepackage{booktabs}", r"\usepackage{graphicx}"]
    inputs = [rf"\input{{{name}}}\clearpage" for name in names]
    return "\n".join(
        [r"\documentclass{article}", *packages, r"\begin{document}", *inputs, r"\end{document}", ""]
    )
