"""Positive pointwise mutual information, for one round or for hundreds at once.

Contexts are words, so bins need no alignment. With `shared`, a context's share is that in the whole
corpus and not in the bin, which is temporal referencing.
"""

from __future__ import annotations

from typing import Any, Iterator, NamedTuple, Sequence

import numpy as np

from lexscore.change.deals import Deals
from lexscore.change.measuring.counts import (
    MAX_CONTEXTS,
    WINDOW,
    Counts,
    context_ids,
    cooccurrences,
    occurrences,
)
from lexscore.change.measuring.measured import Measured, Pair, stacked
from lexscore.corpora.corpus import Corpus
from lexscore.plumbing.progress import progress
from lexscore_scorer.items import Array
from lexscore_scorer.kernel import ratio
from lexscore_scorer.parallel import in_parallel

_BATCH_CELLS = 15_000_000  # Bounds the memory of counting.
_COLUMNS_AT_ONCE = 1400  # Rounds times bins.
_DENSE = 0.06  # The share of filled cells from which a dense product is the faster.
_CACHED_CELLS = 1 << 17  # As many as stay in the processor's cache.


def count_matrices(corpus: Corpus, ids: Array, dealt: Array, bins: int) -> list[Any]:
    """For each bin, words by contexts. `dealt` gives the units' bins, for all words or in a row for each."""
    from scipy.sparse import csr_matrix

    distinct, first, row_of = np.unique(ids, return_index=True, return_inverse=True)
    cells = cooccurrences(corpus, distinct, dealt[first] if dealt.ndim == 2 else dealt)
    shape, matrices = (len(distinct), len(context_ids(corpus))), []
    for own in (np.flatnonzero(cells.groups == number) for number in range(bins)):
        rows = np.searchsorted(cells.words[own], np.arange(len(distinct) + 1))
        matrices.append(
            csr_matrix((cells.counts[own].astype(np.float32), cells.contexts[own], rows), shape)[row_of]
        )
    return matrices


def rarity(corpus: Corpus, dealt: Array) -> Array:
    """Contexts by bins."""
    return smoothed_rarity(occurrences(corpus, context_ids(corpus), dealt))


def weighted(counts: Any, of_context: Array) -> Any:
    """The PPMI of one such matrix, given the rarity of each context."""
    matrix = counts.copy()
    totals = np.repeat(np.asarray(matrix.sum(axis=1)).ravel(), np.diff(matrix.indptr))
    _weigh(matrix.data, 1 / totals, of_context[matrix.indices])
    matrix.eliminate_zeros()
    return matrix


class _Word(NamedTuple):
    cells: Counts
    by_unit: Array  # Its own occurrences.


