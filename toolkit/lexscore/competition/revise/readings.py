"""The stored Reading: how it is fitted to a corrected table, and what it remembers for the next one."""

from __future__ import annotations

from typing import Any, Iterable, Mapping, Sequence

import numpy as np

from lexscore.plumbing.questions import Choice, Form, Question
from lexscore.tables.columns import (
    REMARK,
    WHO_RATED,
    columns_named,
    columns_question,
    gold_form,
)
from lexscore.tables.grid import Grid
from lexscore.tables.ratings import Ratings
from lexscore.tables.reading import (
    Reading,
    RowFilter,
    TableOptions,
    unpadded,
)
from lexscore.tables.resolve import Layout, completed, from_options, resolve, row_filter
from lexscore_scorer.items import Gold
from lexscore_scorer.problems import Problem, some

NONE = "none"  # In place of a stored option.
ALL_GOLD = Choice("each value is its item's new gold", ["--rater", NONE])


def resolve_as_stored(
    stored: Mapping[str, Reading],
    filters_waived: bool,
    grid: Grid,
    options: TableOptions,
    layout: Layout | None,
) -> dict[str, Reading]:
    """`stored` has a reading for each dataset of the table. Filters, missing codes and reversed raters add to
    it.
    """
    first = next(iter(stored.values()))
    moved = moved_columns(first.header, grid.header)
    filled = _filled_columns(grid)
    has_text = bool(first.context) and set(first.context) <= set(moved)
    is_plain = not has_text and len(filled) == max(len(first.key), 1) + 1  # Each item, and one value.
    if not (is_plain or filters_waived):
        _require_filters(grid, first, moved, options)
    withdraw = [row_filter(grid, text) for text in options.drop]
    options = _with_stored_options(options, first, moved, grid)
    if is_plain:
        options = _with_plain_columns(options, first, moved, filled)
    elif first.by_id and not options.id and (first.key or not has_text):
        raise columns_question(grid, "the IDs of the first table are not here", ["--id", "COLUMN"])
    if not is_plain or first.ratings[0] in moved:
        _require_raters(grid, options)
    if options.columns or options.separate or is_plain:
        readings = resolve(grid, options, layout)
    else:
        readings = _moved_readings(stored, moved, grid, options, filled)
    # Without a header, a third column of gold is not the first table's "column 3".
    reverse = None if NONE in options.reverse or (is_plain and not moved) else first.reverse
    return {
        end: _with_reversed(reading._replace(withdraw=withdraw), reverse, grid)
        for end, reading in readings.items()
    }


def _filled_columns(grid: Grid) -> list[int]:
    return [c for c in grid.columns if not (grid.is_empty(c) or REMARK.fullmatch(grid.header[c]))]


def _with_reversed(reading: Reading, stored: Sequence[str] | None, grid: Grid) -> Reading:
    """Those raters too, as this table spells their names."""
    if stored is None:
        return reading
    names = set(map(grid.title, reading.ratings) if reading.rater is None else grid.cells[reading.rater])
    respelled = set(map(unpadded, set(stored) - names))
    alike = sorted(name for name in names if unpadded(name) in respelled)
    return reading._replace(reverse=_once([*stored, *alike, *(reading.reverse or ())]))


def _with_plain_columns(
    options: TableOptions, first: Reading, moved: Mapping[int, int], filled: Sequence[int]
) -> TableOptions:
    """Each item stands before its value, unless the header has the first table's names for it."""
    if first.by_id:
        return options._replace(id=options.id or [str(column + 1) for column in filled[:-1]])
    if options.columns or options.separate or not set(first.key) <= set(moved):
        return options
    words = [moved[column] for column in first.key]
    return options._replace(columns=[str(column + 1) for column in _once([*words, *filled])])


def _require_raters(grid: Grid, options: TableOptions) -> None:
    if not options.rater:
        found = Problem(grid.name, "the first table had a column of raters, and this has none of that name")
        raise Question([found], [ALL_GOLD], Form(["--rater", "COLUMN"]))


def _require_filters(grid: Grid, first: Reading, moved: Mapping[int, int], options: TableOptions) -> None:
    lost = [
        f"{first.header[c] or c + 1}={value}" for c, value in (*first.keep, *first.drop) if c not in moved
    ]
    stated = {row_filter(grid, text)[0] for text in (*options.keep, *options.drop)}
    if lost and stated <= set(moved.values()):  # A filter on a new column stands for the lost one.
        found = Problem(
            grid.name, f"the first table was filtered by {some(lost)}, and this has no such column"
        )
        raise Question(
            [found],
            [Choice("all of these rows count", ["--drop", NONE])],
            Form(["--drop", "COLUMN=VALUE"]),
        )


