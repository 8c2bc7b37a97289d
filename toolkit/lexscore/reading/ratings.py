"""A spreadsheet of words or pairs, with a score column or a column for each rater."""

from __future__ import annotations

import re
from pathlib import Path
from typing import Iterator, NamedTuple, Sequence

import numpy as np

from lexscore.reading.cells import open_sheet, padded
from lexscore.reading.columns import MISSING, NAME_THEM, find_roles
from lexscore.stats.agreement import each_against_the_rest
from lexscore_scorer.kinds import Array
from lexscore_scorer.problems import LexscoreError, Problem, abridged, printable, quote, some
from lexscore_scorer.reading.sheet import decimal_mark_problems, is_number, numbers
from lexscore_scorer.reading.task import MIN_LINES
from lexscore_scorer.tasks import Item

LEAST_AGREEMENT = 0.3
LARGEST_RATING = 1e12
NUMBERED_RATERS = r"(\w*\|)?((word|term|lemma|target)\|1\|2|([^|\d]+)[1a]\|\4[2b]\|\d+\|\d+)(\|[^|.]*)*"


class Ratings(NamedTuple):
    items: list[Item]
    ratings: Array  # Items by raters; NaN where a rating is missing.
    notes: list[str]

    @property
    def means(self) -> Array:
        # Rounded, so that equal means tie whatever the order of their ratings.
        return np.nanmean(self.ratings, axis=1).round(10)


def read_ratings(path: Path, columns: Sequence[str] = ()) -> Ratings:
    """What looks like no rating is refused, unless `columns` names it; then it is only noted."""
    name = path.name
    _, heading, rows, width = open_sheet(path, NUMBERED_RATERS, numeric=True)
    header = heading[-1][1] if heading and 2 * len(heading[-1][1]) > width else []
    counted = [cell for cell in rows[0][1] if is_number(cell)] if rows and not header else []
    if len(counted) > 2 and counted == [str(n + 1) for n in range(len(counted))]:
        raise LexscoreError(Problem(name, "which may be a header or ratings", rows[0][0], quote(*rows[0][1])))
    if len(rows) < MIN_LINES:
        raise LexscoreError(Problem(name, f"expected at least {MIN_LINES} rows of words and ratings"))
    header = header or [""] * max(len(cells) for _, cells in rows)
    titles = [title or f"column {n}" for n, title in enumerate(header, 1)]
    lines = [line for line, _ in rows]
    table = [list(column) for column in zip(*padded(name, rows, len(header)))]
    words, raters, stated = find_roles(name, titles, table, columns)

    items = list(zip(*(table[column] for column in words)))
    cells = [(line, cell) for column in raters for line, cell in zip(lines, table[column])]
    values = (
        np.array([number(c) if _is_rating(c) else None for _, c in cells], float).reshape(len(raters), -1).T
    )
    problems = [
        Problem(name, "expected a rating or an empty cell", line, quote(cell))
        for line, cell in cells
        if not (_is_rating(cell) or MISSING.fullmatch(cell))
    ]
    problems += [*decimal_mark_problems(name, *zip(*cells)), *_row_problems(name, lines, items, values)]
    if problems:
        raise LexscoreError(*abridged(problems))

    unused = [c for c in range(len(titles)) if c not in words + raters and any(table[c])]
    roles = {"words from": words, "ratings from": raters, "not used:": unused}
    told = "; ".join(f"{role} {some([titles[c] for c in used], 30)}" for role, used in roles.items() if used)
    ratings = Ratings(items, values, [f"{name}: {told}."])
    doubts = [*_odd_raters(name, [titles[c] for c in raters], values), *_odd_values(name, lines, values)]
    for column in stated:
        wrong = [
            " ".join(i) for i, cell, mean in zip(items, table[column], ratings.means) if _differs(cell, mean)
        ]
        remark = Problem(name, f"for {some(wrong)}, {titles[column]} is not the mean of the ratings used")
        if len(wrong) > len(items) / 4:
            doubts.append(remark)
        elif wrong:
            ratings.notes.append(str(remark))
    if doubts and not columns:
        raise LexscoreError(
            ratings.notes[0], *abridged(doubts), f"{NAME_THEM} Named ones are taken as they are."
        )
    ratings.notes.extend(map(str, abridged(doubts)))
    return ratings


def _is_rating(cell: str) -> bool:
    value = number(cell)
    return value is not None and abs(value) < LARGEST_RATING


def _row_problems(name: str, lines: list[int], items: list[Item], values: Array) -> Iterator[Problem]:
    first_line: dict[Item, int] = {}
    for line, item, unrated in zip(lines, items, np.isnan(values).all(axis=1)):
        found = quote(" | ".join(item))
        if not all(word and printable(word) == word for word in item):
            yield Problem(name, "a word is missing or holds a hidden character", line, found)
        elif first_line.setdefault(item, line) != line:
            remedy = f"Merge it with line {first_line[item]}: an item has one row, and a rater one column."
            yield Problem(name, "a repeat", line, found, remedy)
        elif unrated:
            yield Problem(name, "which has no rating", line, found, "Rate it or remove the row.")
    # A word may be `total` or `average`, so the numbers decide.
    above = np.nansum(values[:-1], axis=0)
    summaries = (above, above / np.maximum(np.isfinite(values[:-1]).sum(axis=0), 1))
    is_summary = any(np.allclose(values[-1], summary, atol=0.05) for summary in summaries)
    if is_summary and re.fullmatch(r"(total|sum|average|avg|mean)\W*", items[-1][0], re.I):
        yield Problem(name, "which sums up the rows above", lines[-1], quote(items[-1][0]), "Remove it.")


def _odd_raters(name: str, titles: list[str], values: Array) -> Iterator[Problem]:
    """Columns that are not named alike may be means or other data, under names in any language."""
    if len({re.sub(r"\d+|\b\w$", "", title) for title in titles}) == 1 or len(values) < 10:
        return
    for column, (title, r) in enumerate(zip(titles, each_against_the_rest(values))):
        before = np.ma.masked_invalid(values[:, :column])
        if column > 1 and np.ma.allclose(before.mean(axis=1), values[:, column], atol=0.051):
            yield Problem(name, f"{title} is the mean of the columns before it, not a rater")
        elif r < LEAST_AGREEMENT:
            yield Problem(
                name, f"{title} hardly agrees with the other columns (r = {r:.2f}), so it may be no rater"
            )


def _odd_values(name: str, lines: list[int], values: Array) -> Iterator[Problem]:
    scale = np.unique(values[np.isfinite(values)])
    low, high = np.quantile(scale, [0.25, 0.75])
    far = np.abs(np.nan_to_num(values - (low + high) / 2)) > 6 * (high - low)
    for row, column in np.argwhere(far):
        remedy = "Leave a missing rating empty."
        yield Problem(
            name, "far outside the scale of the others", lines[row], f"{values[row, column]:g}", remedy
        )


def _differs(cell: str, mean: float) -> bool:
    """By more than rounding to the cell's own decimals."""
    value = number(cell)
    decimals = len(re.split("[.,]", cell + ".")[1])
    return value is not None and abs(value - mean) > 0.51 * 10.0 ** -min(decimals, 6)


def number(cell: str) -> float | None:
    return float(numbers([cell])[0]) if is_number(cell) else None
