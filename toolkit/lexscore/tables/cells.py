"""Tables that users name, read through the scorer's one grammar."""

from __future__ import annotations

from pathlib import Path

from lexscore_scorer.problems import LexscoreError, Problem, abridged
from lexscore_scorer.reading.archive import read_file
from lexscore_scorer.reading.cells import Row
from lexscore_scorer.reading.sheet import MAX_LINE_LENGTH, Sheet, read_sheet


def open_sheet(path: Path, header: str, numeric: bool = False, separators: str = "\t;, ") -> Sheet:
    """Without its empty rows."""
    sheet = read_sheet(path.name, read_file(path), header, numeric, separators, max_columns=MAX_LINE_LENGTH)
    return sheet._replace(rows=[row for row in sheet.rows if row[1]])


def padded(name: str, rows: list[Row], width: int) -> list[list[str]]:
    """The cells of rows under a header of `width` columns."""
    remedy = "Put quotes around a cell that holds the separator."
    overlong = [line for line, cells in rows if len(cells) > width]
    if overlong:
        problems = (Problem(name, "more cells than the header has", line, remedy=remedy) for line in overlong)
        raise LexscoreError(*abridged(problems))
    return [cells + [""] * (width - len(cells)) for _, cells in rows]
