"""From the chosen columns to items and their ratings, with a question wherever a value is in doubt."""

from __future__ import annotations

import re
from typing import Iterator, NamedTuple, Sequence

import numpy as np

from lexscore.plumbing.questions import Choice, Question
from lexscore.stats import row_means
from lexscore.stats.agreement import against_the_rest
from lexscore.tables.columns import Roles, is_mean
from lexscore.tables.grid import MISSING, Grid, Statement, spans
from lexscore_scorer.kinds import Array
from lexscore_scorer.problems import LexscoreError, Problem, abridged, plural, printable, quote, refuse, some
from lexscore_scorer.reading.sheet import decimal_mark_problems, numbers
from lexscore_scorer.tasks import Item

LARGEST_RATING = 1e12
MAX_RATINGS = 20_000_000  # Items times raters.
_OPPOSED = -0.3  # A rater's correlation with the others below which the scale may have been reversed.


class Ratings(NamedTuple):
    items: list[Item]  # A repeated item stands once for each of its rows.
    ratings: Array  # Items by raters; NaN where a rating is missing.
    gold: Array
    notes: list[str]


def read_values(grid: Grid, roles: Roles, statement: Statement) -> Ratings:
    items: list[Item] = list(zip(*(grid.cells[column] for column in roles.words)))
    values = _values(grid, roles.ratings, statement)
    problems = abridged(_row_problems(grid, items, values, may_be_unrated=roles.rater is not None))
    if problems:
        raise LexscoreError(*problems)
    if not statement.scale:
        _ask_about_outliers(grid, values, statement)

    used = [*roles.words, *roles.ratings, roles.rater]
    unused = [c for c in range(len(grid.header)) if c not in used and not grid.is_empty(c)]
    told = {"words from": roles.words, "ratings from": roles.ratings, "not used:": unused}
    notes = ["; ".join(f"{role} {grid.titles(columns)}" for role, columns in told.items() if columns)]
    raters = [grid.title(column) for column in roles.ratings]
    if roles.rater is not None:
        items = _in_one_order(grid, items, statement)
        items, raters, values, unrated = _by_rater(grid, items, grid.cells[roles.rater], values[:, 0])
        notes.append(f"{plural(len(raters), 'rater')} from {grid.title(roles.rater)}")
        notes += [f"left out for want of any rating: {plural(unrated, 'item')}"] if unrated else []
    values = _with_raters_aligned(grid, roles, raters, values, statement)
    gold = row_means(values)
    if roles.stated_mean is not None and roles.rater is None:
        wrong = [
            " ".join(items[row]) for row in np.flatnonzero(~is_mean(grid, roles.stated_mean, gold)).tolist()
        ]
        title = grid.title(roles.stated_mean)
        notes.append(
            f"for {some(wrong)}, {title} is not the mean of the ratings"
            if wrong
            else f"{title} agrees with their mean"
        )
    if len(set(items)) < len(items):
        notes.append(f"{plural(len(items) - len(set(items)), 'repeated row')}; every row counts")
    return Ratings(items, values, gold, [f"{grid.name}: {note}." for note in notes])


def _values(grid: Grid, columns: list[int], statement: Statement) -> Array:
    values, problems = grid.values[columns], []
    values[np.isin(values, numbers(statement.missing))] = np.nan
    low, high = _scale(grid, statement) or (-LARGEST_RATING, LARGEST_RATING)
    for column, ratings in zip(columns, values):
        cells = grid.cells[column]
        for row in np.flatnonzero(np.isnan(grid.values[column])).tolist():
            if not (MISSING.fullmatch(cells[row]) or cells[row] in statement.missing):
                remedy = "If it means no rating, name it with --missing."
                problems.append(
                    Problem(grid.name, "expected a rating", grid.lines[row], quote(cells[row]), remedy)
                )
        known = np.nan_to_num(ratings, nan=low)
        for row in np.flatnonzero((known < low) | (known > high)).tolist():
            message, remedy = (
                f"outside the scale of {low:g} to {high:g}",
                "Correct it, or name it with --missing.",
            )
            problems.append(Problem(grid.name, message, grid.lines[row], quote(cells[row]), remedy))
    every_cell = [cell for column in columns for cell in grid.cells[column]]
    problems += decimal_mark_problems(grid.name, grid.lines * len(columns), every_cell)
    if problems:
        raise LexscoreError(*abridged(problems))
    return values.T


def _scale(grid: Grid, statement: Statement) -> list[float]:
    scale = numbers([str(end) for end in statement.scale])
    if len(scale) and not (len(scale) == 2 and np.isfinite(scale).all() and scale[0] < scale[1]):
        refuse(grid.name, "--scale takes two numbers, the lower first")
    return scale.tolist()


def _row_problems(grid: Grid, items: list[Item], values: Array, may_be_unrated: bool) -> Iterator[Problem]:
    for line, item, unrated in zip(grid.lines, items, np.isnan(values).all(axis=1)):
        if not all(word and printable(word) == word for word in item):
            yield Problem(grid.name, "a word is missing or holds a hidden character", line, quote(*item))
        elif unrated and not may_be_unrated:
            yield Problem(grid.name, "which has no rating", line, quote(*item), "Rate it or remove the row.")
    # A word may be `total` or `average`, so the numbers decide.
    summaries = (np.nansum(values[:-1], axis=0), row_means(values[:-1].T))
    is_summary = any(np.allclose(values[-1], summary, atol=0.05) for summary in summaries)
    if is_summary and re.fullmatch(r"(total|sum|average|avg|mean)\W*", items[-1][0], re.I):
        yield Problem(
            grid.name, "which sums up the rows above", grid.lines[-1], quote(items[-1][0]), "Remove it."
        )


