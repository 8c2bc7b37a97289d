"""Keeping the splits apart: what gives away a test item's gold is in neither trial nor development data."""

from __future__ import annotations

from typing import Mapping

import numpy as np

from lexscore.competition.parts import identities
from lexscore.tables.ratings import Ratings
from lexscore.tables.task import Splits
from lexscore_scorer.items import MIN_ITEMS
from lexscore_scorer.problems import LexscoreError, plural, some

_NAMES = {"trial": "public trial", "dev": "development"}


def without_shared(
    split: str, datasets: Mapping[str, Ratings], more_secret: Splits
) -> tuple[dict[str, Ratings], list[str]]:
    """Without any secret item or group, nor the rest of such an item's group. Also returns notes."""
    secret = [ratings for own in more_secret.values() for ratings in own.values()]
    where = f"the {' or '.join(more_secret)} data"
    secret_items = {key for ratings in secret for key in identities(ratings.items, ratings.contexts)}
    is_shared = {
        code: np.array([key in secret_items for key in identities(ratings.items, ratings.contexts)])
        for code, ratings in datasets.items()
    }
    taken = {group for ratings in secret for group in ratings.groups}
    for code, ratings in datasets.items():
        taken.update(group for group, shared in zip(ratings.groups, is_shared[code]) if shared)

    kept, notes = {}, []
    for code, ratings in datasets.items():
        left_out = (
            np.array([group in taken for group in ratings.groups]) if ratings.groups else is_shared[code]
        )
        kept[code] = ratings.only(~left_out)
        notes += _told(split, code, ratings.only(left_out), len(kept[code].items), where)
    return kept, notes


def _told(split: str, code: str, left_out: Ratings, remaining: int, where: str) -> list[str]:
    if not left_out.items:
        return []
    named = some([" ".join(item) for item in left_out.items])
    if remaining < MIN_ITEMS:
        remedy = " If the groups' names start again in each split, give them names of their own."
        raise LexscoreError(
            f"{code}: the {split} gold is not secret, but these, or items of their groups, "
            "are test items too: "
            f"{named}.{remedy if left_out.groups else ''}"
        )
    how = f"for being in {where}, or in a group that is" if left_out.groups else f"for being in {where}"
    return [
        f"{code}: left out of the {_NAMES[split]} set {how}, {plural(len(left_out.items), 'item')}: {named}."
    ]
