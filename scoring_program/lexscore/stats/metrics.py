"""The metrics that a task can name. A new one is a function here and an entry in METRICS."""

from __future__ import annotations

from typing import Callable, Dict, NamedTuple, Sequence

import numpy as np

from lexscore.stats import kernel
from lexscore.stats.kernel import Array, Series

CURVE_LENGTH = 6

# Each value is systems by resamples. "score" is what ranks, and is never NaN.
Statistics = Dict[str, Array]


def harmonic(gold: Series, systems: Sequence[Series], counts: Array) -> Statistics:
    r = kernel.pearson(gold, systems, counts)
    rho = kernel.spearman(gold, systems, counts)
    # The bare formula has no bound when the signs differ, so the official scorer gives 0.
    both_positive = (np.nan_to_num(r) > 0) & (np.nan_to_num(rho) > 0)
    score = np.where(both_positive, kernel.ratio(2 * r * rho, np.abs(r + rho)), 0.0)
    return {"score": score, "pearson": r, "spearman": rho}


def pearson(gold: Series, systems: Sequence[Series], counts: Array) -> Statistics:
    r = kernel.pearson(gold, systems, counts)
    return {"score": np.nan_to_num(r), "pearson": r}


def spearman(gold: Series, systems: Sequence[Series], counts: Array) -> Statistics:
    rho = kernel.spearman(gold, systems, counts)
    return {"score": np.nan_to_num(rho), "spearman": rho}


def accuracy(gold: Series, systems: Sequence[Series], counts: Array) -> Statistics:
    labels = np.array([system.values for system in systems])
    correct = np.nan_to_num(kernel.ratio((labels == gold.values) * 1.0 @ counts, counts.sum(0)))
    f1 = kernel.ratio(2 * (labels * gold.values) @ counts, (labels + gold.values) @ counts)
    return {"score": correct, "accuracy": correct, "f1": f1}


def peak_labels(curves: Array) -> Array:
    """1 where the first of a curve's largest distances is at neither end."""
    peak = curves.argmax(axis=1)
    return np.where((peak > 0) & (peak < CURVE_LENGTH - 1), 1.0, 0.0)


def rank_difference_formula(gold: Array, system: Array) -> dict[str, float]:
    """Equals Spearman's rho only without ties: constant output gets about 0.5 from it."""
    n = len(gold)
    squared = float(((kernel.mid_ranks(gold) - kernel.mid_ranks(system)) ** 2).sum())
    return {"Squared-difference formula": 1 - 6 * squared / (n * (n * n - 1))}


def trivial_baselines(gold: Array, system: Array) -> dict[str, float]:
    changed = float(gold.sum())
    return {"Chance accuracy": 0.5, "F1 if all are changed": 2 * changed / (changed + len(gold))}


class Metric(NamedTuple):
    description: str
    measure: Callable[[Series, Sequence[Series], Array], Statistics]
    statistics: tuple[str, ...]
    answers: str = "number"  # Or "label" (0 or 1), or "curve" (CURVE_LENGTH distances).
    prepare: Callable[[Array], Array] = np.asarray
    beside: Callable[[Array, Array], dict[str, float]] = lambda gold, system: {}  # Shown, not ranked.

    @property
    def gold(self) -> str:
        return "number" if self.answers == "number" else "label"


METRICS = {
    "harmonic": Metric(
        "the harmonic mean of Pearson's r and Spearman's rho, or 0 unless both are positive",
        harmonic,
        ("pearson", "spearman"),
    ),
    "pearson": Metric("Pearson's r", pearson, ("pearson",)),
    "spearman": Metric("Spearman's rho, with average ranks for ties", spearman, ("spearman",)),
    "spearman_with_formula": Metric(
        "Spearman's rho, with average ranks for ties. The formula beside it, "
        "1 - 6 sum(d^2) / (n (n^2 - 1)), equals rho only without ties and does not rank",
        spearman,
        ("spearman",),
        beside=rank_difference_formula,
    ),
    "accuracy": Metric(
        "the share of correct labels", accuracy, ("accuracy", "f1"), "label", beside=trivial_baselines
    ),
    "peak": Metric(
        "accuracy, where a word counts as changed if its largest distance is the 2nd to 5th of six",
        accuracy,
        ("accuracy", "f1"),
        "curve",
        peak_labels,
        trivial_baselines,
    ),
}
