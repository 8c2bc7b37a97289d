"""What hides the items that decide the ranking: fillers in the lists, and the draw of a live part."""

from __future__ import annotations

import random
from collections import Counter
from functools import reduce
from operator import or_
from typing import Hashable, Mapping, Sequence

import numpy as np

from lexscore.competition.leaks import ENOUGH_ITEMS
from lexscore.tables.datasets import TableSource
from lexscore.tables.grid import bytes_of
from lexscore.tables.ratings import Ratings
from lexscore.tables.spelling import identities, identity
from lexscore.tables.task import digest
from lexscore_scorer.items import MIN_ITEMS, Array, Item
from lexscore_scorer.problems import LexscoreError
from lexscore_scorer.reading.gold import Reference
from lexscore_scorer.reading.public import read_items
from lexscore_scorer.reading.sheet import MAX_LINES


def fillers_for(
    datasets: Mapping[str, Ratings], lists: Mapping[str, TableSource | None], count: int
) -> dict[str, list[Item]]:
    """Datasets that share rated items get one list, or the lines that both have would be those items."""
    if not (count or any(lists.values())):
        return {code: [] for code in datasets}
    if any(ratings.reading.by_id for ratings in datasets.values()):
        raise LexscoreError(
            "Items in context take no fillers: each would need a text of its own, and an ID that does not "
            "stand out. To keep the ranking's items secret, use --live."
        )
    rated, fillers = {code: Counter(ratings.items) for code, ratings in datasets.items()}, {}
    for code, items in rated.items():
        peers = [other for other in rated if other == code or len(items & rated[other]) >= ENOUGH_ITEMS]
        together = reduce(or_, (rated[other] for other in peers))
        paths = [path for path in map(lists.__getitem__, peers) if path]
        fillers[code] = [*(together - items).elements(), *_fillers(list(together.elements()), paths, count)]
    return fillers


def _fillers(items: Sequence[Item], paths: Sequence[TableSource], count: int) -> list[Item]:
    """Those of the lists, and `count` new pairings."""
    given = {item for path in paths for item in read_items(path.name, bytes_of(path), len(items[0]))}
    listed = sorted(given - set(items))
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


_TRIES = 50  # Few draws leave a side unscorable unless nearly all do.


def choose_live_part(whole: Reference, share: float, links: Sequence[tuple[Item, Item]]) -> Reference:
    """A group is all live or all final, and so are groups that share an item, or whose items `links` join."""
    blocks = _blocks(whole, links)
    chance = random.SystemRandom()  # With any seed, participants could repeat the draw.
    for _ in range(_TRIES):
        masks = _draw(blocks, share, chance)
        if all(
            whole.gold[code].take(side).can_be_scored
            for code, mask in masks.items()
            for side in (mask, ~mask)
        ):
            return whole.take(masks)
    raise LexscoreError(
        f"--live {share:g} leaves a dataset with under {MIN_ITEMS} items, or constant gold, on one side."
    )


def _blocks(whole: Reference, links: Sequence[tuple[Item, Item]]) -> dict[str, list[int]]:
    """For each item, the number of the block that it must share a side with."""
    from scipy.sparse import coo_matrix, csgraph

    keys = {code: identities(whole.scored(code)) for code in whole.gold}
    edges: list[tuple[Hashable, Hashable]] = [(identity(first), identity(second)) for first, second in links]
    for code, gold in whole.gold.items():
        edges += zip(keys[code], keys[code] if gold.groups is None else gold.groups.tolist())
    nodes: dict[Hashable, int] = {}
    ends = np.array([nodes.setdefault(node, len(nodes)) for edge in edges for node in edge]).reshape(-1, 2)
    graph = coo_matrix((np.ones(len(ends)), tuple(ends.T)), (len(nodes), len(nodes)))
    block_of = csgraph.connected_components(graph, directed=False)[1].tolist()
    return {code: [block_of[nodes[key]] for key in of_items] for code, of_items in keys.items()}


def _draw(blocks: Mapping[str, list[int]], share: float, chance: random.Random) -> dict[str, Array]:
    is_live: dict[int, bool] = {}
    for of_items in sorted(blocks.values(), key=len):  # The smallest dataset has the least room to adjust.
        sizes = Counter(of_items)
        lacking = round(share * len(of_items)) - sum(
            size for block, size in sizes.items() if is_live.get(block)
        )
        free = [block for block in sizes if block not in is_live]
        for block in chance.sample(free, len(free)):
            is_live[block] = 2 * lacking > sizes[block]
            if is_live[block]:
                lacking -= sizes[block]
    return {code: np.array([is_live[block] for block in of_items]) for code, of_items in blocks.items()}
