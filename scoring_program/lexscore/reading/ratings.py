"""A spreadsheet of words or pairs, with a score column or a column for each rater."""

from __future__ import annotations

import re
from collections import Counter
from pathlib import Path
from typing import NamedTuple, Sequence

import numpy as np

from lexscore.problems import LexscoreError, Problem, fold, printable, quote, some
from lexscore.reading.table import Row, counts_up, decimal_mark_problems, number, read_rows
from lexscore.reading.task import MIN_LINES
from lexscore.stats.kernel import Array
from lexscore.tasks import Item

_MISSING = re.compile(r"|#?n/?a|nan|none|null|[-–—?.]+", re.I)
_MEAN = re.compile(r"(.*[\W_])?(mean|average|avg)([\W_].*)?|score|gold|similarity|sim|rating", re.I)
_NO_RATER = re.compile(
    r"(.*[\W_])?(id|index|sd|std|stdev|variance|var|median|min|max|sum|total|count|freq|frequency|rank"
    r"|pos|category|comments?|notes?|remarks?)([\W_].*)?|n|no\.?|nr\.?|#",
    re.I,
)


class Ratings(NamedTuple):
    items: list[Item]
    ratings: Array  # Items by raters; NaN where a rating is missing.
    notes: list[str]

    @property
    def means(self) -> Array:
        # Rounded, so that equal means tie whatever the order of their ratings.
        return np.nanmean(self.ratings, axis=1).round(10)


def read_ratings(path: Path, columns: Sequence[str] = ()) -> Ratings:
    """`columns` names the ones to use, words first; otherwise they are told by header and content."""
    name = path.name
    rows = [row for row in read_rows(name, path.read_bytes()) if row[1]]
    header, rows = _split_header(rows)
    if len(rows) < MIN_LINES:
        raise LexscoreError(Problem(name, f"expected at least {MIN_LINES} rows of words and ratings"))
    width = len(header) or max(len(cells) for _, cells in rows)
    overlong = [Problem(name, "more cells than the header has", n) for n, cells in rows if len(cells) > width]
    if overlong:
        raise LexscoreError(
            *fold(problem._replace(remedy="Put quotes around a cell with a comma.") for problem in overlong)
        )
    lines = [line for line, _ in rows]
    table = [list(column) for column in zip(*(cells + [""] * (width - len(cells)) for _, cells in rows))]
    titles = [title or f"column {n}" for n, title in enumerate(header or [""] * width, 1)]
    words, raters, stated = _roles(name, titles, table, columns)

    items = list(zip(*(table[column] for column in words)))
    cells = [(line, cell) for column in raters for line, cell in zip(lines, table[column])]
    ratings = np.array([number(cell) for _, cell in cells], float).reshape(len(raters), -1).T
    problems = [
        Problem(name, "expected a rating or an empty cell", line, quote(cell))
        for line, cell in cells
        if number(cell) is None and not _MISSING.fullmatch(cell)
    ]
    problems += decimal_mark_problems(name, cells) + _item_problems(name, lines, items, ratings)
    if problems:
        raise LexscoreError(*fold(problems))

    used = (
        f"words from {some([titles[c] for c in words])}; ratings from {some([titles[c] for c in raters], 30)}"
    )
    unused = [
        title for column, title in enumerate(titles) if column not in words + raters and any(table[column])
    ]
    result = Ratings(
        items, ratings, [f"{name}: {used}" + (f"; not used: {some(unused, 30)}." if unused else ".")]
    )
    for column in stated:
        wrong = [
            " ".join(item)
            for item, cell, mean in zip(items, table[column], result.means)
            if _differs(cell, mean)
        ]
        if wrong:
            result.notes.append(
                f"{name}: for {some(wrong)}, {titles[column]} is not the mean of the ratings used."
            )
    return result


