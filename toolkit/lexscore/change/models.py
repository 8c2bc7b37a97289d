"""The models of change but plain PPMI: SVD, skip-gram, contextual models, and vector files.

A model takes a corpus, some words, and the orders of some rounds. For each round it gives a matrix for each
bin, in which a word that the bin lacks has zeros. The commonest words shape a space, so no listed word
affects another.
"""

from __future__ import annotations

import copy
from itertools import chain, filterfalse
from pathlib import Path
from typing import Any, Callable, Dict, Iterator, NamedTuple, Sequence

import numpy as np

from lexscore import vectors
from lexscore.change.controls import GENUINE, dealer, dealt, orders_of
from lexscore.change.counts import MAX_CONTEXTS, WINDOW, context_ids, matrices
from lexscore.corpora.corpus import Corpus
from lexscore.corpora.uses import Use
from lexscore.corpora.words import is_number
from lexscore.plumbing import require
from lexscore.tables.spelling import normalise
from lexscore.vectors import is_usable, row_products, unit_rows
from lexscore_scorer.bootstrap import SEED
from lexscore_scorer.items import Array
from lexscore_scorer.kernel import ratio
from lexscore_scorer.parallel import in_parallel
from lexscore_scorer.problems import LexscoreError

DIMENSIONS = 100
_EPOCHS = 5
# Each fit has one thread, so that its result is always the same.
_SETTINGS = {"vector_size": DIMENSIONS, "epochs": _EPOCHS, "min_count": 1, "seed": SEED, "workers": 1}
_LONGEST = 10_000  # gensim drops the words of a text past this many.
_CONTEXTS_AT_ONCE = 100  # Short texts, so that training mixes the words well.
_USES_AT_ONCE = 20_000  # Enough to form batches of like length, and few enough to hold twice.
MAX_ANCHORS = 50_000

Vectors = Dict[str, Array]
Spaces = Iterator[Sequence[Any]]


def cosines(first: Any, second: Any) -> Array:
    lengths = np.sqrt(row_products(first, first) * row_products(second, second))
    return ratio(row_products(first, second), lengths).clip(-1, 1)


def rotation(source: Array, target: Array) -> Array:
    """Orthogonal Procrustes. Rows that either side lacks have no weight."""
    left, _, right = np.linalg.svd(source.T @ target)
    return left @ right


def aligned(spaces: Sequence[Array], anchors: int) -> list[Array]:
    """Each turned onto the one before, by their first rows. Returns the other rows."""
    turned = [unit_rows(spaces[0])]
    for space in map(unit_rows, spaces[1:]):
        turned.append(space @ rotation(space[:anchors], turned[-1][:anchors]))
    return [space[anchors:] for space in turned]


def reduced(whole: Any, anchors: int | None = None) -> tuple[Array, Array]:
    """The rows on the leading right singular vectors of the first `anchors`, and those axes.

    By a randomised SVD (Halko, Martinsson and Tropp 2011). SciPy's `svds` takes four times as long.
    """
    matrix = whole[:anchors]
    axes = np.random.RandomState(SEED).normal(size=(matrix.shape[1], DIMENSIONS + 10)).astype(np.float32)
    for _ in range(3):
        axes = (matrix.T @ (matrix @ axes)).astype(float)
        values, vectors = np.linalg.eigh(axes.T @ axes)  # Several times as fast as QR.
        scales = np.sqrt(np.where(values > 1e-13 * values[-1], values, np.inf))
        axes = (axes @ (vectors / scales)).astype(np.float32)
    images = whole @ axes
    turn = np.linalg.eigh(images[:anchors].T @ images[:anchors])[1][:, ::-1][:, :DIMENSIONS].copy()
    return images @ turn, axes @ turn


def aligned_svd(corpus: Corpus, ids: Array, orders: Array) -> Spaces:
    """The commonest words keep their counts too, or the controls would have less noise than the corpus."""
    anchors = context_ids(corpus)

    def embed(bins: Sequence[Any]) -> list[Array]:
        return aligned([reduced(matrix, len(anchors))[0] for matrix in bins], len(anchors))

    return in_parallel(embed, matrices("bin", corpus, np.append(anchors, ids), orders))


def referenced_svd(corpus: Corpus, ids: Array, orders: Array) -> Spaces:
    """One space from all the bins together, into which each word's row for each bin is projected."""
    _, axes = reduced(_pooled("all", corpus))
    return ([matrix @ axes for matrix in bins] for bins in matrices("all", corpus, ids, orders))


