"""Which columns of a ratings table hold words, and which hold ratings."""

from __future__ import annotations

import re
from collections import Counter
from typing import NamedTuple, Sequence

from lexscore.problems import Problem, Unreadable, quote, some
from lexscore.reading.table import Row, counts_up, number

MISSING = re.compile(r"|#?n/?a|nan|none|null|[-–—?.]+", re.I)
NAME_THEM = "Name the columns to use with --columns."
_MEAN = re.compile(r"(.*[\W_])?(mean|average|avg)([\W_].*)?|score|gold|similarity|sim|rating", re.I)
_NO_RATER = re.compile(
    r"(.*[\W_])?(id|index|sd|std|stdev|variance|var|median|sum|total|count|freq|frequency|rank"
    r"|pos|category|comments?|notes?|remarks?)([\W_].*)?|n|no\.?|nr\.?|#",
    re.I,
)


class Roles(NamedTuple):
    words: list[int]
    raters: list[int]
    stated_means: list[int]


def split_header(name: str, rows: list[Row]) -> tuple[list[str], list[Row]]:
    """The header, if there is one, is the first row that is too wide for a title."""
    usual = Counter(len(cells) for _, cells in rows).most_common(1)[0][0] if rows else 0
    for index, (line, cells) in enumerate(rows):
        numbers = [cell for cell in cells if number(cell) is not None]
        if len(cells) < 2 or (not numbers and 2 * len(cells) <= usual):
            continue
        if not numbers or _numbers_raters(cells, numbers):
            return cells, rows[index + 1 :]
        if len(numbers) > 2 and counts_up(numbers):
            remedy = "Give the table a header such as: word1, word2, rater1, rater2."
            raise Unreadable(
                Problem(name, "which may be a header or ratings", line, quote(" | ".join(cells)), remedy)
            )
        return [], rows[index:]
    return [], []


def find_roles(name: str, titles: list[str], table: list[list[str]], chosen: Sequence[str]) -> Roles:
    """`chosen` may name ratings, words or both; the rest is told by header and content."""
    unknown = [title for title in chosen if title not in titles]
    if unknown:
        raise Unreadable(
            Problem(name, f"no column is named {some(unknown)}", remedy=f"It has: {some(titles, 30)}.")
        )
    given = [[cell for cell in cells if not MISSING.fullmatch(cell)] for cells in table]
    is_text = [2 * sum(number(cell) is None for cell in cells) > len(cells) for cells in given]
    extremes = {"min", "max"} if {"min", "max"} <= set(map(str.lower, titles)) else set()
    usable = [
        c
        for c, title in enumerate(titles)
        if given[c] and not _NO_RATER.fullmatch(title) and title.lower() not in extremes
    ]
    named = [titles.index(title) for title in chosen]
    words = [c for c in named if is_text[c]] or [c for c in usable if is_text[c]]
    raters, stated = [c for c in named if not is_text[c]], []
    if not raters and words:
        numeric = [c for c in usable if not is_text[c] and c > min(words)]  # To the left are IDs.
        stated = [c for c in numeric if _MEAN.fullmatch(titles[c])]
        raters = [c for c in numeric if c not in stated]
        if not raters and len(stated) == 1:
            raters, stated = stated, []
    if len(words) not in (1, 2) or not raters or (not chosen and words[-1] > raters[0]):
        found = f"text in {some([titles[c] for c in words]) or 'no column'}"
        message = "expected one or two columns of words, then a score or a column for each rater"
        raise Unreadable(Problem(name, message, found=found, remedy=NAME_THEM))
    return Roles(words, raters, stated)


def _numbers_raters(cells: list[str], numbers: list[str]) -> bool:
    """Whether a row such as `word 1, word 2, 1, 2, 3` is a header and not ratings."""
    texts = "|".join(cell for cell in cells if cell and cell not in numbers and not _NO_RATER.fullmatch(cell))
    names_words = re.match(r"(word|term|lemma|target)(\||$)|(\D+)[1a]\|\3[2b](\||$)", texts, re.I)
    return bool(names_words) and all(map(str.isdecimal, numbers)) and len(set(numbers)) == len(numbers)
