"""The user's own vectors, a file for each bin."""

from __future__ import annotations

from itertools import repeat
from pathlib import Path
from typing import Collection, Iterator, Sequence

import numpy as np

from lexscore.change.measuring.alignment import rotation
from lexscore.corpora.corpus import normalise
from lexscore.vectors import loading as models
from lexscore.vectors.files import read_vectors
from lexscore.vectors.geometry import is_usable, unit
from lexscore_scorer.kinds import Array
from lexscore_scorer.problems import LexscoreError

MAX_ANCHORS = 50_000


def holds_vectors(path: Path) -> bool:
    """One line can pass for a vector, as `January 8 1790` does; three in a row do not."""
    if {".vec", ".bin", ".npy", ".npz"} & set(path.suffixes):
        return True  # If it cannot be read it must give its own error, and not pass for running text.
    try:
        return len(list(read_vectors(path, lambda words: repeat(True), limit=3))) > 1
    except LexscoreError:
        return False


def first_words(path: Path, count: int) -> list[str]:
    """In the usual files, the most frequent."""
    tokens = (token for token, _ in models.rows(models.opened(path), lambda words: repeat(True), count))
    return list(dict.fromkeys(map(normalise, tokens)))


def read_spaces(
    paths: Sequence[Path], words: Sequence[str], spellings: Collection[str], aligned: bool
) -> list[Array]:
    """Each file is rotated onto the one before by orthogonal Procrustes, unless `aligned`."""
    matrices: list[Array] = []
    previous: dict[str, Array] = {}
    for path in paths:
        current = _read_space(path, set(words), spellings)
        zero = np.zeros_like(next(iter(current.values())))
        if previous and len(zero) != matrices[-1].shape[1]:
            raise LexscoreError(f"{path} has another number of dimensions than the file before it.")
        if previous and not aligned:
            current = _rotated(current, previous, path)
        matrices.append(np.array([current.get(word, zero) for word in words], float).reshape(-1, len(zero)))
        previous = current
    return matrices


def _read_space(path: Path, rows: Collection[str], spellings: Collection[str]) -> dict[str, Array]:
    """Unit vectors of the wanted words, and of the file's first words to align by."""
    space: dict[str, Array] = {}

    def wanted(words: str) -> Iterator[bool]:
        return (len(space) < MAX_ANCHORS or normalise(word) in rows for word in words.split("\n"))

    for token, vector in models.rows(models.opened(path), wanted):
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
    return dict(zip(current, np.array(list(current.values())) @ rotation(source, target)))
