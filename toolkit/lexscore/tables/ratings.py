"""Items and their ratings, read exactly as a Reading says. Nothing is inferred here."""

from __future__ import annotations

import hashlib
import itertools
import re
from dataclasses import replace
from typing import Iterator, NamedTuple, Sequence

import numpy as np

from lexscore.plumbing.questions import Choice, Question
from lexscore.stats import row_means
from lexscore.tables.columns import is_mean
from lexscore.tables.grid import MISSING, Grid, dialect_question, spans
from lexscore.tables.reading import (
    MAX_RATINGS,
    Reading,
    filtered,
    matching,
    rating_values,
    with_ratings_as_numbers,
)
from lexscore.tables.workbook import DATE, ERROR, MERGED, address
from lexscore_scorer.items import Array, Gold, Item, Items
from lexscore_scorer.problems import LexscoreError, Problem, abridged, plural, printable, quote, refuse, some
from lexscore_scorer.reading.numbers import decimal_mark_problems, numbers

CELLS_SHOWN = 10
LARGEST_RATING = 1e12  # Squares of larger ones lose the digits that agreement is computed from.
_SUMMARY_ROW = re.compile(r"((grand )?total|sum|all|average|avg|mean)\W*", re.I)

_SUMMARY_ROWS = 5  # Others, such as the deviation, may follow the mean.


class Ratings(NamedTuple):
    """One dataset as its table gives it. A repeated item stands once for each of its rows."""

    items: Items
    gold: Gold  # Its places are rows of the table, and its groups are names.
    raters: Sequence[str] = ()  # Empty if they have no names.
    row_count: int = 0
    gaps: tuple[int, ...] = ()  # The places of rows that follow an empty one.
    reading: Reading = Reading([])
    notes: Sequence[str] = ()
    # In a correction, each row that a filter left out: its item, any rater, and whether it is withdrawn.
    dropped: Sequence[tuple[Item, str | None, bool]] = ()
    unrated: Sequence[tuple[Item, str]] = ()  # And each cell with a code of --missing: its item and rater.

    def take(self, chosen: Array) -> Ratings:
        return self._replace(items=self.items.take(chosen), gold=self.gold.take(chosen))

    def with_groups(self, names: Sequence[str] | None) -> Ratings:
        return self._replace(
            gold=replace(self.gold, groups=None if names is None else np.array(names, object))
        )

    @property
    def groups(self) -> list[str]:
        return [] if self.gold.groups is None else self.gold.groups.tolist()


def plain_ratings(words: Sequence[Item], values: Array) -> Ratings:
    """For gold without single ratings."""
    return Ratings(Items.of_words(words), Gold(values, np.arange(len(values))))


def read_ratings(whole: Grid, reading: Reading) -> Ratings:
    table = filtered(whole, reading)
    grid, columns = with_ratings_as_numbers(table.only(_rows_with_an_item(table, reading)), reading)
    _ask_where_rivals_differ(whole, reading)
    _refuse_flawed_cells(grid, reading)
    items = _items(grid, reading)
    values = _checked_values(grid, columns, reading)
    if table.lines or reading.withdraw is None:  # A correction may do nothing but withdraw.
        _check_rows(grid, reading, items.ids, values)
    raters, rows = [] if reading.in_lists else list(map(grid.title, columns)), np.arange(len(items))
    if reading.swapped == "same" and reading.rater is not None:
        items = items.take(first_in_either_order(items.ids))
    groups, listed = _groups(grid, reading, items.ids), len(set(items.ids))
    if reading.rater is not None:
        rows, raters, values = _by_rater(grid, items.ids, grid.cells[reading.rater], values[:, 0])
    if reading.reverse:
        values = np.where(np.isin(raters, reading.reverse), sum(reading.scale) - values, values)
    means = row_means(values if reading.gold is None else _checked_values(grid, [reading.gold], reading))
    has_single = reading.rater is not None or len(columns) > 1
    gold = Gold(
        means, grid.places[rows], None if groups is None else groups[rows], values if has_single else None
    )
    ratings = Ratings(items.take(rows), gold, raters, len(whole.lines), _gaps(whole), reading)
    notes, wordless = [*whole.notes], len(table.lines) - len(grid.lines)
    if len(table.lines) < len(whole.lines):
        notes.append(f"--keep and --drop leave {len(table.lines):,} of {plural(len(whole.lines), 'row')}")
    if wordless:
        notes.append(f"left out for want of words: {plural(wordless, 'row')}")
    notes = [*_what_was_read(table, reading), *notes, *_remarks(grid, ratings, listed)]
    ratings = ratings._replace(notes=[f"{grid.name}: {note}." for note in notes])
    if reading.withdraw is None:
        return ratings
    unrated = _coded_as_missing(grid, reading, items, columns)
    return ratings._replace(dropped=_dropped_rows(whole, table, reading), unrated=unrated)


