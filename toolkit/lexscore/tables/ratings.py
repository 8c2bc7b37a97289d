"""Items and their ratings, read exactly as a Reading says. Nothing is inferred here."""

from __future__ import annotations

import re
from typing import Dict, Iterator, NamedTuple, Sequence

import numpy as np

from lexscore.stats import row_means
from lexscore.tables.columns import is_mean
from lexscore.tables.grid import Grid
from lexscore.tables.reading import Reading, filtered, rating_values
from lexscore_scorer.items import Array, Item
from lexscore_scorer.problems import LexscoreError, Problem, abridged, plural, printable, quote, refuse, some
from lexscore_scorer.reading.numbers import decimal_mark_problems

LARGEST_RATING = 1e12  # Squares of larger ones lose the digits that agreement is computed from.
MAX_RATINGS = 20_000_000  # Items times raters.
Context = Dict[str, str]  # An item's text, by the name of its column.
_SUMMARY_ROW = re.compile(r"(total|sum|average|avg|mean)\W*", re.I)


class Ratings(NamedTuple):
    """One dataset as its table gives it."""

    items: list[Item]  # A repeated item stands once for each of its rows.
    ratings: Array  # Items by raters; NaN where a rating is missing.
    gold: Array
    raters: Sequence[str] = ()
    rows: Sequence[int] = ()  # Each item's first row, among those that the filters leave.
    row_count: int = 0
    groups: Sequence[str] = ()  # Each item's cell in the reading's `group` column.
    contexts: Sequence[Context] = ()
    reading: Reading = Reading([])
    notes: Sequence[str] = ()

    def only(self, kept: Array) -> Ratings:
        """The items that a mask marks."""
        places = np.flatnonzero(kept).tolist()
        return self._replace(
            items=[self.items[n] for n in places],
            ratings=self.ratings[places],
            gold=self.gold[places],
            rows=[self.rows[n] for n in places] if self.rows else (),
            groups=[self.groups[n] for n in places] if self.groups else (),
            contexts=[self.contexts[n] for n in places] if self.contexts else (),
        )


def plain_ratings(items: Sequence[Item], gold: Array, groups: Sequence[str] = ()) -> Ratings:
    """For gold without single ratings."""
    return Ratings(list(items), gold[:, None], gold, groups=groups)


def read_ratings(whole: Grid, reading: Reading) -> Ratings:
    table = filtered(whole, reading)
    has_item = _rows_with_an_item(table, reading)
    grid = table.only(has_item).with_labels_as_digits(reading.ratings)
    items: list[Item] = list(zip(*(grid.cells[column] for column in reading.key)))
    values = _checked_values(grid, reading.ratings, reading)
    _check_rows(grid, reading, items, values)

    raters, rows = list(map(grid.title, reading.ratings)), list(range(len(items)))
    if reading.swapped == "same" and reading.rater is not None:
        items = in_first_order(items)
    groups = _groups(grid, reading, items)
    if reading.rater is not None:
        rows, raters, values = _by_rater(grid, items, grid.cells[reading.rater], values[:, 0])
    values = np.where(np.isin(raters, reading.reverse or []), sum(reading.scale) - values, values)
    ratings = Ratings(
        items=[items[row] for row in rows],
        ratings=values,
        gold=row_means(values if reading.gold is None else _checked_values(grid, [reading.gold], reading)),
        raters=raters,
        rows=np.flatnonzero(has_item)[rows].tolist(),
        row_count=len(table.lines),
        groups=[groups[row] for row in rows] if groups else (),
        contexts=_contexts(grid, reading, rows),
        reading=reading,
    )
    notes, wordless = [], len(table.lines) - len(grid.lines)
    if len(table.lines) < len(whole.lines):
        notes.append(f"--keep and --drop leave {len(table.lines):,} of {plural(len(whole.lines), 'row')}")
    if wordless:
        notes.append(f"left out for want of words: {plural(wordless, 'row')}")
    notes = [*_what_was_read(grid, reading), *notes, *_remarks(grid, ratings, len(set(items)))]
    return ratings._replace(notes=[f"{grid.name}: {note}." for note in notes])


def in_first_order(items: Sequence[Item]) -> list[Item]:
    """Each pair as it first appears, whichever way round it stands later."""
    first: dict[Item, Item] = {}
    return [first.setdefault(tuple(sorted(item)), item) for item in items]


def _rows_with_an_item(grid: Grid, reading: Reading) -> Array:
    """Exports end in rows that hold a row number and nothing else."""

    def filled(columns: Sequence[int]) -> Array:
        return np.array([list(map(bool, grid.cells[column])) for column in columns], bool)

    if reading.skip_untranslated:
        return filled(reading.key).all(axis=0)
    has_words = filled(reading.key).any(axis=0)
    return has_words if has_words.all() else has_words | filled(reading.ratings).any(axis=0)


def _checked_values(grid: Grid, columns: Sequence[int], reading: Reading) -> Array:
    values = rating_values(grid, columns, reading)
    problems = [
        p for column, own in zip(columns, values.T) for p in _cell_problems(grid, column, own, reading)
    ]
    if any("," in "".join(grid.cells[column]) for column in columns):
        every_cell = [cell for column in columns for cell in grid.cells[column]]
        problems += decimal_mark_problems(grid.name, grid.lines * len(columns), every_cell)
    if problems:
        raise LexscoreError(*abridged(problems))
    return values


