"""The metrics. Every number in scores.txt comes from an entry of METRICS; NaN means undefined."""

from __future__ import annotations

from typing import Any, Callable, Iterator, Mapping, NamedTuple, Sequence

import numpy as np

from . import kernel
from .items import CURVE, LABEL, NUMBER, ON_SCALE, Array, Gold, Kind
from .kernel import Sums, ratio

LARGEST_SCORE = 1e9  # Codabench stores ten digits before the point.


class Metric(NamedTuple):
    """Intervals, tests, ceilings, leaderboards and pages all follow from this. Four fields are enough."""

    name: str
    title: str
    description: str
    function: Callable[..., float]  # Of the gold and a system's values.
    kind: Kind = NUMBER
    lower_is_better: bool = False
    span: tuple[float, float] = (-np.inf, np.inf)  # Of its values.
    if_undefined: float = np.nan  # Without one, such a run is rejected.
    fast: Callable[[Array, Sequence[Array], Array], kernel.Scorer] | None = None
    reported: Sequence[str] = ()  # The entries that scores.txt has beside the score. By default, itself.
    beside: Mapping[str, Callable[[Array, Array], float]] = {}  # Only on the page.
    also: Sequence[Metric] = ()  # What a task asks to have reported too.
    uses_ratings: bool = False  # Whether the function takes the single ratings as well.
    digest: str = ""  # Of its code, if it is an organiser's own.

    def value(self, gold: Gold, system: Array) -> float:
        ratings = [gold.ratings] if self.uses_ratings else []
        value = self.function(gold.values, system, *ratings)
        return value if abs(value) < LARGEST_SCORE else np.nan

    def score(self, gold: Gold, system: Array) -> float:
        """What ranks a run."""
        value = self.value(gold, system)
        return self.if_undefined if np.isnan(value) else value

    @property
    def statistics(self) -> dict[str, Metric]:
        """By their names in scores.txt."""
        usual = {name: METRICS[name] for name in self.reported}
        if self.kind.labels != LABEL.labels:
            usual.pop("f1", None)
        itself = {self.name: self} if not usual or self.name in usual or self.digest else {}
        return {**usual, **itself, **{metric.name: metric for metric in self.also}}

    @property
    def needs_ratings(self) -> bool:
        return any(metric.uses_ratings for metric in (self, *self.also))

    @property
    def sign(self) -> int:
        """Times this, a better score is higher."""
        return -1 if self.lower_is_better else 1

    @property
    def no_score(self) -> float:
        """Worse than every score, so that a run without one sorts last on both platforms."""
        return -2.0 if self.span[0] >= -1 and not self.lower_is_better else -self.sign * LARGEST_SCORE

    @property
    def definition(self) -> str:
        return f"{self.description}, where lower is better" if self.lower_is_better else self.description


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


def _confusion(gold: Array, systems: Array) -> Iterator[Array]:
    """The cells of the confusion matrix, row by row."""
    labels = np.union1d(gold, systems)
    return ((gold == row) & (systems == column) for row in labels for column in labels)


def _square(cells: Sequence[Array]) -> Array:
    labels = round(len(cells) ** 0.5)
    return np.array(cells, float).reshape(labels, labels, *np.shape(cells[0]))


def _macro_f1(*cells: Array) -> Array:
    """Over the labels that the gold or the system uses, as in scikit-learn."""
    matrix = _square(cells)
    used = matrix.sum(axis=0) + matrix.sum(axis=1)
    return ratio(
        (2 * np.einsum("ii...->i...", matrix) / np.maximum(used, 1)).sum(axis=0), (used > 0).sum(axis=0)
    )


def _ordinal_alpha(*cells: Array) -> Array:
    """The distance of two labels is the squared difference of their mid-ranks among all values."""
    matrix = _square(cells)
    used = matrix.sum(axis=0) + matrix.sum(axis=1)
    count = used.sum(axis=0)
    centred = used.cumsum(axis=0) - (used + count) / 2
    observed = (matrix * (centred[:, None] - centred) ** 2).sum(axis=(0, 1))
    return 1 - ratio((count - 1) * observed, count * (used * centred**2).sum(axis=0))


