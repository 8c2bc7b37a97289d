"""Paired comparisons of systems that were scored on the same resamples."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from lexscore_scorer.kinds import Array

NOISE = 1e-12  # Smaller differences are rounding error, as between a run and its rescaled copy.


class Comparisons(NamedTuple):
    """Systems by systems; each entry is about the row's score less the column's."""

    difference: Array
    low: Array
    high: Array
    p: Array  # For that pair alone.
    beats: Array  # At the 5% level for all pairs together.


def compare(scores: Array, resampled: Array) -> Comparisons:
    count, resamples = resampled.shape
    difference = _denoised(scores[:, None] - scores)
    low, high, error = np.zeros((3, count, count))
    p = np.ones((count, count))
    largest_t = np.zeros(resamples)
    for first in range(count - 1):  # A row at a time keeps memory linear in the systems.
        rest = slice(first + 1, None)
        draws = _denoised(resampled[first] - resampled[rest])
        tail = np.minimum((draws <= 0).sum(axis=1), (draws >= 0).sum(axis=1))
        p[first, rest] = p[rest, first] = np.minimum(1, 2 * (1 + tail) / (resamples + 1))
        low[first, rest], high[first, rest] = np.quantile(np.sort(draws), [0.025, 0.975], axis=1)
        low[rest, first], high[rest, first] = -high[first, rest], -low[first, rest]

        draws -= draws.mean(axis=1, keepdims=True)
        error[first, rest] = error[rest, first] = np.sqrt(np.mean(draws**2, axis=1))
        t = np.abs(draws) / np.maximum(error[first, rest, None], NOISE)
        largest_t = np.maximum(largest_t, t.max(axis=0))
    # On skewed resamples max-t can pass a pair that fails its own test; require both.
    beats = (difference > np.quantile(largest_t, 0.95) * error) & (p <= 0.05)
    return Comparisons(difference, low, high, p, beats)


def with_exact_test(compared: Comparisons, correct: Array) -> Comparisons:
    """For labels, no p below the exact sign test's: the bootstrap is too eager when few items differ."""
    from scipy.stats import binom

    wins = correct * 1.0 @ ~correct.T
    p = np.maximum(compared.p, np.minimum(1, 2 * binom.cdf(np.minimum(wins, wins.T), wins + wins.T, 0.5)))
    return compared._replace(p=p, beats=compared.beats & (p <= 0.05))


def rank_ranges(beats: Array) -> list[tuple[int, int]]:
    """The best and worst rank that the significant differences leave open to each system."""
    return list(zip((1 + beats.sum(axis=0)).tolist(), (len(beats) - beats.sum(axis=1)).tolist()))


def _denoised(differences: Array) -> Array:
    differences[np.abs(differences) < NOISE] = 0
    return differences
