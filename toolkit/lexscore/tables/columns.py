"""Which columns hold words, and which ratings: as the user or the header states, or else a question."""

from __future__ import annotations

import re
from string import ascii_lowercase
from typing import NamedTuple, Sequence

import numpy as np

from lexscore.plumbing.questions import Choice, Question
from lexscore.stats import row_means
from lexscore.tables.grid import Grid, Statement, spans
from lexscore_scorer.kinds import Array
from lexscore_scorer.problems import Problem, refuse

_ID = re.compile(r"(pair.?)?id|index|#", re.I)
_NO_WORDS = re.compile(r"(id|pos|comments?|notes?).?\d?", re.I)
_RATER = re.compile(r"(rater|annotator|subject|participant|worker).?(id)?", re.I)
_TAG = re.compile(r"[nvajr]|nn|vb|jj|(noun|verb|adj|adv)\w*", re.I)
_SERIES = re.compile(r"(.*?)(?:(?<!\d)(\d{1,3})|(?<![^\W_])([a-z]))", re.I | re.S)
_SHOWN = 24


class Roles(NamedTuple):
    words: list[int]
    ratings: list[int]
    rater: int | None = None  # In a table with a row for each rating.
    stated_mean: int | None = None


def find_roles(grid: Grid, chosen: Sequence[str], statement: Statement) -> Roles:
    named, numeric = grid.find(chosen), [c for c in range(len(grid.header)) if grid.is_numeric(c)]
    raters = grid.find(statement.rater) or [
        c for c, title in enumerate(grid.header) if _RATER.fullmatch(title) and c not in named
    ]
    rater = raters[0] if raters else None
    texts = [c for c in range(len(grid.header)) if c not in numeric and c != rater and not grid.is_empty(c)]
    texts = [c for c in texts if not _NO_WORDS.fullmatch(grid.header[c])]
    words = [c for c in named if c not in numeric and not grid.is_empty(c)]
    words = (
        named[:-1] if rater is not None and len(named) > 1 and not statement.separate else words
    )  # They may be IDs.
    ratings = [c for c in named if c not in words]
    if len(words) > 2 or (words and ratings and named.index(ratings[0]) < len(words)):
        refuse(
            grid.name,
            "expected one or two columns of words, then those of numbers",
            found=f"text in {grid.titles(words)}",
        )
    scores = ratings or [c for c in numeric if c != rater]
    if not ratings and len(scores) > 1:
        scores = [c for c in scores if not _is_id(grid, c, min(words or texts or [0]))]
    if not scores or not (words or texts):
        refuse(grid.name, "expected one or two columns of words, and ratings that are numbers")

    stated_words = words or _stated_words(grid, texts, scores)
    series = [] if ratings else _series(grid, scores)
    others = [column for column in scores if column not in series]
    mean = next(
        (c for c in others if series and is_mean(grid, c, row_means(grid.values[series].T)).mean() > 0.75),
        None,
    )
    if stated_words and (ratings or len(scores) == 1 or (series and (not others or mean is not None))):
        roles = Roles(stated_words, series or scores, rater, mean)
        if rater is not None and len(roles.ratings) > 1 and not statement.separate:
            refuse(
                grid.name,
                "a table with a row for each rating has one column of ratings",
                "Name it with --columns.",
            )
        if rater is not None or ratings or not _mostly_repeats(grid, stated_words):
            return roles
    raise _question(grid, stated_words, texts, scores, series)


def is_mean(grid: Grid, column: int, means: Array) -> Array:
    """For each row, whether the cell is that mean, rounded to its own decimals."""
    decimals = np.array([min(len(re.split("[.,]", f"{cell}.")[1]), 6) for cell in grid.cells[column]])
    return np.nan_to_num(np.abs(grid.values[column] - means), nan=1) <= 0.51 * 10.0 ** -decimals.clip(1)


