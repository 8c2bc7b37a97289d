"""A ratings table as columns of cells, and what the user has said about it."""

from __future__ import annotations

import re
from pathlib import Path
from typing import Any, NamedTuple, Sequence

import numpy as np

from lexscore.tables.cells import open_sheet, padded
from lexscore_scorer.kinds import Array
from lexscore_scorer.problems import clip, quote, refuse, some
from lexscore_scorer.reading.sheet import is_number, numbers

MISSING = re.compile(r"|#?n/?a|nan|none|null|[-–—?.]+", re.I)
# A header that holds numbers: `word, 1, 2, 3`, `word, 1900, 1950`, or `word 1, word 2, 104, 17`.
_NUMBERED_RATERS = (
    r"(?!.*\d[.,]\d)(\w*\|)?"
    r"((word|term|lemma|target)\|(1\|2|\d{4}\|\d{4})"
    r"|(?P<stem>[^|\d]+)[1a]\|(?P=stem)[2b](\|[^|]*)*?\|(?P<first>\d+)\|(?!(?P=first)\b)\d+)(\|.*)?"
)


class Statement(NamedTuple):
    """The options of one table, or those that a known layout stands for."""

    columns: Sequence[str] = ()  # The words, then the ratings to average.
    separate: Sequence[str] = ()  # The words, then the gold of one dataset each.
    rater: Sequence[str] = ()
    missing: Sequence[str] = ()
    scale: Sequence[Any] = ()
    reverse: Sequence[str] = ()
    swapped: Sequence[str] = ()  # Whether a pair in the other order is the `same` item or a `different` one.


class Grid(NamedTuple):
    name: str
    prefix: str  # What makes an option apply to this table alone, if that needs saying.
    header: list[str]  # An empty text for each column that has no name.
    lines: list[int]
    cells: list[Sequence[str]]  # By column.
    values: Array  # By column; NaN where a cell is no number.

    def title(self, column: int) -> str:
        return self.header[column] or f"column {column + 1}"

    def titles(self, columns: Sequence[int]) -> str:
        if len(columns) > 1 and not any(self.header[column] for column in columns):
            return f"columns {', '.join(spans(columns))}"
        return some([self.title(column) for column in columns], 20)

    def is_numeric(self, column: int) -> bool:
        """More numbers than text or, as with a code for no rating, at least as many kinds of them."""
        known = self.values[column][np.isfinite(self.values[column])]
        others = (self.cells[column][row] for row in np.flatnonzero(np.isnan(self.values[column])).tolist())
        texts = [cell for cell in others if not MISSING.fullmatch(cell)]
        return len(known) > len(texts) or 0 < len(set(texts)) <= len(np.unique(known))

    def is_empty(self, column: int) -> bool:
        return all(map(MISSING.fullmatch, self.cells[column]))

    def find(self, words: Sequence[str]) -> list[int]:
        """Columns by position, range or name. A number within the table's width is a position."""
        titles, found = [self.title(column) for column in range(len(self.header))], []
        for word in words:
            span = re.fullmatch(r"([1-9]\d{0,4})(?:-([1-9]\d{0,4}))?", word)
            if span and int(span[1]) <= int(span[2] or span[1]) <= len(titles):
                found += list(range(int(span[1]) - 1, int(span[2] or span[1])))
            elif titles.count(word) == 1:
                found.append(titles.index(word))
            else:
                refuse(
                    self.name,
                    f"{quote(word)} is no single column",
                    f"It has {len(titles)}: {some(titles, 30)}.",
                )
        if len(set(found)) < len(found):
            refuse(self.name, "a column is named twice")
        return found

    def only(self, rows: Sequence[int]) -> Grid:
        cells: list[Sequence[str]] = [[column[row] for row in rows] for column in self.cells]
        return self._replace(
            lines=[self.lines[row] for row in rows], cells=cells, values=self.values[:, rows]
        )

    def option(self, name: str, *values: object) -> list[str]:
        return [f"--{name}", f"{self.prefix}{values[0]}", *map(str, values[1:])]

    def described(self, column: int) -> str:
        values = self.values[column][np.isfinite(self.values[column])]
        examples = some([quote(cell) for cell in list(dict.fromkeys(filter(None, self.cells[column])))[:3]])
        content = (
            f"numbers from {values.min():g} to {values.max():g}" if self.is_numeric(column) else examples
        )
        return " ".join(
            filter(None, [f"{column + 1:4}", clip(self.header[column]), f"({content or 'empty'})"])
        )


def read_grid(path: Path, prefix: str = "") -> Grid:
    name, heading, rows, width = open_sheet(path, _NUMBERED_RATERS, numeric=True, separators="\t;,:| ")
    header = heading[-1][1] if heading and 2 * len(heading[-1][1]) > width else []
    if not rows or width < 2:
        remedy = "Separate the columns by tabs, commas or semicolons."
        refuse(name, "expected rows of words and ratings", remedy)
    counted = [cell for cell in rows[0][1] if is_number(cell)]
    if not header and len(counted) > 2 and counted == [str(n + 1) for n in range(len(counted))]:
        remedy = "Give the table a header such as: word1, word2, rater1, rater2."
        refuse(name, "which may be a header or ratings", remedy, rows[0][0], quote(*rows[0][1]))
    first_number = next((column for column, cell in enumerate(rows[0][1]) if is_number(cell)), 0)
    if header and (len(header) <= first_number or any(len(above) >= width for _, above in heading[:-1])):
        remedy = "Keep one row of column names, and give every other row a number."
        refuse(
            name, "which may be a header or a row without a rating", remedy, heading[-1][0], quote(*header)
        )
    # With tabs, a cell past the header is a column without a name. With commas, it may be half of a number.
    count = max(len(cells) for _, cells in rows) if not header or b"\t" in path.read_bytes()[:9999] else 0
    count = max(count, len(header))
    cells: list[Sequence[str]] = list(zip(*padded(name, rows, count)))
    values = np.array([numbers(column) for column in cells])
    values[~np.isfinite(values)] = np.nan
    return Grid(
        name, prefix, header + [""] * (count - len(header)), [line for line, _ in rows], cells, values
    )


def spans(columns: Sequence[int]) -> list[str]:
    """Positions as one types them: 1 2 4-13."""
    runs = [
        run.tolist() for run in np.split(np.array(columns) + 1, np.flatnonzero(np.diff(columns) != 1) + 1)
    ]
    return [word for run in runs for word in ([f"{run[0]}-{run[-1]}"] if len(run) > 2 else map(str, run))]
