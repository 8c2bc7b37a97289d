"""Words' contexts, counted by unit, and their positive pointwise mutual information (PPMI) in any round.

Contexts are words, so bins need no alignment. A word's counts in a bin, in all rounds at once, are one sparse
product: its counts by unit, times the units that each round deals to that bin.
"""

from __future__ import annotations

from functools import partial
from typing import Any, Callable, Iterator, Sequence

import numpy as np

from lexscore.change.controls import dealer
from lexscore.corpora.corpus import END, Corpus
from lexscore_scorer.items import Array
from lexscore_scorer.kernel import ratio
from lexscore_scorer.parallel import in_parallel, usable_cores

WINDOW = 5
MAX_CONTEXTS = 5000
FREQUENT = 1000  # Occurrences, from which a word gets contexts' shares of its own.
_SENTENCE_END = -2  # In place of a context's column, where -1 is any other word.
_BATCH_CELLS = 15_000_000  # Bounds the memory of counting.
_LARGEST_KEY = 2e9  # Keys of 32 bits sort twice as fast.
_JOB_VALUES = 1_000_000  # Enough that threads seldom wait for Python, and few enough to stay in the cache.
_COLUMNS = 400  # Rounds times bins at once.
_MATRIX_CELLS = 250_000_000  # Of the matrices that are held at once, had they no zeros.

Product = Callable[[Array], Array]


def _by_rows(values: Array, columns: Array, bounds: Array, width: int, rounds: int) -> Product:
    """Multiplies by a sparse matrix, whose rows' cells lie between their bounds."""
    if rounds > 1:
        from scipy.sparse import csr_matrix

        cells = values, columns.astype(np.int32), bounds.astype(np.int32)
        return csr_matrix(cells, (len(bounds) - 1, width)).__matmul__

    def product(dense: Array) -> Array:
        """Spares importing SciPy, which takes as long as all the rest of this case."""
        running = np.append(0, (values * dense[columns, 0]).cumsum(dtype=float))
        return np.diff(running[bounds])[:, None]

    return product


def context_ids(corpus: Corpus) -> Array:
    return corpus.ranked[:MAX_CONTEXTS]


