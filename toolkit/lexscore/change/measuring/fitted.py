"""The models to compare. Each takes a corpus, a deal and words, and gives their vectors in each bin."""

from __future__ import annotations

from functools import partial
from typing import Any, Callable, Iterator, List, NamedTuple, Sequence

import numpy as np

from lexscore.change.measuring.alignment import chained, unit_rows
from lexscore.change.measuring.counts import MAX_CONTEXTS, WINDOW, context_ids
from lexscore.change.measuring.ppmi import count_matrices, weighted
from lexscore.corpora.corpus import Corpus
from lexscore.plumbing.extras import require
from lexscore_scorer.intervals.bootstrap import SEED
from lexscore_scorer.kinds import Array

DIMENSIONS = 100
_EPOCHS = 5
_PAIRS_PER_ROW = 20_000  # Thins frequent words, as skip-gram's own subsampling does.

Fit = Callable[[Corpus, Array, Sequence[str]], List[Any]]


def ppmi(corpus: Corpus, deal: Array, words: Sequence[str], shared: bool = False) -> list[Any]:
    return weighted(count_matrices(corpus, deal, corpus.ids(words)), corpus, deal, shared)


def svd(corpus: Corpus, deal: Array, words: Sequence[str]) -> list[Any]:
    spaces = [reduced(matrix) for matrix in ppmi(corpus, deal, _with_anchors(corpus, words))]
    return [space[: len(words)] for space in chained(spaces)]


def svd_referenced(corpus: Corpus, deal: Array, words: Sequence[str]) -> list[Any]:
    """One space from the whole corpus, into which each word's row for each bin is projected."""
    [whole] = ppmi(corpus, 0 * deal, _with_anchors(corpus, words))
    axes = _main_axes(whole)
    return [matrix @ axes for matrix in ppmi(corpus, deal, words, shared=True)]


def sgns(corpus: Corpus, deal: Array, words: Sequence[str]) -> list[Any]:
    models, rows, spaces = require("gensim.models", "Skip-gram"), _with_anchors(corpus, words), []
    for number in range(len(corpus.bins)):
        model = models.Word2Vec(
            vector_size=DIMENSIONS, window=WINDOW, sg=1, epochs=_EPOCHS, min_count=1, seed=SEED, workers=1
        )
        sentences = _Passes(partial(_sentences, corpus, np.where(deal == number, 0, -1)))
        model.build_vocab(sentences)
        model.train(sentences, total_examples=model.corpus_count, epochs=_EPOCHS)
        spaces.append(
            unit_rows(np.array([model.wv[w] if w in model.wv else np.zeros(DIMENSIONS) for w in rows]))
        )
    return [space[: len(words)] for space in chained(spaces)]


def sgns_referenced(corpus: Corpus, deal: Array, words: Sequence[str]) -> list[Any]:
    """A vector for each word and bin predicts untagged contexts. gensim's PV-DBOW is that objective."""
    from scipy.sparse import vstack

    doc2vec, random = require("gensim.models.doc2vec", "Skip-gram"), np.random.RandomState(SEED)
    bins = count_matrices(corpus, deal, corpus.ids(_with_anchors(corpus, words)))
    counts = vstack(
        [*(matrix[: len(words)] for matrix in bins), sum(matrix[len(words) :] for matrix in bins)]
    ).tocsr()
    names = np.array([corpus.words[number] for number in context_ids(corpus)], object)
    documents = []
    for tag, row in enumerate(counts):
        contexts = random.permutation(np.repeat(row.indices, row.data.astype(int)))[:_PAIRS_PER_ROW]
        documents += [
            doc2vec.TaggedDocument(names[contexts[n : n + 100]].tolist(), [tag])
            for n in range(0, len(contexts), 100)
        ]
    random.shuffle(documents)
    model = doc2vec.Doc2Vec(
        documents, dm=0, vector_size=DIMENSIONS, epochs=_EPOCHS, min_count=1, seed=SEED, workers=1
    )
    vectors = np.zeros((counts.shape[0], DIMENSIONS))
    vectors[: len(model.dv.vectors)] = model.dv.vectors
    vectors[np.diff(counts.indptr) == 0] = 0
    return [vectors[number * len(words) :][: len(words)] for number in range(len(bins))]


class Model(NamedTuple):
    description: str
    fit: Fit
    controls: int = 3  # By default. Each costs another fit,
    shared: bool | None = None  # unless this is PPMI, with or without shared contexts.


MODELS = {
    "ppmi": Model("PPMI", ppmi, 199, shared=False),
    "ppmi-tr": Model("PPMI, temporally referenced", partial(ppmi, shared=True), 199, shared=True),
    "svd": Model("SVD, aligned", svd),
    "svd-tr": Model("SVD, temporally referenced", svd_referenced),
    "sgns": Model("skip-gram, aligned", sgns),
    "sgns-tr": Model("skip-gram, temporally referenced", sgns_referenced),
}


def reduced(matrix: Any) -> Array:
    """A sparse matrix's rows in DIMENSIONS dimensions."""
    return unit_rows(matrix @ _main_axes(matrix))


def _main_axes(matrix: Any) -> Array:
    """The leading right singular vectors, by a randomised SVD (Halko, Martinsson and Tropp 2011)."""
    axes = np.random.RandomState(SEED).normal(size=(matrix.shape[1], DIMENSIONS + 10)).astype(np.float32)
    for _ in range(3):
        axes = matrix.T @ (matrix @ axes)
        axes = _orthogonal(axes.astype(float)).astype(np.float32)
    images = matrix @ axes
    return axes @ np.linalg.eigh(images.T @ images)[1][:, ::-1][:, :DIMENSIONS]


def _orthogonal(columns: Array) -> Array:
    """By their own small Gram matrix, which is several times as fast as QR."""
    values, vectors = np.linalg.eigh(columns.T @ columns)
    return columns @ (vectors / np.sqrt(np.where(values > 1e-13 * values[-1], values, np.inf)))


def _with_anchors(corpus: Corpus, words: Sequence[str]) -> list[str]:
    return list(dict.fromkeys([*words, *corpus.frequent(MAX_CONTEXTS)]))


def _sentences(corpus: Corpus, deal: Array) -> Iterator[list[str]]:
    return (line.split() for _, text in corpus.texts(deal) for line in text.splitlines())


class _Passes:
    """What gensim can iterate over again and again."""

    def __init__(self, start: Callable[[], Iterator[list[str]]]) -> None:
        self.start = start

    def __iter__(self) -> Iterator[list[str]]:
        return self.start()
