"""Tables as CSV, Markdown and LaTeX. Users' text stays text in each."""

from __future__ import annotations

import csv
import io
import re
from typing import Callable, Sequence

from lexscore.terminal import as_terminal, texts
from lexscore_scorer.intervals.bootstrap import Estimate
from lexscore_scorer.problems import printable
from lexscore_scorer.reports.tables import Table, cell_text
from lexscore_scorer.result import DECIMALS, fixed


def without_empty_columns(table: Table) -> Table:
    used = [i for i in range(len(table.columns)) if any(row[i] not in (None, "") for row in table.rows)]
    return Table(
        table.title, [table.columns[i] for i in used], [[row[i] for i in used] for row in table.rows]
    )


def as_csv(table: Table) -> str:
    intervals = table.holds(Estimate)
    buffer = io.StringIO()
    writer = csv.writer(buffer, lineterminator="\n")
    for row in [table.columns, *table.rows]:
        cells = []
        for cell, is_interval in zip(row, intervals):
            if isinstance(cell, Estimate):
                cells += [fixed(cell.low), fixed(cell.high)]
            elif is_interval:
                cells += ["Low", "High"] if cell else ["", ""]
            else:  # A spreadsheet would run text that starts like a formula.
                risky = isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@"))
                cells.append("'" * risky + cell_text(cell, DECIMALS))
        writer.writerow(cells)
    return buffer.getvalue()


def as_text(form: str, blocks: Sequence[Table | str]) -> str:
    """Tables and paragraphs as `table` (for a terminal), `markdown` or `latex`."""
    if form == "table":
        return as_terminal(blocks)
    opening, write_table, write_paragraph = _TEXT_FORMATS[form]
    parts = [write_table(b) if isinstance(b, Table) else write_paragraph(b) for b in blocks if b]
    return opening + "\n\n".join(parts) + "\n"


def _markdown_table(table: Table) -> str:
    rows = [[markdown_text(text) for text in row] for row in texts(table)]
    rows.insert(1, ["---:" if numeric else "---" for numeric in table.numeric])
    return "\n".join([f"### {markdown_text(table.title)}", "", *(f"| {' | '.join(row)} |" for row in rows)])


def markdown_text(text: str) -> str:
    entities = re.sub(r"[&<>$~]", lambda match: f"&#{ord(match[0])};", printable(text))
    return re.sub(r"[\\`*_\[\]|]", r"\\\g<0>", entities)


_LATEX_OPENING = r"""% Needs \usepackage{booktabs}. pdfLaTeX prints the code point of a letter that it lacks.
\providecommand{\lexscorechar}[2]{\ifdefined\Umathchar #2\else[U+#1]\fi}

"""
_LATEX_SIGNS = {
    **{sign: "\\" + sign for sign in "&%$#_{}"},
    **{sign: f"{{{sign}}}" for sign in "[]*`"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
}
_LATEX_LETTERS = "áàâäãåæçčćéèêëěğíìîïıłñńňóòôöõőøœřšśşßúùûüűůýžźżÁÀÂÄÅÇČÉÈÍİŁÑÓÖØŠŞÚÜŽ"


def _latex_table(table: Table) -> str:
    numeric = table.numeric
    head, *body = (
        " & ".join(
            _latex_text(text).replace("-", "$-$") if n else _latex_text(text) for text, n in zip(row, kinds)
        )
        + r" \\"
        for row, kinds in zip(texts(table), [[False] * len(numeric)] + [numeric] * len(table.rows))
    )
    columns = "".join("r" if right else "l" for right in numeric)
    opening = [r"\begin{table}[!htbp]", r"\centering\small", rf"\begin{{tabular}}{{{columns}}}", r"\toprule"]
    closing = [r"\bottomrule", r"\end{tabular}", rf"\caption{{{_latex_text(table.title)}}}", r"\end{table}"]
    return "\n".join([*opening, head, r"\midrule", *body, *closing])


def _latex_text(text: str) -> str:
    return "".join(
        _LATEX_SIGNS.get(char, char)
        if char.isascii() or char in _LATEX_LETTERS
        else rf"\protect\lexscorechar{{{ord(char):04X}}}{{{char}}}"
        for char in printable(text)
    ).replace("--", "-{}-")


_TEXT_FORMATS: dict[str, tuple[str, Callable[[Table], str], Callable[[str], str]]] = {
    "markdown": ("", _markdown_table, markdown_text),
    "latex": (_LATEX_OPENING, _latex_table, lambda text: f"% {printable(text)}"),
}
FORMATS = ("table", *_TEXT_FORMATS, "json", "csv")
