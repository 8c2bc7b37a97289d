"""How well raters agree: the ceiling for any system. Ratings are items by raters, NaN if missing."""

from __future__ import annotations

from itertools import combinations
from typing import Iterable

import numpy as np

from lexscore.stats import ratio
from lexscore_scorer.kinds import Array
from lexscore_scorer.metrics import pearson, spearman

MIN_SHARED = 3


def agreement(ratings: Array) -> dict[str, dict[str, float]]:
    """Mean correlations over the items that both sides rated."""
    ways = {"Pairwise": combinations(ratings.T, 2), "Each against the rest": _with_the_rest(ratings)}
    means = {}
    for way, sides in ways.items():
        defined = [both for both in (_correlations(*side) for side in sides) if np.isfinite(both).all()]
        if defined:
            means[way] = dict(zip(("pearson", "spearman"), np.mean(defined, axis=0).tolist()))
    return means


def each_against_the_rest(ratings: Array) -> list[float]:
    """Each rater's Pearson correlation with the mean of the others; NaN where it is undefined."""
    return [_correlations(*side)[0] for side in _with_the_rest(ratings)]


def _with_the_rest(ratings: Array) -> Iterable[tuple[Array, Array]]:
    rated = ~np.isnan(ratings)
    others = np.nansum(ratings, axis=1, keepdims=True) - np.nan_to_num(ratings)
    return zip(ratings.T, ratio(others, rated.sum(axis=1, keepdims=True) - rated).round(10).T)


def _correlations(first: Array, second: Array) -> tuple[float, float]:
    both = np.isfinite(first) & np.isfinite(second)
    if both.sum() < MIN_SHARED:
        return np.nan, np.nan
    return pearson(first[both], second[both]), spearman(first[both], second[both])