def _pooled(shares: str, corpus: Corpus) -> Any:
    whole = Corpus(corpus.text, corpus.bins[:1], np.minimum(corpus.bin_of, 0), is_dealt=False)
    return next(matrices(shares, whole, context_ids(whole), orders_of(whole, GENUINE)))[0]


def _names(count: int) -> Array:
    """For numbers, which gensim would take for places in its own vocabulary."""
    return np.arange(count).astype(str).astype(object)


def aligned_skipgram(corpus: Corpus, ids: Array, orders: Array) -> Spaces:
    """A fit takes whole bins, so its controls cannot keep each word's counts."""
    models, anchors = require("gensim.models", "Skip-gram"), context_ids(corpus)
    names = _names(len(corpus.text.words))

    class BinText:
        """What gensim can iterate over again and again."""

        def __init__(self, is_in_bin: Array) -> None:
            self.numbers = np.flatnonzero(is_in_bin)

        def __iter__(self) -> Iterator[list[str]]:
            return (names[sentence[:-1]].tolist() for sentence in corpus.text.tokens.each(self.numbers))

    def fit(sentences: BinText) -> Array:
        vectors = models.Word2Vec(sentences, window=WINDOW, sg=1, **_SETTINGS).wv
        rows = np.array([vectors.key_to_index.get(name, -1) for name in names[np.append(anchors, ids)]])
        return vectors.vectors[rows] * (rows >= 0)[:, None]

    bins = range(len(corpus.bins))
    fits = in_parallel(fit, (BinText(dealt(corpus, order) == number) for order in orders for number in bins))
    return (aligned([next(fits) for _ in bins], len(anchors)) for _ in orders)


def referenced_skipgram(corpus: Corpus, ids: Array, orders: Array) -> Spaces:
    """Context vectors are trained once, on all the bins together. Then a word's vector for each bin learns to
    predict its contexts there. gensim's PV-DBOW is that objective."""
    doc2vec, names = require("gensim.models.doc2vec", "Skip-gram"), _names(MAX_CONTEXTS)

    def contexts(counts: Any) -> Iterator[list[str]]:
        """Of each row. The limit thins frequent words, as skip-gram's own subsampling does."""
        for start, end in zip(counts.indptr, counts.indptr[1:]):
            row = np.repeat(names[counts.indices[start:end]], counts.data[start:end].astype(int))
            yield np.random.default_rng(SEED).permutation(row)[:_LONGEST].tolist()

    documents = [
        doc2vec.TaggedDocument(row[start : start + _CONTEXTS_AT_ONCE], [tag])
        for tag, row in enumerate(contexts(_pooled("none", corpus)))
        for start in range(0, len(row), _CONTEXTS_AT_ONCE)
    ]
    np.random.RandomState(SEED).shuffle(documents)
    trained = doc2vec.Doc2Vec(documents, dm=0, **_SETTINGS)

    def vector(row: list[str]) -> Array:
        # gensim's own `infer_vector` starts from Python's hash, which differs from run to run.
        model, learned = copy.copy(trained), np.zeros((1, DIMENSIONS), np.float32)
        model.random = np.random.RandomState(SEED)
        frozen = {"learn_words": False, "learn_hidden": False, "doctags_lockf": np.ones(1, np.float32)}
        work = np.zeros(DIMENSIONS, np.float32)  # Without this, gensim writes to a buffer that it has freed.
        for rate in np.linspace(model.alpha, model.min_alpha, _EPOCHS):
            doc2vec.train_document_dbow(model, row, [0], rate, work, doctag_vectors=learned, **frozen)
        return learned[0]

    def embed(bins: Sequence[Any]) -> list[Array]:
        return [np.array(list(map(vector, contexts(counts)))) for counts in bins]

    return in_parallel(embed, matrices("none", corpus, ids, orders))


