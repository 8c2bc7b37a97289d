"""Tables and paragraphs for a terminal, as Markdown or as LaTeX. Users' text stays text in each."""

from __future__ import annotations

import re
from typing import Callable, Sequence

from lexscore.kit.terminal import as_terminal, cell_in_terminal
from lexscore.reports import latex
from lexscore.reports.marks import TIED, Marked, marked_texts, with_uniform_scores
from lexscore_scorer.problems import printable
from lexscore_scorer.reports.tables import Cell, Table
from lexscore_scorer.result import fixed


def _for_terminal(table: Table) -> list[Table | str]:
    return [with_uniform_scores(table), table.legend.replace("in bold", "starred")]


def _with_mark(cell: Cell) -> str:
    return (
        fixed(cell, 3) + (cell.mark("*", TIED) or " ") if isinstance(cell, Marked) else cell_in_terminal(cell)
    )


def as_text(form: str, blocks: Sequence[Table | str]) -> str:
    """Tables and paragraphs as `table` (for a terminal), `markdown` or `latex`."""
    if form == "table":
        return as_terminal(
            [part for b in blocks for part in (_for_terminal(b) if isinstance(b, Table) else [b])], _with_mark
        )
    opening, write_table, write_paragraph = _TEXT_FORMATS[form]
    parts = [write_table(b) if isinstance(b, Table) else write_paragraph(b) for b in blocks if b]
    return opening + "\n\n".join(parts) + "\n"


def _markdown_table(table: Table) -> str:
    rows = marked_texts(table, markdown_text, "**{}**", "{}")
    rows.insert(1, ["---:" if numeric else "---" for numeric in table.numeric])
    lines = [f"### {markdown_text(table.title)}", "", *(f"| {' | '.join(row)} |" for row in rows)]
    return "\n".join([*lines, "", markdown_text(table.legend)] if table.legend else lines)


def markdown_text(text: str) -> str:
    entities = re.sub(r"[&<>$~]", lambda match: f"&#{ord(match[0])};", printable(text))
    return re.sub(r"[\\`*_\[\]|]", r"\\\g<0>", entities)


_TEXT_FORMATS: dict[str, tuple[str, Callable[[Table], str], Callable[[str], str]]] = {
    "markdown": ("", _markdown_table, markdown_text),
    "latex": (latex.OPENING, latex.table_text, lambda text: f"% {printable(text)}"),
}
ENDINGS = {"txt": "table", "md": "markdown", "tex": "latex", "json": "json", "csv": "csv"}
