"""The evaluations of change. Each keeps its paper's figure, and takes its verdict from the controls."""

from __future__ import annotations

import itertools
import math
from functools import lru_cache
from typing import NamedTuple, Sequence

import numpy as np

from lexscore.change.controls import LEVEL, Tested, corrected, p_values, tested
from lexscore.change.lists import Shift
from lexscore.corpora.dates import Bin
from lexscore.stats import mean
from lexscore_scorer.items import Array
from lexscore_scorer.kernel import ratio
from lexscore_scorer.metrics import pearson, ranks, spearman

MIN_POINTS = 5
EXACT_POINTS = 8


class WordCurves(NamedTuple):
    words: Sequence[str]
    distances: Array  # By round, word and step.
    can_judge: Array  # Only these words count for a verdict.

    @property
    def scores(self) -> Array:
        """Rounds by words."""
        return mean(self.distances, axis=2)

    @property
    def is_known(self) -> Array:
        return np.isfinite(self.scores[0])

    @property
    def missing(self) -> list[str]:
        return [word for word, is_known in zip(self.words, self.is_known) if not is_known]


class Trend(NamedTuple):
    """Spearman's rho and its two-sided p; NaN where there is too little to test."""

    points: int
    rho: float = np.nan
    p: float = np.nan


class MeanCurve(NamedTuple):
    words: int
    steps: list[Tested]
    overall: Tested
    slope: Tested  # Its p is two-sided.
    noise_share: float


class PairResult(NamedTuple):
    shift: Shift
    trend: Trend
    control_rho: float
    p: float  # For moving as expected by more than in the controls.


class KnownShifts(NamedTuple):
    pairs: list[PairResult]
    tested: int
    expected_sign: Tested  # Shares of the tested pairs. The first has the verdict on all pairs together.
    significant: Tested
    beyond_control: float


class Attested(NamedTuple):
    changed: Tested
    stable: Tested
    relative_difference: Tested
    missing: list[str]
    words: tuple[int, int]  # How many changed and stable ones were found.


class Graded(NamedTuple):
    words: int
    pearson: float
    spearman: Tested
    corrected: float  # Spearman of the change that is left after noise.
    frequency: list[tuple[str, float, float]]  # The usual confound: a measure, its r and its rho.
    missing: list[str]


def trend(x: Array, y: Array) -> Trend:
    rho, known = _rho(x, y), np.isfinite(y)
    points = int(known.sum())
    if np.isnan(rho):
        return Trend(points)
    if points <= EXACT_POINTS:
        null = _null_sizes(points)
        return Trend(points, rho, float(1 - np.searchsorted(null, abs(rho) - 1e-9) / len(null)))
    from scipy.stats import spearmanr

    least = 2 / math.factorial(min(points, 99))  # Of a perfect order, for which the approximation gives 0.
    return Trend(points, rho, max(float(spearmanr(x[known], y[known].round(12))[1]), least))


def mean_curve(words: WordCurves) -> MeanCurve | None:
    """Of the words that every bin has."""
    is_complete = np.isfinite(words.distances[0]).all(axis=1)
    if not is_complete.any():
        return None
    kept = words.distances[:, is_complete]
    # A control that lacks a word in some bin takes the word's usual distance there.
    kept = np.where(np.isnan(kept), mean(kept), kept)
    curves, judged = kept.mean(axis=1), mean(kept[:, words.can_judge[is_complete]], axis=1)
    steps = np.arange(curves.shape[1])
    overall, slopes = tested(curves.mean(axis=1), judged.mean(axis=1)), _slopes(steps, judged)
    two_sided = float(np.minimum(1, 2 * np.minimum(p_values(slopes), p_values(-slopes))))
    slope = tested(_slopes(steps, curves))._replace(p=two_sided)
    share = overall.control / overall.value if overall.value > 1e-9 else np.nan
    return MeanCurve(kept.shape[1], list(map(tested, curves.T, judged.T)), overall, slope, share)


