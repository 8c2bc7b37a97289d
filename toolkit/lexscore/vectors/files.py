"""Files of word vectors: word2vec, GloVe and fastText as streams, and matrices with their word lists.

No pickle's code is ever run.
"""

from __future__ import annotations

import codecs
import io
import pickle
import re
from itertools import chain, compress, filterfalse
from pathlib import Path
from typing import IO, Callable, Collection, Iterable, Iterator, NoReturn, Sequence, Tuple

import numpy as np

from lexscore.plumbing import progress
from lexscore.plumbing.streams import BUFFER_BYTES, files_in, holder, streamed
from lexscore_scorer.items import Array
from lexscore_scorer.problems import plural, quote, refuse, some
from lexscore_scorer.reading.archive import MAX_FILE_BYTES, ZIP_ERRORS, within_limit
from lexscore_scorer.reading.numbers import is_number
from lexscore_scorer.reading.sheet import SAVE_AS_TEXT, decode

MAX_DIMENSIONS = 20_000
MAX_RECORD_BYTES = 1 << 19
_STRAY_TOKENS = 1e-4  # The share of undecodable tokens that real UTF-8 files stay below.
_MOST_WORDS_IN_A_TOKEN = 3  # With more before its numbers, a first line is prose.
_HEADER = re.compile(rb"(\d{1,12})[ \t]+(\d{1,12})\s*")
_FORMATS = (
    "expected word2vec (text or binary), GloVe or fastText vectors, or a .npy or .npz matrix. "
    "For a table of scores, write scores:FILE"
)
# A float32 that is 0, or between 1e-12 and 1e12 in size. Text, or floats read out of step, rarely look so.
_PLAUSIBLE = rb"(?:...[\x2b-\x53\xab-\xd3]|\0\0\0[\0\x80])"
SUFFIXES = (".npy", ".npz")
# HistWords has several matrices for one vocabulary: words (w, or u of an SVD), contexts (c, v), scales (s).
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

# Takes many rows' first words, one a line, since a call for each row would cost most of the time.
Wanted = Callable[[str], Iterable[bool]]
TokenVectors = Iterator[Tuple[str, Array]]


def read_vectors(path: Path, wanted: Wanted, limit: int | None = None) -> TokenVectors:
    """The token and vector of each row whose first word is wanted. Other rows are not parsed."""
    size = holder(path).stat().st_size
    with streamed(path) as (stream, position), progress(path.name, "B", total=size) as bar:
        reader = _Reader(path.name, stream, wanted)

        def chunks() -> Iterator[bytes]:
            yield reader.first
            for chunk in iter(lambda: stream.read(BUFFER_BYTES), b""):
                yield chunk
                bar.update(position() - bar.n)

        yield from (reader.binary if reader.is_binary else reader.text)(chunks(), limit)
        reader.finish(limit)


def _first_line(name: str, stream: IO[bytes]) -> bytes:
    line = stream.readline(MAX_RECORD_BYTES)
    if line.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        refuse(name, "this is UTF-16", SAVE_AS_TEXT)
    return line[len(codecs.BOM_UTF8) :] if line.startswith(codecs.BOM_UTF8) else line


def _row_shape(name: str, row: bytes) -> tuple[int, int]:
    """How many numbers end the row, and how many fields stand before them."""
    if re.match(rb"\S+\s+\d+:\S+\s+\d+:", row):
        refuse(name, "rows of index:value pairs are not read", "Write each row's numbers in full.")
    fields = row.split()
    is_value = [field == b"nan" or is_number(field.decode("latin-1")) for field in fields]
    has_blank_token = row[:1].isspace() and all(is_value)
    numbers = len(fields) if has_blank_token else [*is_value[:0:-1], False].index(False)
    return numbers, len(fields) - numbers


