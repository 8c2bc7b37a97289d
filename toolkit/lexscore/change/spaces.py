"""A vector for each word in each time bin: counted from a corpus, or read and aligned."""

from __future__ import annotations

from collections import Counter
from pathlib import Path
from typing import Any, Callable, Collection, Iterator, NamedTuple, Sequence

import numpy as np
from scipy import linalg, sparse

from lexscore.change.corpus import Bin, Sentences, named_bin, normalise
from lexscore.vectors.files import read_vectors
from lexscore.vectors.lookup import is_usable, unit
from lexscore_scorer.kinds import Array
from lexscore_scorer.problems import LexscoreError

WINDOW = 5
SMOOTHING = 0.75
MAX_CONTEXTS = 5000
MIN_COUNT = 5
MAX_ANCHORS = 50_000
_BATCH_WORDS = 250_000


class Spaces(NamedTuple):
    """Rows have length 1, or 0 where a bin lacks the word. All matrices share rows and columns."""

    bins: Sequence[Bin]
    rows: dict[str, int]
    matrices: Sequence[Any]  # Sparse or dense.
    common: Sequence[str]  # Frequent words, the most frequent first: the candidates for neighbours.
    shares: Array | None = None  # Rows by bins: each word's smoothed share of the bin's words.

    def curves(self, words: Sequence[str]) -> Array:
        """Words by steps: cosine distances between consecutive bins, NaN where one lacks the word."""
        vectors = [matrix[self._rows(words)] for matrix in self.matrices]
        return 1 - np.array([_cosines(a, b) for a, b in zip(vectors, vectors[1:])]).T

    def similarity(self, first: str, second: str) -> Array:
        """The cosine of two words in each bin."""
        a, b = self._rows([first]), self._rows([second])
        return np.concatenate([_cosines(matrix[a], matrix[b]) for matrix in self.matrices])

    def neighbours(self, word: str, count: int) -> list[list[str]]:
        others = [other for other in self.common if other != normalise(word)]
        nearest = []
        for matrix in self.matrices:
            cosines = matrix @ _dense(matrix[self._rows([word])]).ravel()
            cosines = cosines[self._rows(others)]
            nearest.append([others[i] for i in np.argsort(-cosines, kind="stable")[:count] if cosines[i] > 0])
        return nearest

    def _rows(self, words: Sequence[str]) -> list[int]:
        return [self.rows[normalise(word)] for word in words]


def ppmi_spaces(
    bins: Sequence[Bin], read: Callable[[str], Sentences], words: Collection[str], common: int
) -> Spaces:
    """Positive pointwise mutual information. Contexts are words, so bins need no alignment."""
    counts: list[Counter[str]] = [Counter() for _ in bins]
    for index, sentence in read("Counting words"):
        counts[index].update(sentence)
    total: Counter[str] = Counter()
    for count in counts:
        total.update(count)
    ranked = sorted(total, key=lambda word: (-total[word], word))
    frequent = [word for word in ranked[:common] if total[word] >= MIN_COUNT * len(bins)]
    rows = _numbered([*map(normalise, words), *frequent])
    # The rows come first, so that one number serves a word as a row and as a context.
    ids = _numbered([*rows, *ranked[:MAX_CONTEXTS]])
    is_context = np.zeros(len(ids))
    is_context[[ids[word] for word in ranked[:MAX_CONTEXTS]]] = 1

    matrices, shares = [], []
    for count, together in zip(counts, _cooccurrences(read("Counting contexts"), ids, len(rows), len(bins))):
        frequency = np.array([count[word] for word in ids], float)
        matrices.append(_ppmi(together.multiply(is_context).tocsr(), frequency * is_context))
        shares.append((frequency[: len(rows)] + 1) / (sum(count.values()) + 1))
    return Spaces(bins, rows, matrices, frequent, np.array(shares).T)


