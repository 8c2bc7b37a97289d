"""A model on given periods, with its controls: all that measuring and the report need to know of either."""

from __future__ import annotations

from functools import partial
from typing import Callable, NamedTuple, Sequence

import numpy as np

from lexscore.change.catalogue import DISTANCES, MANY_CONTROLS, MAX_CONTROLS, MODELS, ModelOptions
from lexscore.change.controls import EXACT_CONTROLS
from lexscore.change.deals import Deals
from lexscore.change.measuring.contextual import Contextual
from lexscore.change.measuring.measured import Measure, Measured, Pair, stacked
from lexscore.change.measuring.ppmi import Ppmi
from lexscore.change.measuring.skipgram import aligned_skipgram, referenced_skipgram
from lexscore.change.measuring.svd import aligned_svd, referenced_svd
from lexscore.change.periods import Periods
from lexscore.corpora.corpus import Corpus
from lexscore.corpora.samples import DEFAULT_USES
from lexscore.vectors.hub import TargetEncoder, is_transformer
from lexscore_scorer.items import Array
from lexscore_scorer.kernel import ratio
from lexscore_scorer.problems import LexscoreError, plural, quote

FIRST_CONTROLS = 39  # Enough to know a word's noise. Only a small p needs more.
STEADY = 1.5  # The most that a word's frequency may differ between bins, where controls even out its counts.

_BUILDERS: dict[str, Callable[[Corpus, Deals], Measure]] = {
    "ppmi": lambda corpus, deals: Ppmi(corpus, deals, shared=False).measure,
    "ppmi-tr": lambda corpus, deals: Ppmi(corpus, deals, shared=True).measure,
    "svd": aligned_svd,
    "svd-tr": referenced_svd,
    "sgns": aligned_skipgram,
    "sgns-tr": referenced_skipgram,
}


class Method(NamedTuple):
    periods: Periods
    options: ModelOptions
    description: str
    controls: int
    measure: Measure

    @property
    def keeps_counts(self) -> bool:
        return not self.periods.controls and (
            self.options.is_contextual or MODELS[self.options.model].keeps_counts
        )

    def with_noise_of(
        self, others: Sequence[str], words: Sequence[str], pairs: Sequence[Pair] = ()
    ) -> tuple[Array, Measured]:
        """The distances of `others` in the first controls, and the words and pairs in all controls."""
        rounds = range(self.controls + 1)
        first = self.measure([*others, *words], pairs, rounds[: FIRST_CONTROLS + 1])
        parts = [first._replace(distances=first.distances[:, len(others) :])]
        if rounds[FIRST_CONTROLS + 1 :]:
            parts.append(self.measure(words, pairs, rounds[FIRST_CONTROLS + 1 :]))
        return first.distances[:, : len(others)], stacked(parts)

    def can_judge(self, words: Sequence[str]) -> Array:
        """Whether the controls are fair to each word. Those that even out its counts understate its noise."""
        corpus = self.periods.corpus
        if self.keeps_counts or not corpus:
            return np.full(len(words), self.keeps_counts)
        shares = self.periods.counts(words) / corpus.bin_sizes
        return np.nan_to_num(ratio(shares.max(axis=1), shares.min(axis=1)), nan=np.inf) <= STEADY

    def control_note(self) -> str:
        count, corpus = self.controls, self.periods.corpus
        if not count:
            return "There is no control, so noise cannot be told from change, and there is no verdict."
        origin = (
            f"shuffling {corpus.units.name} between the periods"
            if corpus and not self.periods.controls
            else "as given"
        )
        notes = [f"{plural(count, 'control')}, {origin}."]
        if count == 1:
            notes.append("One shows the noise, but it takes two or more to give a verdict.")
        elif not corpus:
            notes.append(
                "A shift in frequency would pass for change, so verdicts need the corpus too: add --texts."
            )
        elif count < EXACT_CONTROLS:
            notes.append("With so few, p is approximate (Student's t) and finds only large effects.")
        if corpus and not self.keeps_counts:
            notes.append(
                "These controls cannot keep each word's counts, so a word gets no verdict if its frequency "
                f"differs over {STEADY} times between bins."
            )
        return " ".join(notes)


def check_options(options: ModelOptions) -> None:
    """Before a corpus is read, which may take minutes."""
    if not (options.is_contextual or (isinstance(options.model, str) and options.model in MODELS)):
        kinds = f"{', '.join(MODELS)}, hf:NAME or, in Python, a function from uses to vectors"
        raise LexscoreError(f"{quote(str(options.model))} is no model. Use {kinds}.")
    if not (isinstance(options.controls or 0, int) and 0 <= (options.controls or 0) <= MAX_CONTROLS):
        raise LexscoreError(f"The number of controls is a whole number, up to the limit of {MAX_CONTROLS:,}.")
    if options.distance not in (None, *DISTANCES):
        raise LexscoreError(f"The distance is one of: {', '.join(DISTANCES)}.")
    if not (options.uses is None or (isinstance(options.uses, int) and options.uses > 0)):
        raise LexscoreError("The number of uses is a whole number above 0.")


def require_use_for(options: Sequence[ModelOptions]) -> None:
    for own in options:
        check_options(own)
    if (options[0].distance or options[0].uses) and not any(own.is_contextual for own in options):
        raise LexscoreError("--distance and --uses are for a contextual model, such as hf:NAME.")


def loaded(options: ModelOptions) -> ModelOptions:
    """With a Hugging Face model in place of its name, so that several corpora share it."""
    return options._replace(model=TargetEncoder(options.model)) if is_transformer(options.model) else options


def method_for(periods: Periods, options: ModelOptions) -> Method:
    """`options` have been `loaded`."""
    if (periods.vectors and options.model != "ppmi") or (
        options.controls and (periods.controls or periods.vectors)
    ):
        raise LexscoreError("--model needs texts, and so does --controls, which cannot go with --control.")
    measures = [_measure(own, options) for own in (periods, *periods.controls)]
    if periods.controls or periods.vectors:
        controls = 0 if options.controls == 0 else len(periods.controls)
        return Method(
            periods, options, _description(periods, options), controls, partial(_each_a_round, measures)
        )
    usual = MANY_CONTROLS if options.is_contextual else MODELS[options.model].controls
    controls = usual if options.controls is None else options.controls
    can_shuffle = periods.corpus and len(periods.corpus.units.bins) > len(periods.bins)
    return Method(
        periods, options, _description(periods, options), controls if can_shuffle else 0, measures[0]
    )


def _measure(periods: Periods, options: ModelOptions) -> Measure:
    if periods.vectors:
        return periods.vectors.measure
    assert periods.corpus
    deals = Deals(periods.corpus, options.seed)
    if not options.is_contextual:
        return _BUILDERS[options.model](periods.corpus, deals)
    distance, uses = options.distance or DISTANCES[0], options.uses or DEFAULT_USES
    return Contextual(periods.corpus, deals, options.model, distance, uses, options.seed).measure


def _each_a_round(
    measures: Sequence[Measure], words: Sequence[str], pairs: Sequence[Pair], rounds: range
) -> Measured:
    return stacked(measures[number](words, pairs, range(1)) for number in rounds)


def _description(periods: Periods, options: ModelOptions) -> str:
    if periods.vectors:
        return "the given vectors" + ("" if periods.vectors.aligned else ", aligned")
    if not options.is_contextual:
        return MODELS[options.model].description
    name = options.model.signature if isinstance(options.model, TargetEncoder) else "the given function"
    distance = "prototypes" if options.distance == "prototype" else "APD"
    return f"{name}, {distance} of up to {options.uses or DEFAULT_USES} uses"
