"""Positive pointwise mutual information, for one deal or for hundreds at once.

Contexts are words, so bins need no alignment. With `shared`, a context's share is that in the whole
corpus and not in the bin, which is temporal referencing.
"""

from __future__ import annotations

from typing import Any, Callable, Iterator, Sequence

import numpy as np

from lexscore.change.measuring.counts import Counts, context_ids, cooccurrences, occurrences
from lexscore.corpora.corpus import Corpus
from lexscore.stats import ratio
from lexscore_scorer.intervals.parallel import in_parallel
from lexscore_scorer.kinds import Array

_BATCH_OCCURRENCES = 1_500_000  # Bounds the memory of counting.
_CACHED_CELLS = 1 << 17


def count_matrices(corpus: Corpus, deal: Array, ids: Array) -> list[Any]:
    """For each bin, words by contexts."""
    from scipy.sparse import csr_matrix

    cells, shape = cooccurrences(corpus, ids, deal), (len(ids), len(context_ids(corpus)))
    matrices = []
    for own in (np.flatnonzero(cells.groups == number) for number in range(deal.max() + 1)):
        rows = np.searchsorted(cells.words[own], np.arange(len(ids) + 1))
        matrices.append(csr_matrix((cells.counts[own].astype(np.float32), cells.contexts[own], rows), shape))
    return matrices


def weighted(counts: Sequence[Any], corpus: Corpus, deal: Array, shared: bool) -> list[Any]:
    """The PPMI of those matrices."""
    rarity = _rarity(occurrences(corpus, context_ids(corpus), deal), corpus, shared)
    matrices = [matrix.copy() for matrix in counts]
    for number, matrix in enumerate(matrices):
        totals = np.repeat(np.asarray(matrix.sum(axis=1)).ravel(), np.diff(matrix.indptr))
        _weigh(matrix.data, 1 / totals, rarity[matrix.indices, number])
        matrix.eliminate_zeros()
    return matrices


class Dealt:
    """Each word's vectors under all deals: a deal is one sparse product with its counts by unit."""

    def __init__(self, corpus: Corpus, deals: Array, shared: bool) -> None:
        self.corpus, self.bins, self.count = corpus, len(corpus.bins), len(deals)
        # A single deal needs counts by bin alone, and can afford double precision.
        self.group_of = deals[0] if self.count == 1 else np.arange(deals.shape[1])
        by_group = np.arange(self.bins)[None] if self.count == 1 else deals
        member = by_group.T[:, None, :] == np.arange(self.bins)[:, None]  # Groups by bins by deals.
        self.member = member.reshape(len(member), -1).astype(float if self.count == 1 else np.float32)
        contexts = occurrences(corpus, context_ids(corpus), self.group_of).astype(self.member.dtype)
        self.rarity = _rarity(contexts @ self.member, corpus, shared)

    def distances(self, words: Sequence[str], advance: Callable[[int], object]) -> Array:
        """Deals by words by steps: cosine distances between consecutive bins."""
        found = []
        for cells in self._batches(words):
            # With one deal, a word is too little work to hand to a thread.
            for curves in in_parallel(self._curves, cells) if self.count > 1 else map(self._curves, cells):
                found.append(curves)
                advance(1)
        return np.reshape(found, (len(words), self.bins - 1, self.count)).transpose(2, 0, 1)

    def similarities(self, pairs: Sequence[tuple[str, str]]) -> Array:
        """Deals by pairs by bins."""
        words = list(dict.fromkeys(word for pair in pairs for word in pair))
        cells = dict(zip(words, (own for batch in self._batches(words) for own in batch)))

        def cosines(pair: tuple[str, str]) -> Array:
            a, b = (np.vstack([self.rarity[:0], *self._weights(cells[word])]) for word in pair)
            of_a, of_b = (np.unique(cells[word].contexts) for word in pair)
            _, rows_a, rows_b = np.intersect1d(of_a, of_b, return_indices=True)
            return ratio(_dot(a[rows_a], b[rows_b]), np.sqrt(_dot(a, a) * _dot(b, b)))

        return np.reshape(list(in_parallel(cosines, pairs)), (len(pairs), self.bins, self.count)).transpose(
            2, 0, 1
        )

    def _batches(self, words: Sequence[str]) -> Iterator[list[Counts]]:
        ids = self.corpus.ids(words)
        batch_of = np.where(ids, self.corpus.counts[ids], 0).cumsum() // _BATCH_OCCURRENCES
        for batch in (ids[batch_of == number] for number in np.unique(batch_of)):
            cells = cooccurrences(self.corpus, batch, self.group_of)
            bounds = np.searchsorted(cells.words, np.arange(len(batch) + 1))
            yield [Counts(*(column[start:end] for column in cells)) for start, end in zip(bounds, bounds[1:])]

    def _weights(self, cells: Counts) -> Iterator[Array]:
        """A word's contexts by bins and deals, a few contexts at a time."""
        rows = np.append(np.flatnonzero(np.diff(cells.contexts, prepend=-1)), len(cells.contexts))
        counts = cells.counts.astype(self.member.dtype)
        totals = np.bincount(cells.groups, counts, len(self.member)).astype(counts.dtype) @ self.member
        scale, step = 1 / np.maximum(totals, 1), max(_CACHED_CELLS // len(totals), 1)
        for bounds in (rows[start : start + step + 1] for start in range(0, len(rows) - 1, step)):
            own = slice(bounds[0], bounds[-1])
            together = self._dealt(counts[own], cells.groups[own], bounds - bounds[0])
            yield _weigh(together, scale, self.rarity[cells.contexts[bounds[:-1]]])

    def _dealt(self, counts: Array, groups: Array, rows: Array) -> Array:
        if self.count == 1:  # Spares importing SciPy, which takes longer than this whole case.
            return np.add.reduceat(counts[:, None] * self.member[groups], rows[:-1])
        from scipy.sparse import csr_matrix

        return csr_matrix((counts, groups, rows), (len(rows) - 1, len(self.member))) @ self.member

    def _curves(self, cells: Counts) -> Array:
        step = self.count  # From a bin's column to the next bin's, under the same deal.
        squares, products = np.zeros(self.bins * step), np.zeros((self.bins - 1) * step)
        for weights in self._weights(cells):
            squares += _dot(weights, weights)
            products += _dot(weights[:, :-step], weights[:, step:])
        return 1 - ratio(products, np.sqrt(squares[:-step] * squares[step:])).clip(max=1)


def _rarity(frequencies: Array, corpus: Corpus, shared: bool) -> Array:
    """Contexts by bins: one over each context's smoothed share."""
    if shared:
        frequencies = np.ones_like(frequencies) * corpus.counts[context_ids(corpus), None].astype(
            frequencies.dtype
        )
    smoothed = np.sqrt(frequencies * np.sqrt(frequencies))  # To the power 0.75, which ** is slow at.
    return smoothed.sum(axis=0) / np.maximum(smoothed, 1)


def _weigh(counts: Array, scale: Array, rarity: Array) -> Array:
    """In place: max(0, log(P(context | word) / P(context)))."""
    counts *= scale
    counts *= rarity
    return np.log(np.maximum(counts, 1, out=counts), out=counts)


def _dot(first: Array, second: Array) -> Array:
    return np.einsum("ij,ij->j", first, second)