def _split_header(rows: list[Row]) -> tuple[list[str], list[Row]]:
    """The header, if there is one, is the first row that is too wide for a title."""
    usual = Counter(len(cells) for _, cells in rows).most_common(1)[0][0] if rows else 0
    for index, (_, cells) in enumerate(rows):
        numbers = [cell for cell in cells if number(cell) is not None]
        if len(cells) > 1 and (numbers or 2 * len(cells) > usual):
            is_header = not numbers or _numbers_raters(cells, numbers)
            return (cells, rows[index + 1 :]) if is_header else ([], rows[index:])
    return [], []


def _numbers_raters(cells: list[str], numbers: list[str]) -> bool:
    """Whether a row such as `word 1, word 2, 1, 2, 3` is a header and not ratings."""
    texts = "|".join(cell for cell in cells if cell and cell not in numbers and not _NO_RATER.fullmatch(cell))
    names_words = re.match(r"(word|term|lemma|target)(\||$)|(\D+)[1a]\|\3[2b](\||$)", texts, re.I)
    distinct = all(map(str.isdecimal, numbers)) and len(set(numbers)) == len(numbers)
    return distinct and (bool(names_words) or (len(numbers) > 4 and counts_up(numbers)))


def _roles(
    name: str, titles: list[str], table: list[list[str]], chosen: Sequence[str]
) -> tuple[list[int], list[int], list[int]]:
    """The columns of words, of ratings, and of means that the table states beside its raters."""
    unknown = [title for title in chosen if title not in titles]
    if unknown:
        raise LexscoreError(
            Problem(name, f"no column is named {some(unknown)}", remedy=f"It has: {some(titles, 30)}.")
        )
    given = {c: [cell for cell in cells if not _MISSING.fullmatch(cell)] for c, cells in enumerate(table)}
    columns = [titles.index(title) for title in chosen] or [
        c for c in given if given[c] and not _NO_RATER.fullmatch(titles[c])
    ]
    words = [c for c in columns if 2 * sum(number(cell) is None for cell in given[c]) > len(given[c])]
    # Numbers to the left of the words are IDs.
    numeric = [c for c in columns if c not in words and (chosen or (words and c > words[0]))]
    stated = [] if chosen else [c for c in numeric if _MEAN.fullmatch(titles[c])]
    raters = [c for c in numeric if c not in stated]
    if not raters and len(stated) == 1:
        raters, stated = stated, []
    if len(words) not in (1, 2) or not raters or (not chosen and words[-1] > raters[0]):
        found = f"text in {some([titles[c] for c in words]) or 'no column'}"
        message = "expected one or two columns of words, then a score or each rater's ratings"
        raise LexscoreError(
            Problem(name, message, found=found, remedy="Name the ones to use with --columns.")
        )
    return words, raters, stated


def _item_problems(name: str, lines: list[int], items: list[Item], ratings: Array) -> list[Problem]:
    problems = []
    first_line: dict[Item, int] = {}
    for line, item, unrated in zip(lines, items, np.isnan(ratings).all(axis=1)):
        found = quote(" | ".join(item))
        if not all(word and printable(word) == word for word in item):
            problems.append(Problem(name, "a word is missing or holds a hidden character", line, found))
        elif first_line.setdefault(item, line) != line:
            problems.append(Problem(name, "a repeat", line, found, f"Merge it with line {first_line[item]}."))
        elif unrated:
            problems.append(Problem(name, "which has no rating", line, found, "Rate it or remove the row."))
    # A word may be `total` or `average`, so the numbers decide.
    above = np.nansum(ratings[:-1], axis=0)
    summaries = (above, above / np.maximum(np.isfinite(ratings[:-1]).sum(axis=0), 1))
    is_summary = any(np.allclose(ratings[-1], summary, atol=0.05) for summary in summaries)
    if is_summary and re.fullmatch(r"(total|sum|average|avg|mean)\W*", items[-1][0], re.I):
        problems.append(
            Problem(name, "which sums up the rows above", lines[-1], quote(items[-1][0]), "Remove it.")
        )
    return problems


def _differs(cell: str, mean: float) -> bool:
    """By more than rounding to the cell's own decimals."""
    value = number(cell)
    decimals = len(re.split("[.,]", cell + ".")[1])
    return value is not None and abs(value - mean) > 0.51 * 10.0 ** -min(decimals, 6)
