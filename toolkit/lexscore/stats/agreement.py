"""How well raters agree. Ratings are items by raters, NaN where one is missing."""

from __future__ import annotations

from contextlib import suppress
from functools import partial
from typing import Callable

import numpy as np

from lexscore.stats import mean, row_means
from lexscore_scorer.bootstrap import SEED, Estimate, student_t
from lexscore_scorer.items import Array, Gold
from lexscore_scorer.kernel import ratio
from lexscore_scorer.metrics import Metric, ranks
from lexscore_scorer.problems import BadReference

MIN_SHARED = 3  # Any two items correlate perfectly.
HALVINGS = 100
REST_PEARSON, REST_SPEARMAN = "Each against the rest, Pearson", "Each against the rest, Spearman"
ALPHA = "Krippendorff's alpha, interval"
_SPARSE = 0.05  # The share of filled cells below which sparse products are the faster.
_GROUPS = 20  # For the jackknife: leaving out single items would take time in the square of their number.


def agreement(ratings: Array) -> dict[str, Estimate]:
    """Every measure that is defined, on the items that two or more raters rated."""
    ratings = ratings[np.isfinite(ratings).sum(axis=1) > 1]
    if len(ratings) < MIN_SHARED:
        return {}
    rest, ranked = _rest(ratings), _column_ranks(ratings)
    pooled = _column_ranks(ratings.reshape(-1, 1)).reshape(ratings.shape)
    complete = bool(np.isfinite(ratings).all())
    # With gaps, raters cannot be told from error.
    model, by_item = 2 if complete else 1, _item_sums(ratings)
    for_icc = [*by_item, ratings] if complete else by_item
    measures = {
        "Pairwise, Pearson": _estimate(_pairwise, ratings) if complete else _with_gaps(ratings),
        "Pairwise, Spearman": (
            _estimate(_pairwise, ranked) if complete else _with_gaps(ranked, _pairwise_spearman(ratings))
        ),
        REST_PEARSON: _mean_correlation(ratings, rest),
        REST_SPEARMAN: _mean_correlation(ranked, _column_ranks(rest)),
        ALPHA: _estimate(_alpha, *by_item),
        # The ordinal distance of two values is the difference of their mid-ranks among all ratings.
        "Krippendorff's alpha, ordinal": _estimate(_alpha, *_item_sums(pooled)),
        f"ICC({model},1), one rater": _estimate(partial(_icc, of_mean=False), *for_icc),
        f"ICC({model},k), their mean": _estimate(partial(_icc, of_mean=True), *for_icc),
        "Split-half reliability": _estimate(_spearman_brown, *_halves(ratings)),
    }
    return {name: estimate for name, estimate in measures.items() if np.isfinite(estimate.value)}


def against_the_rest(ratings: Array) -> Array:
    """Each rater's Pearson correlation with the mean of the others."""
    return _pearson(*_column_sums(ratings, _rest(ratings)))


def human_ceiling(metric: Metric, gold: Gold) -> dict[str, float]:
    """The mean rater against the others' mean, under the keys of a run's scores. Empty if not known."""
    if gold.ratings is None:
        return {}
    rest, found = _rest(gold.ratings), []
    metrics = {**metric.statistics, "score": metric}
    for rater, (given, others) in enumerate(zip(gold.ratings.T, rest.T)):
        shared = np.flatnonzero(np.isfinite(others))
        if not metric.kind.gold.accepts(np.append(others[shared], given[shared])).all():
            return {}  # A mean of labels is no label.
        theirs = np.delete(gold.ratings[shared], rater, axis=1) if metric.needs_ratings else None
        peers = Gold(others[shared], shared, ratings=theirs)
        if peers.can_be_scored and (np.ptp(given[shared]) or metric.if_undefined != 0):
            with suppress(BadReference):  # An own metric may fail on a rater's few items.
                found.append([other.value(peers, given[shared]) for other in metrics.values()])
    means = dict(zip(metrics, mean(np.array(found)).tolist())) if found else {}
    known = {name: value for name, value in means.items() if np.isfinite(value)}
    return known if "score" in known else {}


