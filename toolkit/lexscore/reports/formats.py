"""Tables in every format. Users' text stays text in each."""

from __future__ import annotations

import csv
import io
import json
import math
import re
import zlib
from typing import Any, Callable, Sequence

from lexscore.kit.terminal import as_terminal
from lexscore_scorer.intervals.bootstrap import Estimate
from lexscore_scorer.problems import printable
from lexscore_scorer.reports.html import Html, aside, join, tag
from lexscore_scorer.reports.tables import Cell, Table, as_html, cell_text
from lexscore_scorer.result import DECIMALS, fixed

TIED = "†"


class Marked(float):
    """A score that is the best of its column, or not significantly below it."""

    best: bool
    tied: bool

    def __new__(cls, value: float, best: bool = False, tied: bool = False) -> Marked:
        marked = super().__new__(cls, value)
        marked.best, marked.tied = best, tied and not best
        return marked


def without_empty_columns(table: Table) -> Table:
    used = [i for i in range(len(table.columns)) if any(row[i] not in (None, "") for row in table.rows)]
    return table._replace(
        columns=[table.columns[i] for i in used], rows=[[row[i] for i in used] for row in table.rows]
    )


def as_figure(table: Table) -> Html:
    """The table for a page, with its marks and legend."""

    def content(cell: Cell) -> Cell:
        if not isinstance(cell, Marked):
            return cell
        return join(
            tag("strong" if cell.best else "span", fixed(cell, 3)), tag("sup", TIED if cell.tied else "")
        )

    if not any(table.holds(Marked)):
        return join(as_html(table), aside(table.legend) if table.legend else "")
    rows = [[content(Marked(c) if type(c) is float else c) for c in row] for row in table.rows]
    return tag("div", as_html(table._replace(rows=rows)), aside(table.legend), class_="marked")


def _marked_texts(table: Table, escape: Callable[[str], str], best: str, tied: str) -> list[list[str]]:
    """Papers' tables have three decimals."""
    decimals = 3 if any(table.holds(Marked)) else 4

    def text(cell: Cell) -> str:
        form = (best if cell.best else tied if cell.tied else "{}") if isinstance(cell, Marked) else "{}"
        return form.replace("{}", escape(cell_text(cell, decimals)))

    return [list(map(text, row)) for row in [table.columns, *table.rows]]


def _for_terminal(table: Table) -> list[Table | str]:
    def text(cell: Cell) -> Cell:
        return (
            f"{fixed(cell)}{'*' if cell.best else TIED if cell.tied else ''}"
            if isinstance(cell, Marked)
            else cell
        )

    return [
        table._replace(rows=[list(map(text, row)) for row in table.rows]),
        table.legend.replace("in bold", "starred"),
    ]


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
        return as_terminal(
            [part for b in blocks for part in (_for_terminal(b) if isinstance(b, Table) else [b])]
        )
    opening, write_table, write_paragraph = _TEXT_FORMATS[form]
    parts = [write_table(b) if isinstance(b, Table) else write_paragraph(b) for b in blocks if b]
    return opening + "\n\n".join(parts) + "\n"


def _markdown_table(table: Table) -> str:
    rows = _marked_texts(table, markdown_text, "**{}**", "{}" + TIED)
    rows.insert(1, ["---:" if numeric else "---" for numeric in table.numeric])
    lines = [f"### {markdown_text(table.title)}", "", *(f"| {' | '.join(row)} |" for row in rows)]
    return "\n".join([*lines, "", markdown_text(table.legend)] if table.legend else lines)


def markdown_text(text: str) -> str:
    entities = re.sub(r"[&<>$~]", lambda match: f"&#{ord(match[0])};", printable(text))
    return re.sub(r"[\\`*_\[\]|]", r"\\\g<0>", entities)


_LATEX_OPENING = r"""% Needs \usepackage{booktabs} and, to shrink wide tables, \usepackage{graphicx}.
% pdfLaTeX prints the code point of a letter that it lacks.
\providecommand{\lexscorechar}[2]{\ifdefined\Umathchar #2\else[U+#1]\fi}
\providecommand{\lexscorefit}[1]{\sbox0{#1}%
  \ifdim\wd0>\linewidth\ifdefined\resizebox\sbox0{\resizebox{\linewidth}{!}{#1}}\fi\fi\usebox0}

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
    TIED: r"$^\dagger$",
}
_LATEX_LETTERS = "áàâäãåæçčćéèêëěğíìîïıłñńňóòôöõőøœřšśşßúùûüűůýžźżÁÀÂÄÅÇČÉÈÍİŁÑÓÖØŠŞÚÜŽ"


def _latex_table(table: Table) -> str:
    numeric = table.numeric
    head, *body = _marked_texts(table, _latex_text, r"\textbf{{}}", r"{}\rlap{$^\dagger$}")
    rows = [
        head,
        *([text.replace("-", "$-$") if n else text for text, n in zip(row, numeric)] for row in body),
    ]
    lines = [" & ".join(row) + r" \\" for row in rows]
    columns = "".join("r" if right else "l" for right in numeric)
    wide = "table*" if len(numeric) > 6 else "table"  # Across both columns of a paper.
    caption = _latex_text(". ".join(filter(None, [table.title, table.legend])))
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


def _latex_text(text: str) -> str:
    return "".join(
        _LATEX_SIGNS.get(char, char)
        if char.isascii() or char in _LATEX_LETTERS + TIED
        else rf"\protect\lexscorechar{{{ord(char):04X}}}{{{char}}}"
        for char in printable(text)
    ).replace("--", "-{}-")


_TEXT_FORMATS: dict[str, tuple[str, Callable[[Table], str], Callable[[str], str]]] = {
    "markdown": ("", _markdown_table, markdown_text),
    "latex": (_LATEX_OPENING, _latex_table, lambda text: f"% {printable(text)}"),
}
ENDINGS = {"txt": "table", "md": "markdown", "tex": "latex", "json": "json", "csv": "csv"}


def as_json(content: Any) -> str:
    """Each entry of a list has one line. Indenting those too would take four times as long."""
    encode = json.JSONEncoder(ensure_ascii=False, allow_nan=False).encode

    def text(value: Any, margin: str) -> str:
        inner = f"{margin} "
        if value and isinstance(value, dict):
            fields = (f"{inner}{encode(str(name))}: {text(field, inner)}" for name, field in value.items())
            return f"{{{','.join(fields)}{margin}}}"
        if value and isinstance(value, list):
            return f"[{','.join(inner + encode(entry) for entry in value)}{margin}]"
        return encode(value)

    return text(plain(content), "\n") + "\n"


def plain(value: Any) -> Any:
    """Named tuples as objects, and undefined numbers as null."""
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, (list, tuple)):
        entries = map(plain, value)
        return dict(zip(value._fields, entries)) if hasattr(value, "_fields") else list(entries)
    return {name: plain(field) for name, field in value.items()} if hasattr(value, "items") else value


def preview(*names: str) -> str:
    """A LaTeX document that shows these files."""
    packages = [r"\usepackage[margin=2cm]{geometry}", r"\usepackage{booktabs}", r"\usepackage{graphicx}"]
    inputs = [rf"\input{{{name}}}\clearpage" for name in names]
    return "\n".join(
        [r"\documentclass{article}", *packages, r"\begin{document}", *inputs, r"\end{document}", ""]
    )
