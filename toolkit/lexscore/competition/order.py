"""Whether an order that participants can see gives the gold away."""

from __future__ import annotations

from typing import Sequence

import numpy as np

from lexscore.plumbing.streams import natural
from lexscore_scorer.items import Array, Item
from lexscore_scorer.metrics import spearman

_ENOUGH_ITEMS = 10  # Fewer are in order by chance too often.


def follows_gold(positions: Array, gold: Array) -> bool:
    """Beyond four standard errors, and strongly enough to be of use as an answer."""
    bar = np.clip(4 / len(gold) ** 0.5, 0.5, 0.95)
    return len(gold) >= _ENOUGH_ITEMS and bool(abs(spearman(gold, positions * 1.0)) > bar)


def ids_follow_gold(items: Sequence[Item], gold: Array) -> bool:
    order = sorted(range(len(items)), key=lambda index: natural(items[index][0]))
    return follows_gold(np.argsort(order), gold)
