"""Paired comparisons of systems that were scored on the same resamples."""

from __future__ import annotations

from typing import Any, Iterator, NamedTuple, Sequence

import numpy as np

from lexscore.stats import ratio
from lexscore_scorer.intervals.bootstrap import Estimate, bounds
from lexscore_scorer.intervals.parallel import in_parallel
from lexscore_scorer.kinds import Array

NOISE = 1e-12  # Smaller differences are rounding error, as between a run and its rescaled copy.
_AT_ONCE = 12  # Pairs, whose resamples stay in the processor's cache.


class Comparisons(NamedTuple):
    """Systems by systems; each entry is about the row's score less the column's."""

    difference: Array
    low: Array
    high: Array
    p: Array  # For that pair alone.
    beats: Array  # At the 5% level for all pairs together.


class Pair(NamedTuple):
    first: str  # The run that stands higher.
    second: str
    difference: Estimate
    p: float  # For this pair alone.
    significant: bool  # At 5%, allowing for all pairs of the ranking.


class Pairs(Sequence[Pair]):
    """Every two systems. They are listed only when asked for, since 300 systems make 44,850 pairs."""

    def __init__(self, names: Sequence[str], compared: Comparisons) -> None:
        self.names, self.compared = names, compared
        self._listed: list[Pair] = []

    def __len__(self) -> int:
        return len(self.names) * (len(self.names) - 1) // 2

    def __iter__(self) -> Iterator[Pair]:
        return iter(self[:])

    def __getitem__(self, index: Any) -> Any:
        if not self._listed:
            first, second, difference, low, high, p, significant = self.columns()
            self._listed = list(
                map(Pair, first, second, map(Estimate, difference, low, high), p, significant)
            )
        return self._listed[index]

    def columns(self) -> list[list[Any]]:
        """The first, the second, their difference, its bounds, p, and whether it is significant."""
        above = np.triu_indices(len(self.names), 1)
        names, compared = np.array(self.names, object), self.compared
        matrices = (compared.difference, compared.low, compared.high, compared.p, compared.beats)
        return [*(names[side].tolist() for side in above), *(matrix[above].tolist() for matrix in matrices)]


def compare(scores: Array, resampled: Array) -> Comparisons:
    count, resamples = resampled.shape
    difference = _denoised(scores[:, None] - scores)
    low, high, error = np.zeros((3, count, count))
    p = np.ones((count, count))
    largest_t = np.zeros(resamples)
    centred = resampled - resampled.mean(axis=1, keepdims=True)

    def against(first: int, rest: slice) -> Array:
        """Fills in these pairs, and returns their largest t in each resample."""
        draws = np.sort(resampled[first] - resampled[rest])
        tail = np.array([np.searchsorted(row, [NOISE, -NOISE]) for row in draws])
        tail = np.minimum(tail[:, 0], resamples - tail[:, 1])
        p[first, rest] = p[rest, first] = np.minimum(1, 2 * (1 + tail) / (resamples + 1))
        low[first, rest], high[first, rest] = _denoised(bounds(draws)).T
        low[rest, first], high[rest, first] = -high[first, rest], -low[first, rest]

        sizes = np.abs(np.subtract(centred[first], centred[rest], out=draws), out=draws)
        spread = _denoised(np.sqrt(np.einsum("ij,ij->i", sizes, sizes) / resamples))
        error[first, rest] = error[rest, first] = spread
        sizes *= np.nan_to_num(ratio(np.ones(1), spread))[:, None]
        return sizes.max(axis=0)

    pairs = ((i, slice(j, j + _AT_ONCE)) for i in range(count) for j in range(i + 1, count, _AT_ONCE))
    for t in in_parallel(lambda pair: against(*pair), pairs):
        np.maximum(largest_t, t, out=largest_t)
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
