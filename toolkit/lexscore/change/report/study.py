"""`change report`: every evaluation that the given material allows, for each model."""

from __future__ import annotations

from typing import Mapping, NamedTuple, Sequence

import numpy as np

from lexscore.change.answers import complete_curves
from lexscore.change.controls import corrected, mean
from lexscore.change.lists import Shift
from lexscore.change.measuring.counts import occurrences
from lexscore.change.measuring.periods import Source
from lexscore.change.planting import plant as synth
from lexscore.change.report import evaluations
from lexscore.change.report.evaluations import Attested, Graded, KnownShifts, MeanCurve
from lexscore.change.report.portraits import Views, views
from lexscore.corpora.corpus import Corpus, normalise
from lexscore.tables.ratings import Ratings
from lexscore_scorer import VERSION, metrics
from lexscore_scorer.intervals.bootstrap import SEED
from lexscore_scorer.kinds import Array, peak_labels
from lexscore_scorer.problems import LexscoreError

CURVE_WORDS = 500
COMMON_WORDS = 5000
MOST_CHANGED = 5
PLANTED_WORDS = 50


class Material(NamedTuple):
    words: Sequence[str]  # To show.
    shifts: Sequence[Shift]
    classes: Mapping[str, bool]
    ratings: Ratings | None


class Planted(NamedTuple):
    accuracy: float
    f1: float


class ModelFindings(NamedTuple):
    method: str
    controls: str
    curve: MeanCurve | None
    known_shifts: KnownShifts
    attested: Attested | None
    graded: Graded | None
    planted: Planted | None


class Findings(NamedTuple):
    bins: list[str]
    models: dict[str, ModelFindings]
    views: Views  # Of the first model.
    notes: list[str]
    signature: str


def investigate(source: Source, models: Sequence[str], controls: int | None, material: Material) -> Findings:
    shifts, classes, ratings = material[1:]
    if ratings and len(ratings.items[0]) != 1:
        raise LexscoreError("Graded ratings of change are for single words, but this table holds pairs.")
    rated, common = [word for (word,) in ratings.items] if ratings else [], source.frequent(COMMON_WORDS)
    rows = list(dict.fromkeys(map(normalise, [*material.words, *common])))
    curve_words = common[: 2 * CURVE_WORDS][:: 2 if len(common) > CURVE_WORDS else 1]
    planted, notes = _planted_corpus(source.corpus)

    found, shown = {}, None
    for model in dict.fromkeys(models):
        count = source.control_count(model, controls)
        pairs = [(shift.word, shift.other) for shift in shifts]
        distances, similarities, spaces = source.measure(
            model, count, [*curve_words, *classes, *rated], pairs, () if shown else rows
        )
        frequent, of_classes, of_rated = np.split(
            distances, np.cumsum([len(curve_words), len(classes)]), axis=1
        )
        found[model if source.corpus else "vectors"] = ModelFindings(
            source.describe(model),
            source.control_note(count),
            evaluations.mean_curve(frequent),
            evaluations.known_shifts(source.bins, shifts, similarities),
            evaluations.attested(list(classes), np.array(list(classes.values())), of_classes)
            if classes
            else None,
            evaluations.graded(rated, ratings.gold, of_rated, _growth(source.corpus, rated))
            if ratings
            else None,
            _score_planted(planted, model) if planted else None,
        )
        words = list(dict.fromkeys(map(normalise, material.words))) or _most_changed(curve_words, frequent)
        shown = shown or (views(source.corpus, rows, spaces, words) if rows else Views({}, [], np.nan))
    assert shown
    signature = f"lexscore:{VERSION}|bins:{len(source.bins)}|models:{','.join(found)}|seed:{SEED}"
    return Findings([period.label for period in source.bins], found, shown, notes, signature)


def _most_changed(words: Sequence[str], distances: Array) -> list[str]:
    scores = corrected(distances[0], mean(distances[1:])) if len(distances) > 1 else distances[0]
    return [words[row] for row in np.argsort(-scores.mean(axis=1), kind="stable")[:MOST_CHANGED]]


def _growth(corpus: Corpus | None, words: Sequence[str]) -> Array | None:
    """The change in log relative frequency from the first bin to the last."""
    if not corpus:
        return None
    counts = occurrences(corpus, corpus.ids(list(map(normalise, words))), corpus.deal)
    shares = (counts + 1) / (np.bincount(corpus.deal, corpus.sizes) + 1)
    return np.log(shares[:, -1] / shares[:, 0])


def _planted_corpus(corpus: Corpus | None) -> tuple[tuple[Corpus, list[str], Array] | None, list[str]]:
    if not corpus:
        return None, ["Change can be planted only in a corpus."]
    try:
        planted, plants = synth.plant(corpus, PLANTED_WORDS, SEED)
    except LexscoreError:
        return None, [f"The corpus is too small to plant change in {PLANTED_WORDS} words."]
    return (planted, *synth.targets(plants)), []


def _score_planted(planted: tuple[Corpus, list[str], Array], model: str) -> Planted:
    corpus, words, gold = planted
    labels = peak_labels(complete_curves(Source(corpus.bins, corpus).measure(model, 0, words).distances[0]))
    return Planted(metrics.accuracy(gold, labels), metrics.f1(gold, labels))
