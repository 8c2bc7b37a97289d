"""What `rank` finds. Every renderer reads this and nothing else."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Mapping, NamedTuple

from lexscore.ranking.rules import LeftOut
from lexscore_scorer.intervals.bootstrap import Estimate
from lexscore_scorer.tasks import Item, Task


class Place(NamedTuple):
    """A run's result on other gold."""

    score: float
    rank: int | None


class Standing(NamedTuple):
    run: str
    team: str
    status: str  # "baseline" and "late" runs are shown without a rank.
    score: Estimate
    statistics: Mapping[str, float]
    rank: int | None
    rank_range: tuple[int, int] | None
    uploaded: str = ""
    live: Place | None = None  # On the live part of the items.
    before: Place | None = None  # On the gold before a correction.


class Pair(NamedTuple):
    first: str  # The run that stands higher.
    second: str
    difference: Estimate
    p: float  # For this pair alone.
    significant: bool  # At 5%, allowing for all pairs of the ranking.


class HardItem(NamedTuple):
    item: Item
    gold: float  # Its rank from the top, or its label.
    systems: float  # The median of the runs' ranks, or the share of runs that are wrong.


class Ranking(NamedTuple):
    title: str
    standings: tuple[Standing, ...]
    pairs: tuple[Pair, ...]
    ceiling: Mapping[str, float] = {}  # The human one: its score, and its statistics.
    hardest: tuple[HardItem, ...] = ()


@dataclass(frozen=True, repr=False)
class Results:
    task: Task
    rankings: Mapping[str, Ranking]  # By dataset code, or such as "subtask1_global".
    left_out: tuple[LeftOut, ...]
    notes: tuple[str, ...]
    signature: str
    signature_before: str = ""
