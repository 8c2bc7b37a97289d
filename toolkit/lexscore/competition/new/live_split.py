"""Drawing the secret share of the test items that a live leaderboard scores."""

from __future__ import annotations

import itertools
import random
from collections import Counter
from typing import Hashable, Mapping, Sequence

import numpy as np

from lexscore.competition.parts import identities
from lexscore.tables.ratings import Ratings
from lexscore_scorer.items import MIN_ITEMS, Array, Gold, Item
from lexscore_scorer.problems import LexscoreError

_TRIES = 50  # Few draws leave a side unscorable unless nearly all do.


def choose_live_items(
    datasets: Mapping[str, Ratings], share: float, links: Sequence[tuple[str, str]]
) -> dict[str, list[Item]]:
    """A group is all live or all final, and so are `links` of groups, and groups that share an item."""
    blocks = _blocks(datasets, links)
    chance = random.SystemRandom()  # With any seed, participants could repeat the draw.
    for _ in range(_TRIES):
        masks = _draw(blocks, share, chance)
        sides = (datasets[code].gold[side] for code, mask in masks.items() for side in (mask, ~mask))
        if all(Gold(side, side).can_be_scored for side in sides):
            return {
                code: list(itertools.compress(datasets[code].items, mask)) for code, mask in masks.items()
            }
    raise LexscoreError(
        f"--live {share:g} leaves a dataset with under {MIN_ITEMS} items, or constant gold, on one side."
    )


def _blocks(datasets: Mapping[str, Ratings], links: Sequence[tuple[str, str]]) -> dict[str, list[int]]:
    """For each item, the number of the block that it must share a side with."""
    from scipy.sparse import coo_matrix, csgraph

    keys = {code: identities(ratings.items, ratings.contexts) for code, ratings in datasets.items()}
    edges: list[tuple[Hashable, Hashable]] = list(links)
    for code, ratings in datasets.items():
        edges += zip(keys[code], ratings.groups or keys[code])
    nodes: dict[Hashable, int] = {}
    ends = np.array([nodes.setdefault(node, len(nodes)) for edge in edges for node in edge]).reshape(-1, 2)
    graph = coo_matrix((np.ones(len(ends)), tuple(ends.T)), (len(nodes), len(nodes)))
    block_of = csgraph.connected_components(graph, directed=False)[1].tolist()
    return {code: [block_of[nodes[key]] for key in own] for code, own in keys.items()}


def _draw(blocks: Mapping[str, list[int]], share: float, chance: random.Random) -> dict[str, Array]:
    is_live: dict[int, bool] = {}
    for own in sorted(blocks.values(), key=len):  # The smallest dataset has the least room to adjust.
        sizes = Counter(own)
        lacking = round(share * len(own)) - sum(size for block, size in sizes.items() if is_live.get(block))
        free = [block for block in sizes if block not in is_live]
        for block in chance.sample(free, len(free)):
            is_live[block] = 2 * lacking > sizes[block]
            lacking -= sizes[block] * is_live[block]
    return {code: np.array([is_live[block] for block in own]) for code, own in blocks.items()}
