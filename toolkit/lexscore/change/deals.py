"""Controls: the corpus's units, dealt to the time bins at random, so that nothing changes over time.

Round 0 is the genuine corpus. Each later round has one random order of the units. For a word, the units that
hold it are taken in that order, and cut where its own count in each bin is reached. A word that only became
rarer is then as noisy in the controls as in the real bins.
"""

from __future__ import annotations

import threading

import numpy as np

from lexscore.corpora.corpus import Corpus
from lexscore.stats.cutting import cut_in_order
from lexscore_scorer.items import Array


class Deals:
    def __init__(self, corpus: Corpus, seed: int) -> None:
        self.units, self.bins = corpus.units, len(corpus.bins)
        self._random = np.random.RandomState(seed % 2**32)
        self._orders = np.arange(len(self.units.bins))[None]
        self._lock = threading.Lock()

    def of_corpus(self, rounds: range) -> Array:
        """Rounds by units: the bins, which keep their sizes."""
        return self.keeping(self.units.sizes, rounds)

    def of_words(self, counts: Array, number: int) -> Array:
        """Words by units: the bins in one round, for each word's counts by unit."""
        dealt = np.tile(self.units.bins, (len(counts), 1))
        if number:
            [order] = self._orders_of(range(number, number + 1))
            shares = counts @ (self.units.bins[:, None] == np.arange(self.bins)).astype(float)
            dealt[:, order] = cut_in_order(counts[:, order], shares)
        return dealt

    def keeping(self, counts: Array, rounds: range) -> Array:
        """Rounds by units: bins that keep these counts. A unit with no count is in bin 0."""
        dealt = np.zeros((len(rounds), len(counts)), np.int32)
        if counts.any():
            orders = self._orders_of(rounds)
            holding = orders[(counts > 0)[orders]].reshape(len(rounds), -1)
            shares = np.bincount(self.units.bins, counts, self.bins)
            np.put_along_axis(dealt, holding, cut_in_order(counts[holding], shares), axis=1)
        if 0 in rounds:
            dealt[0] = self.units.bins
        return dealt

    def membership(self, dealt: Array) -> Array:
        """Units by columns, with 1 where a unit is in a bin.

        The columns go through the rounds, bin by bin.
        """
        is_member = dealt.T[:, None, :] == np.arange(self.bins, dtype=dealt.dtype)[:, None]
        return is_member.reshape(len(is_member), -1).astype(np.float32)

    def _orders_of(self, rounds: range) -> Array:
        with self._lock:
            if rounds.stop > len(self._orders):
                size = self._orders.shape[1]
                more = [self._random.permutation(size) for _ in range(rounds.stop - len(self._orders))]
                self._orders = np.vstack([self._orders, *more])
        return self._orders[rounds.start : rounds.stop]
