"""The official scores. Every number in scores.txt comes from these functions; NaN means undefined."""

from __future__ import annotations

from typing import Callable, Mapping, NamedTuple

import numpy as np

from .kinds import CURVE, LABEL, NUMBER, Array, Kind


def pearson(gold: Array, system: Array) -> float:
    x, y = _deviations(gold), _deviations(system)
    return float(np.clip(x @ y / np.sqrt((x @ x) * (y @ y)), -1, 1)) if x.any() and y.any() else np.nan


def spearman(gold: Array, system: Array) -> float:
    return pearson(ranks(gold), ranks(system))


def harmonic(gold: Array, system: Array) -> float:
    return harmonic_mean(pearson(gold, system), spearman(gold, system))


def harmonic_mean(r: float, rho: float) -> float:
    """The bare formula has no bound when the signs differ, so the official 2017 scorer gives 0."""
    return 2 * r * rho / (r + rho) if r > 0 and rho > 0 else 0.0


def accuracy(gold: Array, system: Array) -> float:
    return float(np.mean(gold == system))


def f1(gold: Array, system: Array) -> float:
    return float(2 * (gold @ system) / (gold.sum() + system.sum()))


def mean_absolute_error(gold: Array, system: Array) -> float:
    return float(np.mean(np.abs(_errors(gold, system))))


def mean_squared_error(gold: Array, system: Array) -> float:
    return float(np.mean(_errors(gold, system) ** 2))


def r_squared(gold: Array, system: Array) -> float:
    return 1 - mean_squared_error(gold, system) / float(np.var(gold))


def best_datasets(scores: Mapping[str, float], k: int) -> list[str]:
    """The k that count, or none if fewer were entered."""
    return sorted(scores, key=lambda code: -scores[code])[:k] if len(scores) >= k else []


def global_score(scores: Mapping[str, float], k: int) -> float:
    return sum(scores[code] for code in best_datasets(scores, k)) / k if len(scores) >= k else np.nan


def ranks(values: Array) -> Array:
    """From 1, with ties sharing their average."""
    _, level, ties = np.unique(values, return_inverse=True, return_counts=True)
    return (ties.cumsum() - (ties - 1) / 2)[level]


def _deviations(values: Array) -> Array:
    scaled = np.ldexp(values, -np.frexp(np.abs(values).max())[1])  # Exact, and keeps squares finite.
    shifted = scaled - scaled[0]  # Leaves a constant at exactly 0.
    return shifted - shifted.mean()


def _errors(gold: Array, system: Array) -> Array:
    return (system - gold).clip(-1e100, 1e100)  # Keeps squares finite. Such errors are too large to report.


def _rank_difference_formula(gold: Array, system: Array) -> float:
    n = len(gold)
    return 1 - 6 * float(np.sum((ranks(gold) - ranks(system)) ** 2)) / (n * (n * n - 1))


class Metric(NamedTuple):
    description: str
    function: Callable[[Array, Array], float]
    statistics: Mapping[str, Callable[[Array, Array], float]]  # Also in scores.txt.
    kind: Kind = NUMBER
    beside: Mapping[str, Callable[[Array, Array], float]] = {}  # Only on the page.

    def score(self, gold: Array, system: Array) -> float:
        """What ranks a run: 0 where the function is undefined, as for constant output."""
        return float(np.nan_to_num(self.function(gold, system)))

    def for_items(self) -> Metric:
        """Items in context have a fixed scale, so errors mean something, and none is an unknown word."""
        if self.kind.classifies:
            return self
        errors = {"mae": mean_absolute_error, "mse": mean_squared_error, "r2": r_squared}
        statistics = {"pearson": pearson, "spearman": spearman, **errors}
        return self._replace(statistics=statistics, kind=self.kind.gold)


TITLES = {"pearson": "Pearson", "spearman": "Spearman", "accuracy": "Accuracy", "f1": "F1"}
TITLES.update(mae="MAE", mse="MSE", r2="R²")
_LABEL_STATISTICS = {"accuracy": accuracy, "f1": f1}
_BASELINES: Mapping[str, Callable[[Array, Array], float]] = {
    "Chance accuracy": lambda gold, system: 0.5,
    "F1 if all are changed": lambda gold, system: f1(gold, np.ones_like(gold)),
}
METRICS = {
    "harmonic": Metric(
        "the harmonic mean of Pearson's r and Spearman's rho, or 0 unless both are positive",
        harmonic,
        {"pearson": pearson, "spearman": spearman},
    ),
    "pearson": Metric("Pearson's r", pearson, {"pearson": pearson}),
    "spearman": Metric("Spearman's rho, with average ranks for ties", spearman, {"spearman": spearman}),
    "spearman_with_formula": Metric(
        "Spearman's rho, with average ranks for ties; 1 - 6 sum(d^2) / (n (n^2 - 1)) equals it only without",
        spearman,
        {"spearman": spearman},
        beside={"Squared-difference formula": _rank_difference_formula},
    ),
    "accuracy": Metric("the share of correct labels", accuracy, _LABEL_STATISTICS, LABEL, _BASELINES),
    "peak": Metric(
        "accuracy, where a word counts as changed if its largest distance is the 2nd to 5th of six",
        accuracy,
        _LABEL_STATISTICS,
        CURVE,
        _BASELINES,
    ),
}
