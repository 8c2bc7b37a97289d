"""Tables and paragraphs for a terminal, or as Markdown, LaTeX, CSV or JSON. Users' text stays text."""

from __future__ import annotations

import json
import math
import re
import zlib
from typing import Any, Callable, List, NamedTuple, Sequence, Union

import numpy as np

from lexscore.kit.options import CHOICES
from lexscore.kit.terminal import as_terminal, cell_in_terminal
from lexscore_scorer.bootstrap import Estimate
from lexscore_scorer.problems import printable
from lexscore_scorer.reports.html import Cell, Table, cell_text
from lexscore_scorer.result import DECIMALS, fixed


class Plain(List[Any]):
    """A long list that JSON can hold as it is."""


def as_csv(table: Table) -> str:
    """An interval takes two columns."""
    intervals = table.holds(Estimate)

    def cells(cell: Cell, is_interval: bool) -> str:
        if isinstance(cell, Estimate):
            return f"{fixed(cell.low)},{fixed(cell.high)}" if cell.interval else ","
        return ("Low,High" if cell else ",") if is_interval else csv_cell(cell)

    return "".join(",".join(map(cells, row, intervals)) + "\n" for row in [table.columns, *table.rows])


def csv_cell(cell: Cell) -> str:
    text = cell_text(cell, DECIMALS)
    if isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@")):
        text = f"'{text}"  # A spreadsheet would run text that starts like a formula.
    return '"{}"'.format(text.replace('"', '""')) if re.search('[,;"]', text) else text


def as_json(content: Any) -> str:
    return json.dumps(_plain(content), ensure_ascii=False, allow_nan=False) + "\n"


def _plain(value: Any) -> Any:
    """Named tuples as objects, and undefined numbers as null."""
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, (list, tuple)) and not isinstance(value, Plain):
        entries = map(_plain, value)
        return dict(zip(value._fields, entries)) if hasattr(value, "_fields") else list(entries)
    return {name: _plain(field) for name, field in value.items()} if hasattr(value, "items") else value


TIED = "†"
PARTIAL = "‡"
Block = Union[Table, str]


class Marked(float):
    best: bool
    tied: bool
    partial: bool  # Whether the model covers few of the pairs.

    def __new__(cls, value: float, best: bool = False, tied: bool = False, partial: bool = False) -> Marked:
        marked = super().__new__(cls, value)
        marked.best, marked.tied, marked.partial = best, tied and not best, partial
        return marked

    def mark(self, best: str, tied: str) -> str:
        return (best if self.best else tied if self.tied else "") + (PARTIAL if self.partial else "")


def with_uniform_scores(table: Table) -> Table:
    """In a table with marks, every score is shown as a marked one is."""
    if not any(table.holds(Marked)):
        return table
    return table._replace(rows=[[Marked(c) if type(c) is float else c for c in row] for row in table.rows])


def marked_texts(table: Table, escape: Callable[[str], str], bold: str, raised: str) -> list[list[str]]:
    """The header and rows. `bold` and `raised` are forms with {} for a score and for its marks."""
    decimals = 3 if any(table.holds(Marked)) else 4  # Papers' tables have three.

    def text(cell: Cell) -> str:
        plain = escape(cell_text(cell, decimals))
        if not isinstance(cell, Marked):
            return plain
        marks = cell.mark("", TIED)
        return (bold.replace("{}", plain) if cell.best else plain) + (
            raised.replace("{}", escape(marks)) if marks else ""
        )

    return [list(map(text, row)) for row in [table.columns, *table.rows]]


def without_empty_columns(table: Table) -> Table:
    used = [i for i in range(len(table.columns)) if any(row[i] not in (None, "") for row in table.rows)]
    return table._replace(
        columns=[table.columns[i] for i in used], rows=[[row[i] for i in used] for row in table.rows]
    )


