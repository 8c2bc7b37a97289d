"""A table as named columns of cells. Nothing here knows what the columns mean."""

from __future__ import annotations

import re
from pathlib import Path
from typing import Mapping, NamedTuple, Sequence

import numpy as np

from lexscore.plumbing.questions import Choice, Question
from lexscore.tables.workbook import is_workbook, read_one_sheet
from lexscore_scorer.items import Array
from lexscore_scorer.problems import LexscoreError, Problem, abridged, clip, quote, refuse, some
from lexscore_scorer.reading.archive import File, read_file
from lexscore_scorer.reading.cells import QUOTINGS, SEPARATORS, UNSTATED, Dialect, Row
from lexscore_scorer.reading.numbers import LABELS, LIST, as_digit, is_number, numbers
from lexscore_scorer.reading.sheet import MAX_LINE_LENGTH, Sheet, read_sheet, tidied, with_heading
from lexscore_scorer.reading.values import PANDAS_NAMES

MISSING = re.compile(r"|#?n/?a|nan|none|null|[-–—?.]+", re.I)
TRANSPOSE = (
    "Turn it round (in a spreadsheet: Paste Special, Transpose), so that each row has the words of one item "
    "and then its ratings."
)
_SURVEY_EXPORT = re.compile(r'^\{"ImportId":|^Start Date$')  # Its second and third row of column names.
# A header that holds numbers: `word, 1, 2, 3`, `word, 1900, 1950`, or `word 1, word 2, 104, 17`.
_HEADER_WITH_NUMBERS = (
    rf"{PANDAS_NAMES}|(?!.*\d[.,]\d)(\w*\|)?"
    r"((word|term|lemma|target)\|(1\|2|\d{4}\|\d{4})"
    r"|(?P<stem>[^|\d]+)[1a]\|(?P=stem)[2b](\|[^|]*)*?\|(?P<first>\d+)\|(?!(?P=first)\b)\d+)(\|.*)?"
)

_ROWS_THAT_SHOW_A_FORM = 10
_COLUMN_NAME = re.compile(r"(w|word|term|lemma|item|pair)[\W_]?(id|[12ab])|word|lemma|item|id|", re.I)


class SavedFrame(File):
    """A DataFrame with names for its columns, so that its first line is known to be the header."""


class Grid(NamedTuple):
    """Columns count from 0 here, and from 1 for users."""

    name: str
    header: list[str]  # An empty text for each column that has no name.
    lines: list[int]
    cells: list[Sequence[str]]  # By column.
    values: Array  # By column; NaN where a cell is no number.
    sheet: Sheet  # What it was cut from.
    places: Array  # Of each row, among those of its table. No filter changes them.
    flaws: Mapping[tuple[int, int], str] = {}  # Of a workbook's cells, by line and column.
    notes: Sequence[str] = ()

    @property
    def columns(self) -> range:
        return range(len(self.header))

    def title(self, column: int) -> str:
        return self.header[column] or f"column {column + 1}"

    def option_name(self, column: int) -> str:
        """How an option names it: by its position, if its name would be taken for something else."""
        name = self.header[column]
        is_plain = re.fullmatch(r"[^\W\d][^=]*", name) and self.header.count(name) == 1
        return name if is_plain else str(column + 1)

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

    def holds_lists(self, column: int) -> bool:
        """Whether it has nothing but lists of ratings, such as [4, 5, 3]."""
        filled = (cell for cell in self.cells[column] if not MISSING.fullmatch(cell))
        return all(map(LIST.fullmatch, filled)) and not self.is_empty(column)

    def with_columns(self, header: Sequence[str], cells: Sequence[Sequence[str]]) -> Grid:
        values = np.vstack([self.values, *map(_numbers, cells)])
        return self._replace(header=[*self.header, *header], cells=[*self.cells, *cells], values=values)

    def as_written(self, columns: Sequence[int], written: Sequence[Row] = ()) -> list[list[str]]:
        """By column, with their padding and their own Unicode. Or as another reading of the file has them."""
        by_line = dict(written or self.sheet.written)
        rows = [by_line.get(line, ()) for line in self.lines]
        return [[cells[column] if column < len(cells) else "" for cells in rows] for column in columns]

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
        return all(map(MISSING.fullmatch, self.cells[column]))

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
            lines=[self.lines[row] for row in kept],
            cells=cells,
            values=self.values[:, kept],
            places=self.places[kept],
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
            remedy = f"It has {len(titles)}: {listed}."
            if not (any(self.header) or np.isfinite(self.values).any()):
                remedy = "No column holds numbers, T and F, or true and false, so no header was found."
            refuse(self.name, f"{quote(word)} is no single column", remedy)
        return named


