"""Cross-lingual datasets, derived from two monolingual ones as in SemEval-2017 Task 2."""

from __future__ import annotations

from typing import NamedTuple, Sequence

import numpy as np

from lexscore.tables.ratings import Ratings, plain_ratings
from lexscore_scorer.items import Item
from lexscore_scorer.problems import LexscoreError, quote

# Languages that differ by more than this share of the scale did not rate the same concepts.
LARGEST_GAP = 0.25
_ROUNDING = 1e-9


class Crossed(NamedTuple):
    ratings: Ratings
    lacking: int  # Groups that only one of the languages has.
    apart: int  # Groups on which they disagree.
    links: Sequence[tuple[Item, Item]]  # Items of the first language whose groups give the same pair.


def crossed_pairs(first: Item, second: Item) -> tuple[Item, Item]:
    return (first[0], second[1]), (first[1], second[0])


def cross(first: Ratings, second: Ratings, scale: Sequence[float]) -> Crossed:
    """The gold is the mean of the two languages'. A pair that arises twice is listed once."""
    in_first, in_second = _rows_by_group(first), _rows_by_group(second)
    shared = [group for group in in_first if group in in_second]
    arisen: dict[Item, list[tuple[str, float]]] = {}
    apart = 0
    for group in shared:
        a, b = in_first[group], in_second[group]
        if (
            abs(first.gold.values[a] - second.gold.values[b])
            > LARGEST_GAP * (scale[1] - scale[0]) + _ROUNDING
        ):
            apart += 1
            continue
        for pair in crossed_pairs(first.items[a], second.items[b]):
            arisen.setdefault(pair, []).append((group, (first.gold.values[a] + second.gold.values[b]) / 2))
    gold = np.array([sum(value for _, value in sources) / len(sources) for sources in arisen.values()]).round(
        10
    )
    return Crossed(
        plain_ratings(list(arisen), gold).with_groups([sources[0][0] for sources in arisen.values()]),
        lacking=len(in_first) + len(in_second) - 2 * len(shared),
        apart=apart,
        links=[
            (first.items[in_first[sources[0][0]]], first.items[in_first[group]])
            for sources in arisen.values()
            for group, _ in sources[1:]
        ],
    )


def _rows_by_group(ratings: Ratings) -> dict[str, int]:
    rows: dict[str, int] = {}
    for row, group in enumerate(ratings.groups):
        if rows.setdefault(group, row) != row:
            both = f"{quote(*ratings.items[rows[group]])} and {quote(*ratings.items[row])}"
            raise LexscoreError(f"Crossing needs one pair of each language in a group, but {both} share one.")
    return rows
