"""The gold after corrections. Whatever might be a mistake rather than a correction is a question.

Here a Gold has an entry for every line of its list, with NaN where nothing is scored.
"""

from __future__ import annotations

from dataclasses import replace
from typing import Any, Iterator, Sequence

import numpy as np

from lexscore.competition.cross_lingual import cross
from lexscore.competition.revise.corrections import rater_named
from lexscore.plumbing.questions import Choice, Form, Question
from lexscore.stats import row_means
from lexscore.tables.ratings import Ratings
from lexscore_scorer.items import Array, Gold, Items
from lexscore_scorer.problems import plural, quote, refuse, some

USUAL_CHANGES = 0.1  # A table that changes a larger share of the values was probably read in another way.
CHANGES_SHOWN = 20


def on_every_line(gold: Gold, lines: int) -> Gold:
    values, ratings = np.full(lines, np.nan), None
    values[gold.places] = gold.values
    if gold.ratings is not None:
        ratings = np.full((lines, gold.ratings.shape[1]), np.nan)
        ratings[gold.places] = gold.ratings
    return Gold(values, np.arange(lines), ratings=ratings)


def corrected(
    code: str, items: Items, old: Gold, raters: Sequence[str], table: Ratings, absent: str | None
) -> tuple[Gold, Sequence[str]]:
    """Also the names of its raters. `absent` says what becomes of whatever the table lacks."""
    new = on_every_line(table.gold, len(items))
    is_given = np.isfinite(new.values)
    is_lacking = np.isfinite(old.values) & ~is_given
    _ask_what_is_absent(code, items, old, is_lacking, "", absent)
    if absent == "keep" and table.reading.rater is None:
        is_withdrawn = _filtered_out(code, items, table, [], is_lacking[:, None])[:, 0]
        old = on_every_line(old.take(~is_withdrawn), len(items))
    has_raters = table.raters or table.reading.rater is not None
    if new.ratings is not None and has_raters and table.reading.gold is None:
        return _with_single_ratings(code, items, old, raters, new, table, absent)
    values = np.where(is_given | (absent != "keep"), new.values, old.values)
    # An item keeps its single ratings for as long as they give its gold.
    tables = [np.empty((len(items), 0)) if gold.ratings is None else gold.ratings for gold in (old, new)]
    before, given = (_widened(ratings, max(ratings.shape[1] for ratings in tables)) for ratings in tables)
    keeps = (values == old.values) & (~is_given | (new.ratings is None))
    ratings = np.where(keeps[:, None], before, given)
    gold = replace(old, values=values, ratings=ratings if ratings.size else None)
    return gold, raters if new.ratings is None else table.raters


def _with_single_ratings(
    code: str, items: Items, old: Gold, raters: Sequence[str], new: Gold, table: Ratings, absent: str | None
) -> tuple[Gold, Sequence[str]]:
    """Each rating replaces its rater's, and the mean is taken anew."""
    is_known = bool(raters) and old.ratings is not None
    names = list(raters) if is_known else []
    names += [name for name in table.raters if rater_named(name, names) is None]
    columns = [rater_named(name, names) for name in table.raters]
    if len(set(columns)) < len(columns):
        refuse(code, "two raters' names differ only in case or zeros", "Spell each rater's name in one way.")
    after = np.full((len(items), len(names)), np.nan)
    after[:, np.array(columns, int)] = new.ratings
    before = _widened(np.asarray(old.ratings), len(names)) if is_known else np.full_like(after, np.nan)
    is_lacking = np.isfinite(before) & np.isnan(after)
    _ask_what_is_absent(code, items, old, is_lacking.any(axis=1), "some ratings of ", absent)
    if absent != "keep":
        return replace(new, values=row_means(after), ratings=after), names
    is_given, is_wide = np.isfinite(new.values), table.reading.rater is None
    is_complete = np.isfinite(after).all(axis=1) & (len(names) > 1 and (is_known or is_wide))
    if old.ratings is not None:
        is_complete &= np.isfinite(old.ratings).sum(axis=1) <= len(names)
    unknown = [quote(*item) for item in items.take(is_given & np.isnan(before).all(axis=1) & ~is_complete)]
    if unknown:
        message = f"the other raters' ratings of {some(unknown, 3)} are not stored by name"
        refuse(code, message, "Give the whole table without --absent keep, or each item's new gold.")
    # Among corrections, such a code may withdraw a rating, or say that it needs no correction.
    coded = [entry for entry, _, _ in _lacking_among(table.unrated, items, table, names, is_lacking)]
    if coded:
        item, rater = coded[0]
        remedy = "To keep it, leave it out. To withdraw it, give the whole table with --absent withdraw."
        refuse(code, f"a code of --missing stands for {quote(rater)}'s rating of {quote(*item)}", remedy)
    is_withdrawn = _filtered_out(code, items, table, names, is_lacking & (not is_wide))
    after = np.where(is_lacking & ~is_withdrawn, before, after)
    values = np.where(is_given | is_withdrawn.any(axis=1), row_means(after), old.values)
    return replace(new, values=values, ratings=after), names


