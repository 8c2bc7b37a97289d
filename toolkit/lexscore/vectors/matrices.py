"""A .npy or .npz matrix with its words, on disk or in a zip. No pickle's code is ever run."""

from __future__ import annotations

import io
import pickle
import re
from pathlib import Path
from typing import Collection, NoReturn, Sequence

import numpy as np

from lexscore.plumbing.streams import files_in, holder, streamed
from lexscore_scorer.items import Array
from lexscore_scorer.problems import refuse, some
from lexscore_scorer.reading.archive import MAX_FILE_BYTES, ZIP_ERRORS, within_limit
from lexscore_scorer.reading.sheet import decode

SUFFIXES = (".npy", ".npz")
# HistWords has several matrices for 1900-vocab.pkl: words (w, or u of an SVD), contexts (c, v) and scales
# (s).
_HISTWORDS = "wucvs"
_HISTWORDS_ENDING = re.compile(f"-[{_HISTWORDS}]$")
_WORD_LISTS = (
    "-vocab.pkl",
    ".vocab.pkl",
    ".vocab",
    "-vocab.txt",
    ".vocab.txt",
    ".words",
    ".words.txt",
    ".txt",
)


def read_matrix(path: Path) -> tuple[Sequence[str], Array]:
    arrays = _arrays(path)
    matrices = [array for array in arrays if array.ndim == 2 and array.dtype.kind in "fiu"]
    texts = [array for array in arrays if array.ndim == 1 and array.dtype.kind in "US"]
    if len(matrices) != 1 or len(texts) > 1:
        refuse(path.name, "expected one dense matrix, and at most one array of words")
    listed = texts[0].tolist() if texts else _word_list(path)
    words = [word if isinstance(word, str) else decode(path.name, word) for word in listed]
    if len(words) != len(matrices[0]):
        refuse(path.name, f"it has {len(matrices[0]):,} rows, but there are {len(words):,} words")
    return words, matrices[0]


def period_name(matrix: Path) -> str:
    return _HISTWORDS_ENDING.sub("", matrix.stem)


def companions(files: Collection[Path]) -> set[Path]:
    """Those of these files that only serve a matrix: its word list, and HistWords' other matrices."""
    found = set()
    for matrix in (file for file in files if file.suffix in SUFFIXES):
        found.update(_word_lists(matrix, files))
        family = [matrix.with_name(f"{period_name(matrix)}-{letter}.npy") for letter in _HISTWORDS]
        found.update([member for member in family if member in files][1:])
    return found


def _arrays(path: Path) -> list[Array]:
    try:
        if holder(path) == path:
            loaded = np.load(path, mmap_mode="r", allow_pickle=False)
        else:
            with streamed(path) as (stream, _):
                loaded = np.load(io.BytesIO(stream.read()), allow_pickle=False)
        return [loaded] if isinstance(loaded, np.ndarray) else [loaded[name] for name in loaded.files]
    except (*ZIP_ERRORS, OSError):
        refuse(
            path.name,
            "this is damaged, or holds pickled objects",
            "Save plain arrays of numbers and of text.",
        )


def _word_lists(matrix: Path, files: Collection[Path]) -> list[Path]:
    names = dict.fromkeys(
        stem + ending for stem in (period_name(matrix), matrix.stem) for ending in _WORD_LISTS
    )
    named = [path for path in map(matrix.with_name, names) if path in files]
    return named or [path for path in [matrix.with_name("vocab.txt")] if path in files]


def _word_list(matrix: Path) -> list[str]:
    beside = set(matrix.parent.iterdir()) if holder(matrix) == matrix else files_in(holder(matrix))
    found = _word_lists(matrix, beside)
    if len(found) != 1:
        expected = f"expected one word list beside it, such as {matrix.stem}.vocab with a word on each line"
        refuse(matrix.name, expected, found=some([path.name for path in found]) or "none")
    with streamed(found[0]) as (stream, _):
        data = within_limit(found[0].name, stream.read(MAX_FILE_BYTES + 1))
    return (_pickled_words if found[0].suffix == ".pkl" else _listed_words)(found[0].name, data)


def _listed_words(name: str, data: bytes) -> list[str]:
    lines = [line.strip(" \t\r") for line in decode(name, data).rstrip("\r\n").split("\n")]
    counted = [re.fullmatch(r"(.*)[ \t]\d+", line) for line in lines]  # As word2vec and GloVe save them.
    return [match[1] for match in counted if match] if all(counted) else lines


def _pickled_words(name: str, data: bytes) -> list[str]:
    try:
        words = _PlainUnpickler(io.BytesIO(data), encoding="utf-8").load()
    except Exception:  # A damaged pickle raises nearly anything.
        words = None
    if not isinstance(words, list) or not all(isinstance(word, str) for word in words):
        refuse(name, "expected a plain list of words; anything else in a pickle could run code")
    return words


class _PlainUnpickler(pickle.Unpickler):
    """Without classes and functions, a pickle holds only plain data."""

    def find_class(self, module: str, name: str) -> NoReturn:
        raise pickle.UnpicklingError(name)
