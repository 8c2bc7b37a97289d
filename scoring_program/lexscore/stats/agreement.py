"""How well raters agree: the ceiling for any system."""

from __future__ import annotations

from itertools import combinations

import numpy as np

from lexscore.stats.kernel import Array
from lexscore.stats.metrics import METRICS
from lexscore.stats.resampling import point_statistics

MIN_SHARED = 3


def agreement(ratings: Array) -> dict[str, dict[str, float]]:
    """Mean correlations over the items that both sides rated. `ratings` is items by raters."""
    rated = ~np.isnan(ratings)
    with np.errstate(all="ignore"):
        rest = (np.nansum(ratings, axis=1, keepdims=True) - np.nan_to_num(ratings)) / (
            rated.sum(axis=1, keepdims=True) - rated
        )
    sides = {
        "Pairwise": list(combinations(ratings.T, 2)),
        "Each against the rest": list(zip(ratings.T, rest.round(10).T)),
    }
    means = {name: _mean_correlations(pairs) for name, pairs in sides.items()}
    return {name: mean for name, mean in means.items() if mean}


def _mean_correlations(pairs: list[tuple[Array, Array]]) -> dict[str, float]:
    defined = []
    for first, second in pairs:
        both = np.isfinite(first) & np.isfinite(second)
        if both.sum() >= MIN_SHARED:
            measured = point_statistics(METRICS["harmonic"], first[both], [second[both]])
            if np.isfinite(measured["spearman"]).all():
                defined.append(measured)
    return {name: float(np.mean([m[name] for m in defined])) for name in ("pearson", "spearman") if defined}
