"""Unrated items that hide which ones of a public list are scored."""

from __future__ import annotations

import random
from pathlib import Path
from typing import Sequence

from lexscore.tables.ratings import Ratings
from lexscore.tables.task import digest
from lexscore_scorer.items import Item
from lexscore_scorer.problems import LexscoreError
from lexscore_scorer.reading.archive import read_file
from lexscore_scorer.reading.public import read_items
from lexscore_scorer.reading.sheet import MAX_LINES


def fillers_for(ratings: Ratings, path: Path | None, count: int) -> list[Item]:
    """Those of a list, and `count` new pairings."""
    if not (path or count):
        return []
    if ratings.reading.by_id:
        raise LexscoreError(
            "Items in context take no fillers: each would need a text of its own, and an ID that does not "
            "stand out. To keep the ranking's items secret, use --live."
        )
    items = ratings.items
    listed = sorted(set(read_items(path.name, read_file(path), len(items[0]))) - set(items)) if path else []
    # The seed depends on which items are rated, which the list hides, and not on their values.
    chance = random.Random(digest(sorted(items)))
    # If only rated items were repeated, a repeat would give one away.
    share = (len(items) - len(set(items))) / len(items)
    repeats = min(round(share * count), count // 2)
    fresh = _new_pairings(items, listed, count - repeats, chance) if count else []
    return listed + fresh + fresh[:repeats] + chance.sample(listed, round(share * len(listed)))


def _new_pairings(items: Sequence[Item], listed: list[Item], count: int, chance: random.Random) -> list[Item]:
    """Of the table's own words, so that vocabulary does not tell which pairs count."""
    if len(items[0]) == 1:
        raise LexscoreError("Single words cannot be paired anew. List the fillers with --filler-list.")
    if len(items) + len(listed) + count > MAX_LINES:
        raise LexscoreError(f"--fillers {count} is over the limit of {MAX_LINES:,} lines.")
    firsts, seconds = (sorted(set(side)) for side in zip(*items))
    taken, pairings = {*items, *listed}, len(firsts) * len(seconds)
    drawn = chance.sample(range(pairings), min(pairings, count + len(taken)))
    pairs = ((firsts[n // len(seconds)], seconds[n % len(seconds)]) for n in drawn)
    fresh: list[Item] = [pair for pair in pairs if pair not in taken]
    if len(fresh) < count:
        raise LexscoreError(
            f"These words make only {len(fresh):,} new pairs, not {count:,}. Add a --filler-list."
        )
    return fresh[:count]