class _Reader:
    def __init__(self, name: str, stream: IO[bytes], wanted: Wanted) -> None:
        self.name, self.wanted = name, wanted
        self.count = 0
        self.undecodable: list[bytes] = []
        self.first = _first_line(name, stream)
        header = _HEADER.fullmatch(self.first)
        if header:
            self.first = stream.readline(MAX_RECORD_BYTES)
        numbers, others = _row_shape(name, self.first)
        self.promised = int(header[1]) if header else None
        self.dimensions = int(header[2]) if header else numbers
        # A text row ends in numbers; raw floats practically never spell two of them.
        self.is_binary = bool(header) and numbers < 2
        if self.dimensions < 2 or (not header and others > _MOST_WORDS_IN_A_TOKEN):
            refuse(name, _FORMATS)
        if self.dimensions > MAX_DIMENSIONS:
            refuse(name, f"over the limit of {MAX_DIMENSIONS:,} dimensions")
        if not self.is_binary and not 0 <= numbers - self.dimensions <= 1:  # A token may end in a number.
            refuse(name, f"its header gives {self.dimensions} dimensions, but its first row has {numbers}")

    def text(self, chunks: Iterator[bytes], limit: int | None) -> TokenVectors:
        rest, last = b"", self.first
        for chunk in chain(chunks, [b"\n"]):
            rows = io.BytesIO(chunk).readlines() or [b""]
            rows[0] = rest + rows[0]
            if len(rows[0]) > MAX_RECORD_BYTES:
                refuse(self.name, _FORMATS)
            rest = b"" if rows[-1].endswith(b"\n") else rows.pop()
            rows = list(filterfalse(bytes.isspace, rows))
            kept = rows if limit is None else rows[: limit - self.count]
            before, self.count = self.count, self.count + len(kept)
            for index in self._chosen([row.split(None, 1)[0] for row in kept]):
                parsed = self._parse(rows[index])
                if parsed:
                    yield parsed
                elif index + 1 < len(rows) or rest.strip() or next(chunks, b"").strip():
                    message = f"vector {before + index + 1:,} is not a word and {self.dimensions} numbers"
                    refuse(self.name, f"{message} with decimal points")
            last = kept[-1] if kept else last
            if self.count == limit:
                break
        if not self._parse(last):  # Without a header, only the last row shows a file to be cut short.
            self.count -= 1
            self._refuse_as_cut_short()

    def binary(self, chunks: Iterator[bytes], limit: int | None) -> TokenVectors:
        size, floats = 4 * self.dimensions, _PLAUSIBLE + b"{%d}" % min(self.dimensions, 8)
        # A key ends at the first space before plausible floats, so that it may hold spaces itself.
        key = re.compile(rb"\n?(?:([^ ]*(?: [^\0- ]{1,40}){0,8}?) (?=%s)|([^ ]*) )" % floats, re.S).match
        buffer, start = b"", 0
        for chunk in chain(chunks, [b""]):
            buffer, start = buffer[start:] + chunk, 0
            margin = size + (400 if chunk else 0)  # Room for the longest key, unless the file ends here.
            keys, offsets = [], []
            while self.count not in (self.promised, limit):
                found = key(buffer, start)
                if not found or found.end() + margin > len(buffer):
                    break
                keys.append((found[1] or found[2] or b"").replace(b"\n", b""))
                offsets.append(found.end())
                start = found.end() + size
                self.count += 1
            for index in self._chosen([whole.partition(b" ")[0] for whole in keys]):
                yield (
                    keys[index].decode(errors="replace"),
                    np.frombuffer(buffer, "<f4", self.dimensions, offsets[index]).copy(),
                )
            if self.count in (self.promised, limit):
                break
            if len(buffer) - start > MAX_RECORD_BYTES:
                refuse(self.name, _FORMATS)
        if self.count == self.promised != limit and (buffer[start:] + next(chunks, b"")).strip():
            refuse(
                self.name, f"as binary vectors, it goes on past the {plural(self.count, 'row')} in its header"
            )

    def finish(self, limit: int | None) -> None:
        if self.promised is not None and self.count < min(self.promised, limit or self.promised):
            self._refuse_as_cut_short()
        if len(self.undecodable) > _STRAY_TOKENS * self.count:
            self._refuse_encoding(self.undecodable[0])

    def _chosen(self, words: list[bytes]) -> Iterator[int]:
        lines = b"\n".join(words).decode(errors="replace")
        suspects = []
        if "\ufffd" in lines:
            suspects = [word for word, line in zip(words, lines.split("\n")) if "\ufffd" in line]
        for word in suspects:
            try:
                word.decode()
            except UnicodeDecodeError as error:
                if any(self.wanted(word.decode("latin-1"))) and not all(self.wanted("\ufffd")):
                    self._refuse_encoding(word)
                if error.reason != "unexpected end of data":  # word2vec cuts long tokens mid-character.
                    self.undecodable.append(word)
        return compress(range(len(words)), self.wanted(lines))

    def _refuse_encoding(self, word: bytes) -> NoReturn:
        message = "which is not UTF-8, so such words would be lost. The file may be Latin-1"
        refuse(
            self.name,
            message,
            "Convert it: iconv -f latin1 -t utf8",
            found=quote(word.decode(errors="backslashreplace")),
        )

    def _refuse_as_cut_short(self) -> NoReturn:
        promised = f" of {self.promised:,}" if self.promised else ""
        remedy = f"Download it again or, to use what is there, add --limit {self.count}."
        refuse(self.name, f"cut short after {self.count:,}{promised} vectors", remedy)

    def _parse(self, row: bytes) -> tuple[str, Array] | None:
        # From the right and at ASCII white space alone: a token may hold spaces or be a no-break space.
        token, *fields = row.rsplit(None, self.dimensions) or [b""]
        if len(fields) < self.dimensions and row[:1].isspace():
            token, fields = b"", [token, *fields]
        try:
            vector = np.fromiter(map(float, fields), float)
        except ValueError:
            return None
        return (token.strip().decode(errors="replace"), vector) if len(vector) == self.dimensions else None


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
