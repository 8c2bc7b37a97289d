"""Tables that users name, read through the scorer's one grammar."""

from __future__ import annotations

import re
from pathlib import Path

from lexscore_scorer.problems import LexscoreError, Problem, abridged
from lexscore_scorer.reading.archive import read_file
from lexscore_scorer.reading.cells import Row, records
from lexscore_scorer.reading.records import is_json, json_rows
from lexscore_scorer.reading.sheet import MAX_LINE_LENGTH, Sheet, decode_as_written, read_sheet, text_lines

_QUOTED = re.compile(r'"([^"]|"")*"')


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


def cells_as_written(sheet: Sheet, data: bytes) -> dict[int, list[str]]:
    """Each row's cells by its line, with their padding and their own Unicode, which offsets may count."""
    text = decode_as_written(sheet.name, data)
    if is_json(text):
        return dict(json_rows(sheet.name, text))
    lines, separator = text_lines(sheet.name, text), sheet.separator
    plain = {number: lines[number - 1].split(separator or "\t") for number, _ in sheet.rows}
    # A program that quotes cells leaves no other quotation marks. If there are any, all are part of the text.
    is_unquoted = any(
        '"' in cell and not _QUOTED.fullmatch(cell) for cells in plain.values() for cell in cells
    )
    if is_unquoted and all(_width(plain[number]) == len(cells) for number, cells in sheet.rows if cells):
        return plain
    written = dict(records(lines, separator or "\t", skip_padding=False))
    # A space between a separator and a quoted cell is padding after all.
    return {n: written[n] if _width(written.get(n, [])) == len(cells) else cells for n, cells in sheet.rows}


def _width(cells: list[str]) -> int:
    return max((place for place, cell in enumerate(cells, 1) if cell.strip()), default=0)