class Ppmi:
    def __init__(self, corpus: Corpus, deals: Deals, shared: bool) -> None:
        self.corpus, self.deals, self.shared = corpus, deals, shared
        self.contexts = occurrences(corpus, context_ids(corpus)).astype(np.float32)

    def measure(self, words: Sequence[str], pairs: Sequence[Pair], rounds: range) -> Measured:
        step = max(_COLUMNS_AT_ONCE // self.deals.bins, 4)
        batches = [_Rounds(self, rounds[start : start + step]) for start in range(0, len(rounds), step)]
        with progress("Measuring", "word", total=len(words) * len(batches)) as bar:
            return stacked(batch.measure(words, pairs, bar) for batch in batches)


class _Rounds:
    """A word's vectors in all these rounds are one sparse product: its counts by unit, times its deals."""

    def __init__(self, model: Ppmi, rounds: range) -> None:
        self.model, self.corpus, self.deals, self.rounds = model, model.corpus, model.deals, rounds
        self.is_plain = rounds == range(1)  # Without controls, counts by bin are enough.

    def measure(self, words: Sequence[str], pairs: Sequence[Pair], bar: Any) -> Measured:
        bins, count = self.deals.bins, len(self.rounds)
        rarities = self._rarities()
        ids, row_of = np.unique(self.corpus.ids(words), return_inverse=True)
        curves = []
        for batch in self._counted(ids):
            # In one round, a word is too little work to hand to a thread.
            for curve in (map if self.is_plain else in_parallel)(
                lambda word: self._curve(word, rarities), batch
            ):
                curves.append(curve)
                bar.update(1)
        ids, ends = np.unique(self.corpus.ids([word for pair in pairs for word in pair]), return_inverse=True)
        paired = [word for batch in self._counted(ids) for word in batch]
        cosines = in_parallel(
            lambda two: self._cosine(paired[two[0]], paired[two[1]], rarities), ends.reshape(-1, 2)
        )
        return Measured(
            np.reshape(curves, (len(curves), bins - 1, count)).transpose(2, 0, 1)[:, row_of],
            np.reshape(list(cosines), (len(pairs), bins, count)).transpose(2, 0, 1),
        )

    def _rarities(self) -> Array:
        """Contexts by bins and rounds."""
        member = self.deals.membership(self.deals.of_corpus(self.rounds))
        return smoothed_rarity(self.model.contexts @ (np.ones_like(member) if self.model.shared else member))

    def _counted(self, ids: Array) -> Iterator[list[_Word]]:
        unit_bins = self.corpus.units.bins
        group_of = unit_bins if self.is_plain else np.arange(len(unit_bins))
        by_unit = occurrences(self.corpus, ids, group_of)
        most_cells = np.minimum(2 * WINDOW * by_unit, MAX_CONTEXTS).sum(axis=1)
        batch_of = most_cells.cumsum() // _BATCH_CELLS
        for batch in (np.flatnonzero(batch_of == number) for number in np.unique(batch_of)):
            cells = cooccurrences(self.corpus, ids[batch], group_of)
            bounds = np.searchsorted(cells.words, np.arange(len(batch) + 1))
            own = (Counts(*(column[start:end] for column in cells)) for start, end in zip(bounds, bounds[1:]))
            yield list(map(_Word, own, by_unit[batch]))

    def _weights(self, word: _Word, rarities: Array) -> Iterator[Array]:
        """A word's contexts by bins and rounds, a few contexts at a time."""
        cells = word.cells
        if self.is_plain:
            member = np.eye(self.deals.bins)
        else:
            member = self.deals.membership(self.deals.keeping(word.by_unit, self.rounds))
        rows = np.append(np.flatnonzero(np.diff(cells.contexts, prepend=-1)), len(cells.contexts))
        counts = cells.counts.astype(member.dtype)
        totals = np.bincount(cells.groups, counts, len(member)).astype(counts.dtype) @ member
        scale, step = 1 / np.maximum(totals, 1), max(_CACHED_CELLS // len(totals), 1)
        for bounds in (rows[start : start + step + 1] for start in range(0, len(rows) - 1, step)):
            own = slice(bounds[0], bounds[-1])
            together = self._summed(counts[own], cells.groups[own], bounds - bounds[0], member)
            yield _weigh(together, scale, rarities[cells.contexts[bounds[:-1]]])

    def _summed(self, counts: Array, groups: Array, rows: Array, member: Array) -> Array:
        if self.is_plain:  # Spares importing SciPy, which takes longer than this whole case.
            return np.add.reduceat(counts[:, None] * member[groups], rows[:-1])
        from scipy.sparse import csr_matrix

        by_unit = csr_matrix((counts, groups, rows), (len(rows) - 1, len(member)))
        is_dense = len(counts) > _DENSE * (len(rows) - 1) * len(member)
        return (by_unit.toarray() if is_dense else by_unit) @ member

    def _curve(self, word: _Word, rarities: Array) -> Array:
        step = len(self.rounds)  # From a bin's column to the next bin's, in the same round.
        squares, products = np.zeros(rarities.shape[1]), np.zeros(rarities.shape[1] - step)
        for weights in self._weights(word, rarities):
            squares += _dot(weights, weights)
            products += _dot(weights[:, :-step], weights[:, step:])
        return 1 - ratio(products, np.sqrt(squares[:-step] * squares[step:])).clip(max=1)

    def _cosine(self, first: _Word, second: _Word, rarities: Array) -> Array:
        a, b = (np.vstack([rarities[:0], *self._weights(word, rarities)]) for word in (first, second))
        of_a, of_b = np.unique(first.cells.contexts), np.unique(second.cells.contexts)
        _, rows_a, rows_b = np.intersect1d(of_a, of_b, return_indices=True)
        return ratio(_dot(a[rows_a], b[rows_b]), np.sqrt(_dot(a, a) * _dot(b, b)))


def smoothed_rarity(frequencies: Array) -> Array:
    """One over each context's smoothed share, in each column."""
    smoothed = np.sqrt(frequencies * np.sqrt(frequencies))  # To the power 0.75, which ** is slow at.
    return smoothed.sum(axis=0) / np.maximum(smoothed, 1)


def _weigh(counts: Array, scale: Array, rarities: Array) -> Array:
    """In place: max(0, log(P(context | word) / P(context)))."""
    counts *= scale
    counts *= rarities
    return np.log(counts.clip(1, np.inf, out=counts), out=counts)  # np.maximum is five times as slow.


def _dot(first: Array, second: Array) -> Array:
    return np.einsum("ij,ij->j", first, second)