def _ask_about_outliers(grid: Grid, values: Array, statement: Statement) -> None:
    """One or two numbers that stand apart from all others may be codes for a missing rating."""
    levels = np.unique(values[np.isfinite(values)])
    splits = [(levels[:n], levels[n:]) for n in (2, 1)] + [(levels[-n:], levels[:-n]) for n in (2, 1)]
    for odd, rest in splits if np.isfinite(values).sum() >= 9 else []:
        if len(rest) < 3:
            continue
        gap = np.abs(odd[:, None] - rest).min()
        skips_a_step = gap > 1 and len(odd) == 1 and values.shape[1] > 1 and (np.diff(rest) == 1).all()
        below_zero = len(odd) == 1 and odd[0] < 0 <= rest[0] and rest[-1] > -odd[0]
        if gap > np.ptp(rest) or ((skips_a_step or below_zero) and not (odd % 1).any()):
            codes = [f"{code:g}" for code in odd]
            line = grid.lines[np.flatnonzero(np.isin(values, odd).any(axis=1))[0]]
            message = f"apart from the other ratings, which run from {rest[0]:g} to {rest[-1]:g}"
            choices = [
                Choice("that means no rating", grid.option("missing", *statement.missing, *codes)),
                Choice("it is a rating", grid.option("scale", f"{levels[0]:g}", f"{levels[-1]:g}")),
            ]
            raise Question([Problem(grid.name, message, line, " and ".join(codes))], choices)


def _in_one_order(grid: Grid, items: list[Item], statement: Statement) -> list[Item]:
    """Surveys often show a pair both ways round, but in some tasks the order matters."""
    first: dict[Item, Item] = {}
    same = [first.setdefault(tuple(sorted(item)), item) for item in items]
    if same != items and list(statement.swapped) not in (["same"], ["different"]):
        row = next(row for row, item in enumerate(items) if item != same[row])
        found = Problem(
            grid.name, "which is also rated in the other order", grid.lines[row], quote(*items[row])
        )
        meanings = {"same": "both orders are one item", "different": "each order is an item of its own"}
        raise Question([found], [Choice(text, grid.option("swapped", way)) for way, text in meanings.items()])
    return items if "different" in statement.swapped else same


def _by_rater(
    grid: Grid, items: list[Item], names: Sequence[str], values: Array
) -> tuple[list[Item], list[str], Array, int]:
    """Items by raters, and how many items nobody rated. A rater's repeats are averaged first."""
    if not all(names):
        refuse(grid.name, "this row names no rater", line=grid.lines[list(names).index("")])
    rated = np.flatnonzero(np.isfinite(values)).tolist()
    rows, columns = (
        {key: n for n, key in enumerate(dict.fromkeys(keys[i] for i in rated))} for keys in (items, names)
    )
    if not 0 < len(rows) * len(columns) <= MAX_RATINGS:
        refuse(grid.name, f"expected ratings, and at most {MAX_RATINGS:,} items times raters")
    cells = [rows[items[n]] * len(columns) + columns[names[n]] for n in rated]
    sums, counts = (
        np.bincount(cells, weights, len(rows) * len(columns)) for weights in (values[rated], None)
    )
    matrix = (sums / np.where(counts, counts, np.nan)).reshape(len(rows), -1)
    return list(rows), list(columns), matrix, len(set(items)) - len(rows)  # type: ignore[arg-type]


def _with_raters_aligned(
    grid: Grid, roles: Roles, raters: list[str], values: Array, statement: Statement
) -> Array:
    """Turns round the raters that the user named, or asks about those who oppose all others."""
    by_column = roles.rater is None
    named = [word for word in statement.reverse if word != "none"]
    named = [grid.title(column) for column in grid.find(named)] if by_column else named
    if set(named) - set(raters) or (named and not statement.scale):
        refuse(grid.name, "--reverse takes raters of this table, and needs --scale")
    if statement.reverse or len(raters) < 2:
        return np.where(np.isin(raters, named), sum(_scale(grid, statement)) - values, values)

    r, count = against_the_rest(values), np.isfinite(values).sum(axis=0)
    z = np.arctanh(np.nan_to_num(r).clip(-0.999999, 0)) * np.sqrt((count - 3).clip(0))
    # Among many raters some oppose the rest by chance, so the bar rises with their number.
    opposed = np.flatnonzero((z < -np.sqrt(2 * np.log(4 * len(raters)))) & (np.nan_to_num(r) < _OPPOSED))
    if not len(opposed):
        return values
    opposed = opposed[:1] if len(opposed) == len(raters) else opposed
    names = spans([roles.ratings[n] for n in opposed]) if by_column else [raters[n] for n in opposed]
    low, high = statement.scale or [f"{np.floor(np.nanmin(values)):g}", f"{np.ceil(np.nanmax(values)):g}"]
    meaning = f"the scale runs from {low} to {high} (otherwise correct --scale), and was used in reverse"
    choices = [Choice(meaning, [*grid.option("reverse", *names), *grid.option("scale", low, high)])]
    if by_column:
        kept = np.delete(roles.ratings, opposed).tolist()
        choices.append(Choice("that is no rater", grid.option("columns", *spans(roles.words), *spans(kept))))
    choices.append(Choice("the ratings are meant as they are", grid.option("reverse", "none")))
    found = [
        Problem(grid.name, f"{raters[n]} opposes the other raters (r = {r[n]:.2f})") for n in opposed[:10]
    ]
    raise Question(found, choices)
