"""Words to read: neighbours, networks of contexts, example sentences, and alignments across periods.

A bin shows a word's neighbours and contexts only if it has enough of the word, and of each neighbour.
"""

from __future__ import annotations

from typing import Any, NamedTuple, Sequence

import numpy as np

from lexscore.change.measuring.alignment import noise_aware_rotation, rotation, unit_rows
from lexscore.change.measuring.counts import context_ids, occurrences
from lexscore.change.measuring.ppmi import count_matrices, smoothed_rarity, weighted
from lexscore.change.measuring.svd import main_axes
from lexscore.change.periods import Periods
from lexscore.change.words import LEAST_PER_BIN, VOCABULARY
from lexscore.corpora.corpus import Corpus
from lexscore.corpora.samples import sample_uses
from lexscore.corpora.uses import Use
from lexscore.corpora.words import words_in
from lexscore.tables.spelling import normalise
from lexscore_scorer.bootstrap import SEED
from lexscore_scorer.items import Array
from lexscore_scorer.parallel import in_parallel

NEIGHBOURS = 8
NODES = 10
LINKS = 14
LEAST_TOGETHER = 3  # Times that two words must stand together to be linked.
EXAMPLES = 2
_CANDIDATES = 40  # Uses that the examples are chosen from.
_READABLE = 300  # Characters. Longer sentences are examples only if there are no others.


class Example(NamedTuple):
    text: str
    start: int  # Of the word.
    end: int
    source: str
    year: int | None


class Portrait(NamedTuple):
    """A word in one bin."""

    occurrences: int | None  # Not known of vector files.
    neighbours: list[str]
    nodes: list[str] = []  # The word's strongest contexts,
    together: list[int] = []  # how often each stands beside it,
    links: list[tuple[int, int]] = []  # and the strongest associations among those.
    examples: list[Example] = []


class Across(NamedTuple):
    """The last period's nearest word to a word of the first."""

    word: str
    plain: str
    noise_aware: str
    is_noise: bool


class Portraits(NamedTuple):
    periods: dict[str, list[Portrait]]
    across: list[Across]
    noise_share: float


class _Contexts(NamedTuple):
    """Of the rows in one bin."""

    counts: Any
    weights: Any
    association: Any  # PPMI without its smoothing, which would put words like "the" first.


def portraits(periods: Periods, words: Sequence[str]) -> Portraits:
    """Neighbours come from the vector files, or else from PPMI."""
    corpus = periods.corpus
    plain = {
        word: normalise(word, corpus.language) if corpus and not periods.vectors else word for word in words
    }
    words = list(dict.fromkeys(plain.values()))
    if not words:
        return Portraits({}, [], np.nan)
    rows = list(dict.fromkeys([*words, *periods.commonest(VOCABULARY)]))
    counts = periods.counts(rows).T
    has_enough = np.nan_to_num(counts, nan=np.inf) >= LEAST_PER_BIN
    contexts = _contexts(corpus, rows) if corpus else []
    spaces = periods.vectors.spaces(rows) if periods.vectors else [unit_rows(own.weights) for own in contexts]

    found = {}
    for row, word in enumerate(words):
        found[word] = [
            Portrait(int(count[row]) if corpus else None, _nearest(space, rows, row, enough))
            for count, space, enough in zip(counts, spaces, has_enough)
        ]
    if corpus:
        found = _with_contexts(found, corpus, rows, contexts)
    first, last = in_parallel(lambda number: _embedded(spaces[number], has_enough[number]), (0, -1))
    return Portraits(
        {word: found[own] for word, own in plain.items()}, *_across(first, last, rows, len(words))
    )


def _contexts(corpus: Corpus, rows: Sequence[str]) -> list[_Contexts]:
    bins = corpus.units.bins
    counts = count_matrices(corpus, corpus.ids(rows), bins, len(corpus.bins))
    frequencies = occurrences(corpus, context_ids(corpus), bins)
    unsmoothed = corpus.bin_sizes / np.maximum(frequencies, 1)
    return [
        _Contexts(own, weighted(own, smooth), weighted(own, plain))
        for own, smooth, plain in zip(counts, smoothed_rarity(frequencies).T, unsmoothed.T)
    ]


