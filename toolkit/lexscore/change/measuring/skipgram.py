"""Skip-gram with negative sampling, by gensim. Each fit has one thread, so its result is always the same."""

from __future__ import annotations

import copy
from typing import Any, Iterator, Sequence

import numpy as np

from lexscore.change.deals import Deals
from lexscore.change.measuring.alignment import chained_rotations, unit_rows
from lexscore.change.measuring.counts import WINDOW, context_ids
from lexscore.change.measuring.measured import Measure, Measured, Pair, from_vectors, stacked, with_pairs
from lexscore.change.measuring.svd import DIMENSIONS, anchor_counts, anchor_ids, embedding_counts
from lexscore.corpora.corpus import Corpus
from lexscore.plumbing.extras import require
from lexscore.plumbing.progress import progress
from lexscore_scorer.bootstrap import SEED
from lexscore_scorer.items import Array
from lexscore_scorer.parallel import in_parallel

_EPOCHS = 5
_SETTINGS = {"vector_size": DIMENSIONS, "epochs": _EPOCHS, "min_count": 1, "seed": SEED, "workers": 1}
_LONGEST = 10_000  # gensim drops the words of a text past this many.
_CONTEXTS_AT_ONCE = 100  # Short texts, so that training mixes the words well.


def aligned_skipgram(corpus: Corpus, deals: Deals) -> Measure:
    """A fit takes whole bins, so its controls cannot keep each word's counts."""
    models = require("gensim.models", "Skip-gram")

    def fit(in_bin: Array, ids: Array) -> Array:
        sentences = _Sentences(corpus, in_bin)
        vectors = models.Word2Vec(sentences, window=WINDOW, sg=1, **_SETTINGS).wv
        rows = np.array([vectors.key_to_index.get(corpus.words[number], -1) for number in ids.tolist()])
        return unit_rows(vectors.vectors[rows] * (rows >= 0)[:, None])

    def measure(words: Sequence[str], pairs: Sequence[Pair], rounds: range) -> Measured:
        listed = corpus.ids(with_pairs(words, pairs))
        ids, found = np.concatenate([listed, anchor_ids(corpus)]), []
        masks = (dealt == number for dealt in deals.of_corpus(rounds) for number in range(deals.bins))
        fits = in_parallel(lambda in_bin: fit(in_bin, ids), masks)
        fits = iter(progress("Fitting", "fit", fits, total=len(rounds) * deals.bins))
        for spaces in zip(*[fits] * deals.bins):  # A round's fits at a time.
            turns = chained_rotations([space[len(listed) :] for space in spaces])
            found.append(
                from_vectors([space[: len(listed)] @ turn for space, turn in zip(spaces, turns)], len(pairs))
            )
        return stacked(found)

    return measure


def referenced_skipgram(corpus: Corpus, deals: Deals) -> Measure:
    """Context vectors are trained once, on the whole corpus. Then a word's vector for each bin learns to
    predict its contexts there. gensim's PV-DBOW is that objective."""
    doc2vec = require("gensim.models.doc2vec", "Skip-gram")
    names = np.array([corpus.words[number] for number in context_ids(corpus)], object)

    def contexts(counts: Any) -> list[list[str]]:
        """Of each row. The limit thins frequent words, as skip-gram's own subsampling does."""
        rows = np.split(np.repeat(counts.indices, counts.data.astype(int)), _row_ends(counts)[:-1])
        return [names[np.random.default_rng(SEED).permutation(row)[:_LONGEST]].tolist() for row in rows]

    documents = [
        doc2vec.TaggedDocument(own[start : start + _CONTEXTS_AT_ONCE], [tag])
        for tag, own in enumerate(contexts(anchor_counts(corpus)))
        for start in range(0, len(own), _CONTEXTS_AT_ONCE)
    ]
    np.random.RandomState(SEED).shuffle(documents)
    trained = doc2vec.Doc2Vec(documents, dm=0, **_SETTINGS)

    def vector(own: list[str]) -> Array:
        # gensim's own `infer_vector` starts from Python's hash, which differs from run to run.
        model, row = copy.copy(trained), np.zeros((1, DIMENSIONS), np.float32)
        model.random = np.random.RandomState(SEED)
        frozen = {"learn_words": False, "learn_hidden": False, "doctags_lockf": np.ones(1, np.float32)}
        work = np.zeros(DIMENSIONS, np.float32)  # Without this, gensim writes to a buffer that it has freed.
        for rate in np.linspace(model.alpha, model.min_alpha, _EPOCHS):
            doc2vec.train_document_dbow(model, own, [0], rate, work, doctag_vectors=row, **frozen)
        return row[0]

    return embedding_counts(
        corpus, deals, lambda counts, _: [np.array(list(map(vector, contexts(own)))) for own in counts]
    )


def _row_ends(counts: Any) -> Array:
    return np.asarray(counts.sum(axis=1, dtype=int)).ravel().cumsum()


class _Sentences:
    """What gensim can iterate over again and again."""

    def __init__(self, corpus: Corpus, in_bin: Array) -> None:
        self.corpus, self.in_bin = corpus, in_bin

    def __iter__(self) -> Iterator[list[str]]:
        return self.corpus.normalised_sentences(self.in_bin)