def _dropped_rows(whole: Grid, table: Grid, reading: Reading) -> list[tuple[Item, str | None, bool]]:
    rest = whole.only(~np.isin(whole.places, table.places))
    is_meant = ~np.isin(rest.places, filtered(rest, Reading([], drop=reading.withdraw or ())).places)
    who = itertools.repeat(None) if reading.rater is None else rest.cells[reading.rater]
    return list(zip(_items(rest, reading), who, is_meant))


def _coded_as_missing(
    grid: Grid, reading: Reading, items: Items, columns: Sequence[int]
) -> list[tuple[Item, str]]:
    found = []
    for column, code in itertools.product(columns, reading.missing):
        is_coded = matching(grid, (column, code)) | (grid.values[column] == numbers([code]))
        for row in np.flatnonzero(is_coded).tolist():
            rater = grid.title(column) if reading.rater is None else grid.cells[reading.rater][row]
            found.append((items[row], rater))
    return found


def _items(grid: Grid, reading: Reading) -> Items:
    ids: list[Item] = list(zip(*(grid.cells[column] for column in reading.key)))
    if not reading.by_id:
        return Items.of_words(ids)
    names = list(map(grid.title, reading.context))
    if len({*id_names(reading), *names}) < len(id_names(reading)) + len(names):
        refuse(grid.name, "each column of the context needs a name of its own, other than that of the ID")
    if (
        not reading.key
    ):  # The same text gets the same ID in a corrected table. A letter keeps it from being a number.
        texts = zip(*(grid.cells[column] for column in reading.context))
        ids = [
            ("i" + hashlib.sha256("\0".join(text).encode(errors="replace")).hexdigest()[:15],)
            for text in texts
        ]
    return Items(ids, dict(zip(names, grid.as_written(reading.context))))


def id_names(reading: Reading) -> list[str]:
    """What participants' files call the IDs."""
    if len(reading.key) < 2:
        return ["id"]
    return [reading.header[column] or f"id{number}" for number, column in enumerate(reading.key, 1)]


def _gaps(grid: Grid) -> tuple[int, ...]:
    if not grid.sheet.dialect.separator:  # A workbook has no rows for its empty lines.
        return tuple(np.flatnonzero(np.diff(grid.lines) > 1).tolist())
    empty = [line for line, cells in grid.sheet.rows if not cells]
    return tuple(sorted(set((np.searchsorted(grid.lines, empty) - 1).tolist()) - {-1}))


def _ask_where_rivals_differ(whole: Grid, reading: Reading) -> None:
    for rival in whole.sheet.rivals.values():
        for ours, theirs in zip(whole.as_written(reading.used), whole.as_written(reading.used, rival)):
            for line, cell, other in zip(whole.lines, ours, theirs):
                if cell != other:
                    raise dialect_question(
                        whole.name, [whole.sheet.dialect, *whole.sheet.rivals], line, quote(other)
                    )


def _refuse_flawed_cells(grid: Grid, reading: Reading) -> None:
    """Of a workbook, in the rows and columns that are read."""
    row_of, problems = {line: row for row, line in enumerate(grid.lines)}, []
    filters = {column for column, _ in (*reading.keep, *reading.drop)}
    numeric, used = {*reading.ratings, reading.gold}, set(reading.used)
    for (line, column), flaw in sorted(grid.flaws.items()):
        if line in row_of and column in used:
            cell = grid.cells[column][row_of[line]]
            is_missing = (
                flaw == ERROR and column in numeric and (MISSING.fullmatch(cell) or cell in reading.missing)
            )
            if not (is_missing or (flaw == DATE and (column in filters or column == reading.rater))):
                remedy = (
                    "Unmerge it." if flaw == MERGED else "Format the column as text, and type the cell again."
                )
                problems.append(
                    Problem(grid.name, f"the cell {address(line, column)} is {flaw}", line, remedy=remedy)
                )
    if problems:
        more = [f"There are {len(problems):,} such cells."] if len(problems) > CELLS_SHOWN else []
        raise LexscoreError(*problems[:CELLS_SHOWN], *more)


