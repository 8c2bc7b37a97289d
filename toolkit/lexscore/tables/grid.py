"""A table as named columns of cells. Nothing here knows what the columns mean."""

from __future__ import annotations

import re
from pathlib import Path
from typing import Callable, Mapping, NamedTuple, Sequence

import numpy as np

from lexscore.tables.cells import cells_as_written, padded
from lexscore.tables.workbook import is_workbook, read_one_sheet
from lexscore_scorer.items import Array
from lexscore_scorer.problems import clip, quote, refuse, some
from lexscore_scorer.reading.archive import File, read_file
from lexscore_scorer.reading.cells import Row
from lexscore_scorer.reading.numbers import LABELS, as_digit, is_number, numbers
from lexscore_scorer.reading.sheet import MAX_LINE_LENGTH, Sheet, normalised, read_sheet, with_heading

MISSING = re.compile(r"|#?n/?a|nan|none|null|[-–—?.]+", re.I)
SEPARATORS = "\t;,:| "
# A header that holds numbers: `word, 1, 2, 3`, `word, 1900, 1950`, or `word 1, word 2, 104, 17`.
_HEADER_WITH_NUMBERS = (
    r"(?!.*\d[.,]\d)(\w*\|)?"
    r"((word|term|lemma|target)\|(1\|2|\d{4}\|\d{4})"
    r"|(?P<stem>[^|\d]+)[1a]\|(?P=stem)[2b](\|[^|]*)*?\|(?P<first>\d+)\|(?!(?P=first)\b)\d+)(\|.*)?"
)


class Grid(NamedTuple):
    """Columns count from 0 here, and from 1 for users."""

    name: str
    header: list[str]  # An empty text for each column that has no name.
    lines: list[int]
    cells: list[Sequence[str]]  # By column.
    values: Array  # By column; NaN where a cell is no number.
    as_written: Callable[[], Mapping[int, Sequence[str]]] = dict  # Each line's cells, not tidied in any way.

    @property
    def columns(self) -> range:
        return range(len(self.header))

    def title(self, column: int) -> str:
        return self.header[column] or f"column {column + 1}"

    def titles(self, columns: Sequence[int]) -> str:
        if len(columns) > 1 and not any(self.header[column] for column in columns):
            return f"columns {', '.join(spans(columns))}"
        return some([self.title(column) for column in columns], 20)

    def numbers(self, column: int) -> Array:
        return self.values[column][np.isfinite(self.values[column])]

    def texts(self, column: int, missing: Sequence[str] = ()) -> list[str]:
        """The cells that are neither numbers nor marks for a missing one."""
        rows = np.flatnonzero(np.isnan(self.values[column])).tolist()
        others = list(filter(None, map(self.cells[column].__getitem__, rows)))
        marks = {cell for cell in set(others) if MISSING.fullmatch(cell)}.union(missing)
        return [cell for cell in others if cell not in marks]

    def holds_labels(self, column: int) -> bool:
        """Whether it has nothing but T and F, or true and false."""
        spellings = {cell.lower() for cell in set(self.cells[column]) if not MISSING.fullmatch(cell)}
        return bool(spellings) and spellings <= set(LABELS)

    def with_labels_as_digits(self, columns: Sequence[int]) -> Grid:
        labelled = [column for column in columns if self.holds_labels(column)]
        if not labelled:
            return self
        cells, values = list(self.cells), self.values.copy()
        for column in labelled:
            cells[column] = list(map(as_digit, cells[column]))
            values[column] = _numbers(cells[column])
        return self._replace(cells=cells, values=values)

    def is_empty(self, column: int) -> bool:
        return all(map(MISSING.fullmatch, set(self.cells[column])))

    def find(self, words: Sequence[str]) -> list[int]:
        """Columns by position, range or name. A number within the table's width is a position."""
        found = [column for word in words for column in self._find(word)]
        if len(set(found)) < len(found):
            refuse(self.name, "a column is named twice")
        return found

    def only(self, rows: Array) -> Grid:
        """The rows that a mask marks."""
        if rows.all():
            return self
        kept = np.flatnonzero(rows).tolist()
        cells: list[Sequence[str]] = [[column[row] for row in kept] for column in self.cells]
        return self._replace(
            lines=[self.lines[row] for row in kept], cells=cells, values=self.values[:, kept]
        )

    def described(self, column: int) -> str:
        """Its number, its name and a few of its values."""
        distinct = list(dict.fromkeys(filter(None, self.cells[column])))
        shown = ", ".join(clip(cell, 20) for cell in distinct[:3]) or "empty"
        known = self.numbers(column)
        span = (
            f" (numbers from {known.min():g} to {known.max():g})"
            if len(known) > len(self.texts(column))
            else ""
        )
        name = f"{clip(self.header[column], 30)}: " if self.header[column] else ""
        return f"{column + 1:4}  {name}{shown}{span}"

    def _find(self, word: str) -> Sequence[int]:
        span = re.fullmatch(r"([1-9]\d{0,4})(?:-([1-9]\d{0,4}))?", word)
        if span and int(span[1]) <= int(span[2] or span[1]) <= len(self.header):
            return range(int(span[1]) - 1, int(span[2] or span[1]))
        titles = list(map(self.title, self.columns))
        exact = [column for column, title in enumerate(titles) if title == word]
        named = exact or [
            column for column, title in enumerate(titles) if title.casefold() == word.casefold()
        ]
        if len(named) != 1:
            listed = some([clip(title, 25) for title in titles], 30)
            refuse(self.name, f"{quote(word)} is no single column", f"It has {len(titles)}: {listed}.")
        return named