def distances(shares: str, corpus: Corpus, ids: Array, orders: Array) -> Array:
    """Rounds by words by steps: as from `matrices`, but without building them."""

    def curves(by_word: Product, bounds: Array, contexts: Array, weights: Sequence[Array]) -> Array:
        lengths = np.sqrt([by_word(values * values) for values in weights])
        products = np.array([by_word(before * after) for before, after in zip(weights, weights[1:])])
        return 1 - ratio(products, lengths[:-1] * lengths[1:]).clip(max=1).T

    ids, row_of = _commonest_first(corpus, ids)
    passes = (
        _weigh(shares, corpus, ids, some, curves) for some in _split(orders, _COLUMNS // len(corpus.bins))
    )
    return np.vstack([np.hstack(list(parts)) for parts in passes]).astype(float)[:, row_of]


def matrices(shares: str, corpus: Corpus, ids: Array, orders: Array) -> Iterator[list[Any]]:
    """For each round, each bin's sparse matrix of words by contexts."""
    from scipy.sparse import csr_matrix

    def whole(_: Product, bounds: Array, contexts: Array, weights: Sequence[Array]) -> Sequence[Array]:
        return np.diff(bounds), contexts, np.transpose(weights, (1, 2, 0))

    def matrix(values: Array) -> Any:
        rows = csr_matrix((values, contexts, np.append(0, lengths.cumsum())), shape)[row_of]
        rows.eliminate_zeros()
        return rows

    ids, row_of = _commonest_first(corpus, ids)
    shape = len(ids), len(context_ids(corpus))
    for some_orders in _split(orders, _MATRIX_CELLS // (len(ids) * MAX_CONTEXTS * len(corpus.bins))):
        lengths, contexts, weights = map(
            np.concatenate, zip(*_weigh(shares, corpus, ids, some_orders, whole))
        )
        yield from (list(map(matrix, bins)) for bins in weights.transpose(1, 2, 0))


def _commonest_first(corpus: Corpus, ids: Array) -> tuple[Array, Array]:
    """Each word once, and the rows of the given ones among those."""
    _, firsts, row_of = np.unique(ids - corpus.counts[ids] * len(corpus.counts), True, True)
    return ids[firsts], row_of


def _weigh(
    shares: str, corpus: Corpus, ids: Array, orders: Array, summarise: Callable[..., Any]
) -> Iterator[Any]:
    """For a few words at a time, the summary of each bin's weights, which are pairs by rounds.

    A weight is max(0, log(P(context | word) / P(context))). The contexts' `shares` are those of the "bin", or
    of "all" bins together, which is temporal referencing. With "none", a weight is the plain count.
    """
    frequencies, by_unit = corpus.by_unit(context_ids(corpus)).astype(np.float32), corpus.by_unit(ids)
    totals, occurrences = frequencies.sum(axis=1, keepdims=True), by_unit.sum(axis=1)
    bins, units = range(len(corpus.bins)), len(corpus.unit_bins)
    deal = dealer(corpus, orders)
    is_frequent = (occurrences >= FREQUENT) & (shares == "bin" and units > len(bins))

    def rarities(dealt: Array) -> list[Array]:
        """For each bin, the contexts of each cut by rounds."""
        if shares == "all":
            return [_rarity(totals.copy())] * len(bins)
        cuts = dealt.reshape(-1, units, len(orders))
        later = [frequencies @ (cuts == number).astype(np.float32) for number in bins[1:]]
        return [_rarity(counts) for counts in (totals - sum(later), *later)]

    def job(first: int, keys: Array, counts: Array, rows: Array) -> Any:
        ends = (np.array([rows[0], rows[-1] + 1]) - first).astype(keys.dtype) * MAX_CONTEXTS * units
        cells = slice(*keys.searchsorted(ends))
        pairs, in_units = np.divmod(keys[cells] - ends[0], units)
        starts, word_counts = _starts(pairs), by_unit[rows]
        columns, bounds = pairs // MAX_CONTEXTS * units + in_units, np.append(starts, len(pairs))
        by_pair = _by_rows(counts[cells], columns, bounds, word_counts.size, len(orders))
        words, contexts = np.divmod(pairs[starts], MAX_CONTEXTS)
        ones, bounds = np.ones(len(words), np.float32), words.searchsorted(range(len(rows) + 1))
        by_word = _by_rows(ones, np.arange(len(words)), bounds, len(words), len(orders))
        dealt, by_bin, in_cuts = deal(word_counts), of_corpus, contexts
        if is_frequent[rows[0]]:
            # Its shares come from the very units that its counts come from. The units without it are cut by
            # themselves, so that the bins keep their sizes as far as they can.
            lacks = word_counts == 0
            by_bin = rarities(np.where(lacks.reshape(-1, 1), deal(lacks * corpus.unit_sizes), dealt))
            in_cuts = words * len(frequencies) + contexts
        weights = [by_pair((dealt == number).astype(np.float32)) for number in bins]
        for values, rarity in zip(weights, by_bin):
            values /= np.maximum(by_word(values), 1).take(words, axis=0)
            values *= rarity.take(in_cuts, axis=0)
            np.log(values.clip(1, np.inf, out=values), out=values)  # np.maximum is five times as slow.
        return summarise(by_word, bounds, contexts, weights)

    # In a rarer word, sampling noise hides whose shares it gets, so all those share one cut of the corpus.
    of_corpus = [] if shares == "none" else rarities(deal(corpus.unit_sizes[None]))
    work = (np.minimum(WINDOW * occurrences, MAX_CONTEXTS) + units) * len(orders)
    work[np.diff(is_frequent, append=False)] = 2 * _JOB_VALUES  # So that no job has both kinds of word.
    most_cells = np.minimum(2 * WINDOW * by_unit, MAX_CONTEXTS).sum(axis=1)
    least_size = _BATCH_CELLS * MAX_CONTEXTS * units / _LARGEST_KEY  # So that a batch has few enough rows.
    for batch in _runs(np.arange(len(ids)), np.maximum(most_cells, least_size), _BATCH_CELLS):
        effort = WINDOW * occurrences + most_cells
        by_core = _runs(batch, effort, (effort[batch].sum() + 1) / usable_cores())
        counted = in_parallel(partial(_count, corpus, ids[batch]), (rows - batch[0] for rows in by_core))
        cells = map(np.concatenate, zip(*counted))
        yield from in_parallel(partial(job, batch[0], *cells), _runs(batch, work, _JOB_VALUES))


def _rarity(counts: Array) -> Array:
    """In place: one over each row's share, with the counts raised to the power 0.75, which ** is slow at."""
    counts *= np.sqrt(counts)
    np.sqrt(counts, out=counts)
    totals = np.ones((1, counts.shape[-2]), np.float32) @ counts
    return np.divide(totals, counts.clip(1, np.inf, out=counts), out=counts).reshape(-1, counts.shape[-1])


def _split(orders: Array, size: int) -> list[Array]:
    return np.array_split(orders, min(len(orders) // (size + 1) + 1, len(orders)))


def _runs(rows: Array, sizes: Array, most: float) -> list[Array]:
    """Consecutive rows, in runs of about this total size. A row of twice that size stands alone."""
    return np.split(rows, np.flatnonzero(np.diff((sizes[rows].cumsum() - sizes[rows] / 2) // most)) + 1)


def _count(corpus: Corpus, ids: Array, chosen: Array) -> tuple[Array, Array]:
    """How often each context stands within WINDOW words of each chosen row's word, in one sentence.

    Returns sorted keys, each of which is made of a row, a context and a unit, and their counts.
    """
    column_of, units = np.full(len(corpus.text.words), -1, np.int32), len(corpus.unit_bins)
    column_of[context_ids(corpus)], column_of[END] = np.arange(len(context_ids(corpus))), _SENTENCE_END
    counted, keys = (np.empty(0, np.int32), np.empty(0, np.float32)), []
    for block, places, rows, in_units in corpus.find(ids[chosen], corpus.unit_of):
        bases = (chosen[rows] * (MAX_CONTEXTS * units) + in_units).astype(np.int32)
        block = np.pad(block, (0, WINDOW))  # With ENDs, which a negative index reaches too.
        for direction in (-1, 1):
            in_sentence = np.ones(len(places), bool)
            for distance in range(1, WINDOW + 1):
                columns = column_of.take(block.take(places + direction * distance))
                in_sentence &= columns != _SENTENCE_END
                keys.append((bases + columns * units).compress(in_sentence & (columns >= 0)))
        if sum(map(len, keys)) > _BATCH_CELLS / 2:
            counted, keys = _with_keys(*counted, keys), []
    return _with_keys(*counted, keys)


def _starts(keys: Array) -> Array:
    """Of each run of equal ones."""
    return np.flatnonzero(np.append(len(keys) > 0, keys[1:] != keys[:-1]))


def _with_keys(cells: Array, counts: Array, keys: Sequence[Array]) -> tuple[Array, Array]:
    """Sorted cells and their counts, with these keys counted too."""
    if not keys:
        return cells, counts
    new = np.concatenate(keys)
    new.sort()
    starts = _starts(new)
    new, times = new[starts], np.diff(starts, append=len(new)).astype(np.float32)
    if not len(cells):
        return new, times
    cells, counts = np.append(cells, new), np.append(counts, times)
    order = np.argsort(cells, kind="stable")  # Merges the two sorted runs.
    starts = _starts(cells[order])
    return cells[order[starts]], np.add.reduceat(counts[order], starts)
