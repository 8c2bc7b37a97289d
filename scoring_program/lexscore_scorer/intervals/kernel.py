"""The metrics under many resamples at once. Tests hold each equal to its plain function.

A resample is a column of counts: how often each cluster, or row, was drawn. Pearson's r then needs only
weighted sums. For Spearman's rho a vector is sorted once, and its ranks follow from cumulative counts.
Each function prepares what resampling does not change, and returns one from counts to scores.
"""

from __future__ import annotations

from typing import Callable, Sequence

import numpy as np

from .. import metrics
from ..kinds import Array

Scorer = Callable[[Array], Array]  # From rows by resamples to systems by resamples; 0 where undefined.
_LINES_AT_ONCE = 3000  # Over several systems. More would leave the processor's cache.
_RUN = 8  # Sorted lines that are summed by plain additions; see `_ranking`.


def pearson(gold: Array, systems: Sequence[Array], rows: Array) -> Scorer:
    x, ys = _scaled(gold), list(map(_scaled, systems))
    sums = _summing([np.ones_like(x), x, x * x, *ys, *(y * y for y in ys), *(x * y for y in ys)], rows)

    def scores(counts: Array) -> Array:
        n, sum_x, sum_xx, *others = sums(counts)
        sum_y, sum_yy, sum_xy = np.reshape(others, (3, len(ys), -1))
        return _correlation(n * sum_xy - sum_x * sum_y, _spread(n, sum_x, sum_xx), _spread(n, sum_y, sum_yy))

    return scores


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
        return _ratio(2 * r * rho, r + rho)

    return scores


def accuracy(gold: Array, systems: Sequence[Array], rows: Array) -> Scorer:
    sums = _summing([np.ones_like(gold), *(system == gold for system in systems)], rows)

    def scores(counts: Array) -> Array:
        totals = sums(counts)
        return _ratio(totals[1:], totals[0])

    return scores


RESAMPLED = {getattr(metrics, fast.__name__): fast for fast in (pearson, spearman, harmonic, accuracy)}


def _ranking(vectors: Sequence[Array], rows: Array) -> Callable[[Array], Array]:
    """From counts that end in a row of zeros to twice each line's mid-rank, less their mean.

    numpy's cumsum is slow and holds Python's lock, so plain additions first sum within short runs of
    the sorted lines. For that, the nth lines of all runs are stored together.
    """
    shape = (_RUN, len(vectors), len(rows) // _RUN + 1)
    places = np.arange(np.prod(shape)).reshape(shape).transpose(1, 2, 0).reshape(len(vectors), -1)
    source = np.full(places.size, -1)
    below, through = np.empty((2, len(vectors), len(rows)), int)  # The places of the sums around each tie.
    for index, (vector, own) in enumerate(zip(vectors, places)):
        order = np.argsort(vector)
        source[own[1 : len(rows) + 1]] = rows[order]
        ascending = vector[order]
        below[index, order] = own[np.searchsorted(ascending, ascending, "left")]
        through[index, order] = own[np.searchsorted(ascending, ascending, "right")]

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


def _summing(vectors: Sequence[Array], rows: Array) -> Scorer:
    """Each vector's sum in each resample, by one matrix product."""
    by_row = np.array([np.bincount(rows, vector) for vector in vectors])
    return lambda counts: by_row @ counts[: by_row.shape[1]].astype(float)


def _scaled(values: Array) -> Array:
    """Centring on the median keeps the moments accurate in resamples that miss an outlier."""
    scaled = np.ldexp(values, -np.frexp(np.abs(values).max())[1])
    return scaled - np.sort(scaled)[len(scaled) // 2]


def _ratio(numerator: Array, denominator: Array) -> Array:
    return numerator / np.where(denominator > 0, denominator, np.inf)


def _spread(n: Array, total: Array, squares: Array) -> Array:
    """n times the sum of squared deviations; 0 where only rounding error is left of it."""
    spread = n * squares - total**2
    return np.where(spread > 1e-13 * n * squares, spread, 0.0)


def _correlation(cross: Array, spread_x: Array, spread_y: Array) -> Array:
    return np.clip(_ratio(cross, np.sqrt(spread_x) * np.sqrt(spread_y)), -1, 1)
