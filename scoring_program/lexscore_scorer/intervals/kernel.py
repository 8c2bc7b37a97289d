"""The metrics under many resamples at once. Tests hold each equal to its plain function.

A resample is a column of counts: how often each line was drawn. A vector is sorted once, its
mid-ranks in any resample follow from cumulative counts, and a correlation is a weighted dot product.
"""

from __future__ import annotations

from typing import NamedTuple, Sequence

import numpy as np

from .. import metrics
from ..kinds import Array


class Series(NamedTuple):
    """A vector with all that resampling it does not change."""

    values: Array
    scaled: Array
    order: Array
    below: Array  # For each line, how many lines have a smaller value,
    through: Array  # and how many a smaller or equal one.


def series(values: Array) -> Series:
    order = np.argsort(values)
    ascending = values[order]
    # Centring on the median keeps the moments accurate in resamples that miss an outlier.
    scaled = np.ldexp(values, -np.frexp(np.abs(values).max())[1])
    scaled -= scaled[order[len(order) // 2]]
    below = np.searchsorted(ascending, values, "left")
    return Series(values, scaled, order, below, np.searchsorted(ascending, values, "right"))


def pearson(gold: Series, systems: Sequence[Series], counts: Array) -> Array:
    """Systems by resamples, from counts that are lines by resamples; 0 where undefined."""
    weights = counts.astype(float)
    x = gold.scaled
    n, sum_x, sum_xx = np.array([np.ones_like(x), x, x * x]) @ weights
    moments = [np.array([s.scaled, s.scaled**2, x * s.scaled]) @ weights for s in systems]
    sum_y, sum_yy, sum_xy = np.swapaxes(moments, 0, 1)
    return _correlation(n * sum_xy - sum_x * sum_y, _spread(n, sum_x, sum_xx), _spread(n, sum_y, sum_yy))


def spearman(gold: Series, systems: Sequence[Series], counts: Array) -> Array:
    weights = counts.astype(float)
    if int(counts.max()) * len(counts) < 2**14:  # Twice any rank fits in 16 bits.
        counts = counts.astype(np.int16)
    x = _centred_ranks(gold, counts)
    weighted_x = weights * x
    sum_xy, sum_yy = np.empty((2, len(systems), counts.shape[1]))
    for index, system in enumerate(systems):
        y = _centred_ranks(system, counts)
        sum_xy[index] = np.einsum("ij,ij->j", weighted_x, y)
        sum_yy[index] = np.einsum("ij,ij,ij->j", weights, y, y)
    return _correlation(sum_xy, np.einsum("ij,ij->j", weighted_x, x), sum_yy)


def harmonic(gold: Series, systems: Sequence[Series], counts: Array) -> Array:
    r, rho = (np.maximum(correlation(gold, systems, counts), 0) for correlation in (pearson, spearman))
    return _ratio(2 * r * rho, r + rho)


def accuracy(gold: Series, systems: Sequence[Series], counts: Array) -> Array:
    correct = np.array([system.values == gold.values for system in systems], float)
    return _ratio(correct @ counts, counts.sum(0))


RESAMPLED = {getattr(metrics, fast.__name__): fast for fast in (pearson, spearman, harmonic, accuracy)}


def _centred_ranks(vector: Series, counts: Array) -> Array:
    """Twice each line's mid-rank, less their mean: whole numbers, so sums of them are exact."""
    cumulative = np.zeros((len(counts) + 1, counts.shape[1]), counts.dtype)
    # numpy accumulates one number at a time. No column overflows, so several can pass as one int64.
    packed = counts.dtype if counts[0].nbytes % 8 else np.dtype(np.int64)
    counts.take(vector.order, 0).view(packed).cumsum(0, packed, out=cumulative[1:].view(packed))
    ranks = cumulative.take(vector.below, 0)
    ranks += cumulative.take(vector.through, 0)
    ranks -= cumulative[-1]
    return ranks.astype(float)


def _ratio(numerator: Array, denominator: Array) -> Array:
    return numerator / np.where(denominator > 0, denominator, np.inf)


def _spread(n: Array, total: Array, squares: Array) -> Array:
    """n times the sum of squared deviations; 0 where only rounding error is left of it."""
    spread = n * squares - total**2
    return np.where(spread > 1e-13 * n * squares, spread, 0.0)


def _correlation(cross: Array, spread_x: Array, spread_y: Array) -> Array:
    return np.clip(_ratio(cross, np.sqrt(spread_x) * np.sqrt(spread_y)), -1, 1)
