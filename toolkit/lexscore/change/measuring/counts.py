"""Counting words and their contexts, by sorting."""

from __future__ import annotations

from typing import Iterator, NamedTuple

import numpy as np

from lexscore.corpora.corpus import Corpus
from lexscore.corpora.storage import END
from lexscore_scorer.items import Array

WINDOW = 5
MAX_CONTEXTS = 5000
_SENTENCE_END = -2  # In place of a context's column, where -1 is any other word.


class Counts(NamedTuple):
    """The cells that are not zero, sorted by word, then context, then group."""

    words: Array
    contexts: Array
    groups: Array
    counts: Array


class _Found(NamedTuple):
    """The occurrences of some words in one block of tokens."""

    block: Array
    places: Array  # In the block.
    rows: Array  # Which of the words each is.
    units: Array


def context_ids(corpus: Corpus) -> Array:
    return corpus.ranked[:MAX_CONTEXTS]


def occurrences(corpus: Corpus, ids: Array, group_of: Array | None = None) -> Array:
    """Words by units, or by groups of units."""
    ids, row_of = np.unique(ids, return_inverse=True)
    group_of = np.arange(len(corpus.units.bins)) if group_of is None else group_of
    groups = group_of.max() + 1
    counts = np.zeros(len(ids) * groups, int)
    for found in _find(corpus, ids) if len(ids) else ():  # An empty list is not worth a pass over the corpus.
        counts += np.bincount(found.rows * groups + group_of.take(found.units), minlength=len(counts))
    return counts.reshape(len(ids), groups)[row_of]


def cooccurrences(corpus: Corpus, ids: Array, group_of: Array) -> Counts:
    """How often each context stands within WINDOW words of each word, in one sentence.

    The ids are distinct. `group_of` gives each unit's group, for all words or in a row for each.
    """
    group_of = np.broadcast_to(group_of, (len(ids), group_of.shape[-1]))
    column_of = _places(corpus, context_ids(corpus))
    column_of[END] = _SENTENCE_END
    groups = int(group_of.max(initial=0)) + 1
    kind = np.int32 if len(ids) * MAX_CONTEXTS * groups < 2**31 else np.int64  # Narrow keys sort faster.
    parts = []
    for found in _find(corpus, ids):
        bases = (found.rows * (MAX_CONTEXTS * groups) + group_of[found.rows, found.units]).astype(kind)
        cells = [
            (bases + columns * groups).compress(is_context)
            for columns, is_context in _beside(found, column_of)
        ]
        parts.append(_summed(np.sort(np.concatenate(cells))))
        if sum(len(keys) for keys, _ in parts[1:]) > max(len(parts[0][0]), 1 << 22):
            parts = [_merged(parts)]
    keys, counts = _merged(parts)
    rest, group = np.divmod(keys, groups)
    word, context = np.divmod(rest, MAX_CONTEXTS)
    return Counts(word, context, group, counts)


def _find(corpus: Corpus, ids: Array) -> Iterator[_Found]:
    """A large corpus is read many times, so all but one step here is on the occurrences alone."""
    row_of, units = _places(corpus, ids), corpus.units
    is_wanted = row_of >= 0
    for offset, block in corpus.tokens.blocks():
        places = np.flatnonzero(is_wanted.take(block))
        first, last = np.searchsorted(units.starts, [offset, offset + len(block) - 1], "right")
        lengths = np.diff(
            np.searchsorted(places, units.starts[first:last] - offset), prepend=0, append=len(places)
        )
        rows = row_of.take(block.take(places)).astype(int)
        yield _Found(block, places, rows, np.repeat(units.of_stretch[first - 1 : last], lengths))


def _beside(found: _Found, column_of: Array) -> Iterator[tuple[Array, Array]]:
    """For each place in the windows: the column of the word there, and whether it is a context."""
    block = np.pad(found.block, (0, WINDOW))  # With ENDs, which a negative index reaches too.
    for direction in (-1, 1):
        in_sentence = np.ones(len(found.places), bool)
        for distance in range(1, WINDOW + 1):
            columns = column_of.take(block.take(found.places + direction * distance))
            in_sentence &= columns != _SENTENCE_END
            yield columns, in_sentence & (columns >= 0)


def _places(corpus: Corpus, ids: Array) -> Array:
    """For each id, its place among these, or -1."""
    place = np.full(len(corpus.words), -1, np.int32)
    place[ids] = np.arange(len(ids))
    place[END] = -1
    return place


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
