"""A corpus as integer ids, which stay on disk when large, in units that can be dealt to bins anew."""

from __future__ import annotations

import tempfile
import threading
import unicodedata
from typing import Iterator, Sequence

import numpy as np

from lexscore.corpora.periods import Bin
from lexscore_scorer.kinds import Array
from lexscore_scorer.problems import LexscoreError

END = 0  # The id that follows each sentence, and that of any unknown word.
BLOCK = 1 << 20
MIN_DOCUMENTS = 10
RUNS_PER_BIN = 12  # Few and long, since runs within one text take its own topic for change.
MAX_UNITS = 500  # Beyond this, neighbours are dealt together, which only errs on the cautious side.
FUNCTION_WORDS = 100
LEAST_FOR_EACH_BIN = 5
_IN_MEMORY_BYTES = 64 << 20


def normalise(text: str) -> str:
    return unicodedata.normalize("NFC", text).lower().replace("’", "'")


class Tokens:
    """Word ids in the order of the text."""

    def __init__(self, words: list[str]) -> None:
        self.words = words  # By id.
        self.length = 0
        self.counts = np.zeros(1, int)
        self._file = tempfile.SpooledTemporaryFile(_IN_MEMORY_BYTES)  # noqa: SIM115 (lives as long as this)
        self._lock = threading.Lock()

    def __del__(self) -> None:
        self._file.close()

    def append(self, ids: Array) -> None:
        self._file.seek(4 * self.length)
        self._file.write(ids.astype(np.int32).tobytes())
        self.length += len(ids)
        counts = np.bincount(ids, minlength=len(self.words))
        counts[: len(self.counts)] += self.counts
        self.counts = counts

    def blocks(self) -> Iterator[tuple[int, Array]]:
        """Each with its offset. A block holds whole sentences, unless one is longer than a block."""
        offset = 0
        while offset < self.length:
            with self._lock:
                self._file.seek(4 * offset)
                ids = np.frombuffer(self._file.read(4 * BLOCK), np.int32)
            ids = ids[: len(ids) - int(np.argmax(ids[::-1] == END))]
            yield offset, ids
            offset += len(ids)

    def sentence_ends(self) -> Array:
        """The offset after each sentence."""
        return np.concatenate(
            [[0], *(offset + 1 + np.flatnonzero(ids == END) for offset, ids in self.blocks())]
        )[1:]


class Corpus:
    """The text is cut into stretches. Each belongs to a unit, and `deal` gives each unit its bin."""

    def __init__(
        self, tokens: Tokens, bins: Sequence[Bin], starts: Array, bin_of: Array, documents: bool = True
    ) -> None:
        """`starts` and `bin_of` are by document, or by any other stretches if there are no `documents`."""
        self.tokens, self.bins, self.words, self.counts = tokens, bins, tokens.words, tokens.counts
        ends = tokens.sentence_ends()
        sentences = np.diff(np.searchsorted(ends, np.append(starts, tokens.length), "right"))
        starts, bin_of, sentences = (values[sentences > 0] for values in (starts, bin_of, sentences))
        held = np.bincount(bin_of, minlength=len(bins))
        if not held.all():
            raise LexscoreError(f"The time bin {bins[int(held.argmin())].label} holds no word.")
        self.unit = "documents"
        if not documents or held.min() < 2 or len(starts) < MIN_DOCUMENTS:
            run = max(int(np.bincount(bin_of, sentences).min()) // RUNS_PER_BIN, len(ends) // MAX_UNITS, 1)
            self.unit = f"runs of about {run:,} sentences" if run > 1 else "sentences"
            firsts = np.union1d(starts, ends[run - 1 : -1 : run])
            starts, bin_of = firsts, bin_of[np.searchsorted(starts, firsts, "right") - 1]
            sentences = np.diff(np.searchsorted(ends, np.append(starts, tokens.length), "right"))
        elif len(starts) > MAX_UNITS:
            self.unit, run = "groups of whole documents", len(ends) // MAX_UNITS
        else:
            run = 0
        self.starts = starts
        self.unit_of, self.deal = _units(bin_of, sentences, run)
        words = np.diff(starts, append=tokens.length) - sentences
        self.sizes = np.bincount(self.unit_of, words)
        self.id_of = {word: number for number, word in enumerate(self.words)}
        self.ranked = np.argsort(-self.counts[1:], kind="stable")[: np.count_nonzero(self.counts[1:])] + 1

    def ids(self, words: Sequence[str]) -> Array:
        return np.array([self.id_of.get(word, END) for word in words], int)

    def units_at(self, offsets: Array) -> Array:
        return self.unit_of[np.searchsorted(self.starts, offsets, "right") - 1]

    def frequent(self, most: int) -> list[str]:
        """The most frequent first, without function words."""
        ranked = self.ranked[min(FUNCTION_WORDS, len(self.ranked) // 50) :][:most]
        return [self.words[n] for n in ranked[self.counts[ranked] >= LEAST_FOR_EACH_BIN * len(self.bins)]]

    def texts(self, deal: Array) -> Iterator[tuple[int, str]]:
        """Block by block, a bin and some of its sentences, one on each line."""
        words = np.array(["\n", *(f"{word} " for word in self.words[1:])], object)
        for offset, ids in self.tokens.blocks():
            bin_of = deal[self.units_at(offset + np.arange(len(ids)))]
            for number in np.unique(bin_of[bin_of >= 0]).tolist():
                yield number, "".join(words[ids[bin_of == number]].tolist()).replace(" \n", "\n")


def _units(bin_of: Array, sentences: Array, run: int) -> tuple[Array, Array]:
    """Each stretch's unit, and each unit's bin. A bin's stretches join until they hold `run` sentences."""
    keys = np.arange(len(bin_of))
    for number in np.unique(bin_of) if run else ():
        own = sentences[bin_of == number]
        keys[bin_of == number] = (own.cumsum() - (own + 1) // 2) // run
    units, unit_of = np.unique(bin_of * (keys.max() + 1) + keys, return_inverse=True)
    return unit_of, units // (keys.max() + 1)