def _r2_terms(gold: Array, systems: Array) -> list[Array]:
    centred = gold - gold.mean()
    return [_errors(gold, systems) ** 2, np.ones_like(gold), centred, centred**2]


_ACCURACY = Sums(lambda gold, systems: [gold == systems, np.ones_like(gold)], ratio)
_F1 = Sums(lambda gold, systems: [2 * gold * systems, gold + systems], ratio)
_MAE = Sums(lambda gold, systems: [np.abs(_errors(gold, systems)), np.ones_like(gold)], ratio)
_MSE = Sums(lambda gold, systems: [_errors(gold, systems) ** 2, np.ones_like(gold)], ratio)
_RMSE = Sums(_MSE.terms, lambda squares, count: np.sqrt(ratio(squares, count)))
_R2 = Sums(_r2_terms, lambda errors, n, x, xx: 1 - ratio(n * errors, kernel.spread(n, x, xx)))
_MAJORITY = {"Majority's accuracy": lambda gold, _: np.unique(gold, return_counts=True)[1].max() / len(gold)}


def _correlation(name: str, title: str, about: str, function: Callable[..., float], **fields: Any) -> Metric:
    """Constant output has a score of 0."""
    return Metric(name, title, about, function, span=(-1, 1), if_undefined=0.0)._replace(**fields)


def _of_labels(name: str, title: str, about: str, sums: Sums, **fields: Any) -> Metric:
    return Metric(name, title, about, sums, LABEL, span=(0, 1), fast=sums.fast, beside=_MAJORITY)._replace(
        **fields
    )


def _of_errors(name: str, about: str, sums: Sums) -> Metric:
    return Metric(
        name, name.upper(), about, sums, ON_SCALE, lower_is_better=True, span=(0, np.inf), fast=sums.fast
    )


_RHO = "Spearman's rho, with average ranks for ties"
_ENTRIES = [
    _correlation(
        "harmonic",
        "Harmonic mean",
        "the harmonic mean of Pearson's r and Spearman's rho, or 0 unless both are positive",
        harmonic,
        fast=kernel.harmonic,
        span=(0, 1),
        reported=("pearson", "spearman"),
    ),
    _correlation("pearson", "Pearson", "Pearson's r", pearson, fast=kernel.pearson),
    _correlation("spearman", "Spearman", _RHO, spearman, fast=kernel.spearman),
    _correlation(
        "spearman_with_formula",
        "Spearman",
        f"{_RHO}; 1 - 6 sum(d^2) / (n (n^2 - 1)) equals it only without",
        spearman,
        fast=kernel.spearman,
        reported=("spearman",),
        beside={"Squared-difference formula": _rank_difference_formula},
    ),
    _of_labels("accuracy", "Accuracy", "the share of correct labels", _ACCURACY, reported=("accuracy", "f1")),
    _of_labels(
        "peak",
        "Accuracy",
        "accuracy, where a word counts as changed if its largest distance is the 2nd to 5th of six",
        _ACCURACY,
        kind=CURVE,
        reported=("accuracy", "f1"),
        beside={**_MAJORITY, "F1 if all are changed": lambda gold, _: _F1(gold, np.ones_like(gold))},
    ),
    _of_labels("f1", "F1", "the F1 of the label 1", _F1),
    _of_labels("macro_f1", "Macro-F1", "the mean of each label's F1", Sums(_confusion, _macro_f1)),
    _of_labels(
        "alpha",
        "Alpha",
        "Krippendorff's ordinal alpha between the gold and the answers",
        Sums(_confusion, _ordinal_alpha),
        span=(-1, 1),
    ),
    _of_errors("mae", "the mean absolute error", _MAE),
    _of_errors("mse", "the mean squared error", _MSE),
    _of_errors("rmse", "the root of the mean squared error", _RMSE),
    Metric("r2", "R²", "the coefficient of determination", _R2, ON_SCALE, span=(-np.inf, 1), fast=_R2.fast),
]
METRICS = {metric.name: metric for metric in _ENTRIES}
