"""What change is measured on: a corpus or vector files, in time bins, with any controls of the user's own."""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple, Sequence

import numpy as np

from lexscore.change.measuring.counts import occurrences
from lexscore.change.measuring.vector_files import VectorFiles, holds_vectors
from lexscore.corpora.binning import into_bins
from lexscore.corpora.corpus import Corpus
from lexscore.corpora.dates import Bin
from lexscore.corpora.options import CorpusOptions
from lexscore.corpora.parts import Part, list_parts
from lexscore.corpora.reading import read_corpus
from lexscore.corpora.resolve import resolve
from lexscore_scorer.items import Array
from lexscore_scorer.problems import LexscoreError, plural


class Periods(NamedTuple):
    bins: Sequence[Bin]
    corpus: Corpus | None  # With vector files, the texts that they were trained on, if the user named those.
    vectors: VectorFiles | None = None
    controls: Sequence[Periods] = ()  # In place of deals.
    reading: str = ""  # How the files were dated, in a sentence.

    @property
    def steps(self) -> list[str]:
        return [f"{first.label} to {second.label}" for first, second in zip(self.bins, self.bins[1:])]

    def counts(self, words: Sequence[str]) -> Array:
        """Words by bins. NaN without a corpus."""
        if not self.corpus:
            return np.full((len(words), len(self.bins)), np.nan)
        return occurrences(self.corpus, self.corpus.ids(words), self.corpus.units.bins).astype(float)

    def commonest(self, most: int) -> list[str]:
        if self.corpus:
            return self.corpus.commonest(most)
        return self.vectors.first_words(most) if self.vectors else []

    def description(self) -> list[str]:
        return [self.reading, f"Time bins: {', '.join(period.label for period in self.bins)}."]


class Sources(NamedTuple):
    """The paths that the user gave."""

    paths: Sequence[Path]
    aligned: bool = False
    controls: Sequence[Sequence[Path]] = ()
    texts: Sequence[Path] = ()  # Behind vector files.


def open_periods(sources: Sources, options: CorpusOptions, keep_text: bool = False) -> Periods:
    options.check()
    periods = _opened(
        sources.paths,
        CorpusOptions(order=options.order) if sources.texts else options,
        sources.aligned,
        keep_text,
    )
    if len(periods.bins) < 2:
        raise LexscoreError("Change takes at least two time bins: give a file or a folder for each.")
    if sources.texts:
        texts = _opened(sources.texts, options, False, keep_text)
        if not periods.vectors or texts.vectors or len(texts.bins) != len(periods.bins):
            raise LexscoreError("--texts names the corpus behind vector files, in the same time bins.")
        labels = ", ".join(period.label for period in texts.bins)
        periods = periods._replace(
            corpus=texts.corpus, reading=f"{periods.reading} Their texts are in the bins {labels}."
        )
    as_given = CorpusOptions(order="given", language=options.language)
    controls = [_opened(paths, as_given, sources.aligned, keep_text) for paths in sources.controls]
    if any((len(own.bins), not own.vectors) != (len(periods.bins), not periods.vectors) for own in controls):
        raise LexscoreError(
            f"A control must be of the same kind as the genuine data, with {len(periods.bins)} bins."
        )
    return periods._replace(controls=controls)


def _opened(paths: Sequence[Path], options: CorpusOptions, aligned: bool, keep_text: bool) -> Periods:
    parts, are_listed = list_parts(paths, options.skip), len(paths) > 1
    if any(holds_vectors(next(iter(part.files))) for part in parts[:3]):
        return _of_vectors(parts, options, are_listed, aligned)
    if aligned:
        raise LexscoreError("--aligned is for vector files, but these are texts.")
    plan = resolve(parts, options, are_listed)
    corpus = read_corpus(plan, keep_text)
    size = f"{int(corpus.bin_sizes.sum()):,} words in {plural(len(plan.files), 'file')}"
    return Periods(corpus.bins, corpus, reading=f"Read {size}, dated {plan.dating.value}.")


def _of_vectors(parts: list[Part], options: CorpusOptions, are_listed: bool, aligned: bool) -> Periods:
    if options.cuts or any(len(part.files) > 1 for part in parts):
        raise LexscoreError("Give one vector file for each time bin, without --bins or --years.")
    if not (are_listed or options.order) and any(part.span for part in parts):
        options = options._replace(order="dates")  # However many there are, each is a bin.
    binned = into_bins(parts, options, are_listed)
    files = [file for part in binned.parts for file in part.files]
    return Periods(
        binned.bins, None, VectorFiles(files, aligned), reading=f"Found {len(files)} vector files."
    )
