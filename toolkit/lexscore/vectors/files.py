"""Streaming word2vec (text or binary), GloVe and fastText .vec files, gzipped or not."""

from __future__ import annotations

import codecs
import re
from functools import partial
from itertools import chain, compress, filterfalse, islice, repeat
from pathlib import Path
from typing import IO, Callable, Iterable, Iterator, NoReturn

import numpy as np

from lexscore.progress import progress
from lexscore.reading.streams import BUFFER_BYTES, streamed
from lexscore_scorer.kinds import Array
from lexscore_scorer.problems import LexscoreError, Problem, plural
from lexscore_scorer.reading.sheet import SAVE_AS_TEXT, is_number

MAX_DIMENSIONS = 20_000
MAX_RECORD_BYTES = 1 << 19
_BATCH_ROWS = 64
_HEADER = re.compile(rb"(\d{1,12})[ \t]+(\d{1,12})\s*")
_FORMATS = "expected word2vec (text or binary), GloVe or fastText .vec vectors, gzipped or not"

# Takes several rows' first words, one a line, since a call for each row would cost most of the time.
Wanted = Callable[[str], Iterable[bool]]


def read_vectors(path: Path, wanted: Wanted, limit: int | None = None) -> Iterator[tuple[str, Array]]:
    """The token and vector of each row whose first word is wanted. Other rows are not parsed."""
    with streamed(path) as (stream, position), progress(path.name, "B", total=path.stat().st_size) as bar:
        reader = _Reader(path.name, stream, lambda: bar.update(position() - bar.n))
        yield from reader.binary(wanted, limit) if reader.is_binary else reader.text(wanted, limit)
        if reader.promised is not None and reader.count < min(reader.promised, limit or reader.promised):
            reader.truncated()


def holds_vectors(path: Path) -> bool:
    """One line can pass for a vector, as `January 8 1790` does; three in a row do not."""
    try:
        return len(list(read_vectors(path, lambda words: repeat(True), limit=3))) > 1
    except LexscoreError:
        return False


def _lines(words: list[bytes]) -> str:
    return b"\n".join(words).decode(errors="replace")


class _Reader:
    def __init__(self, name: str, stream: IO[bytes], advance: Callable[[], object]) -> None:
        self.name, self.stream, self.advance = name, stream, advance
        self.count = 0
        self.promised: int | None = None
        self.first = stream.readline(MAX_RECORD_BYTES)
        if self.first.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            self.refuse("this is UTF-16", SAVE_AS_TEXT)
        if self.first.startswith(codecs.BOM_UTF8):
            self.first = self.first[len(codecs.BOM_UTF8) :]
        header = _HEADER.fullmatch(self.first)
        if header:
            self.promised, self.dimensions = int(header[1]), int(header[2])
            self.first = stream.readline(MAX_RECORD_BYTES)
        fields = self.first.split()
        numbers = sum(is_number(field.decode("latin-1")) or field == b"nan" for field in fields[1:])
        if not header:
            self.dimensions = numbers
        # A text row is nearly all numbers; raw floats practically never spell two of them.
        self.is_binary = bool(header) and numbers < 2
        if self.dimensions < 2 or not (header or numbers >= len(fields) - 2):
            self.refuse(
                _FORMATS, "Unpack a zip first; from a fastText or gensim model, export the .vec file."
            )
        if self.dimensions > MAX_DIMENSIONS:
            self.refuse(f"over the limit of {MAX_DIMENSIONS:,} dimensions")
        if header and not self.is_binary and not 0 <= numbers - self.dimensions <= 1:
            self.refuse(f"its header gives {self.dimensions} dimensions, but its first row has {numbers}")
        self.separator = b"\t" if re.match(rb"[^ \t]*\t", self.first) else b" "

    def text(self, wanted: Wanted, limit: int | None) -> Iterator[tuple[str, Array]]:
        lines = chain([self.first], iter(partial(self.stream.readline, MAX_RECORD_BYTES), b""))
        rows = islice(filterfalse(bytes.isspace, lines), limit)
        separator, last = self.separator, self.first
        for batch in iter(lambda: list(islice(rows, _BATCH_ROWS)), []):
            before, last = self.count, batch[-1]
            self.count += len(batch)
            words = [row[: row.find(separator)] for row in batch]
            for index in compress(range(len(batch)), wanted(_lines(words))):
                yield self._parse(batch[index], before + index + 1)
            self.advance()
        self._parse(last, self.count)  # Without a header, only the last row shows a file to be cut short.

    def binary(self, wanted: Wanted, limit: int | None) -> Iterator[tuple[str, Array]]:
        size = 4 * self.dimensions
        buffer, start = self.first, 0
        while True:
            words, offsets = [], []
            while self.count not in (self.promised, limit):
                space = buffer.find(b" ", start)
                if space < 0 or space + size >= len(buffer):
                    break
                words.append(buffer[start:space].replace(b"\n", b""))
                offsets.append(space + 1)
                start = space + 1 + size
                self.count += 1
            for word, offset in compress(zip(words, offsets), wanted(_lines(words))):
                vector = np.frombuffer(buffer, "<f4", self.dimensions, offset)
                yield word.decode(errors="replace"), vector.copy()
            if self.count in (self.promised, limit):
                break
            if len(buffer) - start > MAX_RECORD_BYTES:
                self.refuse(_FORMATS)
            more = self.stream.read(BUFFER_BYTES)
            if not more:
                self.truncated()
            buffer, start = buffer[start:] + more, 0
            self.advance()
        if self.count != limit and (buffer[start:] + self.stream.read(9)).strip():
            self.refuse(f"as binary vectors, it goes on past the {plural(self.count, 'row')} in its header")

    def truncated(self) -> NoReturn:
        promised = f" of {self.promised:,}" if self.promised else ""
        remedy = f"Download it again or, to use what is there, add --limit {self.count}."
        self.refuse(f"cut short after {self.count:,}{promised} vectors", remedy)

    def refuse(self, message: str, remedy: str = "") -> NoReturn:
        raise LexscoreError(Problem(self.name, message, remedy=remedy)) from None

    def _parse(self, row: bytes, position: int) -> tuple[str, Array]:
        # From the right and at ASCII white space alone: a token may hold spaces or be a no-break space.
        token, *fields = row.rsplit(None, self.dimensions)
        if len(fields) < self.dimensions and row[:1].isspace():
            token, fields = b"", [token, *fields]
        try:
            vector = np.fromiter(map(float, fields), float)
        except ValueError:
            vector = np.empty(0)
        if len(vector) != self.dimensions:
            if position == self.count and not self.stream.read(9).strip():
                self.count -= 1
                self.truncated()
            self.refuse(
                f"vector {position:,} is not a word and {self.dimensions} numbers with decimal points"
            )
        return token.decode(errors="replace"), vector
