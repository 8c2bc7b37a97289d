"""What change is measured on: a corpus or vector files, with their controls."""

from __future__ import annotations

from pathlib import Path
from typing import Any, NamedTuple, Sequence

import numpy as np

from lexscore.change.controls import EXACT_CONTROLS, deals
from lexscore.change.measuring import vector_files as given
from lexscore.change.measuring.alignment import row_products, unit_rows
from lexscore.change.measuring.fitted import MODELS
from lexscore.change.measuring.ppmi import Dealt
from lexscore.corpora.corpus import Corpus, normalise
from lexscore.corpora.periods import Bin
from lexscore.corpora.resolve import Options, find_parts, lay_out
from lexscore.corpora.tokenise import read_corpus
from lexscore.plumbing.progress import progress
from lexscore.stats import ratio
from lexscore_scorer.intervals.bootstrap import SEED
from lexscore_scorer.intervals.parallel import in_parallel
from lexscore_scorer.kinds import Array
from lexscore_scorer.problems import LexscoreError, plural, quote

_DEALS_AT_ONCE = 1400  # Deals times bins.
Pair = Sequence[str]


class Measured(NamedTuple):
    """Row 0 is genuine, and the others are controls. NaN where a bin lacks a word."""

    distances: Array  # By deal, word and step.
    similarities: Array  # By deal, pair and bin.
    spaces: Sequence[Any] = ()  # The genuine unit vectors of the words to show, by bin.


class Source(NamedTuple):
    bins: Sequence[Bin]
    corpus: Corpus | None
    files: Sequence[Path] = ()  # Of vectors, if there is no corpus.
    aligned: bool = False
    controls: Sequence[Source] = ()  # The user's own, in place of deals.

    def describe(self, model: str) -> str:
        return (
            MODELS[model].description
            if self.corpus
            else "the given vectors" + ("" if self.aligned else ", aligned")
        )

    def control_count(self, model: str, wanted: int | None) -> int:
        if model not in MODELS:
            raise LexscoreError(f"{quote(model)} is no model. Use one of: {', '.join(MODELS)}.")
        if (not self.corpus and model != "ppmi") or (wanted and (self.controls or not self.corpus)):
            raise LexscoreError(
                "--model needs texts, and so does --controls, which cannot go with --control."
            )
        if wanted == 0 or not self.corpus or self.controls:
            return 0 if wanted == 0 else len(self.controls)
        return MODELS[model].controls if wanted is None else wanted

    def control_note(self, count: int) -> str:
        if not count:
            return "There is no control, so noise cannot be told from change, and there is no verdict."
        what = f"{plural(count, 'control')}, " + (
            f"dealing {self.corpus.unit} at random" if self.corpus and not self.controls else "as given"
        )
        if count == 1:
            return f"{what}. One shows the noise, but it takes two or more to give a verdict."
        return (
            f"{what}."
            if count >= EXACT_CONTROLS
            else f"{what}. With so few, p is approximate (Student's t) and finds only large effects."
        )

    def frequent(self, most: int) -> list[str]:
        return self.corpus.frequent(most) if self.corpus else given.first_words(self.files[0], most)

    def measure(
        self,
        model: str,
        controls: int,
        words: Sequence[str],
        pairs: Sequence[Pair] = (),
        shown: Sequence[str] = (),
        seed: int = SEED,
    ) -> Measured:
        if self.controls and controls:
            own, *others = (
                source.measure(model, 0, words, pairs, shown if source is self else ())
                for source in (self, *self.controls)
            )
            return _stacked([own, *others])
        spellings = [*words, *(word for pair in pairs for word in pair), *shown]
        rows = {word: row for row, word in enumerate(dict.fromkeys(map(normalise, spellings)))}
        places = [rows[normalise(word)] for word in words]
        ends = [[rows[normalise(pair[side])] for pair in pairs] for side in (0, 1)]

        def from_vectors(matrices: Sequence[Any], is_genuine: bool = True) -> Measured:
            curves = [1 - _cosines(a[places], b[places]) for a, b in zip(matrices, matrices[1:])]
            cosines = [_cosines(matrix[ends[0]], matrix[ends[1]]) for matrix in matrices]
            kept = [rows[normalise(word)] for word in shown]
            spaces = [unit_rows(matrix[kept]) for matrix in matrices] if kept and is_genuine else []
            return Measured(np.array(curves).T[None], np.array(cosines).T[None], spaces)

        corpus = self.corpus
        if not corpus:
            return from_vectors(given.read_spaces(self.files, list(rows), set(spellings), self.aligned))
        dealt, (_, fit, _, shared) = deals(corpus, controls, seed), MODELS[model]
        if shared is not None:
            return _by_counts(corpus, dealt, shared, words, pairs)
        fitted = in_parallel(
            lambda n: from_vectors(fit(corpus, dealt[n], list(rows)), n == 0), range(len(dealt))
        )
        return _stacked(list(progress(MODELS[model].description, "fit", fitted, total=len(dealt))))


def open_source(paths: Sequence[Path], options: Options, controls: Sequence[Sequence[Path]] = ()) -> Source:
    parts, named = find_parts(paths, options), len(paths) > 1
    if any(given.holds_vectors(next(iter(part.files))) for part in parts[:3]):
        if options.bins or options.years or any(len(part.files) > 1 for part in parts):
            raise LexscoreError("Give one vector file for each time bin, without --bins or --years.")
        if not (named or options.order) and any(part.span for part in parts):
            options = options._replace(order="dates")  # However many there are, each is a bin.
        bins, files = lay_out(parts, options, named)
        source = Source(bins, None, [own[0] for own in files], options.aligned)
    elif options.aligned:
        raise LexscoreError("--aligned is for vector files, but these are texts.")
    else:
        corpus = read_corpus(parts, options, named)
        source = Source(corpus.bins, corpus)
    if len(source.bins) < 2:
        raise LexscoreError("Change takes at least two time bins: give a file or a folder for each.")
    others = [open_source(own, Options(order="given", aligned=options.aligned)) for own in controls]
    if any((len(other.bins), not other.corpus) != (len(source.bins), not source.corpus) for other in others):
        raise LexscoreError(
            f"A control must be of the same kind as the genuine data, with {len(source.bins)} bins."
        )
    return source._replace(controls=others)


def _by_counts(
    corpus: Corpus, dealt: Array, shared: bool, words: Sequence[str], pairs: Sequence[Pair]
) -> Measured:
    rows = {word: row for row, word in enumerate(dict.fromkeys(map(normalise, words)))}
    places, ends = [rows[normalise(word)] for word in words], [(normalise(a), normalise(b)) for a, b in pairs]
    batches = np.array_split(dealt, -(-len(dealt) // max(_DEALS_AT_ONCE // len(corpus.bins), 4)))
    found = []
    with progress("Measuring", "word", total=len(rows) * len(batches)) as bar:
        for batch in batches:
            vectors = Dealt(corpus, batch, shared)
            found.append(
                Measured(vectors.distances(list(rows), bar.update)[:, places], vectors.similarities(ends))
            )
    return _stacked(found)


def _stacked(parts: Sequence[Measured]) -> Measured:
    return Measured(
        np.concatenate([p.distances for p in parts]),
        np.concatenate([p.similarities for p in parts]),
        parts[0].spaces,
    )


def _cosines(first: Any, second: Any) -> Array:
    return ratio(
        row_products(first, second), np.sqrt(row_products(first, first) * row_products(second, second))
    ).clip(-1, 1)
