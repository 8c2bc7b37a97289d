"""Statistics that a platform does not need: arrays in, numbers out."""

from __future__ import annotations

import numpy as np

from lexscore_scorer.items import Array
from lexscore_scorer.kernel import ratio


def mean(values: Array, axis: int = 0) -> Array:
    """Of those that are defined."""
    return ratio(np.nansum(values, axis), np.isfinite(values).sum(axis))


def row_means(values: Array) -> Array:
    """Of the values that are not NaN. Rounded, so that equal means tie whatever the order of their terms."""
    return mean(values, axis=1).round(10)