def known_shifts(
    bins: Sequence[Bin], shifts: Sequence[Shift], similarities: Array, can_judge: Array
) -> KnownShifts:
    years = [period.year or 0.0 for period in bins]
    # Undated bins have an order but no year, so only shifts without a start can be tested on them.
    times = np.array(years) if all(years) else np.arange(-len(years), 0.0)
    pairs, signs, significant, moves = [], [], [], []
    for shift, cosines, is_judged in zip(shifts, similarities.transpose(1, 0, 2), can_judge):
        since = times >= (times.min() if shift.start is None else shift.start)
        genuine = trend(times[since], cosines[0, since])
        if np.isnan(genuine.rho):
            pairs.append(PairResult(shift, genuine, np.nan, np.nan))
            continue
        _, rho, p = np.array([trend(times[since], row) for row in cosines[:, since]]).T
        # Growing bins make related words converge in the controls too, so what they share is taken off.
        slopes = _slopes(times[since], cosines[:, since] - mean(cosines[:, since]))
        move = shift.direction * np.where(np.isfinite(rho) & is_judged, slopes, np.nan)
        pairs.append(PairResult(shift, genuine, float(mean(rho[1:])), float(p_values(move))))
        signs.append(np.where(np.isnan(rho), np.nan, np.nan_to_num(rho) * shift.direction > 0))
        significant.append(signs[-1] * (np.nan_to_num(p, nan=1) < LEVEL))
        moves.append(ratio(move, np.sqrt(mean(move**2))))
    shares = [mean(np.reshape(values, (-1, len(similarities)))) for values in (signs, significant, moves)]
    beyond = mean(np.array([np.nan if np.isnan(pair.p) else pair.p <= LEVEL for pair in pairs], float))
    return KnownShifts(
        pairs, len(signs), tested(shares[0], shares[2]), tested(shares[1])._replace(p=np.nan), float(beyond)
    )


def attested(words: WordCurves, labels: Array) -> Attested:
    changed, stable = (words.scores[:, words.is_known & (labels == label)] for label in (1, 0))
    means = mean(changed, axis=1), mean(stable, axis=1)
    difference = tested(ratio(*means) - 1, _agreement(labels, words, words.can_judge))
    return Attested(
        tested(means[0]), tested(means[1]), difference, words.missing, (changed.shape[1], stable.shape[1])
    )


def graded(words: WordCurves, ratings: Array, growth: Array | None) -> Graded:
    """`growth` is each word's change in log frequency."""
    known = words.is_known
    gold, scores = ratings[known], words.scores[:, known]
    rho = tested(np.array([_rho(gold, row) for row in scores]), _agreement(ratings, words, words.can_judge))
    if np.isnan(rho.value):
        return Graded(len(gold), np.nan, rho, np.nan, [], words.missing)
    confounds = (
        {} if growth is None else {"Change in log frequency": growth, "Size of that change": np.abs(growth)}
    )
    frequency = [
        (name, pearson(gold, own[known]), spearman(gold, own[known])) for name, own in confounds.items()
    ]
    of_change = float(_agreement(ratings, words, known)[0])
    return Graded(len(gold), pearson(gold, scores[0]), rho, of_change, frequency, words.missing)


def _rho(x: Array, y: Array) -> float:
    known = np.isfinite(y)
    return spearman(x[known], y[known].round(12)) if known.sum() >= MIN_POINTS else np.nan


def _agreement(gold: Array, words: WordCurves, chosen: Array) -> Array:
    """For each round, Spearman of the gold with the change beyond noise, which rare words have more of."""
    gold, distances = gold[chosen & words.is_known], words.distances[:, chosen & words.is_known]
    change = np.nan_to_num(mean(corrected(distances, mean(distances)), axis=2))
    return np.array([spearman(gold * 1.0, row) if len(gold) > 1 else np.nan for row in change])


def _slopes(x: Array, rows: Array) -> Array:
    """By least squares, over the points that each row has."""
    x = np.where(np.isfinite(rows), x, np.nan)
    x -= mean(x, axis=1)[:, None]
    return ratio(np.nansum(x * rows, axis=1), np.nansum(x * x, axis=1))


@lru_cache(maxsize=None)
def _null_sizes(points: int) -> Array:
    """The size of rho for every order of that many points, ascending."""
    centred = ranks(np.arange(points)) - (points + 1) / 2
    return np.sort(np.abs(np.array(list(itertools.permutations(centred))) @ centred / (centred @ centred)))