def _dense(matrix: Any) -> Array:
    return matrix if isinstance(matrix, np.ndarray) else matrix.toarray()


def _nearest(space: Any, rows: Sequence[str], row: int, has_enough: Array) -> list[str]:
    cosines = space @ _dense(space[[row]]).ravel() * has_enough * has_enough[row]
    cosines[row] = 0
    return [rows[other] for other in np.argsort(-cosines, kind="stable")[:NEIGHBOURS] if cosines[other] > 0]


def _with_contexts(
    found: dict[str, list[Portrait]], corpus: Corpus, rows: Sequence[str], contexts: Sequence[_Contexts]
) -> dict[str, list[Portrait]]:
    row_of = {word: row for row, word in enumerate(rows)}
    context_rows = np.array([row_of.get(corpus.words[number], -1) for number in context_ids(corpus)])

    def completed(portrait: Portrait, word: str, own: _Contexts, uses: Sequence[Use]) -> Portrait:
        if (portrait.occurrences or 0) >= LEAST_PER_BIN:
            nodes, together, links = _network(own, row_of[word], context_rows)
            portrait = portrait._replace(nodes=[rows[node] for node in nodes], together=together, links=links)
        return portrait._replace(examples=_examples(uses, portrait.nodes, corpus.language))

    return {
        word: [
            completed(found[word][n], word, own, [use for use in uses if use.bin == n])
            for n, own in enumerate(contexts)
        ]
        for word, uses in zip(found, sample_uses(corpus, list(found), _CANDIDATES, SEED))
    }


def _network(
    contexts: _Contexts, row: int, context_rows: Array
) -> tuple[list[int], list[int], list[tuple[int, int]]]:
    """The nodes' rows, their counts and their links. Strength is PPMI times the log of the count."""

    def strengths(rows: Sequence[int]) -> Array:
        counts = _dense(contexts.counts[rows])
        return _dense(contexts.association[rows]) * np.log(np.where(counts >= LEAST_TOGETHER, counts, 1))

    own = strengths([row])[0] * (context_rows >= 0) * (context_rows != row)
    columns = [column for column in np.argsort(-own, kind="stable")[:NODES] if own[column] > 0]
    nodes = context_rows[columns].tolist()
    among = np.triu(strengths(nodes)[:, columns], 1)
    strongest = np.argsort(-among, axis=None, kind="stable")[:LINKS]
    links = [divmod(int(cell), len(nodes)) for cell in strongest if among.flat[cell] > 0]
    return nodes, _dense(contexts.counts[[row]])[0, columns].astype(int).tolist(), links


def _examples(uses: Sequence[Use], nodes: Sequence[str], language: str) -> list[Example]:
    """The sentences that hold most of the word's strongest contexts."""

    def order(use: Use) -> tuple[bool, int, int]:
        return (
            len(use.text) > _READABLE,
            -len(set(nodes).intersection(words_in(use.text, language))),
            len(use.text),
        )

    chosen = sorted({use.text: use for use in uses}.values(), key=order)[:EXAMPLES]
    return [Example(use.text, use.start, use.end, use.source, use.year) for use in chosen]


def _embedded(space: Any, has_enough: Array) -> Array:
    """Dense, with zeros for the words that are too rare."""
    vectors = space if isinstance(space, np.ndarray) else space @ main_axes(space)
    return unit_rows(vectors) * has_enough[:, None]


def _across(first: Array, last: Array, rows: Sequence[str], shown: int) -> tuple[list[Across], float]:
    both = np.flatnonzero(first.any(axis=1) & last.any(axis=1))
    if len(both) <= first.shape[1]:
        return [], np.nan
    first, last = (
        unit_rows((s - s[both].mean(axis=0)) * s.any(axis=1, keepdims=True)) for s in (first, last)
    )
    aware, aligned = noise_aware_rotation(first[both], last[both])
    turns, found = (rotation(first, last), aware), []
    for row, chance in zip(both[both < shown].tolist(), aligned):
        plain, noise_aware = (rows[int(np.argmax(last @ (first[row] @ turn)))] for turn in turns)
        found.append(Across(rows[row], plain, noise_aware, bool(chance < 0.5)))
    return found, float(np.mean(aligned < 0.5))
