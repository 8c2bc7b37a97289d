"""Whatever researchers hold as a model, as rows of a token and its vector. No pickle's code is ever run."""

from __future__ import annotations

import pickle
import re
from functools import partial
from itertools import compress
from pathlib import Path
from typing import Any, Callable, Mapping, NoReturn, Sequence

import numpy as np

from lexscore.plumbing.extras import require
from lexscore.plumbing.streams import holder, streamed
from lexscore.vectors.files import TokenVectors, Wanted, read_vectors
from lexscore_scorer.problems import LexscoreError, printable, refuse, some
from lexscore_scorer.reading.archive import ZIP_ERRORS, read_file
from lexscore_scorer.reading.sheet import decode

_FASTTEXT = (793712314).to_bytes(4, "little")
_ENDINGS = r"(?<=.)(\.(vec|txt|bin|npy|npz|gz|bz2|xz|zip))+$"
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


def opened(model: Any) -> Any:
    """A path to stream, a function, or an object that holds words and vectors."""
    if not isinstance(model, (str, Path)):
        return getattr(model, "wv", model)
    path = Path(model)
    if not holder(path).is_file():
        refuse(str(path), "no such file")
    if path.suffix in (".npy", ".npz"):
        return _matrix(path)
    with streamed(path) as (stream, _):
        start = stream.read(4)
    if re.match(rb"\x80[\x02-\x05]", start):
        remedy = (
            "If you trust it, load it in Python and pass the model to lexscore.predict or lexscore.compare."
        )
        refuse(path.name, "this is a pickle, which can run code and is never opened", remedy)
    return _fasttext(path) if start == _FASTTEXT else path


def rows(model: Any, wanted: Wanted, limit: int | None = None) -> TokenVectors:
    """Of an opened model: those whose first word is wanted, in the model's own order."""
    if isinstance(model, Path):
        yield from read_vectors(model, wanted, limit)
        return
    keys, vector_of = _keys(model)
    tokens = [str(key) for key in keys[:limit]]
    words = "\n".join(token.replace("\n", " ").partition(" ")[0] for token in tokens)
    for index in compress(range(len(tokens)), wanted(words)):
        yield tokens[index], as_vector(vector_of(index))


def as_vector(row: Any) -> np.ndarray:
    try:
        vector = np.zeros(1) if row is None else np.asarray(row, float)
    except (TypeError, ValueError):
        vector = np.zeros(())
    if vector.ndim != 1:
        raise LexscoreError("A model must give one vector of numbers, or None, for each term.")
    return vector


def subwords(model: Any) -> Callable[[str], Any] | None:
    """For fastText, which composes a vector for any word."""
    return model.get_vector if getattr(model, "bucket", 0) else None


def _keys(model: Any) -> tuple[Sequence[Any], Callable[[int], Any]]:
    if hasattr(model, "index_to_key"):  # gensim's KeyedVectors.
        return model.index_to_key, model.vectors.__getitem__
    if hasattr(model, "iloc"):  # A DataFrame, or a Series of vectors.
        if model.index.dtype.kind in "iuf":
            raise LexscoreError("The words must be the DataFrame's index. Use .set_index() or .T.")
        return list(model.index), model.iloc.__getitem__
    if isinstance(model, Mapping):
        keys = list(model)
        return keys, lambda index: model[keys[index]]
    if isinstance(model, tuple) and len(model) == 2:
        words, matrix = model if isinstance(next(iter(model[0]), ""), str) else model[::-1]
        if isinstance(words, Mapping):  # Of words to their rows.
            row_of = sorted(words.items(), key=lambda entry: entry[1])
            return [word for word, _ in row_of], lambda index: _row(matrix, row_of[index][1])
        if len(words) == (matrix.shape[0] if hasattr(matrix, "shape") else len(matrix)):
            return words, partial(_row, matrix)
    raise LexscoreError(
        "A model is a path, gensim vectors, a mapping or DataFrame of words to vectors, "
        "equally many words and vectors as a tuple, or a function of a list of terms."
    )