def vector_spaces(paths: Sequence[Path], words: Collection[str], common: int, aligned: bool) -> Spaces:
    """Each file is rotated onto the one before by orthogonal Procrustes, unless `aligned`."""
    rows = _numbered(list(map(normalise, words)))
    frequent: list[str] = []
    matrices: list[Array] = []
    previous: dict[str, Array] = {}
    for path in paths:
        current = _read_space(path, rows, words)
        if previous and len(next(iter(current.values()))) != matrices[-1].shape[1]:
            raise LexscoreError(f"{path} has another number of dimensions than the file before it.")
        if not previous:
            frequent = list(current)[:common]
            rows = _numbered([*rows, *frequent])
        elif not aligned:
            current = _rotated(current, previous, path)
        zero = np.zeros_like(next(iter(current.values())))
        matrices.append(np.array([current.get(word, zero) for word in rows], float))
        previous = current
    return Spaces([named_bin(path) for path in paths], rows, matrices, frequent)


def _read_space(path: Path, rows: Collection[str], spellings: Collection[str]) -> dict[str, Array]:
    """Unit vectors of the wanted words, and of the file's first words to align by."""
    space: dict[str, Array] = {}

    def wanted(words: str) -> Iterator[bool]:
        return (len(space) < MAX_ANCHORS or normalise(word) in rows for word in words.split("\n"))

    for token, vector in read_vectors(path, wanted):
        # A target's own spelling outranks another that differs in case.
        if is_usable(vector) and (normalise(token) not in space or token in spellings):
            space[normalise(token)] = unit(vector).astype(np.float32)
    if not space:
        raise LexscoreError(f"{path} holds no usable vector.")
    return space


def _rotated(current: dict[str, Array], previous: dict[str, Array], path: Path) -> dict[str, Array]:
    shared = [word for word in current if word in previous]
    source, target = (np.array([space[word] for word in shared], float) for space in (current, previous))
    if len(shared) <= len(next(iter(current.values()))):
        raise LexscoreError(
            f"{path} shares only {len(shared)} words with the file before it; aligning takes more words than "
            "dimensions. If the files are in one space already, add --aligned."
        )
    rotation, _ = linalg.orthogonal_procrustes(source, target)
    return dict(zip(current, np.array(list(current.values())) @ rotation))


def _cooccurrences(sentences: Sentences, ids: dict[str, int], rows: int, bins: int) -> list[Any]:
    totals = [sparse.csr_matrix((rows, len(ids))) for _ in range(bins)]
    pending: list[list[int]] = [[] for _ in range(bins)]
    gap = [-1] * WINDOW  # Keeps a window within its sentence.

    def flush(index: int) -> None:
        text = np.array(pending[index], np.int32)
        pending[index].clear()
        centres = np.flatnonzero((text >= 0) & (text < rows))
        offsets = np.array([offset for offset in range(-WINDOW, WINDOW + 1) if offset])
        row, context = np.repeat(text[centres], len(offsets)), text[(centres[:, None] + offsets).ravel()]
        known = context >= 0
        totals[index] += sparse.csr_matrix(
            (np.ones(known.sum()), (row[known], context[known])), (rows, len(ids))
        )

    for index, sentence in sentences:
        pending[index] += [ids.get(word, -1) for word in sentence] + gap
        if len(pending[index]) > _BATCH_WORDS:
            flush(index)
    for index in range(bins):
        flush(index)
    return totals


def _ppmi(together: Any, frequency: Array) -> Any:
    together.eliminate_zeros()
    context_share = frequency**SMOOTHING / max((frequency**SMOOTHING).sum(), 1)
    row_total = np.repeat(_dense(together.sum(axis=1)).ravel(), np.diff(together.indptr))
    together.data = np.maximum(0, np.log(together.data / row_total / context_share[together.indices]))
    together.eliminate_zeros()
    together.data /= np.repeat(np.sqrt(_row_products(together, together)), np.diff(together.indptr))
    return together


def _cosines(first: Any, second: Any) -> Array:
    present = (_row_products(first, first) > 0) & (_row_products(second, second) > 0)
    return np.where(present, np.clip(_row_products(first, second), -1, 1), np.nan)


def _row_products(first: Any, second: Any) -> Array:
    return _dense((first.multiply(second) if sparse.issparse(first) else first * second).sum(axis=1)).ravel()


def _dense(matrix: Any) -> Array:
    return np.asarray(matrix.toarray() if sparse.issparse(matrix) else matrix)


def _numbered(words: Sequence[str]) -> dict[str, int]:
    return {word: index for index, word in enumerate(dict.fromkeys(words))}
