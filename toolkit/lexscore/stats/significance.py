"""Paired comparisons of systems that were scored on the same resamples."""

from __future__ import annotations

from typing import Any, Iterator, NamedTuple, Sequence

import numpy as np

from lexscore_scorer.bootstrap import Estimate, bounds
from lexscore_scorer.items import Array
from lexscore_scorer.kernel import ratio
from lexscore_scorer.parallel import in_parallel

ROUNDING = 1e-12  # Smaller differences are rounding error, as between a run and its rescaled copy.
_NO_VARIANCE = 1e-15  # The rounding error of subtracting covariances.
_AT_ONCE = 16  # Pairs, whose resamples stay in the processor's cache.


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
            estimates = map(Estimate, difference, *np.array([low, high], float).tolist())
            self._listed = list(map(Pair, first, second, estimates, p, significant))
        return self._listed[index]

    def columns(self) -> list[list[Any]]:
        """The first, the second, their difference, its bounds, p, and whether it is significant."""
        above = np.triu_indices(len(self.names), 1)
        names, compared = np.array(self.names, object), self.compared
        matrices = (compared.difference, compared.low, compared.high, compared.p, compared.beats)
        columns = [
            *(names[side].tolist() for side in above),
            *(matrix[above].tolist() for matrix in matrices),
        ]
        if np.isnan(compared.low).any():  # There are no intervals.
            columns[3] = columns[4] = [None] * len(self)
        return columns


def compare(scores: Array, resampled: Array, sign: int = 1) -> Comparisons:
    """The work grows with the square of the systems, so it is done in single precision, in the cache."""
    count, resamples = resampled.shape
    difference = _without_rounding_error(scores[:, None] - scores)
    if np.isnan(resampled).any():
        unknown = np.full_like(difference, np.nan)
        return Comparisons(
            difference, unknown, unknown, np.ones_like(difference), np.zeros(difference.shape, bool)
        )
    low, high = np.zeros((2, count, count))
    p, error = np.ones((count, count)), _standard_errors(resampled)
    narrow, means = resampled.astype(np.float32), resampled.mean(axis=1).astype(np.float32)
    scale = np.nan_to_num(ratio(np.ones(1), error)).astype(np.float32)

    def against_later_ones(first: int) -> Array:
        """Fills in these pairs, and returns their largest t in each resample."""
        largest = np.zeros(resamples, np.float32)
        for rest in (slice(start, start + _AT_ONCE) for start in range(first + 1, count, _AT_ONCE)):
            draws = narrow[first] - narrow[rest]
            t = draws - (means[first] - means[rest, None])
            t *= scale[first, rest, None]
            np.maximum(largest, np.abs(t, out=t).max(axis=0), out=largest)
            low[first, rest], high[first, rest] = bounds(_with_sorted_tails(draws)).T
            p[first, rest] = p[rest, first] = _two_sided_p(draws)
        return largest

    largest_t = np.max(list(in_parallel(against_later_ones, range(count))), axis=0)
    # On skewed resamples max-t can pass a pair that fails its own test; require both.
    beats = (sign * difference > np.quantile(largest_t, 0.95) * error) & (p <= 0.05)
    return Comparisons(
        difference, _without_rounding_error(low - high.T), _without_rounding_error(high - low.T), p, beats
    )


def _standard_errors(resampled: Array) -> Array:
    """Of each difference."""
    covariance = np.atleast_2d(np.cov(resampled, bias=True))
    variances = np.diag(covariance)[:, None] + np.diag(covariance) - 2 * covariance
    return np.sqrt(np.where(variances > _NO_VARIANCE, variances, 0))


def _with_sorted_tails(draws: Array) -> Array:
    """In place. An interval reads only the outer 2.5% of a row, and a full sort takes twice as long."""
    tail = draws.shape[1] // 40 + 2
    draws.partition(tail)
    draws[:, tail:].partition(-tail)
    draws[:, :tail].sort()
    draws[:, -tail:].sort()
    return draws


def _two_sided_p(draws: Array) -> Array:
    below, above = (side.view(np.uint8).sum(1, np.uint32) for side in (draws < ROUNDING, draws >= -ROUNDING))
    return np.minimum(1, 2 * (1 + np.minimum(below, above)) / (draws.shape[1] + 1))


def with_exact_test(compared: Comparisons, gold: Array, systems: Array, is_accuracy: bool) -> Comparisons:
    """For labels, no p below an exact sign test's: the bootstrap is too eager when few items differ."""
    from scipy.special import bdtr  # The binomial distribution function.

    if is_accuracy:
        correct = systems == gold
        wins = (correct * 1.0 @ ~correct.T).astype(int)
        fewer, differing = np.minimum(wins, wins.T), wins + wins.T
    else:  # At best, every item on which two systems differ speaks for the same one.
        alike = sum((systems == label) * 1.0 @ (systems == label).T for label in np.unique(systems))
        fewer, differing = 0, np.asarray(len(gold) - alike, int)
    p = np.maximum(compared.p, np.minimum(1, 2 * bdtr(fewer, differing, 0.5)))
    return compared._replace(p=p, beats=compared.beats & (p <= 0.05))


def rank_ranges(beats: Array) -> list[tuple[int, int]]:
    """The best and worst rank that the significant differences leave open to each system."""
    return list(zip((1 + beats.sum(axis=0)).tolist(), (len(beats) - beats.sum(axis=1)).tolist()))


def _without_rounding_error(differences: Array) -> Array:
    return np.where(np.abs(differences) < ROUNDING, 0, differences)