def _filtered_out(code: str, items: Items, table: Ratings, raters: Sequence[str], is_lacking: Array) -> Array:
    """Lines by raters: those of the lacking ratings that the table has, on rows that a filter left out.

    Such a row may withdraw a rating, or belong to another language or task. Only this command's --drop tells.
    """
    is_withdrawn, unclear = np.zeros_like(is_lacking), []
    for (_, _, is_meant), line, column in _lacking_among(table.dropped, items, table, raters, is_lacking):
        is_withdrawn[line, column] |= is_meant
        unclear.append((line, column))
    named = [quote(*items[line]) for line, column in unclear if not is_withdrawn[line, column]]
    if named:
        found = f"{code}: a filter leaves out rows for {some(named, 3)}, whose ratings count so far."
        explanation = ["That withdraws them. If the rows belong to another table, take them out of the file."]
        raise Question([found], form=Form(["--drop", "COLUMN=VALUE"], explanation))
    return is_withdrawn


def _lacking_among(
    entries: Sequence[Any], items: Items, table: Ratings, raters: Sequence[str], is_lacking: Array
) -> Iterator[tuple[Any, int, int]]:
    """Each entry starts with an item and its rater. Gives those that are lacking, with line and column."""
    line_of = {item: line for line, item in enumerate(items)} if entries else {}
    for entry in entries:
        item, rater = entry[:2]
        line = line_of.get(item, line_of.get(item[::-1]) if table.reading.swapped == "same" else None)
        column = 0 if rater is None else rater_named(rater, raters)
        if line is not None and column is not None and is_lacking[line, column]:
            yield entry, line, column


def _widened(ratings: Array, width: int) -> Array:
    return np.hstack([ratings, np.full((len(ratings), width - ratings.shape[1]), np.nan)])


def _ask_what_is_absent(
    code: str, items: Items, old: Gold, is_lacking: Array, what: str, absent: str | None
) -> None:
    if is_lacking.any() and not absent:
        lacking, total = [quote(*item) for item in items.take(is_lacking)], np.isfinite(old.values).sum()
        found = (
            f"{code}: the table lacks {what}{len(lacking):,} of the {total:,} items with gold: "
            f"{some(lacking, 3)}."
        )
        keep = Choice("it holds only the corrections", ["--absent", "keep"])
        raise Question([found], [keep, Choice("those are withdrawn", ["--absent", "withdraw"])])


def ask_about_changes(code: str, old: Gold, new: Gold, table: Ratings, changes: int) -> None:
    before, given = old.values[np.isfinite(old.values)], new.values[np.isfinite(new.values)]
    changed = int((np.isfinite(old.values + new.values) & (old.values != new.values)).sum())
    if changed > max(USUAL_CHANGES * len(before), changes):
        found = f"{code}: the table changes {changed:,} of the {len(before):,} values. Check how it was read:"
        raise Question([found, *table.notes], [Choice("that is meant", ["--changes", changed])])
    if table.gold.ratings is not None and old.ratings is not None:  # A mean would hide a mistyped rating.
        before, given = (
            ratings[np.isfinite(ratings)] for ratings in (np.append(old.ratings, before), table.gold.ratings)
        )
    far = given[np.abs(given - given.clip(before.min(), before.max())) > np.ptp(before)]
    if len(far) and not table.reading.scale:
        found = (
            f"{code}: {far[0]:g} lies far outside the gold, "
            f"which runs from {before.min():g} to {before.max():g}."
        )
        ends = [f"{end:g}" for end in (min(far.min(), before.min()), max(far.max(), before.max()))]
        raise Question([found], [Choice("it is a rating", ["--scale", *ends])])


def derived(
    items: Items, once_scored: Array, first: Ratings, second: Ratings, scale: Sequence[float]
) -> tuple[Gold, int]:
    """Cross-lingual gold follows its languages as far as its list allows. Also how many pairs that lacks."""
    crossed = cross(first, second, scale).ratings
    value_of, values = dict(zip(crossed.items, crossed.gold.values)), np.full(len(items), np.nan)
    for place in once_scored.tolist():
        values[place] = value_of.pop(items[place], np.nan)
    return Gold(values, np.arange(len(items))), len(value_of)


def differences(code: str, items: Items, before: Array, after: Array) -> Iterator[str]:
    kinds = {
        "changed": np.isfinite(before + after) & (before != after),
        "withdrawn": np.isfinite(before) & np.isnan(after),
        "scored again": np.isnan(before) & np.isfinite(after),
    }
    for kind, is_so in kinds.items():
        lines = np.flatnonzero(is_so).tolist()
        if lines:
            yield (
                f"{code}: {plural(len(lines), 'item')} {kind}: "
                f"{some([quote(*items[line]) for line in lines])}."
            )
        for line in lines[:CHANGES_SHOWN]:
            values = ("none" if np.isnan(value) else f"{value:.10g}" for value in (before[line], after[line]))
            yield "  {}: from {} to {}".format(quote(*items[line]), *values)
