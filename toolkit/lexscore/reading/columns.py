"""Which columns of a ratings table hold words, and which hold ratings."""

from __future__ import annotations

import re
from typing import NamedTuple, Sequence

from lexscore_scorer.problems import LexscoreError, Problem, some
from lexscore_scorer.reading.sheet import is_number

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


def find_roles(name: str, titles: list[str], table: list[list[str]], chosen: Sequence[str]) -> Roles:
    """`chosen` may name ratings, words or both; the rest is told by header and content."""
    unknown = [title for title in chosen if title not in titles]
    if unknown:
        raise LexscoreError(
            Problem(name, f"no column is named {some(unknown)}", remedy=f"It has: {some(titles, 30)}.")
        )
    given = [[cell for cell in cells if not MISSING.fullmatch(cell)] for cells in table]
    is_text = [2 * sum(not is_number(cell) for cell in cells) > len(cells) for cells in given]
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
        raise LexscoreError(Problem(name, message, found=found, remedy=NAME_THEM))
    return Roles(words, raters, stated)
