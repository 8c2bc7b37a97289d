"""Scores with their marks: the best of a column, and those not significantly below it."""

from __future__ import annotations

from typing import Callable

from lexscore_scorer.reports.tables import Cell, Table, cell_text

TIED = "†"
PARTIAL = "‡"


class Marked(float):
    best: bool
    tied: bool
    partial: bool  # Whether the model covers few of the pairs.

    def __new__(cls, value: float, best: bool = False, tied: bool = False, partial: bool = False) -> Marked:
        marked = super().__new__(cls, value)
        marked.best, marked.tied, marked.partial = best, tied and not best, partial
        return marked

    def mark(self, best: str, tied: str) -> str:
        return best * self.best + tied * self.tied + PARTIAL * self.partial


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
        return (bold.replace("{}", plain) if cell.best else plain) + raised.replace(
            "{}", escape(marks)
        ) * bool(marks)

    return [list(map(text, row)) for row in [table.columns, *table.rows]]


def without_empty_columns(table: Table) -> Table:
    used = [i for i in range(len(table.columns)) if any(row[i] not in (None, "") for row in table.rows)]
    return table._replace(
        columns=[table.columns[i] for i in used], rows=[[row[i] for i in used] for row in table.rows]
    )
