"""The one step that decides how a table is read: from its header and options to a Reading, or a question."""

from __future__ import annotations

import re
from functools import lru_cache
from pathlib import Path
from typing import Mapping, NamedTuple, Sequence

import numpy as np
import yaml

from lexscore.tables.columns import (
    RESPONDENT,
    WHO_RATED,
    WORD,
    columns_named,
    columns_question,
    holds_words,
    with_named_columns,
    with_stated_columns,
)
from lexscore.tables.grid import TRANSPOSE, Grid, read_grid
from lexscore.tables.reading import BY_ROW, NO_GROUPS, Reading, RowFilter, TableOptions, filtered
from lexscore_scorer.problems import quote, refuse
from lexscore_scorer.reading.numbers import numbers
from lexscore_scorer.reading.sheet import normalised

MAX_CODE = 27
_MAX_ENDING = 16


def resolve(grid: Grid, options: TableOptions, layout: Layout | None) -> dict[str, Reading]:
    """The table's datasets, each under the ending that its code takes."""
    reading = from_options(grid, options)
    grid = filtered(grid, reading)
    if not grid.lines:
        refuse(grid.name, "--keep and --drop leave no row")
    if layout and not (options.columns or options.separate or reading.by_id):
        readings = _by_layout(grid, reading, layout)
    else:
        readings = _by_columns(grid, reading, options)
    return {end: completed(grid, reading, options.reverse) for end, reading in readings.items()}


def from_options(grid: Grid, options: TableOptions) -> Reading:
    """All that the options state directly."""
    if list(options.swapped) not in ([], ["same"], ["different"]):
        refuse(grid.name, "--swapped takes same or different")
    return Reading(
        grid.header,
        key=grid.find(options.id),
        by_id=bool(options.id or options.context),
        rater=_column(grid, options.rater, unless=["none"]),
        group=_column(grid, options.group_by, unless=[BY_ROW, NO_GROUPS]),
        context=grid.find(options.context),
        sheet="".join(options.sheet),
        keep=[row_filter(grid, text) for text in options.keep],
        drop=[row_filter(grid, text) for text in options.drop],
        missing=list(options.missing),
        scale=read_scale(grid.name, options.scale),
        swapped="".join(options.swapped),
        separator=grid.sheet.dialect.separator,
        quotes=grid.sheet.dialect.quotes,
    )


def completed(grid: Grid, reading: Reading, names: Sequence[str]) -> Reading:
    """With the form of its ratings, and the `names` of raters who used the scale in reverse."""
    is_one_column = len(reading.ratings) == 1 and reading.rater is None
    reading = reading._replace(in_lists=is_one_column and grid.holds_lists(reading.ratings[0]))
    if not names:
        return reading
    raters = [name for name in names if name != "none"]
    if reading.rater is None:
        raters, known = list(map(grid.title, grid.find(raters))), set(map(grid.title, reading.ratings))
    else:
        known = set(grid.cells[reading.rater])
    if set(raters) - known or (raters and not reading.scale):
        refuse(grid.name, "--reverse takes raters of this table, and needs --scale")
    return reading._replace(reverse=raters)


def slug(text: str, limit: int = MAX_CODE) -> str:
    """A code from a name; empty if it has no Latin letter."""
    return re.sub(r"^[^a-z]+", "", re.sub(r"[^a-z0-9_]+", "-", text.lower()))[:limit].strip("-")


def _by_columns(grid: Grid, reading: Reading, options: TableOptions) -> dict[str, Reading]:
    names = options.separate or options.columns
    if not options.rater:
        reading = reading._replace(rater=_who_rated(grid, grid.find(names)))
    _refuse_a_row_for_each_rater(grid, reading, names)
    if options.separate:  # Its last column is not the only one of ratings.
        reading = with_named_columns(grid, reading._replace(rater=None), names)._replace(rater=reading.rater)
    elif names:
        reading = with_named_columns(grid, reading, names)
    reading = with_stated_columns(grid, reading)
    _check_roles(grid, reading, options)
    if not options.separate:
        return {"": reading}
    endings = [slug(grid.header[column], _MAX_ENDING) for column in reading.ratings]
    if not all(endings) or len(set(endings)) < len(endings):
        endings = [str(n + 1) for n in range(len(endings))]
    return {f"_{end}": reading._replace(ratings=[column]) for end, column in zip(endings, reading.ratings)}


