"""Fast forms, which score many resamples at once. Tests hold each equal to its plain function.

A resample is a column of counts: how often each cluster, or row, was drawn. Most metrics then need only
weighted sums. For Spearman's rho a vector is sorted once, and its ranks follow from cumulative counts.
A fast form prepares what resampling does not change, and returns a function from counts to scores.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Callable, Iterable, Sequence

import numpy as np

from .items import Array

Scorer = Callable[[Array], Array]  # From rows by resamples to systems by resamples; NaN where undefined.
_LINES_AT_ONCE = 3000  # Over several systems. More would leave the processor's cache.
_RUN = 8  # Sorted lines that are summed by plain additions; see `_ranking`.


@dataclass(frozen=True)
class Sums:
    """A metric as a function of sums over items, which gives both its plain and its fast form."""

    terms: Callable[[Array, Array], Iterable[Array]]  # Of the gold and of systems by items: what is summed.
    formula: Callable[..., Array]  # Of those sums.

    def __call__(self, gold: Array, system: Array) -> float:
        return float(self.formula(*(term.sum() for term in self.terms(gold, system))))

    def fast(self, gold: Array, systems: Sequence[Array], rows: Array) -> Scorer:
        terms = (np.atleast_2d(term) for term in self.terms(gold, np.array(systems)))
        by_term = [[np.bincount(rows, line) for line in term] for term in terms]
        by_row, ends = np.vstack(by_term), np.cumsum(list(map(len, by_term))).tolist()

        def scores(counts: Array) -> Array:
            sums = by_row @ counts[: by_row.shape[1]].astype(float)
            return self.formula(*(sums[start:end] for start, end in zip([0, *ends], ends)))

        return scores


def ratio(numerator: Array, denominator: Array) -> Array:
    """NaN where the denominator is not positive."""
    return numerator / np.where(denominator > 0, denominator, np.nan)


def _moments(gold: Array, systems: Array) -> list[Array]:
    x, y = _scaled(gold), np.array(list(map(_scaled, systems)))
    return [np.ones_like(x), x, y, x * x, y * y, x * y]


def _pearson(n: Array, x: Array, y: Array, xx: Array, yy: Array, xy: Array) -> Array:
    return _correlation(n * xy - x * y, spread(n, x, xx), spread(n, y, yy))


pearson = Sums(_moments, _pearson).fast


def spearman(gold: Array, systems: Sequence[Array], rows: Array) -> Scorer:
    step = max(_LINES_AT_ONCE // len(gold), 1)
    of_gold = _ranking([gold], rows)
    of_systems = [_ranking(systems[start : start + step], rows) for start in range(0, len(systems), step)]

    def scores(counts: Array) -> Array:
        # Whole numbers are exact: the narrowest that hold twice a rank, and a sum of products of two.
        weights = counts.take(rows, 0)
        most = int(np.einsum("ij->j", weights).max())
        weights = weights.astype(np.int32 if most**3 < 3 * 2**31 else np.int64, copy=False)
        narrow = np.zeros((len(counts) + 1, counts.shape[1]), np.int16 if most < 2**14 else np.int32)
        narrow[:-1] = counts
        [x] = of_gold(narrow).astype(weights.dtype)
        weighted_x, sum_xy, sum_yy = weights * x, [], []
        for ranks in of_systems:
            y = ranks(narrow).astype(weights.dtype)
            sum_xy.append(np.einsum("ij,sij->sj", weighted_x, y))
            sum_yy.append(np.einsum("ij,sij->sj", weights, np.square(y, out=y)))
        return _correlation(np.vstack(sum_xy), np.einsum("ij,ij->j", weighted_x, x), np.vstack(sum_yy))

    return scores


def harmonic(gold: Array, systems: Sequence[Array], rows: Array) -> Scorer:
    both = pearson(gold, systems, rows), spearman(gold, systems, rows)

    def scores(counts: Array) -> Array:
        r, rho = (np.maximum(correlation(counts), 0) for correlation in both)
        return ratio(2 * r * rho, r + rho)

    return scores


def _ranking(vectors: Sequence[Array], rows: Array) -> Callable[[Array], Array]:
    """From counts that end in a row of zeros to twice each line's mid-rank, less their mean.

    numpy's cumsum is slow and holds Python's lock, so plain additions first sum within short runs of
    the sorted lines. For that, the nth lines of all runs are stored together.
    """
    shape = (_RUN, len(vectors), len(rows) // _RUN + 1)
    places = np.arange(np.prod(shape)).reshape(shape).transpose(1, 2, 0).reshape(len(vectors), -1)
    source = np.full(places.size, -1)
    below, through = np.empty((2, len(vectors), len(rows)), int)  # The places of the sums around each tie.
    for index, (vector, slots) in enumerate(zip(vectors, places)):
        order = np.argsort(vector)
        source[slots[1 : len(rows) + 1]] = rows[order]
        ascending = vector[order]
        below[index, order] = slots[np.searchsorted(ascending, ascending, "left")]
        through[index, order] = slots[np.searchsorted(ascending, ascending, "right")]

    def ranks(counts: Array) -> Array:
        sums = counts.take(source.reshape(shape), 0)
        for earlier, later in zip(sums, sums[1:]):
            later += earlier
        packed = sums.dtype if counts[0].nbytes % 8 else np.dtype(np.int64)  # No column overflows.
        sums[:, :, 1:] += sums[-1].view(packed).cumsum(1, packed).view(sums.dtype)[:, :-1]
        sums = sums.reshape(-1, counts.shape[1])
        doubled = sums.take(below, 0)
        doubled += sums.take(through, 0)
        doubled -= sums[-1]
        return doubled

    return ranks


def _scaled(values: Array) -> Array:
    """Centring on the median keeps the moments accurate in resamples that miss an outlier."""
    scaled = np.ldexp(values, -np.frexp(np.abs(values).max())[1])
    return scaled - np.sort(scaled)[len(scaled) // 2]


def spread(n: Array, total: Array, squares: Array) -> Array:
    """n times the sum of squared deviations; 0 where only rounding error is left of it."""
    deviations = n * squares - total**2
    return np.where(deviations > 1e-13 * n * squares, deviations, 0.0)


def _correlation(cross: Array, spread_x: Array, spread_y: Array) -> Array:
    return np.clip(ratio(cross, np.sqrt(spread_x) * np.sqrt(spread_y)), -1, 1)
