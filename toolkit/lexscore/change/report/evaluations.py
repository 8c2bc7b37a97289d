"""The evaluations of change. Each keeps its paper's figure, and takes its verdict from the controls."""

from __future__ import annotations

import itertools
from functools import lru_cache
from typing import NamedTuple, Sequence

import numpy as np

from lexscore.change.controls import LEVEL, Tested, corrected, mean, p_values, tested
from lexscore.change.lists import Shift
from lexscore.corpora.periods import Bin
from lexscore.stats import ratio
from lexscore_scorer.kinds import Array
from lexscore_scorer.metrics import pearson, ranks, spearman

MIN_POINTS = 5
EXACT_POINTS = 8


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


class Graded(NamedTuple):
    words: int
    pearson: float
    spearman: Tested
    corrected: float  # Spearman of the change that is left after noise.
    frequency: list[tuple[str, float, float]]  # The usual confound: a measure, its r and its rho.
    missing: list[str]


def trend(x: Array, y: Array) -> Trend:
    known = np.isfinite(y)
    points = int(known.sum())
    rho = spearman(x[known], y[known].round(12)) if points >= MIN_POINTS else np.nan
    return Trend(points, rho, _trend_p(rho, points)) if np.isfinite(rho) else Trend(points)


def mean_curve(distances: Array) -> MeanCurve | None:
    """Of the words that every bin has."""
    kept = distances[:, np.isfinite(distances[0]).all(axis=1)]
    if not kept.size:
        return None
    # A control that lacks a word in some bin takes the word's usual distance there.
    curves = np.where(np.isnan(kept), mean(kept), kept).mean(axis=1)
    slopes = _slopes(np.arange(curves.shape[1]), curves)
    overall = tested(curves.mean(axis=1))
    slope = tested(slopes)._replace(
        p=float(np.minimum(1, 2 * np.minimum(p_values(slopes), p_values(-slopes))))
    )
    share = overall.control / overall.value if overall.value > 1e-9 else np.nan
    return MeanCurve(kept.shape[1], list(map(tested, curves.T)), overall, slope, share)


def known_shifts(bins: Sequence[Bin], shifts: Sequence[Shift], similarities: Array) -> KnownShifts:
    years = [period.year or 0.0 for period in bins]
    # Undated bins have an order but no year, so only shifts without a start can be tested on them.
    times = np.array(years) if all(years) else np.arange(-len(years), 0.0)
    pairs, signs, significant, moves = [], [], [], []
    for shift, cosines in zip(shifts, similarities.transpose(1, 0, 2)):
        since = times >= (times.min() if shift.start is None else shift.start)
        genuine = trend(times[since], cosines[0, since])
        if np.isnan(genuine.rho):
            pairs.append(PairResult(shift, genuine, np.nan, np.nan))
            continue
        _, rho, p = np.array([trend(times[since], row) for row in cosines[:, since]]).T
        # Growing bins make related words converge in the controls too, so what they share is taken off.
        move = shift.direction * np.where(
            np.isnan(rho), np.nan, _slopes(times[since], cosines[:, since] - mean(cosines[:, since]))
        )
        pairs.append(PairResult(shift, genuine, float(mean(rho[1:])), float(p_values(move))))
        signs.append(np.where(np.isnan(rho), np.nan, np.nan_to_num(rho) * shift.direction > 0))
        significant.append(signs[-1] * (np.nan_to_num(p, nan=1) < LEVEL))
        moves.append(ratio(move, np.sqrt(mean(move**2))))
    shares = [mean(np.reshape(values, (-1, len(similarities)))) for values in (signs, significant, moves)]
    beyond = mean(np.array([np.nan if np.isnan(pair.p) else pair.p <= LEVEL for pair in pairs], float))
    return KnownShifts(
        pairs, len(signs), tested(shares[0], shares[2]), tested(shares[1])._replace(p=np.nan), float(beyond)
    )


def attested(words: Sequence[str], labels: Array, distances: Array) -> Attested:
    scores, known, missing = _word_scores(words, distances)
    changed, stable = (mean(scores[:, known & (labels == label)], axis=1) for label in (1, 0))
    difference = tested(ratio(changed, stable) - 1, _agreement(labels[known], distances[:, known]))
    return Attested(tested(changed), tested(stable), difference, missing)


def graded(words: Sequence[str], ratings: Array, distances: Array, growth: Array | None) -> Graded:
    """`growth` is each word's change in log frequency."""
    scores, known, missing = _word_scores(words, distances)
    ratings, scores = ratings[known], scores[:, known]
    agreement = _agreement(ratings, distances[:, known])
    rho = tested(np.array([trend(ratings, row).rho for row in scores]), agreement)
    if np.isnan(rho.value):
        return Graded(len(ratings), np.nan, rho, np.nan, [], missing)
    confounds = (
        []
        if growth is None
        else [("Change in log frequency", growth[known]), ("Size of that change", np.abs(growth[known]))]
    )
    frequency = [(name, pearson(ratings, values), spearman(ratings, values)) for name, values in confounds]
    return Graded(len(ratings), pearson(ratings, scores[0]), rho, float(agreement[0]), frequency, missing)


def _word_scores(words: Sequence[str], distances: Array) -> tuple[Array, Array, list[str]]:
    scores = mean(distances, axis=2)
    return scores, np.isfinite(scores[0]), [word for word, score in zip(words, scores[0]) if np.isnan(score)]


def _agreement(gold: Array, distances: Array) -> Array:
    """For each deal, Spearman of the gold with the change left after noise, which rare words have more of."""
    change = np.nan_to_num(mean(corrected(distances, mean(distances)), axis=2))
    return np.array([spearman(gold * 1.0, row) if len(gold) > 1 else np.nan for row in change])


def _slopes(x: Array, rows: Array) -> Array:
    """By least squares, over the points that each row has."""
    x = np.where(np.isfinite(rows), x, np.nan)
    x -= mean(x, axis=1)[:, None]
    return ratio(np.nansum(x * rows, axis=1), np.nansum(x * x, axis=1))


def _trend_p(rho: float, points: int) -> float:
    if points <= EXACT_POINTS:
        null = _null_sizes(points)
        return float(1 - np.searchsorted(null, abs(rho) - 1e-9) / len(null))
    from scipy.special import betainc

    return float(
        max(
            betainc(points / 2 - 1, 0.5, max(1 - rho * rho, 0)),
            2 / np.prod(np.arange(1.0, min(points, 99) + 1)),
        )
    )


@lru_cache(maxsize=None)
def _null_sizes(points: int) -> Array:
    """The size of rho for every order of that many points, ascending."""
    centred = ranks(np.arange(points)) - (points + 1) / 2
    return np.sort(np.abs(np.array(list(itertools.permutations(centred))) @ centred / (centred @ centred)))
