"""Change from a vector for each use of a word. A use is encoded once, and a control is only a sum.

APD is the mean cosine distance between the uses of two bins. On unit vectors, that is one less the product
of the two bins' means. The prototype distance is the cosine distance of those means.
"""

from __future__ import annotations

from typing import Any, Callable, List, NamedTuple, Sequence

import numpy as np

from lexscore.change.deals import Deals
from lexscore.change.measuring.alignment import unit_rows
from lexscore.change.measuring.measured import Measured, Pair, with_pairs
from lexscore.corpora.corpus import Corpus
from lexscore.corpora.samples import sample_uses
from lexscore.corpora.uses import Use
from lexscore_scorer.items import Array
from lexscore_scorer.kernel import ratio
from lexscore_scorer.problems import LexscoreError

Encode = Callable[[List[Use]], Any]
_USES_AT_ONCE = 20_000  # Enough to form batches of like length, and few enough to hold.
_COLUMNS_AT_ONCE = 2000  # Rounds times bins.


class _Word(NamedTuple):
    by_unit: Array  # How many of its sampled uses each unit holds.
    sums: Array  # Of their unit vectors, for the units that hold any.


class Contextual:
    def __init__(
        self, corpus: Corpus, deals: Deals, encode: Encode, distance: str, uses: int, seed: int
    ) -> None:
        self.corpus, self.deals, self.encode = corpus, deals, encode
        self.distance, self.uses, self.seed = distance, uses, seed
        self._encoded: dict[str, _Word] = {}

    def measure(self, words: Sequence[str], pairs: Sequence[Pair], rounds: range) -> Measured:
        self._encode([word for word in dict.fromkeys(with_pairs(words, pairs)) if word not in self._encoded])
        bins = self.deals.bins
        found = Measured(
            np.empty((len(rounds), len(words), bins - 1)), np.empty((len(rounds), len(pairs), bins))
        )
        step = max(_COLUMNS_AT_ONCE // bins, 1)
        for own in (slice(start, start + step) for start in range(0, len(rounds), step)):
            for row, word in enumerate(words):
                means = self._means(word, rounds[own])
                products = _products if self.distance == "apd" else _cosines
                found.distances[own, row] = 1 - products(means[:-1], means[1:])
            for row, pair in enumerate(pairs):
                found.similarities[own, row] = _cosines(*(self._means(word, rounds[own]) for word in pair))
        return found

    def _encode(self, words: Sequence[str]) -> None:
        step = max(_USES_AT_ONCE // (self.uses * self.deals.bins), 1)
        for batch in (words[start : start + step] for start in range(0, len(words), step)):
            samples = sample_uses(self.corpus, batch, self.uses, self.seed)
            vectors = self._vectors([use for sample in samples for use in sample])
            ends = np.cumsum(list(map(len, samples)))
            for word, sample, own in zip(batch, samples, np.split(vectors, ends[:-1])):
                self._encoded[word] = self._by_unit(sample, own)

    def _vectors(self, uses: list[Use]) -> Array:
        encoded = self.encode(uses) if uses else np.empty((0, 1))
        try:
            vectors: Array = np.asarray(encoded, np.float32)
        except (TypeError, ValueError):
            vectors = np.empty(0, np.float32)
        if vectors.ndim != 2 or len(vectors) != len(uses) or not np.isfinite(vectors).all():
            raise LexscoreError(
                f"For {len(uses):,} uses, the model must give a matrix of numbers with as many rows."
            )
        return unit_rows(vectors).astype(np.float32)

    def _by_unit(self, uses: Sequence[Use], vectors: Array) -> _Word:
        has_vector = vectors.any(axis=1)
        units = self.corpus.units.at(np.array([use.offset for use in uses], int))[has_vector]
        holds = (np.unique(units)[:, None] == units).astype(np.float32)
        return _Word(np.bincount(units, minlength=len(self.corpus.units.bins)), holds @ vectors[has_vector])

    def _means(self, word: str, rounds: range) -> Array:
        """Bins by rounds by dimensions."""
        by_unit, sums = self._encoded[word]
        if not by_unit.any():
            return np.full((self.deals.bins, len(rounds), 1), np.nan)
        member = self.deals.membership(self.deals.keeping(by_unit, rounds)[:, by_unit > 0])
        means = ratio(member.T @ sums, (by_unit[by_unit > 0] @ member)[:, None])
        return means.reshape(self.deals.bins, len(rounds), -1)


def _products(first: Array, second: Array) -> Array:
    """Rounds by bins."""
    return np.einsum("...i,...i", first, second).T


def _cosines(first: Array, second: Array) -> Array:
    return ratio(_products(first, second), np.sqrt(_products(first, first) * _products(second, second)))