def read_grid(source: Path | File, sheet: str = "") -> Grid:
    """`sheet` names one of a workbook."""
    name, data = source.name, read_file(source) if isinstance(source, Path) else source.data
    if is_workbook(data):
        written = read_one_sheet(name, data, sheet)
        rows = [(line, _tidied(cells)) for line, cells in written]
        table = with_heading(name, rows, _HEADER_WITH_NUMBERS, numeric=True)
        return _grid(table)._replace(as_written=lambda: dict(written))
    if sheet:
        refuse(name, "--sheet is for workbooks, but this is text", "Put the workbook's code before it.")
    table = read_sheet(name, data, _HEADER_WITH_NUMBERS, True, SEPARATORS, MAX_LINE_LENGTH)
    return _grid(table)._replace(as_written=lambda: cells_as_written(table, data))


def spans(columns: Sequence[int]) -> list[str]:
    """Positions as one types them: 1 2 4-13."""
    runs = np.split(np.array(columns) + 1, np.flatnonzero(np.diff(columns) != 1) + 1)
    return [word for run in runs for word in ([f"{run[0]}-{run[-1]}"] if len(run) > 2 else map(str, run))]


def _tidied(cells: list[str]) -> list[str]:
    cells = [normalised(cell).strip() for cell in cells]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _grid(sheet: Sheet) -> Grid:
    rows = [row for row in sheet.rows if row[1]]
    if not rows or sheet.width < 2:
        remedy = "Separate the columns by tabs, commas or semicolons."
        refuse(sheet.name, "expected rows of words and ratings", remedy)
    header = _header(sheet, rows[0])
    # A cell past the header is a column without a name. After a comma, it may be half of a number or term.
    is_open_ended = not header or sheet.separator in ("", "\t", " ")
    count = max(len(header), max(len(cells) for _, cells in rows) if is_open_ended else 0)
    cells: list[Sequence[str]] = list(zip(*padded(sheet.name, rows, count)))
    values = np.array([_numbers(column) for column in cells])
    values[~np.isfinite(values)] = np.nan
    return Grid(sheet.name, header + [""] * (count - len(header)), [line for line, _ in rows], cells, values)


def _numbers(cells: Sequence[str]) -> Array:
    """Ratings repeat, so each spelling is parsed once."""
    distinct = list(set(cells))
    value_of = dict(zip(distinct, numbers(distinct).tolist()))
    return np.fromiter(map(value_of.__getitem__, cells), float, len(cells))


def _header(sheet: Sheet, first_row: Row) -> list[str]:
    """The last line of the heading names the columns if it reaches the numbers. Otherwise it is a title."""
    line, names = sheet.heading[-1] if sheet.heading else (0, [])
    numbered = [column for column, cell in enumerate(first_row[1]) if is_number(cell)]
    reaches_numbers = len(names) > max(1, min(numbered, default=0))
    has_a_rival = any(len(above) >= sheet.width for _, above in sheet.heading[:-1])
    if 2 * len(names) > sheet.width and (has_a_rival or not reaches_numbers):
        remedy = "Keep one row of column names, and give every other row a number."
        refuse(sheet.name, "which may be a header or a row without a rating", remedy, line, quote(*names))
    if reaches_numbers:
        return names
    counted = [first_row[1][column] for column in numbered]
    if len(counted) > 2 and counted == [str(n + 1) for n in range(len(counted))]:
        remedy = "Give the table a header such as: word1, word2, rater1, rater2."
        refuse(sheet.name, "which may be a header or ratings", remedy, first_row[0], quote(*first_row[1]))
    return []
