"""Reading a corrected table as `new` read the first one."""

from __future__ import annotations

from typing import Mapping, Sequence

from lexscore.tables.columns import columns_question
from lexscore.tables.grid import Grid
from lexscore.tables.layouts import Layout
from lexscore.tables.options import TableOptions
from lexscore.tables.reading import Reading, RowFilter
from lexscore.tables.resolve import from_options, resolve, with_reversed


def resolve_as_stored(
    stored: Mapping[str, Reading], grid: Grid, options: TableOptions, layout: Layout | None
) -> dict[str, Reading]:
    """`stored` has a reading for each dataset of the table. Options outrank it, and filters add to it."""
    first = next(iter(stored.values()))
    moved = _moved_columns(first.header, grid)
    options = _completed(options, first, moved, grid)
    if options.columns or options.separate or not _fits(stored, moved, grid):
        readings = resolve(grid, options, layout)
        return {end: _like_the_first(grid, reading, first, options) for end, reading in readings.items()}
    stated = from_options(grid, options)
    return {
        end: with_reversed(grid, _moved(own, moved, stated), options.reverse) for end, own in stored.items()
    }


def _moved_columns(header: Sequence[str], grid: Grid) -> dict[int, int]:
    """Where each of the first table's columns stands now."""
    if list(header) == grid.header:
        return {column: column for column in grid.columns}
    unique = (name for name in header if name and header.count(name) == grid.header.count(name) == 1)
    return {header.index(name): grid.header.index(name) for name in unique}


def _fits(stored: Mapping[str, Reading], moved: Mapping[int, int], grid: Grid) -> bool:
    """Whether it has every column that was read, and no new one that might be a rater."""
    needed = {c for r in stored.values() for c in (*r.key, *r.ratings, r.gold, r.rater) if c is not None}
    added = set(grid.columns) - set(moved.values())
    return needed <= set(moved) and not any(len(grid.numbers(column)) for column in added)


def _completed(options: TableOptions, first: Reading, moved: Mapping[int, int], grid: Grid) -> TableOptions:
    def as_typed(filters: Sequence[RowFilter]) -> list[str]:
        return [f"{moved[column] + 1}={value}" for column, value in filters if column in moved]

    def position(column: int | None) -> list[str]:
        return [str(moved[column] + 1)] if column is not None and column in moved else []

    ids = position(first.key[0]) or (["1"] if len(grid.header) == 2 else [])
    return options._replace(
        missing=options.missing or first.missing,
        scale=options.scale or list(map(str, first.scale)),
        swapped=options.swapped or ([first.swapped] if first.swapped else []),
        keep=[*as_typed(first.keep), *options.keep],
        drop=[*as_typed(first.drop), *options.drop],
        rater=options.rater or position(first.rater),
        id=options.id or (ids if first.by_id else []),
    )


def _moved(stored: Reading, moved: Mapping[int, int], stated: Reading) -> Reading:
    return stated._replace(
        key=[moved[column] for column in stored.key],
        ratings=[moved[column] for column in stored.ratings],
        gold=None if stored.gold is None else moved[stored.gold],
        reverse=stored.reverse,
        skip_untranslated=stored.skip_untranslated,
        layout=stored.layout,
    )


def _like_the_first(grid: Grid, reading: Reading, first: Reading, options: TableOptions) -> Reading:
    """A table of other columns is plain gold, or else the user says which raters count now."""
    if len(reading.ratings) > 1 and not (options.columns or options.separate):
        earlier = ", ".join(first.header[column] or str(column + 1) for column in first.ratings[:20])
        doubt = f"its columns differ from those of the first table, whose ratings were in {earlier}"
        raise columns_question(grid, doubt, ["--columns", *([] if reading.by_id else ["WORDS"]), "GOLD"])
    return reading if options.reverse else reading._replace(reverse=first.reverse)