def _cell_problems(grid: Grid, column: int, values: Array, reading: Reading) -> Iterator[Problem]:
    cells, texts = grid.cells[column], set(grid.texts(column, reading.missing))
    for line, cell in zip(grid.lines, cells) if texts else ():
        if cell in texts:
            remedy = "If it means no rating, name it with --missing."
            yield Problem(grid.name, "expected a rating", line, quote(cell), remedy)
    low, high = reading.scale or (-LARGEST_RATING, LARGEST_RATING)
    known = np.nan_to_num(values, nan=low)
    for row in np.flatnonzero((known < low) | (known > high)).tolist():
        message, remedy = (
            f"outside the scale of {low:g} to {high:g}",
            "Correct it, or name it with --missing.",
        )
        yield Problem(grid.name, message, grid.lines[row], quote(cells[row]), remedy)


def _check_rows(grid: Grid, reading: Reading, items: list[Item], values: Array) -> None:
    if not items:
        refuse(grid.name, "expected rows of words and ratings")
    problems = abridged(_row_problems(grid, items, values, may_be_unrated=reading.rater is not None))
    problems += abridged(_id_problems(grid, items, reading)) if reading.by_id else []
    if problems:
        raise LexscoreError(*problems)


def _row_problems(grid: Grid, items: list[Item], values: Array, may_be_unrated: bool) -> Iterator[Problem]:
    for line, item, unrated in zip(grid.lines, items, np.isnan(values).all(axis=1)):
        if not all(word and printable(word) == word for word in item):
            yield Problem(grid.name, "a word is missing or holds a hidden character", line, quote(*item))
        elif unrated and not may_be_unrated:
            yield Problem(grid.name, "which has no rating", line, quote(*item), "Rate it or remove the row.")
    # A word may be `total` or `average`, so the numbers must agree too.
    if _SUMMARY_ROW.fullmatch(items[-1][0]):
        summaries = (np.nansum(values[:-1], axis=0), row_means(values[:-1].T))
        if any(np.allclose(values[-1], summary, atol=0.05) for summary in summaries):
            found = quote(items[-1][0])
            yield Problem(grid.name, "which sums up the rows above", grid.lines[-1], found, "Remove it.")


def _id_problems(grid: Grid, items: list[Item], reading: Reading) -> Iterator[Problem]:
    seen = set()
    for line, item in zip(grid.lines, items):
        if item in seen and reading.rater is None:
            yield Problem(grid.name, "an ID that is repeated", line, quote(*item), "Give each item its own.")
        elif re.search('[,;"]', item[0]):
            yield Problem(grid.name, "an ID that answers would have to quote", line, quote(*item))
        seen.add(item)


def _contexts(grid: Grid, reading: Reading, rows: Sequence[int]) -> list[Context]:
    if not reading.context:
        return []
    written, names = grid.as_written(), list(map(grid.title, reading.context))
    if len({"id", *names}) <= len(names):
        refuse(grid.name, "each column of the context needs a name of its own, other than id")
    filled = ([*written[grid.lines[row]], *[""] * len(grid.header)] for row in rows)
    return [{name: cells[column] for name, column in zip(names, reading.context)} for cells in filled]


def _groups(grid: Grid, reading: Reading, items: Sequence[Item]) -> Sequence[str]:
    """The group on each row."""
    if reading.group is None:
        return ()
    groups, title = grid.cells[reading.group], grid.title(reading.group)
    group_of: dict[Item, str] = {}
    for line, item, group in zip(grid.lines, items, groups):
        if not group:
            refuse(grid.name, f"this row has no {title}", "Give every item a group.", line)
        if reading.rater is not None and group_of.setdefault(item, group) != group:
            refuse(grid.name, f"which has another {title} on an earlier row", "", line, quote(*item))
    return groups


def _by_rater(
    grid: Grid, items: list[Item], names: Sequence[str], values: Array
) -> tuple[list[int], list[str], Array]:
    """Each rated item's first row, the raters, and items by raters. A rater's repeats are averaged."""
    if not all(names):
        refuse(grid.name, "this row names no rater", line=grid.lines[list(names).index("")])
    rated = np.flatnonzero(np.isfinite(values)).tolist()
    first_rows: dict[Item, int] = {}
    raters: dict[str, int] = {}
    first = [first_rows.setdefault(items[row], row) for row in rated]
    rater_of = [raters.setdefault(names[row], len(raters)) for row in rated]
    size = len(first_rows) * len(raters)
    if not 0 < size <= MAX_RATINGS:
        refuse(grid.name, f"expected ratings, and at most {MAX_RATINGS:,} items times raters")
    rows, item_of = np.unique(first, return_inverse=True)
    cells = item_of * len(raters) + rater_of
    sums, counts = np.bincount(cells, values[rated], size), np.bincount(cells, minlength=size)
    return rows.tolist(), list(raters), (sums / np.where(counts, counts, np.nan)).reshape(len(rows), -1)


def _what_was_read(grid: Grid, reading: Reading) -> list[str]:
    roles = {
        "IDs from" if reading.by_id else "words from": reading.key,
        "context from": reading.context,
        "ratings from": reading.ratings,
        "gold from": [] if reading.gold is None else [reading.gold],
        "groups from": [] if reading.group is None else [reading.group],
    }
    used = {reading.rater, *(column for columns in roles.values() for column in columns)}
    used.update(column for column, _ in (*reading.keep, *reading.drop))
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
    if distinct < len(ratings.items):
        yield f"{plural(len(ratings.items) - distinct, 'repeated row')}; every row counts"
    if reading.stated_mean is not None:
        title, agrees = grid.title(reading.stated_mean), is_mean(grid, reading.stated_mean, ratings.gold)
        wrong = some([" ".join(item) for item, is_right in zip(ratings.items, agrees) if not is_right])
        yield (
            f"for {wrong}, {title} is not the mean of the ratings"
            if wrong
            else f"{title} agrees with their mean"
        )
