"""Counting words and their contexts, by sorting."""

from __future__ import annotations

from typing import Iterator, NamedTuple

import numpy as np

from lexscore.corpora.corpus import Corpus
from lexscore.corpora.storage import END
from lexscore_scorer.kinds import Array

WINDOW = 5
MAX_CONTEXTS = 5000
_SENTENCE_END = -2  # In place of a context's column, where -1 is any other word.


class Counts(NamedTuple):
    """The cells that are not zero, sorted by word, then context, then group."""

    words: Array
    contexts: Array
    groups: Array
    counts: Array


def context_ids(corpus: Corpus) -> Array:
    return corpus.ranked[:MAX_CONTEXTS]


def occurrences(corpus: Corpus, ids: Array, group_of: Array | None = None) -> Array:
    """Words by units, or by groups of units."""
    ids, row_of = np.unique(ids, return_inverse=True)
    group_of = np.arange(len(corpus.units.bins)) if group_of is None else group_of
    place, groups = _places(corpus, ids), group_of.max() + 1
    counts = np.zeros((len(ids) + 1) * groups, int)
    for offset, block in corpus.tokens.blocks():
        cells = (place[block] + 1) * groups + _of_tokens(corpus, group_of, offset, len(block))
        counts += np.bincount(cells, minlength=len(counts))
    return counts[groups:].reshape(len(ids), groups)[row_of]


def cooccurrences(corpus: Corpus, ids: Array, group_of: Array) -> Counts:
    """How often each context stands within WINDOW words of each word, in one sentence.

    The ids are distinct. `group_of` gives each unit's group, for all words or in a row for each.
    """
    units = np.arange(group_of.shape[-1])
    group_of = np.broadcast_to(group_of, (len(ids), len(units)))
    row_of, column_of = _places(corpus, ids), _places(corpus, context_ids(corpus))
    column_of[END] = _SENTENCE_END
    groups = int(group_of.max(initial=0)) + 1
    kind = np.int32 if len(ids) * MAX_CONTEXTS * groups < 2**31 else np.int64  # Narrow keys sort faster.
    parts = []
    for offset, block in corpus.tokens.blocks():
        block = np.pad(block, (0, WINDOW))  # With ENDs, which a negative index reaches too.
        centres = np.flatnonzero(row_of[block] >= 0)
        rows = row_of[block[centres]]
        bases = rows.astype(kind) * (MAX_CONTEXTS * groups)
        bases += group_of[rows, _of_tokens(corpus, units, offset, len(block))[centres]]
        found = [
            (bases + columns * groups).compress(is_context)
            for columns, is_context in _beside(centres, column_of[block])
        ]
        parts.append(_summed(np.sort(np.concatenate(found))))
        if sum(len(keys) for keys, _ in parts[1:]) > max(len(parts[0][0]), 1 << 22):
            parts = [_merged(parts)]
    keys, counts = _merged(parts)
    cells, group = np.divmod(keys, groups)
    word, context = np.divmod(cells, MAX_CONTEXTS)
    return Counts(word, context, group, counts)


def _beside(centres: Array, column_of_token: Array) -> Iterator[tuple[Array, Array]]:
    """For each place in the centres' windows: the column there, and whether it is a context of theirs."""
    for direction in (-1, 1):
        in_sentence = np.ones(len(centres), bool)
        for distance in range(1, WINDOW + 1):
            columns = column_of_token.take(centres + direction * distance)
            in_sentence &= columns != _SENTENCE_END
            yield columns, in_sentence & (columns >= 0)


def _places(corpus: Corpus, ids: Array) -> Array:
    """For each id, its place among these, or -1."""
    place = np.full(len(corpus.words), -1, np.int32)
    place[ids] = np.arange(len(ids))
    place[END] = -1
    return place


def _of_tokens(corpus: Corpus, of_unit: Array, offset: int, length: int) -> Array:
    """For each token of a block, the value of its unit."""
    units = corpus.units
    first, last = np.searchsorted(units.starts, [offset, offset + length - 1], "right")
    bounds = np.concatenate([[offset], units.starts[first:last], [offset + length]])
    return np.repeat(of_unit[units.of_stretch[first - 1 : last]].astype(np.int32), np.diff(bounds))


def _summed(keys: Array, counts: Array | None = None) -> tuple[Array, Array]:
    firsts = np.flatnonzero(np.append(len(keys) > 0, keys[1:] != keys[:-1]))
    sums = (
        np.diff(firsts, append=len(keys))
        if counts is None or not len(keys)
        else np.add.reduceat(counts, firsts)
    )
    return keys[firsts], sums.astype(np.int32)


def _merged(parts: list[tuple[Array, Array]]) -> tuple[Array, Array]:
    if len(parts) == 1:
        return parts[0]
    keys, counts = map(np.concatenate, zip(*parts))
    order = np.argsort(keys, kind="stable")  # Merges the sorted runs.
    return _summed(keys[order], counts[order])
