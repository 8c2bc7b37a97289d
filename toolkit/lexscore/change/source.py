"""What `change measure` and `change report` work from: a corpus, or a vector file for each bin."""

from __future__ import annotations

from itertools import repeat
from pathlib import Path
from typing import Collection, NamedTuple, Sequence

from lexscore.change.control import bin_sizes, deal
from lexscore.change.corpus import Bin, Corpus, named_bin, open_corpus, text_files
from lexscore.change.spaces import Spaces, ppmi_spaces, vector_spaces
from lexscore.reading.streams import children
from lexscore.vectors.files import read_vectors
from lexscore_scorer.intervals.bootstrap import SEED
from lexscore_scorer.problems import LexscoreError


class Source(NamedTuple):
    bins: Sequence[Bin]
    has_vectors: bool
    aligned: bool

    @property
    def method(self) -> str:
        if not self.has_vectors:
            return "PPMI vectors"
        return "the given vectors" if self.aligned else "the given vectors, aligned by orthogonal Procrustes"

    def spaces(self, words: Collection[str], common: int = 0) -> Spaces:
        if self.has_vectors:
            return vector_spaces([period.files[0] for period in self.bins], words, common, self.aligned)
        return ppmi_spaces(self.bins, Corpus(self.bins).sentences, words, common)

    def shuffled_spaces(self, words: Collection[str]) -> Spaces | None:
        if self.has_vectors:
            return None
        corpus = Corpus(self.bins)
        sizes = bin_sizes(corpus)
        return ppmi_spaces(self.bins, lambda purpose: deal(corpus.sentences(purpose), sizes, SEED), words, 0)


def open_source(paths: Sequence[Path], bins: int | None, years: int | None, aligned: bool) -> Source:
    files = text_files(children(paths[0])) if len(paths) == 1 and paths[0].is_dir() else paths
    # A vector file that cannot be read must give its own error, not pass for running text.
    has_vectors = any(
        path.is_file() and ({".vec", ".bin"} & set(path.suffixes) or holds_vectors(path))
        for path in files[:3]
    )
    if has_vectors and (bins or years or not all(path.is_file() for path in files)):
        raise LexscoreError(
            "Give one existing vector file for each time bin, in order, without --bins or --years."
        )
    periods = list(map(named_bin, files)) if has_vectors else open_corpus(paths, bins, years).bins
    if len(periods) < 2:
        raise LexscoreError("Change takes at least two time bins: give a file or a folder for each.")
    return Source(periods, has_vectors, aligned)


def holds_vectors(path: Path) -> bool:
    """One line can pass for a vector, as `January 8 1790` does; three in a row do not."""
    try:
        return len(list(read_vectors(path, lambda words: repeat(True), limit=3))) > 1
    except LexscoreError:
        return False
