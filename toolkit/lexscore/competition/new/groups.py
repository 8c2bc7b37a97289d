"""Each item's group, as --group-by states it. Nothing is concluded from the tables' lengths."""

from __future__ import annotations

from typing import Mapping, Sequence

import numpy as np

from lexscore.competition.cross_lingual import crossed_pairs
from lexscore.plumbing.questions import Choice, Question
from lexscore.tables.options import BY_ROW, NO_GROUPS
from lexscore.tables.ratings import Ratings
from lexscore_scorer.metrics import spearman
from lexscore_scorer.problems import LexscoreError, quote, some

_UNRELATED = 0.2  # The gold of translations correlates far above this.
_ENOUGH_ROWS = 30  # To tell such a correlation from chance.
_BY_COLUMN = "Add a column that names each row's concept in every table, and give it to --group-by."


def groups_question(can_be_none: bool) -> Question:
    choices = [
        Choice("the same row of each table is the same item, as in translations", ["--group-by", BY_ROW]),
        Choice("a column, such as an ID, tells which rows go together", ["--group-by", "COLUMN"]),
        Choice("the tables have nothing to do with each other", ["--group-by", NO_GROUPS]),
    ]
    found = "Which items of these tables go together? Intervals and a live leaderboard depend on it."
    return Question([found], choices if can_be_none else choices[:2])


def with_groups(
    datasets: Mapping[str, Ratings],
    stated: Mapping[str, str],
    split: str,
    languages: Mapping[str, Sequence[str]],
) -> dict[str, Ratings]:
    """`stated` is what --group-by says for each dataset. All datasets get groups, or none does."""
    if set(stated.values()) == {NO_GROUPS}:
        return dict(datasets)
    by_row = [code for code in datasets if stated[code] == BY_ROW]
    crossed = [code for code in by_row if set(languages.get(code, "?")) <= set(by_row)]
    _require_same_rows({code: datasets[code] for code in by_row if code not in crossed})
    grouped = {
        code: ratings._replace(groups=_names(ratings, stated[code], code, split))
        for code, ratings in datasets.items()
    }
    for code in crossed:
        first, second = (grouped[language] for language in languages[code])
        grouped[code] = _by_source_rows(code, grouped[code], first, second)
    return grouped


def unlike_translations(datasets: Mapping[str, Ratings]) -> list[str]:
    """Notes on datasets that share no group with the first, or whose gold does not follow its."""
    (first_code, first), *others = datasets.items()
    gold_of, notes = dict(zip(first.groups, first.gold)), []
    for code, ratings in others if len(gold_of) == len(first.groups) > 0 else []:
        shared = np.array(
            [(gold_of[g], value) for g, value in zip(ratings.groups, ratings.gold) if g in gold_of]
        )
        if not len(shared):
            notes.append(f"{code} shares no group with {first_code}.")
        elif len(shared) >= _ENOUGH_ROWS and abs(spearman(*shared.T)) < _UNRELATED:
            notes.append(f"The gold of {code} is unrelated to that of {first_code}. Are the groups right?")
    return notes


def _names(ratings: Ratings, stated: str, code: str, split: str) -> list[str]:
    """No cell holds a NUL, so those that are made up here meet none of a column's."""
    if stated == BY_ROW:
        return [f"{split}\0{row}" for row in ratings.rows]
    if stated == NO_GROUPS:
        return [f"{split}\0{code}\0{row}" for row in ratings.rows]
    # Spreadsheets and pandas write the number 7 as 7.0.
    return [
        name[:-2] if name.endswith(".0") and name[:-2].isdigit() else name.casefold()
        for name in ratings.groups
    ]


def _require_same_rows(datasets: Mapping[str, Ratings]) -> None:
    counts = {ratings.row_count for ratings in datasets.values()}
    if len(counts) > 1:
        lengths = some([f"{code} {ratings.row_count:,}" for code, ratings in datasets.items()], 20)
        raise LexscoreError(f"--group-by row needs equally many rows, but there are: {lengths}.", _BY_COLUMN)
    if len(datasets) > 1 and any(ratings.reading.rater is not None for ratings in datasets.values()):
        raise LexscoreError("With a row for each rating, a row's number does not tell its item.", _BY_COLUMN)


def _by_source_rows(code: str, crossed: Ratings, first: Ratings, second: Ratings) -> Ratings:
    """The pairs of an en-de table belong to the row of en and de whose words they join."""
    translation = dict(zip(second.groups, second.items))
    group_of = {
        pair: group
        for item, group in zip(first.items, first.groups)
        if group in translation and len(item) == 2
        for pair in crossed_pairs(item, translation[group])
    }
    strays = [quote(*item) for item in crossed.items if item not in group_of]
    if strays:
        raise LexscoreError(f"{code}: no row of its two languages gives {some(strays, 3)}.", _BY_COLUMN)
    return crossed._replace(groups=[group_of[item] for item in crossed.items])
