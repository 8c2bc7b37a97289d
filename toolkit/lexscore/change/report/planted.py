"""Choosing between models by how well each finds change that was planted in the corpus."""

from __future__ import annotations

from typing import Mapping, NamedTuple, Sequence

import numpy as np

from lexscore.change.answers import complete_curves
from lexscore.change.catalogue import ModelOptions
from lexscore.change.method import FIRST_CONTROLS, method_for
from lexscore.change.periods import Periods
from lexscore.change.planting.choice import Plant
from lexscore.change.planting.plant import DONOR_SHARES, targets
from lexscore.change.words import mean_change
from lexscore.corpora.corpus import Corpus
from lexscore.corpora.dates import Bin
from lexscore.stats.significance import Pair, Pairs, compare
from lexscore_scorer.bootstrap import RESAMPLES, Estimate, counted, draws, estimate
from lexscore_scorer.items import Array
from lexscore_scorer.kinds import peak_labels
from lexscore_scorer.metrics import METRICS

PLANTED_WORDS = 50
# A stable word's noise peaks at steps 2 to 5 four times in six, so a perfect model is right on 1/3 of those.
PEAK_CEILING = 2 / 3
_CONTEXTUAL_USES = 20  # For each word and bin, which makes 18,000 to encode.


class Planted(NamedTuple):
    accuracy: float  # By the peak of plain distances.
    f1: float
    auc: Estimate  # Of the change between the two halves.


class Contest(NamedTuple):
    models: dict[str, Planted]  # The best first.
    pairs: list[Pair]


def contest(planted: Corpus, plants: Sequence[Plant], models: Mapping[str, ModelOptions]) -> Contest:
    words, gold = targets(plants)
    halves = _in_halves(planted)
    results, resampled = {}, {}
    for name, options in models.items():
        labels = peak_labels(complete_curves(_distances(planted, options._replace(controls=0), words)[0]))
        change = np.nan_to_num(mean_change(_distances(halves, options, words)))
        area, resampled[name] = area_under_roc(*np.split(change, 2))
        results[name] = Planted(
            METRICS["accuracy"].function(gold, labels),
            METRICS["f1"].function(gold, labels),
            estimate(area, resampled[name]),
        )
    names = sorted(results, key=lambda name: -results[name].auc.value)
    compared = compare(
        np.array([results[name].auc.value for name in names]), np.array([resampled[name] for name in names])
    )
    return Contest({name: results[name] for name in names}, list(Pairs(names, compared)))


def area_under_roc(changed: Array, stable: Array) -> tuple[float, Array]:
    """How often a changed word scores above a stable one, and the same in each resample of the twins."""
    wins = (1 + np.sign(changed[:, None] - stable)) / 2
    drawn = np.hstack([counted(batch) for _, batch in draws("twins", len(wins), RESAMPLES)])
    return float(wins.mean()), (drawn * (wins @ drawn)).sum(axis=0) / wins.size


def _in_halves(planted: Corpus) -> Corpus:
    """Neighbouring bins differ by less than mixtures of all seven do, so their change would be negative."""
    is_late = 1 * (DONOR_SHARES >= 0.5)
    return Corpus(
        planted.tokens,
        [Bin("early", None), Bin("late", None)],
        planted.texts.starts,
        is_late,
        planted.texts,
        planted.language,
    )


def _distances(planted: Corpus, options: ModelOptions, words: Sequence[str]) -> Array:
    uses = min(options.uses or _CONTEXTUAL_USES, _CONTEXTUAL_USES)
    method = method_for(Periods(planted.bins, planted), options._replace(uses=uses))
    return method.measure(words, (), range(min(method.controls, FIRST_CONTROLS) + 1)).distances
