"""What a header states about its columns. These short lists are all the names that lexscore knows."""

from __future__ import annotations

import re
from string import ascii_lowercase
from typing import Sequence

# The stem of a series such as `rater1, rater2` or `Annotator A, Annotator B`. `1, 2, 3` has none.
_RATER_STEMS = {
    *("", "r", "rater", "a", "ann", "ano", "annotator", "judge", "coder", "worker"),
    *("p", "participant", "s", "sub", "subj", "subject", "rating", "judgment", "judgement"),
}
_LETTERED_STEMS = {*_RATER_STEMS, "sim"}  # `Sim1, Sim2` are two scales in published tables.
_NUMBERED = re.compile(r"([^\W\d_]*)[\W_]*\d{1,3}")  # Four digits are a year.
_LETTERED = re.compile(r"(?:([^\W\d_]+)[\W_]+)?([a-z])")

WORD = re.compile(r"\W*(word|term|w)[\W_]?[12]", re.I)
WHO_RATED = re.compile(r"(rater|annotator|participant|worker)([\W_]?id)?|subject[\W_]?id", re.I)
RESPONDENT = re.compile(r"(response|respondent|prolific)[\W_]?(p?id)?|subject|e-?mail.*|timestamp", re.I)
IDENTIFIER = re.compile(r"(pair|item|row)?id|.*[\W_]p?id|index|#", re.I)
REMARK = re.compile(r"(pos|comments?|notes?)[\W_]?\d?", re.I)


def rater_series(header: Sequence[str]) -> list[list[int]]:
    """Each group of two or more columns that are named as raters, alike but for a number or a letter."""
    numbered: dict[str, list[int]] = {}
    lettered: dict[str, list[int]] = {}
    for column, name in enumerate(map(str.lower, header)):
        by_number, by_letter = _NUMBERED.fullmatch(name), _LETTERED.fullmatch(name)
        if by_number and by_number[1] in _RATER_STEMS:
            numbered.setdefault(by_number[1], []).append(column)
        elif by_letter and (by_letter[1] or "") in _LETTERED_STEMS:
            lettered.setdefault(by_letter[1] or "", []).append(column)
    # Letters must run from A, or `M, S` would pass for raters.
    from_a = [
        s for s in lettered.values() if ascii_lowercase.startswith("".join(header[c][-1] for c in s).lower())
    ]
    return [series for series in (*numbered.values(), *from_a) if len(series) > 1]


def named(header: Sequence[str], kind: re.Pattern[str]) -> list[int]:
    return [column for column, name in enumerate(header) if kind.fullmatch(name)]