def _row(matrix: Any, index: int) -> Any:
    return matrix.tocsr()[[index]].toarray()[0] if hasattr(matrix, "tocsr") else matrix[index]


def _matrix(path: Path) -> tuple[Sequence[str], np.ndarray]:
    try:
        loaded = np.load(path, mmap_mode="r", allow_pickle=False)
        arrays = [loaded] if isinstance(loaded, np.ndarray) else [loaded[name] for name in loaded.files]
    except (*ZIP_ERRORS, OSError):
        refuse(
            path.name,
            "this is damaged, or holds pickled objects",
            "Save plain arrays of numbers and of text.",
        )
    matrices = [array for array in arrays if array.ndim == 2 and array.dtype.kind in "fiu"]
    texts = [array for array in arrays if array.ndim == 1 and array.dtype.kind in "US"]
    if len(matrices) != 1 or len(texts) > 1:
        refuse(path.name, "expected one dense matrix, and at most one array of words")
    words = (
        [w if isinstance(w, str) else decode(path.name, w) for w in texts[0].tolist()]
        if texts
        else _word_list(path)
    )
    if len(words) != len(matrices[0]):
        refuse(path.name, f"it has {len(matrices[0]):,} rows, but there are {len(words):,} words")
    return words, matrices[0]


def word_lists(matrix: Path) -> list[Path]:
    """The files beside a matrix that may hold its words."""
    stems = (re.sub(r"-w$", "", matrix.stem), matrix.stem)  # HistWords: 1900-w.npy and 1900-vocab.pkl.
    names = dict.fromkeys(stem + ending for stem in stems for ending in _WORD_LISTS)
    found = [path for path in map(matrix.with_name, names) if path.is_file()]
    return found or list(matrix.parent.glob("vocab.txt"))


def _word_list(matrix: Path) -> list[str]:
    found = word_lists(matrix)
    if len(found) != 1:
        beside = some([path.name for path in found]) or "none"
        refuse(
            matrix.name,
            f"expected one word list beside it, such as {matrix.stem}.vocab with a word on each line",
            found=beside,
        )
    if found[0].suffix != ".pkl":
        text = decode(found[0].name, read_file(found[0])).rstrip("\r\n")
        lines = [line.strip(" \t\r") for line in text.split("\n")]
        counted = [re.fullmatch(r"(.*)[ \t]\d+", line) for line in lines]  # As word2vec and GloVe save them.
        return [match[1] for match in counted if match] if all(counted) else lines
    try:
        with found[0].open("rb") as stream:
            words = _PlainUnpickler(stream, encoding="utf-8").load()
    except Exception:  # A damaged pickle raises nearly anything.
        words = None
    if not isinstance(words, list) or not all(isinstance(word, str) for word in words):
        refuse(found[0].name, "expected a plain list of words; anything else in a pickle could run code")
    return words


class _PlainUnpickler(pickle.Unpickler):
    """Without classes and functions, a pickle holds only plain data."""

    def find_class(self, module: str, name: str) -> NoReturn:
        raise pickle.UnpicklingError(name)


def _fasttext(path: Path) -> Any:
    load = require("gensim.models.fasttext", "A fastText .bin model").load_facebook_vectors
    try:
        return load(str(path.resolve()))
    except Exception as error:  # gensim raises whatever it meets in a damaged file.
        refuse(path.name, f"gensim cannot read this fastText model ({error})")


def named(models: Sequence[tuple[str, Any]]) -> dict[str, Any]:
    """Each under the name that it was given, or else as much of its path as tells it apart."""

    def name_of(model: Any, index: int, folders: int) -> str:
        if not isinstance(model, (str, Path)):
            return f"model {index + 1}"
        path = Path(model).resolve()
        return "/".join(path.parts[-folders:]) if folders else re.sub(_ENDINGS, "", path.name)

    for folders in range(8):
        names = [name or name_of(model, index, folders) for index, (name, model) in enumerate(models)]
        if len(set(names)) == len(names):
            return {printable(name): model for name, (_, model) in zip(names, models)}
    raise LexscoreError("Two models have the same name. Name them, as in small=a.vec large=b.vec.")