def _moved_readings(
    stored: Mapping[str, Reading],
    moved: Mapping[int, int],
    grid: Grid,
    options: TableOptions,
    filled: Sequence[int],
) -> dict[str, Reading]:
    """Those whose columns are here, in their new places."""
    stated, first, readings = from_options(grid, options), next(iter(stored.values())), {}
    for end, reading in stored.items():
        words = [] if first.by_id else reading.key
        if {*words, reading.gold} <= {*moved, None} and set(reading.ratings) & set(moved):
            anew = stated._replace(
                key=stated.key or [moved[column] for column in words],
                ratings=[moved[column] for column in reading.ratings if column in moved],
                gold=None if reading.gold is None else moved[reading.gold],
                stated_mean=None if reading.stated_mean is None else moved.get(reading.stated_mean),
                skip_untranslated=reading.skip_untranslated,
                layout=reading.layout,
            )
            readings[end] = completed(grid, anew, options.reverse)
    # A new column may be a further rater, or the context under another name.
    added = set(filled) - {*moved.values(), *stated.used}
    lacks_text = len(stated.context) < len(first.context)
    if not readings or any(lacks_text or len(grid.numbers(column)) for column in added):
        names = some([name or "(no name)" for name in first.header], 20)
        raise columns_question(
            grid, f"its columns differ from those of the first table: {names}", gold_form(first)
        )
    return readings


def moved_columns(first: Sequence[str], second: Sequence[str]) -> dict[int, int]:
    """Where each column of the first header stands in the second, whatever the case of its name."""
    before, now = ([name.casefold() for name in names] for names in (first, second))
    return {
        column: column if before == now else now.index(name)
        for column, name in enumerate(before)
        if before == now or (name and before.count(name) == now.count(name) == 1)
    }


def _with_stored_options(
    options: TableOptions, first: Reading, moved: Mapping[int, int], grid: Grid
) -> TableOptions:
    def filters(stored: Sequence[RowFilter]) -> list[str]:
        return [f"{moved[column] + 1}={value}" for column, value in stored if column in moved]

    def positions(*columns: int | None) -> list[str]:
        return [str(moved[column] + 1) for column in columns if column is not None and column in moved]

    has_ids = first.by_id and len(positions(*first.key)) == len(first.key)
    raters = [
        str(column + 1) for column in columns_named(grid.header, WHO_RATED) if column not in moved.values()
    ]
    return options._replace(
        missing=options.missing if NONE in options.missing else _once([*first.missing, *options.missing]),
        scale=options.scale or list(map(str, first.scale)),
        swapped=options.swapped or ([first.swapped] if first.swapped else []),
        keep=[*filters(first.keep), *options.keep],
        drop=[*filters(first.drop), *options.drop],
        rater=options.rater or positions(first.rater) or (raters or [NONE] if first.rater is None else []),
        id=options.id or (positions(*first.key) if has_ids else []),
        context=positions(*first.context),
    )


def next_reading(stored: Reading | None, old: Gold, table: Ratings, is_whole: bool) -> Reading | None:
    """The next table will be like a whole one. Whatever did not count in either must not count in that."""
    used = table.reading._replace(withdraw=None)
    if not is_whole:  # An item that was only withdrawn by its name is scored again when a table rates it.
        by_name = [(column, value) for column, value in table.reading.withdraw or () if column in used.key]
        used = used._replace(drop=[entry for entry in used.drop if entry not in by_name])
    replaces_stored = is_whole and len(table.raters) > 1
    if not stored:
        return used if replaces_stored else None
    if replaces_stored:
        # A filter whose column this table lacked is kept too, unless one on a new column took its place.
        known = moved_columns(used.header, stored.header)
        is_replaced = any(column not in known for column, _ in (*used.keep, *used.drop))
        return _with_filters(used, stored, adds_columns=not is_replaced)
    reading = _with_filters(stored, used._replace(keep=()), adds_columns=True)
    reading = reading._replace(scale=stored.scale or used.scale)
    if _has_every_rating(table.gold, old):  # Only then does `none` last.
        return reading._replace(missing=used.missing, reverse=used.reverse)
    reverse = _once([*(stored.reverse or ()), *used.reverse]) if used.reverse else stored.reverse
    return reading._replace(missing=_once([*stored.missing, *used.missing]), reverse=reverse)


def _has_every_rating(new: Gold, old: Gold) -> bool:
    if new.ratings is None or old.ratings is None:
        return False
    has_as_many = np.isfinite(new.ratings).sum() >= np.isfinite(old.ratings).sum()
    return bool(has_as_many and np.isin(old.places, new.places).all())


def _with_filters(base: Reading, other: Reading, adds_columns: bool) -> Reading:
    """Those of the other reading too. `adds_columns`: also those on columns that `base` lacks."""
    known = moved_columns(base.header, other.header).values()
    lacking = [other.header[column] for column, _ in (*other.keep, *other.drop) if column not in known]
    header = [*base.header, *_once(filter(None, lacking))] if adds_columns else list(base.header)
    moved = moved_columns(other.header, header)
    keep, drop = (
        _once([*map(tuple, ours), *((moved[column], value) for column, value in theirs if column in moved)])
        for ours, theirs in ((base.keep, other.keep), (base.drop, other.drop))
    )
    return base._replace(header=header, keep=keep, drop=drop)


def _once(entries: Iterable[Any]) -> list[Any]:
    return list(dict.fromkeys(entries))
