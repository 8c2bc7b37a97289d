"""Which columns hold an item and which its ratings: as the user names them, or as the header states.

The cells never choose between two readings. Where they contradict the header, the user is asked.
"""

from __future__ import annotations

import re
from string import ascii_lowercase
from typing import Sequence

import numpy as np

from lexscore.plumbing.questions import Form, Question
from lexscore.stats import row_means
from lexscore.tables.grid import MISSING, Grid
from lexscore.tables.reading import Reading, rating_values
from lexscore_scorer.items import Array
from lexscore_scorer.problems import Problem, refuse
from lexscore_scorer.reading.values import IDENTIFIER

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
# A column's name says that it is the gold if one of its words is of the first kind, and none of the second.
_GOLD_WORD = re.compile(
    r"(sim|related|relat$|judg|rat(ing|e$)|scor|gold|label|mean|av(g|e)|median|human|value|grade|complexity|change|tag$|answer).*"
)
_OTHER_WORD = re.compile(
    r"n|no|num(ber)?|count|time|sec(ond)?s?|ms|rt|duration|sd|std(ev|dev)?|var(iance)?|conf.*|rank|freq.*"
    r"|len(gth)?|judge?ments|raters|model|system|baseline|pred.*|cos(ine)?"
)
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


def columns_named(header: Sequence[str], kind: re.Pattern[str]) -> list[int]:
    return [column for column, name in enumerate(header) if kind.fullmatch(name)]


COLUMNS_SHOWN = 30
_MOSTLY = 0.75  # Published means have slips, so a column is the raters' mean if this share of it agrees.
_TAG = re.compile(r"[nvajr]|nn|vb|jj|(noun|verb|adj|adv)\w*", re.I)
_EXPLANATION = (
    "Give columns by number or name. WORDS is one or two columns.",
    "GOLD is one column, or several raters to average, as in 4-13. "
    "Each cell holds a number or a list of them.",
    "If each row is one person's rating, --rater COLUMN names who rated.",
    "If several columns are each the gold of their own dataset, write --separate in place of --columns.",
    "For words in sentences, new takes --context COLUMN... in place of WORDS, and compare --texts A B.",
)


def with_named_columns(grid: Grid, reading: Reading, names: Sequence[str]) -> Reading:
    """`names` are the words, then the ratings. Either part may be left to the header."""
    named = grid.find(names)
    if reading.key or reading.by_id:
        return reading._replace(ratings=named)
    # With a row for each rating there is one column of ratings, so the words may be numbers too.
    is_long = reading.rater is not None and len(named) > 1
    words = named[:-1] if is_long else [c for c in named[:2] if holds_words(grid, c, reading.missing)]
    if len(words) > 2 or words != named[: len(words)]:
        found = grid.titles(named)
        refuse(grid.name, "expected one or two columns of words, then those of ratings", found=found)
    return reading._replace(key=words, ratings=named[len(words) :])


def with_stated_columns(grid: Grid, reading: Reading) -> Reading:
    """Fills in the key and the ratings, where the user has not named them."""
    if (reading.key or reading.by_id) and reading.ratings:
        return reading
    free = _without_a_role(grid, reading)
    texts = [column for column in free if holds_words(grid, column, reading.missing)]
    is_inferred = not reading.ratings
    if is_inferred:
        first_word = min(reading.key or reading.context or texts, default=0)
        scores = [c for c in free if c not in texts and not (c < first_word and _counts_rows(grid, c))]
        reading = _with_ratings(grid, reading, _numbers_or_else_labels(grid, scores))
    texts = [column for column in texts if column not in reading.ratings]
    if not (reading.key or reading.by_id):
        reading = reading._replace(key=_words(grid, texts, reading.ratings))
    if is_inferred and len(reading.ratings) == 1:
        _ask_unless_plainly_gold(grid, reading)
    return reading


def _ask_unless_plainly_gold(grid: Grid, reading: Reading) -> None:
    """The only column of numbers may be the seconds spent, while the ratings are in one that is not read."""
    rivals = [
        c for c in _without_a_role(grid, reading) if not (_counts_rows(grid, c) or _holds_tags(grid, c))
    ]
    if is_named_as_gold(grid.header[reading.ratings[0]]):
        rivals = [column for column in rivals if is_named_as_gold(grid.header[column])]
    if rivals:
        doubt = f"nothing says that {grid.titles(reading.ratings)} is the gold, and not {grid.titles(rivals)}"
        raise columns_question(grid, doubt, gold_form(reading))


def is_named_as_gold(name: str) -> bool:
    words = [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)]
    return any(map(_GOLD_WORD.fullmatch, words)) and not any(map(_OTHER_WORD.fullmatch, words))


def gold_form(reading: Reading) -> list[str]:
    return ["--columns", "GOLD"] if reading.by_id else ["--columns", "WORDS", "GOLD"]