class Contextual:
    """A model that gives each use a vector. A use is encoded once, and a control is only a sum.

    A word's vector in a bin is the mean of its uses' unit vectors. The cosine distance of two such means is
    the prototype distance. One less their plain product is APD, the mean cosine distance between the uses.
    """

    def __init__(self, encode: Callable[[list[Use]], Any], uses: int, seed: int) -> None:
        self.encode, self.uses, self.seed = encode, uses, seed
        self._vectors: dict[tuple[object, ...], Any] = {}  # By a use's text and target. None if it has none.

    def spaces(self, corpus: Corpus, ids: Array, orders: Array) -> Spaces:
        from scipy.sparse import csr_matrix

        by_unit, holders, encoded = self.sample(corpus, ids)
        vectors, size = np.array(encoded or np.empty((0, 1))), len(corpus.bins) * len(ids)
        for order in orders:
            bins = dealer(corpus, order[None])(by_unit)[holders, 0].astype(int)
            rows = bins * len(ids) + holders // len(order)
            shares = 1 / np.bincount(rows)[rows].astype(np.float32)
            means = csr_matrix((shares, (rows, np.arange(len(rows)))), (size, len(rows))) @ vectors
            yield np.split(means, len(corpus.bins))

    def sample(self, corpus: Corpus, ids: Array) -> tuple[Array, Array, list[Array]]:
        """The counts by unit. Then, for each use that can be encoded, its place in those, and its vector."""
        samples, units = corpus.sample_uses(ids, self.uses, self.seed), len(corpus.unit_bins)
        new = list({use[:5]: use for use in chain(*samples) if use[:5] not in self._vectors}.values())
        for start in range(0, len(new), _USES_AT_ONCE):
            uses = new[start : start + _USES_AT_ONCE]
            for use, vector in zip(uses, vectors.encoded(self.encode, uses)):
                self._vectors[use[:5]] = unit_rows(vector).astype(np.float32) if is_usable(vector) else None
        known = [
            (row, use)
            for row, uses in enumerate(samples)
            for use in uses
            if self._vectors[use[:5]] is not None
        ]
        holders = np.array([row * units + corpus.unit_of[use.sentence] for row, use in known], int)
        by_unit = np.bincount(holders, minlength=len(ids) * units).reshape(-1, units)
        return by_unit, holders, [self._vectors[use[:5]] for _, use in known]


class VectorFiles(NamedTuple):
    """The user's own vectors, a file for each bin."""

    paths: Sequence[Path]
    aligned: bool
    read: Callable[[Path, Sequence[str]], tuple[Vectors, Array]]  # Remembers a file for the next step.

    def first_words(self, count: int) -> list[str]:
        """In the usual files, the most frequent."""
        keys = vectors.first_keys(vectors.opened(self.paths[0]), count)
        return list(filterfalse(is_number, dict.fromkeys(map(normalise, keys))))

    def spaces(self, words: Sequence[str]) -> list[Array]:
        """Each file is rotated onto the one before by orthogonal Procrustes, unless `aligned`."""
        previous: Vectors = {}
        matrices, turn = [], np.eye(0)
        for path in self.paths:
            anchors, matrix = self.read(path, tuple(words))
            shared = [word for word in anchors if word in previous]
            if not previous:
                turn = np.eye(matrix.shape[1])
            elif matrix.shape[1] != len(turn):
                raise LexscoreError(f"{path} has another number of dimensions than the file before it.")
            elif not self.aligned:
                if len(shared) <= len(turn):
                    raise LexscoreError(
                        f"{path} shares only {len(shared)} words with the file before it. Aligning takes "
                        "more words than dimensions. If the files are in one space already, add --aligned."
                    )
                source, target = (np.array([space[word] for word in shared]) for space in (anchors, previous))
                turn = rotation(source.astype(float), target) @ turn
            matrices.append(matrix @ turn)
            previous = anchors
        return matrices


def holds_vectors(path: Path) -> bool:
    """One line can pass for a vector, as `January 8 1790` does; three in a row do not."""
    if {".vec", ".bin", ".npy", ".npz"} & set(path.suffixes):
        return True  # If it cannot be read it must give its own error, and not pass for running text.
    try:
        return len(vectors.first_keys(path, 3)) > 1
    except LexscoreError:
        return False


def read_space(path: Path, words: Sequence[str]) -> tuple[Vectors, Array]:
    """Unit vectors of the file's first words, to align by, and of the listed words."""
    anchors: Vectors = {}
    listed: Vectors = {}
    plain, spellings = set(map(normalise, words)), set(words)

    def wanted(tokens: str) -> Iterator[bool]:
        return (len(anchors) < MAX_ANCHORS or normalise(token) in plain for token in tokens.split("\n"))

    for token, vector in vectors.rows(vectors.opened(path), wanted):
        if is_usable(vector):
            word, vector = normalise(token), unit_rows(vector).astype(np.float32)
            if len(anchors) < MAX_ANCHORS:
                anchors.setdefault(word, vector)
            if word in plain:
                listed.setdefault(word, vector)
            if token in spellings:  # A word's own spelling outranks another that differs in case.
                listed[token] = vector
    if not anchors:
        raise LexscoreError(f"{path} holds no usable vector.")
    zero = 0 * next(iter(anchors.values()))
    return anchors, np.array([listed.get(word, listed.get(normalise(word), zero)) for word in words])