def first_in_either_order(items: Sequence[Item]) -> Array:
    """For each pair, the row where it first appears, whichever way round."""
    first: dict[Item, int] = {}
    return np.array([first.setdefault(tuple(sorted(item)), row) for row, item in enumerate(items)], int)


def _rows_with_an_item(grid: Grid, reading: Reading) -> Array:
    """Exports end in rows that hold a row number and nothing else."""

    def filled(columns: Sequence[int]) -> Array:
        return np.array([list(map(bool, grid.cells[column])) for column in columns], bool)

    if reading.skip_untranslated:
        return filled(reading.key).all(axis=0)
    has_words = filled(reading.key or reading.context).any(axis=0)
    return has_words if has_words.all() else has_words | filled(reading.ratings).any(axis=0)


def _checked_values(grid: Grid, columns: Sequence[int], reading: Reading) -> Array:
    values = rating_values(grid, columns, reading)
    problems = [
        p for column, cells in zip(columns, values.T) for p in _cell_problems(grid, column, cells, reading)
    ]
    if any("," in "".join(grid.cells[column]) for column in columns):
        every_cell = [cell for column in columns for cell in grid.cells[column]]
        problems += decimal_mark_problems(grid.name, grid.lines * len(columns), every_cell)
    if problems:
        raise LexscoreError(*abridged(problems))
    return values


def _cell_problems(grid: Grid, column: int, values: Array, reading: Reading) -> Iterator[Problem]:
    cells, texts = grid.cells[column], set(grid.texts(column, reading.missing))
    for line, cell in zip(grid.lines, cells):
        if cell in texts:
            remedy = "A cell holds one number. If this one means no rating, name it with --missing."
            yield Problem(grid.name, "expected a rating", line, quote(cell), remedy)
    low, high = reading.scale or (-LARGEST_RATING, LARGEST_RATING)
    known = np.nan_to_num(values, nan=low)
    for row in np.flatnonzero((known < low) | (known > high)).tolist():
        message, remedy = (
            f"outside the scale of {low:g} to {high:g}",
            "Correct it, or name it with --missing.",
        )
        yield Problem(grid.name, message, grid.lines[row], quote(cells[row]), remedy)


def _check_rows(grid: Grid, reading: Reading, items: Sequence[Item], values: Array) -> None:
    if not items or (reading.rater is not None and np.isnan(values).all()):
        refuse(grid.name, "expected rows of words and ratings")
    problems = abridged(_row_problems(grid, reading, items, values))
    if problems:
        raise LexscoreError(*problems)
    unrated = np.isnan(values).all(axis=1)
    if unrated.any() and reading.rater is None:
        found = abridged(
            Problem(grid.name, "which has no rating", grid.lines[row], quote(*items[row]))
            for row in np.flatnonzero(unrated).tolist()
        )
        filters = _filters_for(grid, reading, unrated)
        if not filters:
            raise LexscoreError(*found, "Rate them, or remove their rows.")
        raise Question(found, [Choice("those rows are to be left out", filters)])


def _filters_for(grid: Grid, reading: Reading, rows: Array) -> list[str]:
    """Options that drop exactly these rows, by a few values of the first column that can."""
    for column in [*reading.ratings, *reading.key, *range(len(reading.header))]:
        values = list(dict.fromkeys(itertools.compress(grid.cells[column], rows)))
        if (
            len(values) <= CELLS_SHOWN
            and (np.any([matching(grid, (column, v)) for v in values], axis=0) == rows).all()
        ):
            filters = [word for value in values for word in ("--drop", f"{grid.option_name(column)}={value}")]
            if (
                column in reading.key and not reading.by_id
            ):  # A filter's column is no longer taken for the words.
                return [*filters, "--columns", *spans(reading.key), *spans(reading.ratings)]
            return filters
    return []


