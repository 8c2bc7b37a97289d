"""Samples of a word's uses in each time bin."""

from __future__ import annotations

import zlib
from typing import Iterator, Sequence

import numpy as np

from lexscore.corpora.corpus import Corpus
from lexscore.corpora.uses import Use
from lexscore.corpora.words import spans_of
from lexscore.tables.spelling import normalise
from lexscore_scorer.items import Array

DEFAULT_USES = 100  # For each word and bin, as in DWUG.
_MOST_AROUND = 1000  # Characters on each side. Text without stops has endless sentences.


def sample_uses(corpus: Corpus, words: Sequence[str], count: int, seed: int) -> list[list[Use]]:
    """For each word, up to `count` in each bin. A word's sample does not depend on the other words."""
    if corpus.texts.uses:
        return [_of_collection(corpus, normalise(word, corpus.language), count, seed) for word in words]
    ids = corpus.ids(words)
    offsets, found = corpus.tokens.find(ids)
    order = np.argsort(found, kind="stable")
    offsets, found = offsets[order], found[order]
    starts, ends = np.searchsorted(found, ids), np.searchsorted(found, ids, "right")
    return [
        list(_uses(corpus, word, number, offsets[start:end], count, seed))
        for word, number, start, end in zip(words, ids.tolist(), starts, ends)
    ]


def _of_collection(corpus: Corpus, word: str, count: int, seed: int) -> list[Use]:
    uses = corpus.texts.uses.get(word, [])
    return [uses[n] for n in _chosen(np.array([use.bin for use in uses]), word, count, seed).tolist()]


def _chosen(bins: Array, word: str, count: int, seed: int) -> Array:
    random = np.random.RandomState([seed % 2**32, zlib.crc32(word.encode(errors="replace"))])
    samples = [random.permutation(np.flatnonzero(bins == number))[:count] for number in np.unique(bins)]
    return np.sort(np.concatenate([np.empty(0, int), *samples]))


def _uses(corpus: Corpus, word: str, number: int, offsets: Array, count: int, seed: int) -> Iterator[Use]:
    plain, texts = corpus.words[number], corpus.texts
    bins = corpus.units.bins[corpus.units.at(offsets)]
    chosen = _chosen(bins, plain, count, seed)
    sentences = np.searchsorted(corpus.sentence_ends, offsets, "right")
    earlier_in_sentence = chosen - np.searchsorted(sentences, sentences[chosen])
    documents = np.searchsorted(texts.starts, offsets[chosen], "right") - 1
    distinct, place_of = np.unique(sentences[chosen], return_inverse=True)
    written = [(text, list(spans_of([plain], text, corpus.language))) for text in texts.sentences(distinct)]
    for n, place, nth, document in zip(chosen, place_of, earlier_in_sentence, documents):
        text, spans = written[place]
        start, end, _ = spans[nth]
        cut = max(start - _MOST_AROUND, 0)
        around = text[cut : end + _MOST_AROUND]
        source, year = texts.documents[document]
        span = start - cut, end - cut
        yield Use(around, *span, word, (span,), "", year, "", source, int(bins[n]), int(offsets[n]))
