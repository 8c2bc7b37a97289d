"""A corpus in time bins, and in units that a control can deal to those bins anew."""

from __future__ import annotations

from itertools import filterfalse, islice
from typing import Callable, Iterator, Mapping, NamedTuple, Sequence

import numpy as np

from lexscore.corpora.dates import Bin
from lexscore.corpora.storage import END, Tokens
from lexscore.corpora.uses import Use
from lexscore.corpora.words import is_number
from lexscore.tables.spelling import normalise
from lexscore_scorer.items import Array
from lexscore_scorer.problems import LexscoreError

MIN_DOCUMENTS = 10  # Fewer can be dealt in too few ways.
RUNS_PER_BIN = 12  # Few and long, since runs within one text take its own topic for change.
MAX_UNITS = 500  # Beyond this, neighbours are dealt together, which only errs on the cautious side.


class Document(NamedTuple):
    source: str
    year: int | None


class Texts(NamedTuple):
    """What a corpus keeps for reading by people and by contextual models."""

    sentences: Callable[[Array], list[str]]  # From their numbers to their text as written.
    documents: Sequence[Document]
    starts: Array  # Of those documents.
    uses: Mapping[str, Sequence[Use]] = {}  # By normalised word, if the corpus is a collection of uses.


class Units(NamedTuple):
    """The text is cut into stretches, each of which belongs to a unit."""

    name: str
    starts: Array
    of_stretch: Array
    bins: Array  # Of each unit.
    sizes: Array  # In words.

    def at(self, offsets: Array) -> Array:
        return self.of_stretch[np.searchsorted(self.starts, offsets, "right") - 1]


class Corpus:
    def __init__(
        self,
        tokens: Tokens,
        bins: Sequence[Bin],
        starts: Array,
        bin_of: Array,
        texts: Texts | None = None,
        language: str = "",
    ) -> None:
        """`starts` and `bin_of` are by document."""
        self.tokens, self.bins, self.language = tokens, bins, language
        self.words, self.counts, self.documents = tokens.words, tokens.counts, len(starts)
        self._texts = texts
        self.sentence_ends = tokens.sentence_ends()
        self.units = _units(self.sentence_ends, bins, starts, bin_of)
        self.bin_sizes = np.bincount(self.units.bins, self.units.sizes)
        self.id_of = {word: number for number, word in enumerate(self.words)}
        self.ranked = np.argsort(-self.counts[1:], kind="stable")[: np.count_nonzero(self.counts[1:])] + 1

    @property
    def texts(self) -> Texts:
        assert self._texts, "The corpus was read without its text."
        return self._texts

    @property
    def targets(self) -> list[str]:
        """The words that a collection of uses is about."""
        return [uses[0].word for uses in self._texts.uses.values()] if self._texts else []

    def ids(self, words: Sequence[str]) -> Array:
        return np.array([self.id_of.get(normalise(word, self.language), END) for word in words], int)

    def commonest(self, most: int | None = None, least_count: int = 1) -> list[str]:
        """Numbers are no words."""
        ranked = self.ranked[self.counts[self.ranked] >= least_count].tolist()
        return list(islice(filterfalse(is_number, map(self.words.__getitem__, ranked)), most))

    def normalised_sentences(self, in_bin: Array) -> Iterator[list[str]]:
        """Those of the units that a mask marks, each as its words."""
        words = np.array(["\n", *(f"{word} " for word in self.words[1:])], object)
        for offset, ids in self.tokens.blocks():
            own = ids[in_bin[self.units.at(offset + np.arange(len(ids)))]]
            yield from filter(None, map(str.split, "".join(words[own].tolist()).split("\n")))


def _units(ends: Array, bins: Sequence[Bin], starts: Array, bin_of: Array) -> Units:
    """Documents, if there are enough of them and no bin is a single one. Otherwise runs of sentences."""

    def sentences_in(starts: Array) -> Array:
        return np.diff(np.searchsorted(ends, starts, "right"), append=len(ends))

    filled = sentences_in(starts) > 0
    starts, bin_of = starts[filled], bin_of[filled]
    held = np.bincount(bin_of, minlength=len(bins))
    if not held.any():
        raise LexscoreError("The corpus holds no word.")
    if not held.all():
        raise LexscoreError(f"The time bin {bins[int(held.argmin())].label} holds no word.")
    name, run = (
        ("groups of whole documents", len(ends) // MAX_UNITS) if len(starts) > MAX_UNITS else ("documents", 0)
    )
    if held.min() < 2 or len(starts) < MIN_DOCUMENTS:
        smallest = int(np.bincount(bin_of, sentences_in(starts)).min())
        run = max(smallest // RUNS_PER_BIN, len(ends) // MAX_UNITS, 1)
        name = f"runs of about {run:,} sentences" if run > 1 else "sentences"
        firsts = np.union1d(starts, ends[run - 1 : -1 : run])
        starts, bin_of = firsts, bin_of[np.searchsorted(starts, firsts, "right") - 1]
    sentences = sentences_in(starts)
    unit_of, unit_bins = _joined(bin_of, sentences, run)
    return Units(
        name, starts, unit_of, unit_bins, np.bincount(unit_of, np.diff(starts, append=ends[-1]) - sentences)
    )


def _joined(bin_of: Array, sentences: Array, run: int) -> tuple[Array, Array]:
    """Each stretch's unit, and each unit's bin. A bin's stretches join until they hold `run` sentences."""
    keys = np.arange(len(bin_of))
    for number in np.unique(bin_of) if run else ():
        own = sentences[bin_of == number]
        keys[bin_of == number] = (own.cumsum() - (own + 1) // 2) // run
    units, unit_of = np.unique(bin_of * (keys.max() + 1) + keys, return_inverse=True)
    return unit_of, units // (keys.max() + 1)