def _is_id(grid: Grid, column: int, first_word: int) -> bool:
    values = np.nan_to_num(grid.values[column], nan=0.5)
    rises = column < first_word and (values % 1 == 0).all() and (np.diff(values) > 0).all()
    return bool(rises or _ID.fullmatch(grid.header[column]))


def _stated_words(grid: Grid, texts: list[int], scores: list[int]) -> list[int]:
    """The one or two columns of text, or the two before the ratings; never part-of-speech tags."""
    before = [column for column in texts if column < scores[0]]
    words = before if len(before) == 2 else texts
    together = len(words) == 1 or (len(words) == 2 and not any(words[0] < c < words[1] for c in scores))
    return words if together and not any(_holds_tags(grid, column) for column in words) else []


def _holds_tags(grid: Grid, column: int) -> bool:
    return all(map(_TAG.fullmatch, set(grid.cells[column])))


def _series(grid: Grid, scores: list[int]) -> list[int]:
    """The one group of columns that are named alike but for a number, or for A, B, C."""
    groups: dict[str, dict[int, str]] = {}
    for column in scores:
        match = _SERIES.fullmatch(grid.header[column].lower())
        if match:
            groups.setdefault(match[1], {})[column] = match[3] or ""
    found = [
        list(g)
        for g in groups.values()
        if len(g) > 1 and "".join(g.values()) in ("", ascii_lowercase[: len(g)])
    ]
    return found[0] if len(found) == 1 else []


def _mostly_repeats(grid: Grid, words: Sequence[int]) -> bool:
    return 2 * len(set(zip(*(grid.cells[column] for column in words)))) <= len(grid.lines)


def _question(
    grid: Grid, stated: list[int], texts: list[int], scores: list[int], series: list[int]
) -> Question:
    likely = [column for column in texts if not _holds_tags(grid, column)] or texts
    words = stated or [column for column in likely if column < scores[0]][:2] or likely[:2]

    def choice(
        meaning: str, ratings: Sequence[int], option: str = "columns", words: list[int] = words
    ) -> Choice:
        return Choice(meaning, grid.option(option, *spans(words), *spans(ratings)))

    choices = []
    if _mostly_repeats(grid, words):
        for rater in [c for c in [*texts, *scores] if c not in words and c != scores[-1]][:2]:
            options = [*choice("", scores[-1:]).options, *grid.option("rater", rater + 1)]
            choices.append(Choice(f"each row is one rating, by the rater in {grid.title(rater)}", options))
    for mean, rest in ((scores[0], scores[1:]), (scores[-1], scores[:-1])):
        if len(rest) > 1 and is_mean(grid, mean, row_means(grid.values[rest].T)).mean() > 0.75:
            choices.append(
                choice(f"{grid.titles(rest)} are raters, whose mean is in {grid.title(mean)}", rest)
            )
    raters = (
        [column for column in scores if column in series or not grid.header[column]] if series else scores
    )
    averaged = (
        [choice(f"{grid.titles(raters)} are raters, to be averaged", raters)] if len(raters) > 1 else []
    )
    others = [column for column in scores if not series or column not in raters]
    choices += [] if others else averaged
    for column in others if len(others) <= 4 else [others[0], others[-1]]:
        choices.append(
            choice(f"the gold is {grid.title(column)}, for the words in {grid.titles(words)}", [column])
        )
    if not stated and len(likely) > 1:
        other = words[:1] if len(words) > 1 else likely[:2]
        choices.append(choice(f"the words are in {grid.titles(other)}", scores[:1], words=other))
    if len(scores) > 1:
        choices += averaged if others else []
        choices.append(choice("each column of numbers is the gold of its own dataset", scores, "separate"))
    columns = [grid.described(column) for column in range(min(len(grid.header), _SHOWN))]
    more = [f"     and {len(grid.header) - _SHOWN} more"] if len(grid.header) > _SHOWN else []
    return Question(
        [
            Problem(grid.name, "the table does not state which columns are its words and gold"),
            *columns,
            *more,
        ],
        choices,
    )
