"""A corpus's words as integer ids, and its text as it was written. Both stay on disk when large."""

from __future__ import annotations

import tempfile
import threading
from typing import Iterator, Sequence

import numpy as np

from lexscore_scorer.items import Array

END = 0  # The id that follows each sentence, and that of any unknown word.
BLOCK = 1 << 20
_IN_MEMORY_BYTES = 64 << 20
_SENTENCES_AT_ONCE = 20_000


class Ids:
    def __init__(self) -> None:
        self.length = 0
        self._file = tempfile.SpooledTemporaryFile(_IN_MEMORY_BYTES)  # noqa: SIM115 (lives as long as this)
        self._lock = threading.Lock()

    def __del__(self) -> None:
        self._file.close()

    def append(self, ids: Array) -> None:
        self._file.seek(4 * self.length)
        self._file.write(ids.astype(np.int32).tobytes())
        self.length += len(ids)

    def read(self, start: int, count: int) -> Array:
        with self._lock:
            self._file.seek(4 * start)
            return np.frombuffer(self._file.read(4 * count), np.int32)


class Tokens(Ids):
    """Word ids in the order of the text."""

    def __init__(self, words: list[str]) -> None:
        super().__init__()
        self.words = words  # By id.
        self.counts = np.zeros(1, int)

    def append(self, ids: Array) -> None:
        super().append(ids)
        counts = np.bincount(ids, minlength=len(self.words))
        counts[: len(self.counts)] += self.counts
        self.counts = counts

    def blocks(self) -> Iterator[tuple[int, Array]]:
        """Each with its offset. A block holds whole sentences, unless one is longer than a block."""
        offset = 0
        while offset < self.length:
            ids = self.read(offset, BLOCK)
            ids = ids[: len(ids) - int(np.argmax(ids[::-1] == END))]
            yield offset, ids
            offset += len(ids)

    def sentence_ends(self) -> Array:
        """The offset after each sentence."""
        ends = [offset + 1 + np.flatnonzero(ids == END) for offset, ids in self.blocks()]
        return np.concatenate([np.empty(0, int), *ends])

    def find(self, wanted: Array) -> tuple[Array, Array]:
        """The offset and the id of each occurrence of these words."""
        is_wanted = np.isin(np.arange(len(self.words)), wanted[wanted != END])
        places = ((offset, ids, np.flatnonzero(is_wanted[ids])) for offset, ids in self.blocks())
        offsets, found = zip(*((offset + at, ids[at]) for offset, ids, at in places))
        return np.concatenate(offsets), np.concatenate(found)


class WrittenText:
    """Each sentence with its case and punctuation. Only runs of white space have become single spaces."""

    def __init__(self, stretches: Sequence[str], ids: Ids, ends: Array) -> None:
        """`ids` number the stretches of text between spaces, and `ends` tell where each sentence ends."""
        self.stretches = np.array([stretch.strip("\0") for stretch in stretches], object)
        self.ids, self.bounds = ids, np.append(0, ends)

    def sentences(self, numbers: Array) -> list[str]:
        texts = [""] * len(numbers)
        chunk_of = numbers // _SENTENCES_AT_ONCE
        for places in (np.flatnonzero(chunk_of == chunk) for chunk in np.unique(chunk_of)):
            starts, ends = self.bounds[numbers[places]], self.bounds[numbers[places] + 1]
            first = int(starts.min())
            ids = self.ids.read(first, int(ends.max()) - first)
            for place, start, end in zip(places.tolist(), (starts - first).tolist(), (ends - first).tolist()):
                texts[place] = " ".join(filter(None, self.stretches[ids[start:end]].tolist()))
        return texts
