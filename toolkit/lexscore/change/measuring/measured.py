"""What every model of change gives."""

from __future__ import annotations

from typing import Any, Callable, Iterable, NamedTuple, Sequence

import numpy as np

from lexscore.change.measuring.alignment import row_products
from lexscore_scorer.items import Array
from lexscore_scorer.kernel import ratio

Pair = Sequence[str]


class Measured(NamedTuple):
    """Round 0 is genuine, and the others are controls. NaN where a bin lacks a word."""

    distances: Array  # By round, word and step.
    similarities: Array  # By round, pair and bin.


Measure = Callable[[Sequence[str], Sequence[Pair], range], Measured]  # Of words and pairs, in these rounds.


def stacked(parts: Iterable[Measured]) -> Measured:
    return Measured(*map(np.concatenate, zip(*parts)))


def with_pairs(words: Sequence[str], pairs: Sequence[Pair]) -> list[str]:
    """The rows that `from_vectors` takes."""
    return [*words, *(first for first, _ in pairs), *(second for _, second in pairs)]


def from_vectors(spaces: Sequence[Any], pairs: int) -> Measured:
    """One round, from a matrix for each bin."""
    words = len(spaces[0]) - 2 * pairs
    curves = [1 - _cosines(before[:words], after[:words]) for before, after in zip(spaces, spaces[1:])]
    cosines = [_cosines(space[words : words + pairs], space[words + pairs :]) for space in spaces]
    return Measured(np.array(curves).T[None], np.array(cosines).T[None])


def _cosines(first: Array, second: Array) -> Array:
    lengths = np.sqrt(row_products(first, first) * row_products(second, second))
    return ratio(row_products(first, second), lengths).clip(-1, 1)
