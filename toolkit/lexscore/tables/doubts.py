"""Ratings that look unlike what was stated. Each doubt is a question, and none changes a number."""

from __future__ import annotations

import re

import numpy as np

from lexscore.plumbing.questions import Choice, Question
from lexscore.stats.agreement import against_the_rest
from lexscore.tables.grid import Grid, spans
from lexscore.tables.ratings import Ratings, first_in_either_order
from lexscore.tables.reading import Reading, rating_values, with_ratings_as_numbers
from lexscore_scorer.items import Array
from lexscore_scorer.problems import Problem, quote

_ENOUGH_RATINGS, _ENOUGH_LEVELS = 9, 3  # With fewer, any value stands apart.
# A careless rater correlates near 0 with the others, and one who reversed the scale below this.
_OPPOSED = -0.3
_RATERS_SHOWN = 10
_MOST_STATUSES = 10


def raise_doubts(grid: Grid, ratings: Ratings) -> None:
    """About whatever the user has not stated. `grid` has the rows that the filters leave."""
    reading = ratings.reading
    _ask_about_rejected_work(grid, reading)
    if not reading.scale:
        _ask_about_codes(grid, ratings)
    if reading.rater is not None and not reading.swapped:
        _ask_about_order(grid, ratings)
    if reading.reverse is None and len(ratings.raters) > 1:
        _ask_about_opposed_raters(grid, ratings)


def _ask_about_rejected_work(grid: Grid, reading: Reading) -> None:
    """Crowdsourcing platforms export it with the rest, and mark it in a column of few values."""
    explained = {*reading.key, *reading.context, *(column for column, _ in reading.keep)}
    for column in grid.columns:
        statuses = set(grid.cells[column])
        if column in explained or len(statuses) > _MOST_STATUSES:
            continue
        # MTurk has a column `Reject`, where any text rejects the work.
        mark = "." if grid.header[column].casefold() == "reject" else r"(?i)rejected\b"
        rejected = sorted(status for status in statuses if re.match(mark, status))
        if rejected:
            name, line = grid.option_name(column), grid.lines[list(grid.cells[column]).index(rejected[0])]
            drop = [word for status in rejected for word in ("--drop", f"{name}={status}")]
            keep = [word for status in sorted(statuses) for word in ("--keep", f"{name}={status}")]
            found = Problem(grid.name, f"in the column {grid.title(column)}", line, quote(rejected[0]))
            raise Question(
                [found], [Choice("those rows are to be left out", drop), Choice("they count", keep)]
            )


def _ask_about_codes(grid: Grid, ratings: Ratings) -> None:
    """One or two numbers that stand apart from all others may be codes for a missing rating."""
    reading = ratings.reading
    values = rating_values(*with_ratings_as_numbers(grid, reading), reading)
    known = values[np.isfinite(values)]
    levels = np.unique(known)
    ends = [(levels[:n], levels[n:]) for n in (2, 1)] + [(levels[-n:], levels[:-n]) for n in (2, 1)]
    are_raw = reading.in_lists or len(ratings.raters) > 1
    for odd, rest in ends:
        if (
            len(known) >= _ENOUGH_RATINGS
            and len(rest) >= _ENOUGH_LEVELS
            and _stands_apart(odd, rest, are_raw)
        ):
            codes = [f"{code:g}" for code in odd]
            line = grid.lines[np.flatnonzero(np.isin(values, odd).any(axis=1))[0]]
            message = f"apart from the other ratings, which run from {rest[0]:g} to {rest[-1]:g}"
            choices = [
                Choice("that means no rating", ["--missing", *reading.missing, *codes]),
                Choice("it is a rating", ["--scale", f"{levels[0]:g}", f"{levels[-1]:g}"]),
            ]
            raise Question([Problem(grid.name, message, line, " and ".join(codes))], choices)


def _stands_apart(odd: Array, rest: Array, are_raw: bool) -> bool:
    """As 99 does from a slider, 6 from the steps 0 to 4, or -1 from any scale that starts at 0."""
    gap = np.abs(odd[:, None] - rest).min()
    if gap > np.ptp(rest):
        return True
    skips_a_step = gap > 1 and are_raw and (np.diff(rest) == 1).all()
    is_below_zero = odd[0] < 0 <= rest[0] and rest[-1] > -odd[0]
    return bool(len(odd) == 1 and odd[0] % 1 == 0 and (skips_a_step or is_below_zero))


def _ask_about_order(grid: Grid, ratings: Ratings) -> None:
    """Surveys often show a pair both ways round, but in some tasks the order matters."""
    items = ratings.items
    for item, first, place in zip(items, first_in_either_order(items.ids), ratings.gold.places):
        if item != items[first]:
            line = grid.lines[np.searchsorted(grid.places, place)]
            found = Problem(grid.name, "which is also rated in the other order", line, quote(*item))
            choices = [
                Choice("both orders are one item", ["--swapped", "same"]),
                Choice("each order is an item of its own", ["--swapped", "different"]),
            ]
            raise Question([found], choices)


def _ask_about_opposed_raters(grid: Grid, ratings: Ratings) -> None:
    values, raters = np.asarray(ratings.gold.ratings), ratings.raters
    r, count = np.nan_to_num(against_the_rest(values)), np.isfinite(values).sum(axis=0)
    z = np.arctanh(r.clip(-0.999999, 0)) * np.sqrt((count - 3).clip(0))
    # Among many raters some oppose the rest by chance, so the bar rises with their number.
    opposed = np.flatnonzero((z < -np.sqrt(2 * np.log(4 * len(raters)))) & (r < _OPPOSED)).tolist()
    if len(opposed) == len(raters):  # Of two who oppose each other, turning one round is enough.
        opposed = opposed[:1]
    if opposed:
        found = [
            Problem(grid.name, f"{raters[n]} opposes the other raters (r = {r[n]:.2f})") for n in opposed
        ]
        raise Question(found[:_RATERS_SHOWN], _ways_to_settle(grid, ratings, opposed))


def _ways_to_settle(grid: Grid, ratings: Ratings, opposed: list[int]) -> list[Choice]:
    reading = ratings.reading
    if reading.rater is None:
        names = spans([reading.ratings[n] for n in opposed])
        words = [] if reading.by_id else spans(reading.key)
        without = ["--columns", *words, *spans(np.delete(reading.ratings, opposed).tolist())]
    else:
        names = [ratings.raters[n] for n in opposed]
        without = [word for name in names for word in ("--drop", f"{grid.option_name(reading.rater)}={name}")]
    values = np.asarray(ratings.gold.ratings)
    ends = reading.scale or (np.floor(np.nanmin(values)), np.ceil(np.nanmax(values)))
    low, high = (f"{end:g}" for end in ends)
    in_reverse = f"the scale runs from {low} to {high} (otherwise correct --scale), and was used in reverse"
    return [
        Choice(in_reverse, ["--reverse", *names, "--scale", low, high]),
        Choice("those ratings are to be left out", without),
        Choice("the ratings are meant as they are", ["--reverse", "none"]),
    ]