def _estimate(statistic: Callable[..., float], *tables: Array) -> Estimate:
    left = [statistic(*(table[~group] for table in tables)) for group in _groups(len(tables[0]))]
    return _jackknife(statistic(*tables), left)


def _groups(items: int) -> list[Array]:
    numbers = np.random.RandomState(SEED).permutation(items) % _GROUPS
    return [numbers == number for number in range(numbers.max() + 1)]


def _jackknife(value: float, left: list[float]) -> Estimate:
    """From the values that leave out one group of items at a time, on Fisher's scale."""
    if not np.isfinite([value, *left]).all():
        return Estimate(value, min(value, -1.0), 1.0)
    centre, *z = np.arctanh(np.clip([value, *left], -1 + 1e-9, 1 - 1e-9))
    margin = student_t(len(z) - 1) * np.sqrt((len(z) - 1) * np.var(z))
    return Estimate(
        value, min(value, float(np.tanh(centre - margin))), max(value, float(np.tanh(centre + margin)))
    )


def _pearson(count: Array, x: Array, y: Array, xx: Array, yy: Array, xy: Array) -> Array:
    """From sums. NaN with too few items, or where a side is constant."""
    spreads = [count * squares - total**2 for total, squares in ((x, xx), (y, yy))]
    defined = (count >= MIN_SHARED) & (spreads[0] > 1e-12 * count * xx) & (spreads[1] > 1e-12 * count * yy)
    return ratio(count * xy - x * y, np.sqrt(np.where(defined, spreads[0] * spreads[1], 0)))


def _column_sums(first: Array, second: Array) -> Array:
    """What `_pearson` takes, for each column."""
    both = np.isfinite(first + second)
    x, y = np.where(both, first, 0), np.where(both, second, 0)
    products = (np.einsum("ij,ij->j", a, b) for a, b in ((x, x), (y, y), (x, y)))
    return np.array([both.sum(axis=0), x.sum(axis=0), y.sum(axis=0), *products])


def _mean(values: Array) -> float:
    return float(row_means(values.reshape(1, -1))[0])


def _mean_correlation(first: Array, second: Array) -> Estimate:
    """Of the columns. Sums add up over items, so a group is left out by subtraction."""
    by_group = np.array([_column_sums(first[group], second[group]) for group in _groups(len(first))])
    whole = by_group.sum(axis=0)
    return _jackknife(_mean(_pearson(*whole)), [_mean(_pearson(*(whole - sums))) for sums in by_group])


def _pairwise(ratings: Array) -> float:
    """Without gaps, the sum over all pairs is that of the raters' standard scores, squared."""
    varied = ratings[:, np.ptp(ratings, axis=0) > 0]
    raters, total = varied.shape[1], ((varied - varied.mean(axis=0)) / varied.std(axis=0)).sum(axis=1)
    return float(ratio(np.mean(total**2) - raters, np.array(raters * (raters - 1))))


def _with_gaps(ratings: Array, value: float | None = None) -> Estimate:
    """The mean pairwise correlation."""

    def sums(part: Array) -> Array:
        count, total, squares, products = _shared_sums(part)
        return np.array([m[pairs] for m in (count, total, total.T, squares, squares.T, products)])

    pairs = np.nonzero(np.triu(_shared_sums(ratings)[0] >= MIN_SHARED, 1))
    whole = sums(ratings)
    left = [_mean(_pearson(*(whole - sums(ratings[group])))) for group in _groups(len(ratings))]
    return _jackknife(_mean(_pearson(*whole)) if value is None else value, left)


def _shared_sums(ratings: Array) -> list[Array]:
    """Raters by raters, over the items that both rated: their number, and the sums of x, x squared and xy."""
    cells = np.nonzero(np.isfinite(ratings))
    if len(cells[0]) > _SPARSE * ratings.size:
        x, rated = np.nan_to_num(ratings), np.isfinite(ratings) * 1.0
        return [rated.T @ rated, x.T @ rated, (x * x).T @ rated, x.T @ x]
    from scipy.sparse import csr_matrix

    ones, values, squares = (
        csr_matrix((ratings[cells] ** power, cells), ratings.shape) for power in range(3)
    )
    return [(a.T @ b).toarray() for a, b in ((ones, ones), (values, ones), (squares, ones), (values, values))]


