"""A table, and every format that it can be written in. Users' text stays text in each."""

from __future__ import annotations

import csv
import io
import re
import unicodedata
from typing import Callable, NamedTuple, Sequence, Union

from lexscore.problems import printable
from lexscore.reports.html import Html, tag
from lexscore.result import DECIMALS
from lexscore.stats.resampling import Estimate

Cell = Union[str, int, float, Estimate, None]  # An Estimate is shown as its interval.


class Table(NamedTuple):
    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Cell]]

    def texts(self, decimals: int = 4) -> list[list[str]]:
        return [list(self.columns)] + [[cell_text(cell, decimals) for cell in row] for row in self.rows]

    def holds(self, *kinds: type) -> list[bool]:
        return [any(isinstance(row[i], kinds) for row in self.rows) for i in range(len(self.columns))]

    @property
    def numeric(self) -> list[bool]:
        return self.holds(int, float, Estimate)

    def without_empty_columns(self) -> Table:
        used = [i for i in range(len(self.columns)) if any(row[i] not in (None, "") for row in self.rows)]
        return Table(
            self.title, [self.columns[i] for i in used], [[row[i] for i in used] for row in self.rows]
        )


def cell_text(cell: Cell, decimals: int = 4) -> str:
    if isinstance(cell, Estimate):
        return f"{fixed(cell.low, 3)} to {fixed(cell.high, 3)}"
    if isinstance(cell, float):
        return fixed(cell, decimals)
    return "" if cell is None else printable(str(cell))


def fixed(value: float, decimals: int = DECIMALS) -> str:
    return f"{round(value, decimals) + 0.0:.{decimals}f}"  # Adding 0.0 turns -0.0 into 0.0.


def as_html(table: Table) -> Html:
    classes = ["number" if numeric else "" for numeric in table.numeric]
    rows = [
        # bdi sets Farsi right to left, and keeps it from reordering its neighbours.
        tag(
            "tr",
            *(
                tag(kind, text if c or text.isascii() else tag("bdi", text), class_=c)
                for text, c in zip(row, classes)
            ),
        )
        for kind, row in zip(["th"] + ["td"] * len(table.rows), table.texts())
    ]
    return tag("div", tag("table", tag("thead", rows[0]), tag("tbody", *rows[1:])), class_="scroll")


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
    opening, write_table, write_paragraph = _TEXT_FORMATS[form]
    parts = [write_table(b) if isinstance(b, Table) else write_paragraph(b) for b in blocks if b]
    return opening + "\n\n".join(parts) + "\n"


def _terminal_table(table: Table) -> str:
    rows = table.texts(DECIMALS)
    widths = [max(map(_screen_width, column)) for column in zip(*rows)]
    rows.insert(1, ["-" * width for width in widths])
    lines = [printable(table.title)] if table.title else []
    numeric = table.numeric
    for row in rows:
        gaps = [" " * (width - _screen_width(text)) for text, width in zip(row, widths)]
        cells = (gap + text if right else text + gap for text, gap, right in zip(row, gaps, numeric))
        lines.append("  ".join(cells).rstrip())
    return "\n".join(lines)


def _screen_width(text: str) -> int:
    visible = [char for char in text if unicodedata.category(char) not in ("Mn", "Cf")]
    return len(visible) + sum(unicodedata.east_asian_width(char) in "WF" for char in visible)


def _markdown_table(table: Table) -> str:
    rows = [[markdown_text(text) for text in row] for row in table.texts()]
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
        for row, kinds in zip(table.texts(), [[False] * len(numeric)] + [numeric] * len(table.rows))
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
    "table": ("", _terminal_table, printable),
    "markdown": ("", _markdown_table, markdown_text),
    "latex": (_LATEX_OPENING, _latex_table, lambda text: f"% {printable(text)}"),
}
FORMATS = (*_TEXT_FORMATS, "json", "csv")