def _row_problems(grid: Grid, reading: Reading, items: Sequence[Item], values: Array) -> Iterator[Problem]:
    for line, item in zip(grid.lines, items):
        if not all(word and printable(word) == word for word in item):
            remedy = (
                "For sentences, new takes --context and compare --texts." if "\n" in "".join(item) else ""
            )
            yield Problem(
                grid.name, "a word is missing or holds a hidden character", line, quote(*item), remedy
            )
    # A word may be `total` or `average`, so the numbers must agree too.
    for row in range(len(items))[-_SUMMARY_ROWS:]:
        if _SUMMARY_ROW.fullmatch(items[row][0]):
            summaries = (np.nansum(values[:row], axis=0), row_means(values[:row].T))
            if any(np.allclose(values[row], summary, atol=0.05) for summary in summaries):
                found, remedy = quote(items[row][0]), "Remove it. If it is an item, move it up."
                yield Problem(grid.name, "which sums up the rows above", grid.lines[row], found, remedy)
    if reading.by_id and reading.key:
        first_rows: dict[Item, int] = {}
        for row, item in enumerate(items):
            first = first_rows.setdefault(item, row)
            if first != row and reading.rater is None:
                yield Problem(
                    grid.name,
                    "an ID that is repeated",
                    grid.lines[row],
                    quote(*item),
                    "Give each item its own.",
                )
            elif first != row and any(
                grid.cells[column][row] != grid.cells[column][first] for column in reading.context
            ):
                yield Problem(
                    grid.name, "an ID that has other text on an earlier row", grid.lines[row], quote(*item)
                )


def _groups(grid: Grid, reading: Reading, items: Sequence[Item]) -> Array | None:
    """The group on each row."""
    if reading.group is None:
        return None
    groups, title = grid.cells[reading.group], grid.title(reading.group)
    group_of: dict[Item, str] = {}
    for line, item, group in zip(grid.lines, items, groups):
        if not group:
            refuse(grid.name, f"this row has no {title}", "Give every item a group.", line)
        if reading.rater is not None and group_of.setdefault(item, group) != group:
            refuse(grid.name, f"which has another {title} on an earlier row", "", line, quote(*item))
    return np.array(groups, object)


def _by_rater(
    grid: Grid, items: Sequence[Item], names: Sequence[str], values: Array
) -> tuple[Array, list[str], Array]:
    """Each rated item's first row, the raters, and items by raters. A rater's repeats are averaged."""
    if not all(names):
        refuse(grid.name, "this row names no rater", line=grid.lines[list(names).index("")])
    rated = np.flatnonzero(np.isfinite(values)).tolist()
    first_rows: dict[Item, int] = {}
    raters: dict[str, int] = {}
    first = [first_rows.setdefault(items[row], row) for row in rated]
    rater_of = [raters.setdefault(names[row], len(raters)) for row in rated]
    size = len(first_rows) * len(raters)
    if size > MAX_RATINGS:
        refuse(grid.name, f"over the limit of {MAX_RATINGS:,} items times raters")
    rows, item_of = np.unique(np.array(first, int), return_inverse=True)
    cells = item_of * len(raters) + np.array(rater_of, int)
    sums, counts = np.bincount(cells, values[rated], size), np.bincount(cells, minlength=size)
    return rows, list(raters), (sums / np.where(counts, counts, np.nan)).reshape(len(rows), len(raters))


def _what_was_read(grid: Grid, reading: Reading) -> list[str]:
    roles = {
        "IDs from" if reading.by_id else "words from": reading.key,
        "context from": reading.context,
        "ratings from": reading.ratings,
        "gold from": [] if reading.gold is None else [reading.gold],
        "groups from": [] if reading.group is None else [reading.group],
    }
    used = set(reading.used)
    if not reading.layout:
        roles["not used:"] = [c for c in grid.columns if c not in used and not grid.is_empty(c)]
    told = "; ".join(f"{role} {grid.titles(columns)}" for role, columns in roles.items() if columns)
    return [f"known by its header as {reading.layout}", told] if reading.layout else [told]


def _remarks(grid: Grid, ratings: Ratings, listed: int) -> Iterator[str]:
    reading, distinct = ratings.reading, len(set(ratings.items))
    if reading.rater is not None:
        yield f"{plural(len(ratings.raters), 'rater')} from {grid.title(reading.rater)}"
    if distinct < listed:
        yield f"left out for want of any rating: {plural(listed - distinct, 'item')}"
    blank = [quote(*item) for item, text in zip(ratings.items, ratings.items.texts()) if not any(text)]
    if blank:
        yield f"participants would get no text for {some(blank)}"
    if distinct < len(ratings.items):
        yield f"{plural(len(ratings.items) - distinct, 'repeated row')}; every row counts"
    if reading.stated_mean is not None:
        title, agrees = (
            grid.title(reading.stated_mean),
            is_mean(grid, reading.stated_mean, ratings.gold.values),
        )
        wrong = some([" ".join(item) for item, is_right in zip(ratings.items, agrees) if not is_right])
        yield (
            f"for {wrong}, {title} is not the mean of the ratings"
            if wrong
            else f"{title} agrees with their mean"
        )