def read_grid(source: Path | File, sheet: str = "", stated: Dialect = UNSTATED) -> Grid:
    """`sheet` names one of a workbook."""
    name, data = source.name, bytes_of(source)
    if is_workbook(data):
        written, flaws, notes = read_one_sheet(name, data, sheet)
        table = with_heading(name, tidied(written), _HEADER_WITH_NUMBERS, numeric=True)
        return _grid(table._replace(written=written))._replace(flaws=flaws, notes=notes)
    if sheet:
        refuse(name, "--sheet is for workbooks, but this is text", "Put the workbook's code before it.")
    header = ".*" if isinstance(source, SavedFrame) else _HEADER_WITH_NUMBERS
    table = read_sheet(name, data, header, True, "".join(SEPARATORS.values()), MAX_LINE_LENGTH, stated=stated)
    if any(
        [row[0] for row in rows] != [row[0] for row in table.written]
        or rival.separator != table.dialect.separator
        for rival, rows in table.rivals.items()
    ):
        raise dialect_question(name, [table.dialect, *table.rivals])
    return _grid(table)


def bytes_of(source: Path | File) -> bytes:
    return read_file(source) if isinstance(source, Path) else source.data


def open_sheet(path: Path, header: str, separators: str = "\t;, ") -> Sheet:
    """A table of words alone, without its empty rows."""
    sheet = read_sheet(path.name, read_file(path), header, False, separators, max_columns=MAX_LINE_LENGTH)
    return sheet._replace(rows=[row for row in sheet.rows if row[1]])


def padded(name: str, rows: list[Row], width: int) -> list[list[str]]:
    """The cells of rows under a header of `width` columns."""
    remedy = "Put quotes around a cell that holds the separator."
    overlong = [line for line, cells in rows if len(cells) > width]
    if overlong:
        problems = (Problem(name, "more cells than the header has", line, remedy=remedy) for line in overlong)
        raise LexscoreError(*abridged(problems))
    return [cells if len(cells) == width else cells + [""] * (width - len(cells)) for _, cells in rows]


def dialect_question(
    name: str, dialects: Sequence[Dialect], line: int | None = None, found: str = ""
) -> Question:
    marks = {dialect.separator for dialect in dialects}
    choices = [
        Choice(f"the {word} separates its cells", ["--separator", word])
        for word, mark in SEPARATORS.items()
        if mark in marks
    ]
    if len(marks) == 1:
        choices = [Choice(QUOTINGS[dialect.quotes], ["--quotes", dialect.quotes]) for dialect in dialects]
    return Question(
        [Problem(name, "the file can be cut into cells in more than one way", line, found)], choices
    )


def stated_dialect(separator: str | None, quotes: str | None) -> Dialect:
    for option, value, known in (("separator", separator, SEPARATORS), ("quotes", quotes, QUOTINGS)):
        if value and value not in known:
            raise LexscoreError(f"--{option} takes one of: {', '.join(known)}.")
    return Dialect(SEPARATORS.get(separator or "", ""), quotes or "")


def spans(columns: Sequence[int]) -> list[str]:
    """Positions as one types them: 1 2 4-13."""
    runs = np.split(np.array(columns) + 1, np.flatnonzero(np.diff(columns) != 1) + 1)
    return [word for run in runs for word in ([f"{run[0]}-{run[-1]}"] if len(run) > 2 else map(str, run))]


