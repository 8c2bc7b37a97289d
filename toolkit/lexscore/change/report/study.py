"""`change report`: every evaluation that the user's word lists allow, for each model."""

from __future__ import annotations

from typing import Mapping, NamedTuple, Sequence

import numpy as np

from lexscore.change.catalogue import ModelOptions
from lexscore.change.lists import Shift
from lexscore.change.method import Method, method_for
from lexscore.change.periods import Periods
from lexscore.change.planting.choice import FUNCTION_WORDS
from lexscore.change.planting.plant import plant
from lexscore.change.report import evaluations
from lexscore.change.report.evaluations import Attested, Graded, KnownShifts, MeanCurve, WordCurves
from lexscore.change.report.planted import PLANTED_WORDS, Contest, Planted, contest
from lexscore.change.report.portraits import Portraits, portraits
from lexscore.change.words import change_in, most_changed_first, vocabulary, well_attested
from lexscore.stats import mean
from lexscore.stats.significance import Pair
from lexscore.tables.ratings import Ratings
from lexscore_scorer import VERSION
from lexscore_scorer.bootstrap import SEED
from lexscore_scorer.items import Array
from lexscore_scorer.problems import LexscoreError

CURVE_WORDS = 500
CONTEXTUAL_CURVE_WORDS = 30  # Each costs the encoding of its uses.
MOST_CHANGED = 5


class WordLists(NamedTuple):
    shown: Sequence[str]
    shifts: Sequence[Shift]
    classes: Mapping[str, bool]
    ratings: Ratings | None

    @property
    def rated(self) -> list[str]:
        return [item[0] for item in self.ratings.items] if self.ratings else []


class ModelReport(NamedTuple):
    method: str
    controls: str
    curve: MeanCurve | None
    known_shifts: KnownShifts
    attested: Attested | None
    graded: Graded | None
    planted: Planted | None = None


class WordStep(NamedTuple):
    word: str
    step: str
    count_before: float
    count_after: float
    distance: float
    noise: float
    change: float


class Report(NamedTuple):
    bins: list[str]
    models: dict[str, ModelReport]
    planted_pairs: list[Pair]
    words: list[WordStep]  # By the first model.
    views: Portraits
    notes: list[str]
    signature: str


def investigate(periods: Periods, models: Mapping[str, ModelOptions], lists: WordLists) -> Report:
    """Unless words are listed to be shown, the first model chooses them, as `change measure` ranks them."""
    if lists.ratings and len(lists.ratings.items[0]) != 1:
        raise LexscoreError("Graded ratings of change are for single words, but this table holds pairs.")
    methods = {name: method_for(periods, options) for name, options in models.items()}
    first = next(iter(methods.values()))
    found = {}
    for name, method in methods.items():
        found[name], figures = _evaluate(method, lists, shows_words=method is first)
        if method is first:
            shown = figures
    planted, notes = _contest(periods, models)
    found = {name: own._replace(planted=planted.models.get(name)) for name, own in found.items()}
    signature = (
        f"lexscore:{VERSION}|bins:{len(periods.bins)}|models:{','.join(found)}|seed:{first.options.seed}"
    )
    labels = [period.label for period in periods.bins]
    return Report(
        labels,
        found,
        planted.pairs,
        _word_steps(periods, shown),
        portraits(periods, shown.words),
        notes,
        signature,
    )


def _evaluate(method: Method, lists: WordLists, shows_words: bool) -> tuple[ModelReport, WordCurves]:
    """All is measured in one go, since a model may have to be fitted. Also returns the words to show."""
    candidates = vocabulary(method) if shows_words and not lists.shown else []
    groups = [
        _curve_words(method),
        list(lists.classes),
        lists.rated,
        list(lists.shown) if shows_words else [],
    ]
    pairs = [(shift.word, shift.other) for shift in lists.shifts]
    of_candidates, measured = method.with_noise_of(
        candidates, [word for own in groups for word in own], pairs
    )
    by_group = np.split(measured.distances, np.cumsum(list(map(len, groups[:-1]))), axis=1)
    frequent, classified, rated, shown = (
        WordCurves(own, curves, method.can_judge(own)) for own, curves in zip(groups, by_group)
    )
    if candidates:
        top = most_changed_first(of_candidates)[:MOST_CHANGED]
        shown = WordCurves([candidates[row] for row in top], of_candidates[:, top], np.zeros(len(top), bool))
    can_judge = method.can_judge([word for pair in pairs for word in pair]).reshape(-1, 2).all(axis=1)
    growth = _growth(method.periods, lists.rated)
    return ModelReport(
        method.description,
        method.control_note(),
        evaluations.mean_curve(frequent),
        evaluations.known_shifts(method.periods.bins, lists.shifts, measured.similarities, can_judge),
        evaluations.attested(classified, np.array(list(lists.classes.values()))) if lists.classes else None,
        evaluations.graded(rated, lists.ratings.gold.values, growth) if lists.ratings else None,
    ), shown


def _word_steps(periods: Periods, shown: WordCurves) -> list[WordStep]:
    counts, distances = periods.counts(shown.words), shown.distances
    figures = np.stack(
        [counts[:, :-1], counts[:, 1:], distances[0], mean(distances[1:]), change_in(distances)], -1
    )
    return [
        WordStep(word, step, *values)
        for word, own in zip(shown.words, figures.tolist())
        for step, values in zip(periods.steps, own)
    ]


def _curve_words(method: Method) -> list[str]:
    """An even sample of the frequent words, without the function words if there are enough others."""
    periods = method.periods
    if periods.corpus and periods.corpus.targets:
        return periods.corpus.targets
    common = periods.commonest(FUNCTION_WORDS + 2 * CURVE_WORDS)
    common = common[FUNCTION_WORDS:] if len(common) > 2 * FUNCTION_WORDS else common
    common = well_attested(periods, common) or common
    wanted = CONTEXTUAL_CURVE_WORDS if method.options.is_contextual else CURVE_WORDS
    return common[:: max(-(-len(common) // wanted), 1)]


def _growth(periods: Periods, words: Sequence[str]) -> Array | None:
    """The change in log relative frequency from the first bin to the last."""
    if not (periods.corpus and words):
        return None
    shares = (periods.counts(words) + 1) / (periods.corpus.bin_sizes + 1)
    return np.log(shares[:, -1] / shares[:, 0])


def _contest(periods: Periods, models: Mapping[str, ModelOptions]) -> tuple[Contest, list[str]]:
    if periods.vectors or not periods.corpus or periods.corpus.targets:
        return Contest({}, []), ["Change can be planted only in running text."]
    try:
        planted, plants = plant(periods.corpus, PLANTED_WORDS, SEED)
    except LexscoreError:
        return Contest({}, []), [f"The corpus is too small to plant change in {PLANTED_WORDS} words."]
    return contest(planted, plants, models), []