def _check_roles(grid: Grid, reading: Reading, options: TableOptions) -> None:
    if set(reading.ratings) & {*reading.context, *reading.key}:
        refuse(grid.name, "the gold cannot be part of the ID or the context, which participants see")
    if reading.rater is not None and len(reading.ratings) > 1 and not options.separate:
        refuse(grid.name, "a table with a row for each rating has one column of ratings")
    if reading.by_id and len(reading.key) > 2:
        refuse(grid.name, "--id takes one or two columns")
    items = set(zip(*(grid.cells[column] for column in reading.key or reading.context)))
    if reading.rater is None and not options.rater and 2 * len(items) <= len(grid.lines):
        doubt = "most items have several rows. Name who rated each, or count each row with --rater none"
        raise columns_question(grid, doubt, ["--rater", "COLUMN"])


def _by_layout(grid: Grid, reading: Reading, layout: Layout) -> dict[str, Reading]:
    """Options outrank the layout."""
    reading = reading._replace(
        gold=grid.header.index(layout.gold) if layout.gold else None,
        rater=grid.header.index(layout.rater) if layout.rater and reading.rater is None else reading.rater,
        missing=[*reading.missing, *layout.missing],
        scale=reading.scale or layout.scale,
        swapped=reading.swapped or layout.swapped,
        skip_untranslated=bool(layout.companion),
        layout=layout.name,
    )
    datasets = {f"_{end}": columns for end, columns in layout.datasets.items()} or {"": layout.columns}
    return {
        end: with_named_columns(grid, reading, columns)
        for end, columns in datasets.items()
        if not layout.companion or set(columns) <= set(grid.header)
    }


def _who_rated(grid: Grid, otherwise_named: Sequence[int]) -> int | None:
    columns = [c for c in columns_named(grid.header, WHO_RATED) if c not in otherwise_named]
    if len(columns) > 1:
        raise columns_question(grid, "several columns may say who rated", ["--rater", "COLUMN"])
    return columns[0] if columns else None


def _refuse_a_row_for_each_rater(grid: Grid, reading: Reading, names: Sequence[str]) -> None:
    """As survey tools export by default: a person on each row, and an item in each column."""
    people = columns_named(grid.header, RESPONDENT) if reading.rater is None else [reading.rater]
    one_row_each = any(len(set(grid.cells[column])) == len(grid.lines) for column in people)
    if one_row_each and not names and not reading.by_id and not columns_named(grid.header, WORD):
        rated = [c for c in grid.columns if c not in people and not holds_words(grid, c, reading.missing)]
        if len(rated) > 2:
            remedy = f"{TRANSPOSE} If it has that form already, name them with --columns."
            refuse(grid.name, "this table has a row for each rater and a column for each item", remedy)


def _column(grid: Grid, names: Sequence[str], unless: Sequence[str]) -> int | None:
    if not names or names[0] in unless:
        return None
    columns = grid.find(names)
    if len(columns) > 1:
        refuse(grid.name, "expected one column", found=quote(*names))
    return columns[0]


def row_filter(grid: Grid, text: str) -> RowFilter:
    name, equals, value = text.partition("=")
    if not equals:
        refuse(grid.name, "expected COLUMN=VALUE after --keep or --drop", found=quote(text))
    return grid.find([name.strip()])[0], normalised(value).strip()


def read_scale(name: str, ends: Sequence[str]) -> list[float]:
    scale = numbers(ends)
    if len(scale) and not (len(scale) == 2 and np.isfinite(scale).all() and scale[0] < scale[1]):
        refuse(name, "--scale takes two numbers, the lower first")
    return scale.tolist()


class Layout(NamedTuple):
    name: str
    header: str
    extra: Sequence[str] = ()
    columns: Sequence[str] = ()
    datasets: Mapping[str, Sequence[str]] = {}
    gold: str = ""
    rater: str = ""
    missing: Sequence[str] = ()
    scale: Sequence[float] = ()
    swapped: str = ""
    companion: str = ""


def layout_of(grid: Grid) -> Layout | None:
    for layout in _layouts():
        names = layout.header.split("|")
        if grid.header[: len(names)] == names and set(grid.header[len(names) :]) <= {"", *layout.extra}:
            return layout
    return None


def with_companion(grid: Grid, path: Path) -> Grid:
    """With the further columns of a file that has the same rows."""
    other = read_grid(path)
    if other.cells[0] != grid.cells[0]:
        refuse(path.name, f"its IDs are not those of {grid.name}, in the same order")
    new = [column for column, title in enumerate(other.header) if title not in grid.header]
    return grid.with_columns(
        [other.header[column] for column in new], [other.cells[column] for column in new]
    )


@lru_cache(maxsize=None)
def _layouts() -> list[Layout]:
    return [
        Layout(**entry) for entry in yaml.safe_load(Path(__file__).with_name("layouts.yaml").read_bytes())
    ]