def _grid(sheet: Sheet) -> Grid:
    rows = [row for row in sheet.rows if row[1]]
    if not rows or sheet.width < 2:
        remedy = "Separate the columns by tabs, commas or semicolons."
        refuse(sheet.name, "expected rows of words and ratings", remedy)
    if any(_SURVEY_EXPORT.search(cell) for _, cells in (*sheet.heading, *rows[:3]) for cell in cells[:1]):
        refuse(sheet.name, "this is an export of Qualtrics, with a row for each rater", TRANSPOSE)
    header = _header(sheet, rows)
    _refuse_row_names(sheet, header, rows)
    # A cell past the header is a column without a name. After a comma, it may be half of a number or term.
    is_open_ended = not header or sheet.dialect.separator in ("", "\t", " ")
    count = max(len(header), max(len(cells) for _, cells in rows) if is_open_ended else 0)
    cells: list[Sequence[str]] = list(zip(*padded(sheet.name, rows, count)))
    values = np.array([_numbers(column) for column in cells])
    lines, titles = [line for line, _ in rows], header + [""] * (count - len(header))
    return Grid(sheet.name, titles, lines, cells, values, sheet, np.arange(len(rows)))


def _numbers(cells: Sequence[str]) -> Array:
    """Ratings repeat, so each spelling is parsed once."""
    distinct = list(set(cells))
    parsed = numbers(distinct)
    value_of = dict(zip(distinct, np.where(np.isfinite(parsed), parsed, np.nan).tolist()))
    return np.fromiter(map(value_of.__getitem__, cells), float, len(cells))


def _header(sheet: Sheet, rows: Sequence[Row]) -> list[str]:
    """The last line of the heading names the columns if it reaches the numbers. Otherwise it is a title."""
    line, names = sheet.heading[-1] if sheet.heading else (0, [])
    numbered = [column for column, cell in enumerate(rows[0][1]) if is_number(cell)]
    reaches_numbers = len(names) > max(1, min(numbered, default=0))
    has_a_rival = any(len(above) >= sheet.width for _, above in sheet.heading[:-1])
    if 2 * len(names) > sheet.width and (has_a_rival or not reaches_numbers):
        remedy = "Keep one row of column names, and give every other row a number."
        refuse(sheet.name, "which may be a header or a row without a rating", remedy, line, quote(*names))
    if re.fullmatch(PANDAS_NAMES, "|".join(names)):
        return []
    if reaches_numbers:
        return names
    if _may_be_a_header(rows, numbered):
        remedy = "Give the table a header in which each name has a letter, such as: word1, word2, rater1."
        refuse(sheet.name, "which may be a header or ratings", remedy, rows[0][0], quote(*rows[0][1]))
    return []


def _may_be_a_header(rows: Sequence[Row], numbered: Sequence[int]) -> bool:
    """Whether the numbers in the first row could be the names of their columns."""
    (_, cells), *others = rows
    counted, words = [cells[column] for column in numbered], [cell for cell in cells if not is_number(cell)]
    counts_from_one = len(counted) > 2 and counted == [str(n + 1) for n in range(len(counted))]
    has_names = any(words) and all(map(_COLUMN_NAME.fullmatch, words)) and all(map(str.isdigit, counted))
    # pandas calls a column without a name 0, and would write that rating as 0.0.
    is_unnamed = counted == cells[-1:] == ["0"] and len(others) >= _ROWS_THAT_SHOW_A_FORM
    is_unnamed = is_unnamed and not any(row[-1].isdecimal() for _, row in others)
    return counts_from_one or has_names or is_unnamed


def _refuse_row_names(sheet: Sheet, header: Sequence[str], rows: Sequence[Row]) -> None:
    """R writes them without a cell in the header, so each name stands over the wrong column."""
    if not (header and sheet.dialect.separator and sheet.width == len(header) + 1):
        return
    line = sheet.heading[-1][0]
    is_short = len(next(cells for number, cells in sheet.written if number == line)) == len(header)
    if is_short and len({cells[0] for _, cells in rows}) == len(rows):
        remedy = "Name every column. In R, write the table with row.names=FALSE."
        refuse(sheet.name, "the rows have one cell more than this header", remedy, line, quote(*header))