def _pairwise_spearman(ratings: Array) -> float:
    """Each pair is ranked anew on the items that both rated."""
    levels = np.array([np.searchsorted(np.unique(r[np.isfinite(r)]), r) + 1 for r in ratings.T])
    levels[np.isnan(ratings.T)] = 0
    size, found = levels.max() + 1, []
    for first, rated in enumerate(levels[:-1]):
        others = levels[first + 1 :, rated > 0]
        others = others[np.count_nonzero(others, axis=1) >= MIN_SHARED]
        offsets = size * np.arange(len(others))[:, None]
        sides, squares = [], []
        for cells in (np.where(others, rated[rated > 0], 0) + offsets, others + offsets):
            ties = np.bincount(cells.ravel(), minlength=size * len(others)).reshape(-1, size) * (
                np.arange(size) > 0
            )
            count = ties.sum(axis=1)
            centred = (ties.cumsum(axis=1) - (ties + count[:, None]) / 2) * (ties > 0)
            sides.append(centred.take(cells))
            squares.append((ties * centred**2).sum(axis=1))
        found.append(
            _pearson(count, 0 * count, 0 * count, squares[0], squares[1], np.einsum("ij,ij->i", *sides))
        )
    return _mean(np.concatenate(found))


def _item_sums(ratings: Array) -> tuple[Array, Array, Array]:
    """For each item: its ratings' number, their mean, and their squared deviations from it."""
    rated = np.isfinite(ratings)
    count, values = rated.sum(axis=1), np.where(rated, ratings, 0)
    means = values.sum(axis=1) / count
    return count, means, np.einsum("ij,ij->i", values, values) - count * means**2


def _alpha(count: Array, means: Array, within: Array) -> float:
    total = within.sum() + count @ (means - np.average(means, weights=count)) ** 2
    return float(1 - ratio((count.sum() - 1) * (within * count / (count - 1)).sum(), count.sum() * total))


def _icc(count: Array, means: Array, within: Array, ratings: Array | None = None, *, of_mean: bool) -> float:
    """Shrout and Fleiss's: two-way with complete `ratings`, or else one-way with an effective k."""
    items, total = len(count), count.sum()
    k = (total - count @ count / total) / (items - 1)
    between = count @ (means - np.average(means, weights=count)) ** 2 / (items - 1)
    error, raters = within.sum() / (total - items), 0.0
    if ratings is not None:
        rater_squares = items * k * ratings.mean(axis=0).var()
        error = (within.sum() - rater_squares) / ((items - 1) * (k - 1))
        raters = (rater_squares / (k - 1) - error) / items
    true = (between - error) / k
    return float(ratio(true, true + (raters + error) / (k if of_mean else 1)))


def _halves(ratings: Array) -> list[Array]:
    """Items by random splits of the raters: the mean rating in each half."""
    random, raters = np.random.RandomState(SEED), ratings.shape[1]
    first = np.array([random.permutation(raters) < raters // 2 for _ in range(HALVINGS)], float).T
    rated, halves = np.isfinite(ratings), np.hstack([first, 1 - first])
    return np.hsplit(ratio(np.where(rated, ratings, 0) @ halves, rated @ halves), 2)


def _spearman_brown(first: Array, second: Array) -> float:
    r = np.array(_mean(_pearson(*_column_sums(first, second))))
    return float(ratio(2 * r, np.nan_to_num(1 + r)))


def _rest(ratings: Array) -> Array:
    count = np.isfinite(ratings).sum(axis=1, keepdims=True)
    return ratio(np.nansum(ratings, axis=1, keepdims=True) - ratings, count - 1).round(10)


def _column_ranks(table: Array) -> Array:
    columns = table.T.copy()
    for column, rated in zip(columns, np.isfinite(columns)):
        column[rated] = ranks(column[rated])
    return columns.T.copy()