def holds_words(grid: Grid, column: int, missing: Sequence[str]) -> bool:
    """A term may be a number, and a rating may be mistyped. Ratings are later checked cell by cell."""
    if WORD.fullmatch(grid.header[column]):
        return True
    if grid.holds_labels(column) or grid.holds_lists(column):
        return False
    texts, known = grid.texts(column, missing), grid.numbers(column)
    return len(texts) >= len(known) and len(set(texts)) > len(np.unique(known))


def is_mean(grid: Grid, column: int, means: Array) -> Array:
    """For each row, whether the cell is that mean, rounded to its own decimals."""
    decimals = np.array([len(re.split("[.,]", f"{cell}.")[1]) for cell in grid.cells[column]]).clip(1, 6)
    return np.nan_to_num(np.abs(grid.values[column] - means), nan=1) <= 0.51 * 10.0**-decimals


def columns_question(
    grid: Grid, doubt: str, form: Sequence[str] = ("--columns", "WORDS", "GOLD")
) -> Question:
    listed = [grid.described(column) for column in grid.columns[:COLUMNS_SHOWN]]
    if len(grid.header) > COLUMNS_SHOWN:
        listed.append(f"      and {len(grid.header) - COLUMNS_SHOWN:,} more")
    return Question(
        [Problem(grid.name, doubt, remedy="Its columns are:"), *listed], form=Form(form, _EXPLANATION)
    )


def _without_a_role(grid: Grid, reading: Reading) -> list[int]:
    # To drop the rows that lack a value says nothing of what the column is.
    taken = set(
        reading._replace(drop=[entry for entry in reading.drop if not MISSING.fullmatch(entry[1])]).used
    )
    taken.update(columns_named(grid.header, IDENTIFIER), columns_named(grid.header, REMARK))
    return [column for column in grid.columns if column not in taken and not grid.is_empty(column)]


def _numbers_or_else_labels(grid: Grid, columns: list[int]) -> list[int]:
    """Beside numbers, a column of true and false is a flag, and a list may be anything."""
    return [c for c in columns if not (grid.holds_labels(c) or grid.holds_lists(c))] or columns


def _with_ratings(grid: Grid, reading: Reading, scores: list[int]) -> Reading:
    """The one series of raters, or else the only column of numbers."""
    series = [raters for raters in rater_series(grid.header) if set(raters) & set(scores)]
    if len(scores) == 1 and not series:
        return reading._replace(ratings=scores)
    form = gold_form(reading)
    if len(series) != 1 or reading.rater is not None:
        raise columns_question(grid, "the table does not state which column is the gold", form)
    raters = [column for column in series[0] if not grid.is_empty(column)]
    others = [column for column in scores if column not in raters]
    stated_mean = _mean_among(grid, others, rating_values(grid, raters, reading))
    # Any other column might be the gold, or a further rater, unless the table itself averages this series.
    if others and stated_mean is None:
        doubt = f"beside the raters, {grid.titles(others)} may hold ratings or the gold"
        raise columns_question(grid, doubt, form)
    return reading._replace(ratings=raters, stated_mean=stated_mean)


def _mean_among(grid: Grid, columns: Sequence[int], ratings: Array) -> int | None:
    """Where the raters are unanimous, their majority is their mean too, so those rows prove nothing."""
    is_disputed = np.fmax.reduce(ratings, axis=1, initial=-np.inf) > np.fmin.reduce(
        ratings, axis=1, initial=np.inf
    )
    for column in columns:
        agrees = is_mean(grid, column, row_means(ratings))
        if min(agrees.mean(), agrees[is_disputed].mean() if is_disputed.any() else 1) > _MOSTLY:
            return column
    return None


def _words(grid: Grid, texts: list[int], ratings: Sequence[int]) -> list[int]:
    """Those named word1 and word2, the two of text before the ratings, or the only one or two of text."""
    numbered = [column for column in texts if grid.header[column].endswith(("1", "2"))]
    if len(numbered) == 2 and numbered == columns_named(grid.header, WORD):
        return numbered
    before = [column for column in texts if column < min(ratings)]
    words = before if len(before) == 2 else texts
    if not _can_be_an_item(grid, words, ratings):
        raise columns_question(grid, "the table does not state which columns are the words")
    return words


def _can_be_an_item(grid: Grid, words: Sequence[int], ratings: Sequence[int]) -> bool:
    if any(_holds_tags(grid, column) for column in words):
        return False
    if len(words) == 1:
        return not WORD.fullmatch(grid.header[words[0]])  # word2 without word1 is half a pair.
    return len(words) == 2 and not any(words[0] < column < words[1] for column in ratings)


def _counts_rows(grid: Grid, column: int) -> bool:
    """Whole numbers that rise, as IDs do. Anything else before the words might be the gold."""
    values = np.nan_to_num(grid.values[column], nan=0.5)
    return bool((values % 1 == 0).all() and (np.diff(values) > 0).all())


def _holds_tags(grid: Grid, column: int) -> bool:
    return all(map(_TAG.fullmatch, set(grid.cells[column]) - {""}))
