"""A corpus: its sentences in time bins, and in units that a control can deal to those bins anew."""

from __future__ import annotations

import tempfile
import threading
import zlib
from itertools import filterfalse, islice
from typing import Callable, Iterator, Mapping, NamedTuple, Sequence

import numpy as np

from lexscore.corpora.bins import Bin
from lexscore.corpora.uses import Use
from lexscore.corpora.words import is_number, spans_of
from lexscore.tables.spelling import normalise
from lexscore_scorer.items import Array
from lexscore_scorer.parallel import in_parallel
from lexscore_scorer.problems import LexscoreError

END = 0  # The id that follows each sentence, and that of any unknown word.
BLOCK = 1 << 18
LEAST_DOCUMENTS = 4  # In each bin. Three and three can be dealt in too few ways for a p of 0.05.
RUNS_PER_BIN = 12  # Few and long, since runs within one text take its own topic for change.
MAX_UNITS = 500  # Beyond this, neighbours are dealt together, which only errs on the cautious side.
_MOST_AROUND = 1000  # Characters on each side of a use. Text without stops has endless sentences.
_IN_MEMORY_BYTES = 64 << 20


class Sentences:
    """Sentences as rows of ids, which move to disk when they are many. Their numbers are given in order."""

    def __init__(self) -> None:
        self.length = 0
        self.bounds = np.zeros(1, int)  # Sentence n lies between bounds n and n + 1.
        self._file = tempfile.SpooledTemporaryFile(_IN_MEMORY_BYTES)  # noqa: SIM115 (lives as long as this)
        self._lock = threading.Lock()

    def __del__(self) -> None:
        self._file.close()

    def append(self, ids: Array) -> None:
        self._file.write(ids.astype(np.int32).tobytes())
        self.length += len(ids)

    def blocks(self, numbers: Array) -> Iterator[tuple[Array, Array, Array]]:
        """Some of these sentences, the ids from their first to their last, and the bounds within those."""
        for near in np.split(numbers, np.flatnonzero(np.diff(self.bounds[numbers] // BLOCK)) + 1):
            if len(near):
                bounds = self.bounds[near[0] : near[-1] + 2]
                with self._lock:
                    self._file.seek(4 * bounds[0])
                    ids = np.frombuffer(self._file.read(4 * (bounds[-1] - bounds[0])), np.int32)
                yield near, ids, bounds - bounds[0]

    def each(self, numbers: Array) -> Iterator[Array]:
        for near, ids, bounds in self.blocks(numbers):
            starts, ends = bounds[near - near[0] + [[0], [1]]].tolist()
            yield from map(ids.__getitem__, map(slice, starts, ends))


class Text(NamedTuple):
    """All that was read, whatever its bins."""

    words: Sequence[str]  # By id.
    id_of: Mapping[str, int]
    alphabetical: Array  # The ids.
    language: str
    tokens: Sentences
    written: Callable[[Array], Iterator[str]]  # From sentences' numbers to their text, if that was kept.
    document_of: Array  # By sentence.
    documents: Sequence[tuple[str, int]] = ()  # The name and the year of each, if the text was kept.
    targets: Sequence[str] = ()  # The words that a collection of uses is about,
    uses: Sequence[Use] = ()  # and the use that each of its sentences belongs to.


class Corpus:
    def __init__(self, text: Text, bins: Sequence[Bin], bin_of: Array, is_dealt: bool = True) -> None:
        """`bin_of` is by sentence, and -1 for those that are left out. Nothing here depends on those.

        Unless it `is_dealt`, each bin is one unit.
        """
        self.text, self.bins, self.bin_of = text, bins, bin_of
        self.sentences = np.flatnonzero(bin_of >= 0)
        lengths = np.diff(text.tokens.bounds)[self.sentences] - 1
        self.bin_sizes = np.bincount(bin_of[self.sentences], lengths, len(bins))
        if not self.bin_sizes.all():
            raise LexscoreError(f"The time bin {bins[int(self.bin_sizes.argmin())].label} holds no word.")
        self.unit_name, self.unit_of, self.unit_bins = "", bin_of, np.arange(len(bins))
        if is_dealt:
            self._form_units()
        self.unit_sizes, units = np.bincount(self.unit_of[self.sentences], lengths), len(self.unit_bins)

        def tally(block: tuple[Array, Array]) -> Array:
            ids, in_units = block
            cells, times = np.unique(
                (ids.astype(in_units.dtype) * units + in_units)[ids != END], return_counts=True
            )
            return np.array([*np.divmod(cells, units), times], np.int32)

        # Cells of 32 bits sort twice as fast.
        blocks = self.blocks(self.unit_of.astype(np.int32 if len(text.words) * units < 2**31 else np.int64))
        self._ids, self._units, self._times = np.hstack(list(in_parallel(tally, blocks)))
        self.counts = np.bincount(self._ids, self._times, len(text.words)).astype(int)
        ranked = text.alphabetical[np.argsort(-self.counts[text.alphabetical], kind="stable")]
        self.ranked = ranked[: np.count_nonzero(self.counts)]

    def _form_units(self) -> None:
        """Documents if each bin has enough of them, or else runs of sentences, numbered bin by bin."""
        order = np.lexsort((self.text.document_of, self.bin_of))[-len(self.sentences) :]
        bins = self.bin_of[order]
        places = np.arange(len(order)) - bins.searchsorted(bins)  # Within its bin.
        opens = (places == 0) | (np.diff(self.text.document_of[order], prepend=0) != 0)
        self.unit_name, run = "documents", len(order) // MAX_UNITS + 1
        if np.bincount(bins[opens]).min() < LEAST_DOCUMENTS:
            self.unit_name = "runs of sentences"
            opens = places % max(run, np.bincount(bins).min() // RUNS_PER_BIN) == 0
        elif opens.sum() > MAX_UNITS:
            self.unit_name = "groups of documents"
            opens[opens] = (places[opens] == 0) | (np.diff(places[opens] // run, prepend=0) != 0)
        self.unit_of, self.unit_bins = self.bin_of.copy(), bins[opens]
        self.unit_of[order] = opens.cumsum() - 1

    def only(self, numbers: Sequence[int], is_dealt: bool) -> Corpus:
        """These bins, as if no other had been read."""
        new_number = np.full(len(self.bins) + 1, -1)
        new_number[list(numbers)] = range(len(numbers))
        return Corpus(self.text, [self.bins[number] for number in numbers], new_number[self.bin_of], is_dealt)

    def ids(self, words: Sequence[str]) -> Array:
        id_of, language = self.text.id_of, self.text.language
        return np.array([id_of.get(word) or id_of.get(normalise(word, language), END) for word in words], int)

    def commonest(self, most: int) -> list[str]:
        """Numbers are no words."""
        return list(islice(filterfalse(is_number, map(self.text.words.__getitem__, self.ranked)), most))

    def blocks(self, values: Array) -> Iterator[tuple[Array, Array]]:
        """The ids, and for each the value of its sentence. Sentences that are left out hold only END."""
        for near, ids, bounds in self.text.tokens.blocks(self.sentences):
            span, lengths = slice(near[0], near[-1] + 1), np.diff(bounds)
            yield ids * np.repeat(self.bin_of[span] >= 0, lengths), np.repeat(values[span], lengths)

    def find(self, ids: Array, values: Array) -> Iterator[tuple[Array, Array, Array, Array]]:
        """Each block, and these distinct words in it: their places, rows in `ids`, and sentences' values."""
        row_of = np.full(len(self.text.words), -1)
        row_of[ids], row_of[END] = np.arange(len(ids)), -1
        for block, by_place in self.blocks(values):
            places = np.flatnonzero((row_of >= 0).take(block))
            yield block, places, row_of.take(block.take(places)), by_place.take(places)

    def by_unit(self, ids: Array) -> Array:
        """Words by units: their occurrences."""
        row_of, units = np.full(len(self.text.words), len(ids)), len(self.unit_bins)
        row_of[ids] = np.arange(len(ids))
        counts = np.bincount(row_of[self._ids] * units + self._units, self._times, (len(ids) + 1) * units)
        return counts.reshape(-1, units)[row_of[ids]]

    def sentences_with(self, ids: Array) -> Iterator[Array]:
        """For each occurrence of these distinct words, its row in `ids`, and its sentence."""
        return map(np.concatenate, zip(*(found[2:] for found in self.find(ids, np.arange(len(self.bin_of))))))

    def by_bin(self, by_unit: Array) -> Array:
        """Sums the last axis."""
        return np.add.reduceat(by_unit, np.searchsorted(self.unit_bins, range(len(self.bins))), axis=-1)

    def sample_uses(self, ids: Array, count: int, seed: int) -> list[list[Use]]:
        """Up to `count` of each word in each bin. A sample depends on no other word, and on no other bin."""
        distinct, row_of = np.unique(ids, return_inverse=True)
        rows, sentences = self.sentences_with(distinct)
        return [
            list(self._sample(self.text.words[n], sentences[rows == row], count, seed))
            for n, row in zip(ids, row_of)
        ]

    def _sample(self, word: str, sentences: Array, count: int, seed: int) -> Iterator[Use]:
        text = self.text
        for number in range(len(self.bins)):
            in_bin = sentences[self.bin_of[sentences] == number]
            random = np.random.RandomState([seed % 2**32, zlib.crc32(word.encode())])
            places = np.sort(random.permutation(len(in_bin))[:count])
            chosen = in_bin[places]
            for sentence, written, nth in zip(
                chosen.tolist(), text.written(chosen), (places - in_bin.searchsorted(chosen)).tolist()
            ):
                if not text.uses:
                    start, end, _ = next(islice(spans_of([word], written, text.language), nth, None))
                    source, year = text.documents[text.document_of[sentence]]
                    cut, identifier = max(start - _MOST_AROUND, 0), f"{source}-{sentence}-{start}"
                    around, span = written[cut : end + _MOST_AROUND], (start - cut, end - cut)
                    yield Use(around, *span, word, (span,), identifier, year, "", source, number, sentence)
                elif text.uses[sentence].word == word:  # In a collection, only marked words have uses.
                    yield text.uses[sentence]._replace(bin=number, sentence=sentence)
