"""How a table is read: the plain value that `resolve` makes, `ratings` follows, and a competition stores."""

from __future__ import annotations

from typing import NamedTuple, Sequence, Tuple

import numpy as np

from lexscore.tables.grid import Grid
from lexscore_scorer.items import Array
from lexscore_scorer.reading.numbers import numbers

RowFilter = Tuple[int, str]  # A column, and a value in it.


class Reading(NamedTuple):
    """For one dataset. Columns count from 0."""

    header: Sequence[str]  # The one that these columns refer to.
    key: Sequence[int] = ()  # The one or two words of an item, or its ID.
    by_id: bool = False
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


def filtered(grid: Grid, reading: Reading) -> Grid:
    """A row stays if it has a kept value in each column of `keep`, and no value of `drop`."""
    rows = np.ones(len(grid.lines), bool)
    for column in {column for column, _ in reading.keep}:
        rows &= np.any([matching(grid, entry) for entry in reading.keep if entry[0] == column], axis=0)
    for entry in reading.drop:
        rows &= ~matching(grid, entry)
    return grid.only(rows)


def matching(grid: Grid, entry: RowFilter) -> Array:
    """Whatever the case, and 1 matches 1.0."""
    column, value = entry
    spellings = {cell for cell in set(grid.cells[column]) if cell.casefold() == value.casefold()}
    as_text = np.fromiter(map(spellings.__contains__, grid.cells[column]), bool, len(grid.lines))
    return as_text | (grid.values[column] == numbers([value])[0])


def rating_values(grid: Grid, columns: Sequence[int], reading: Reading) -> Array:
    """Rows by columns, with NaN for the codes that mean no rating."""
    values = grid.values[list(columns)].T
    return np.where(np.isin(values, numbers(reading.missing)), np.nan, values)