def _terminal(blocks: Sequence[Block]) -> str:
    def text(cell: Cell) -> str:
        return (
            fixed(cell, 3) + (cell.mark("*", TIED) or " ")
            if isinstance(cell, Marked)
            else cell_in_terminal(cell)
        )

    parts: list[Block] = []
    for block in blocks:
        if isinstance(block, Table):
            parts += [with_uniform_scores(block), block.legend.replace("in bold", "starred")]
        else:
            parts.append(block)
    return as_terminal(parts, text)


def _markdown(blocks: Sequence[Block]) -> str:
    return (
        "\n\n".join(_markdown_table(b) if isinstance(b, Table) else markdown_text(b) for b in blocks if b)
        + "\n"
    )


def _markdown_table(table: Table) -> str:
    rows = marked_texts(table, markdown_text, "**{}**", "{}")
    rows.insert(1, ["---:" if numeric else "---" for numeric in table.numeric])
    lines = [f"### {markdown_text(table.title)}", "", *(f"| {' | '.join(row)} |" for row in rows)]
    return "\n".join([*lines, "", markdown_text(table.legend)] if table.legend else lines)


def markdown_text(text: str) -> str:
    entities = re.sub(r"[&<>$~]", lambda match: f"&#{ord(match[0])};", printable(text))
    return re.sub(r"[\\`*_\[\]|]", r"\\\g<0>", entities)


_ROWS_ON_A_PAGE, _COLUMNS_ON_A_PAGE = 36, 14
_WIDEST_IN_A_COLUMN = 6  # A table with more columns stands across both of a paper's.
_LATEX_OPENING = r"""% Needs \usepackage{booktabs} and, to shrink wide tables, \usepackage{graphicx}.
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


def _latex(blocks: Sequence[Block]) -> str:
    parts = []
    for block in filter(None, blocks):
        if isinstance(block, Table):
            floats = list(map(_latex_table, _pages_of(block)))
            # LaTeX holds only a few dozen floats back.
            parts.append("\n\\clearpage\n".join(floats))
        else:
            parts.append(f"% {printable(block)}")
    return _LATEX_OPENING + "\n\n".join(parts) + "\n"


def _pages_of(table: Table) -> list[Table]:
    """A float cannot break across pages, and a very wide one would shrink past reading."""
    naming = next((n for n, holds in enumerate(table.holds(float, Estimate)) if holds), 1)
    count = math.ceil((len(table.columns) - naming) / _COLUMNS_ON_A_PAGE) or 1
    starts = [0]
    while starts[-1] + _ROWS_ON_A_PAGE < len(table.rows):
        # Rows that start with no name belong to the one above.
        ends = range(starts[-1] + _ROWS_ON_A_PAGE, starts[-1], -1)
        starts.append(next((end for end in ends if any(table.rows[end][: max(naming - 1, 1)])), ends[0]))
    pages: list[Table] = []
    for part in np.array_split(np.arange(naming, len(table.columns)), count):
        columns = [*range(naming), *part.tolist()]
        for start, end in zip(starts, [*starts[1:], None]):
            rows = [[row[column] for column in columns] for row in table.rows[start:end]]
            title, legend = (
                (f"{table.title}, part {len(pages) + 1}", "") if pages else (table.title, table.legend)
            )
            pages.append(Table(title, [table.columns[column] for column in columns], rows, legend))
    return pages


def _latex_table(table: Table) -> str:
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


class TextFormat(NamedTuple):
    ending: str
    write: Callable[[Sequence[Block]], str]


# An entry here is a choice of --format, and a file under --out, for every command.
TEXT_FORMATS = {
    "table": TextFormat("txt", _terminal),
    "markdown": TextFormat("md", _markdown),
    "latex": TextFormat("tex", _latex),
}
ENDINGS = {**{name: form.ending for name, form in TEXT_FORMATS.items()}, "json": "json", "csv": "csv"}
Format = str
CHOICES["Format"] = ENDINGS


def as_text(form: str, blocks: Sequence[Block]) -> str:
    return TEXT_FORMATS[form].write(blocks)
