"""Word vectors, from whatever file or object researchers hold, as rows of a token and its vector."""

from __future__ import annotations

import re
import shutil
import tempfile
from functools import partial
from itertools import compress, repeat
from pathlib import Path
from typing import Any, Callable, Iterable, Mapping, Sequence, Sized

import numpy as np

from lexscore.plumbing import require
from lexscore.plumbing.streams import BUFFER_BYTES, holder, streamed
from lexscore.vectors.files import SUFFIXES, TokenVectors, Wanted, read_matrix, read_vectors
from lexscore_scorer.items import Array
from lexscore_scorer.problems import LexscoreError, refuse

KINDS = (
    "A model is a vector file's path; 'hf:NAME' or 'scores:FILE'; a SentenceTransformer, a CrossEncoder, a "
    "spaCy pipeline or gensim vectors; a mapping or DataFrame of words to vectors; a tuple of equally many "
    "words and vectors; a function from a list of terms to their vectors; a UseEncoder; or a PairScorer."
)
_FASTTEXT = (793712314).to_bytes(4, "little")


def opened(model: Any) -> Any:
    """A path to stream, a function, or an object that holds words and vectors."""
    if not isinstance(model, (str, Path)):
        return _from_spacy(model) if hasattr(model, "make_doc") else getattr(model, "wv", model)
    path = existing(model)
    if path.suffix in SUFFIXES:
        return read_matrix(path)
    with streamed(path) as (stream, _):
        start = stream.read(4)
    if re.match(rb"\x80[\x02-\x05]", start):
        remedy = (
            "If you trust it, load it in Python and pass the model to lexscore.predict or lexscore.compare."
        )
        refuse(path.name, "this is a pickle, which can run code and is never opened", remedy)
    return _fasttext(path) if start == _FASTTEXT else path


def existing(model: str | Path) -> Path:
    path = Path(model).expanduser()
    if not holder(path).is_file():
        refuse(str(path), "no such file", f"For a Hugging Face model or its folder, write hf:{model}")
    return path


def first_keys(model: Any, count: int) -> list[str]:
    """Of an opened model. In the usual files, they are the most frequent words."""
    return [token for token, _ in rows(model, lambda words: repeat(True), count)]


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
        raise LexscoreError("A model must give one vector of numbers, or None, for each term or use.")
    return vector


def encoded(function: Callable[[list[Any]], Any], inputs: Sequence[Any], remedy: str = "") -> list[Array]:
    """What a user's function gives for these terms or uses."""
    given = in_order(function(list(inputs)), inputs) if inputs else []
    found = list(map(as_vector, given)) if isinstance(given, Iterable) else []
    if len(found) != len(inputs) or len({len(vector) for vector in found if is_usable(vector)}) > 1:
        raise LexscoreError(
            f"The function must give one vector, or None, for each of the {len(inputs):,} entries in its "
            f"list, and all of one length.{remedy}"
        )
    return found


def in_order(given: Any, *orders: Iterable[Any]) -> Any:
    """The rows of a pandas object, unless its index is one of these, or their count, in another order."""
    if not hasattr(given, "iloc"):
        return given
    index, expected = list(given.index), list(map(list, (range(len(given)), *orders)))
    if index not in expected and set(index) in map(set, expected):
        raise LexscoreError(
            "The index of the model's rows is not in the order of their words, pairs or uses. "
            "Put the rows in that order, and give .to_numpy()."
        )
    return given.to_numpy()


def is_usable(vector: Array) -> bool:
    return bool(np.isfinite(vector).all() and vector.any())


def unit_rows(matrix: Array) -> Array:
    """A row of zeros stays so."""
    tiny = np.finfo(matrix.dtype).tiny
    matrix = matrix / np.abs(matrix).max(axis=-1, keepdims=True, initial=tiny)  # Keeps the squares finite.
    return matrix / np.linalg.norm(matrix, axis=-1, keepdims=True).clip(tiny)


def row_products(first: Any, second: Any) -> Array:
    """Of dense or sparse matrices."""
    if isinstance(first, np.ndarray):
        return np.einsum("ij,ij->i", first, second)
    return np.ravel(first.multiply(second).sum(axis=1))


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
    if (
        isinstance(model, tuple)
        and len(model) == 2
        and all(hasattr(p, "shape") or isinstance(p, Sized) for p in model)
    ):
        words, matrix = model if isinstance(next(iter(model[0]), ""), str) else model[::-1]
        if isinstance(words, Mapping):  # Of words to their rows.
            row_of = sorted(words.items(), key=lambda entry: entry[1])
            keys = [word for word, _ in row_of]
            matrix = in_order(matrix, keys)
            return keys, lambda index: _row(matrix, row_of[index][1])
        size = matrix.shape[0] if hasattr(matrix, "shape") else len(matrix)
        if len(words) == size and isinstance(next(iter(words), ""), str) and not isinstance(words, set):
            matrix = in_order(matrix, words, words.index if hasattr(words, "iloc") else ())
            return list(words), partial(_row, matrix)
    raise LexscoreError(f"{type(model).__name__} is no model. {KINDS}")


def _row(matrix: Any, index: int) -> Any:
    return matrix.tocsr()[[index]].toarray()[0] if hasattr(matrix, "tocsr") else matrix[index]


def _from_spacy(nlp: Any) -> Any:
    """Its table of vectors, so that terms are found as in any other. Small pipelines have none."""
    table = nlp.vocab.vectors
    if table.mode == "default" and table.key2row:
        return {nlp.vocab.strings[key]: row for key, row in table.key2row.items()}, table.data
    return lambda terms: [doc.vector if doc.has_vector else None for doc in nlp.pipe(terms)]


def _fasttext(path: Path) -> Any:
    load = require("gensim.models.fasttext", "A fastText .bin model").load_facebook_vectors
    with tempfile.TemporaryDirectory() as temporary:
        plain = path.resolve()
        # gensim reads the matrix straight from the file on disk, and so takes compressed bytes for floats.
        with holder(path).open("rb") as stored:
            is_plain = stored.read(4) == _FASTTEXT and path.suffix == ".bin"
        if not is_plain:
            plain = Path(temporary) / "model.bin"
            with streamed(path) as (stream, _), plain.open("wb") as copy:
                shutil.copyfileobj(stream, copy, BUFFER_BYTES)
        try:
            return load(str(plain))
        except Exception as error:  # gensim raises whatever it meets in a damaged file.
            refuse(path.name, f"gensim cannot read this fastText model ({error})")
