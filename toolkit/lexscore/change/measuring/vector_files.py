"""The user's own vectors, a file for each bin."""

from __future__ import annotations

from itertools import filterfalse, repeat
from pathlib import Path
from typing import Collection, Iterator, NamedTuple, Sequence

import numpy as np

from lexscore import vectors
from lexscore.change.measuring.alignment import rotation
from lexscore.change.measuring.measured import Measured, Pair, from_vectors, with_pairs
from lexscore.corpora.words import is_number
from lexscore.tables.spelling import normalise
from lexscore.vectors import first_keys, is_usable, opened, unit
from lexscore.vectors.files import read_vectors
from lexscore_scorer.items import Array
from lexscore_scorer.problems import LexscoreError

MAX_ANCHORS = 50_000


class VectorFiles(NamedTuple):
    paths: Sequence[Path]
    aligned: bool

    def first_words(self, count: int) -> list[str]:
        """In the usual files, the most frequent."""
        keys = first_keys(opened(self.paths[0]), count)
        return list(filterfalse(is_number, dict.fromkeys(map(normalise, keys))))

    def measure(self, words: Sequence[str], pairs: Sequence[Pair], rounds: range) -> Measured:
        """Files have only the genuine round."""
        return from_vectors(self.spaces(with_pairs(words, pairs)), len(pairs))

    def spaces(self, words: Sequence[str]) -> list[Array]:
        """Each file is rotated onto the one before by orthogonal Procrustes, unless `aligned`."""
        matrices: list[Array] = []
        previous: dict[str, Array] = {}
        for path in self.paths:
            anchors, listed = _read_space(path, set(words))
            zero = np.zeros_like(next(iter(anchors.values())))
            if previous and len(zero) != matrices[-1].shape[1]:
                raise LexscoreError(f"{path} has another number of dimensions than the file before it.")
            turn = np.eye(len(zero)) if self.aligned or not previous else _rotation(anchors, previous, path)
            rows = [listed.get(word, listed.get(normalise(word), zero)) for word in words]
            matrices.append(np.reshape(rows, (-1, len(zero))) @ turn)
            previous = dict(zip(anchors, np.array(list(anchors.values())) @ turn))
        return matrices


def holds_vectors(path: Path) -> bool:
    """One line can pass for a vector, as `January 8 1790` does; three in a row do not."""
    if {".vec", ".bin", ".npy", ".npz"} & set(path.suffixes):
        return True  # If it cannot be read it must give its own error, and not pass for running text.
    try:
        return len(list(read_vectors(path, lambda words: repeat(True), limit=3))) > 1
    except LexscoreError:
        return False


def _read_space(path: Path, words: Collection[str]) -> tuple[dict[str, Array], dict[str, Array]]:
    """Unit vectors of the file's first words, to align by, and of the listed words."""
    anchors: dict[str, Array] = {}
    listed: dict[str, Array] = {}
    plain = set(map(normalise, words))

    def wanted(tokens: str) -> Iterator[bool]:
        return (len(anchors) < MAX_ANCHORS or normalise(token) in plain for token in tokens.split("\n"))

    for token, vector in vectors.rows(opened(path), wanted):
        if is_usable(vector):
            word, vector = normalise(token), unit(vector).astype(np.float32)
            if len(anchors) < MAX_ANCHORS:
                anchors.setdefault(word, vector)
            if word in plain:
                listed.setdefault(word, vector)
            if token in words:  # A word's own spelling outranks another that differs in case.
                listed[token] = vector
    if not anchors:
        raise LexscoreError(f"{path} holds no usable vector.")
    return anchors, listed


def _rotation(current: dict[str, Array], previous: dict[str, Array], path: Path) -> Array:
    shared = [word for word in current if word in previous]
    source, target = (np.array([space[word] for word in shared], float) for space in (current, previous))
    if len(shared) <= len(next(iter(current.values()))):
        raise LexscoreError(
            f"{path} shares only {len(shared)} words with the file before it; aligning takes more words than "
            "dimensions. If the files are in one space already, add --aligned."
        )
    return rotation(source, target)
