"""How a table is read: the plain value that `resolve` makes, `ratings` follows, and a competition stores."""

from __future__ import annotations

import random
import re
from typing import NamedTuple, Sequence, Tuple

import numpy as np

from lexscore.tables.grid import Grid
from lexscore_scorer.items import Array
from lexscore_scorer.problems import refuse
from lexscore_scorer.reading.numbers import NUMPY_TYPE, numbers

MAX_RATINGS = 20_000_000  # Items times raters.
RowFilter = Tuple[int, str]  # A column, and a value in it.


class Reading(NamedTuple):
    """For one dataset. Columns count from 0."""

    header: Sequence[str]  # The one that these columns refer to.
    key: Sequence[int] = ()  # The one or two words of an item, or its IDs.
    by_id: bool = False  # Without a key, IDs are made from the context.
    ratings: Sequence[int] = ()  # Their mean is the gold,
    gold: int | None = None  # unless a published score stands in for it.
    stated_mean: int | None = None  # Only compared with the gold.
    rater: int | None = None  # In a table with a row for each rating.
    group: int | None = None
    context: Sequence[int] = ()
    sheet: str = ""
    keep: Sequence[RowFilter] = ()
    drop: Sequence[RowFilter] = ()
    missing: Sequence[str] = ()
    scale: Sequence[float] = ()  # The lowest and the highest rating, if they were stated.
    reverse: Sequence[str] | None = None  # Raters by name. None if nothing was stated.
    swapped: str = ""  # "same" or "different", if it was stated.
    skip_untranslated: bool = False  # Whether a row without its words is left out, and not a fault.
    layout: str = ""  # The name of the known layout, if it is one.
    in_lists: bool = False  # Whether the one column of ratings has a list of them in each cell.
    separator: str = ""
    quotes: str = ""

    @property
    def used(self) -> list[int]:
        """Every column that is read."""
        filters = (column for column, _ in (*self.keep, *self.drop))
        roles = (*self.key, *self.context, *self.ratings, self.gold, self.rater, self.group, *filters)
        return sorted({column for column in roles if column is not None})


def filtered(grid: Grid, reading: Reading) -> Grid:
    """A row stays if it has a kept value in each column of `keep`, and no value of `drop`."""
    rows = np.ones(len(grid.lines), bool)
    for column in {column for column, _ in reading.keep}:
        rows &= np.any([matching(grid, entry) for entry in reading.keep if entry[0] == column], axis=0)
    for entry in reading.drop:
        rows &= ~matching(grid, entry)
    return grid.only(rows)


def matching(grid: Grid, entry: RowFilter) -> Array:
    column, value = entry
    spellings = {cell for cell in set(grid.cells[column]) if as_name(cell) == as_name(value)}
    return np.fromiter(map(spellings.__contains__, grid.cells[column]), bool, len(grid.lines))


def as_name(cell: str) -> str:
    """Without its case, and without the .0 that pandas gives whole numbers. It never becomes a float."""
    return cell[:-2] if cell.endswith((".0", ",0")) and cell[:-2].lstrip("-").isdigit() else cell.casefold()


def unpadded(cell: str) -> str:
    """For names in two files: a spreadsheet takes the zeros off 001."""
    return re.sub(r"(?<![\d.,])0+(?=\d)", "", as_name(cell))


def rating_values(grid: Grid, columns: Sequence[int], reading: Reading) -> Array:
    """Rows by columns, with NaN for the codes that mean no rating."""
    values = grid.values[list(columns)].T
    return np.where(np.isin(values, numbers(reading.missing)), np.nan, values)


def with_ratings_as_numbers(grid: Grid, reading: Reading) -> tuple[Grid, Sequence[int]]:
    """The grid, and its columns of single ratings. Lists are spread over new columns."""
    if not reading.in_lists:
        return grid.with_labels_as_digits(reading.ratings), reading.ratings
    lists = list(map(_listed_ratings, grid.cells[reading.ratings[0]]))
    width = max(map(len, lists), default=0) or 1
    if width * len(lists) > MAX_RATINGS:
        refuse(grid.name, f"over the limit of {MAX_RATINGS:,} items times raters")
    # A place in a list is no rater. If sorted lists kept their order, the first "rater" would be the
    # strictest.
    chance = random.Random(0)
    for ratings in lists:
        chance.shuffle(ratings)
    spread = list(zip(*(ratings + [""] * (width - len(ratings)) for ratings in lists)))
    added = range(len(grid.header), len(grid.header) + width)
    return grid.with_columns([grid.header[reading.ratings[0]]] * width, spread), added


def _listed_ratings(cell: str) -> list[str]:
    if re.search(r"\d,\d", cell) and re.search(r";|,\s|\d\s+\d", cell):
        return [cell]  # Its commas may be decimal marks, so it is reported as no rating.
    return re.findall(r"""[^][(),;\s'"]+""", re.sub(NUMPY_TYPE, "", cell))
