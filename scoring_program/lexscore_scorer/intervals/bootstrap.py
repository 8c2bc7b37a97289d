"""The bootstrap: resamples of source rows that all datasets and runs share, and intervals from them."""

from __future__ import annotations

import zlib
from typing import Callable, Iterator, NamedTuple, Optional, Sequence

import numpy as np

from ..kinds import Array
from ..metrics import Metric
from .kernel import RESAMPLED, series

SEED = 2017
RESAMPLES = 1000
Advance = Optional[Callable[[int], object]]  # A progress bar, told of every finished score.


class Rows(NamedTuple):
    """The source row of each line. Datasets in one pool are resampled by the same draws."""

    pool: str
    size: int
    of_line: Array


class Sample(NamedTuple):
    """One dataset's gold, and what each system is compared with it by."""

    metric: Metric
    rows: Rows
    gold: Array
    systems: Sequence[Array]


class Estimate(NamedTuple):
    """A value and its 95% interval."""

    value: float
    low: float
    high: float


def resample_scores(samples: Sequence[Sample], resamples: int, advance: Advance = None) -> list[Array]:
    """Each sample's scores, systems by resamples."""
    scores = [np.empty((len(sample.systems), resamples)) for sample in samples]
    for pool, size in sorted({sample.rows[:2] for sample in samples}):
        members = [
            (sample, series(sample.gold), list(map(series, sample.systems)), out)
            for sample, out in zip(samples, scores)
            if sample.rows[:2] == (pool, size)
        ]
        for batch, counts in draw_counts(pool, size, resamples):
            for sample, gold, systems, out in members:
                line_counts = counts.take(sample.rows.of_line, 0)
                out[:, batch] = RESAMPLED[sample.metric.function](gold, systems, line_counts)
                if advance:
                    advance(out[:, batch].size)
    return scores


def draw_counts(pool: str, size: int, resamples: int) -> Iterator[tuple[slice, Array]]:
    """Batches of counts, rows by resamples, small enough to stay in the processor's cache."""
    # RandomState's stream is frozen across numpy releases, so every platform image agrees.
    random = np.random.RandomState([SEED, zlib.crc32(pool.encode())])
    step = 8 * min(max(3000 // size, 1), 16)
    for start in range(0, resamples, step):
        width = min(step, resamples - start)
        cells = random.randint(0, size, (width, size)) * width + np.arange(width)[:, None]
        counts = np.bincount(cells.ravel(), minlength=size * width).astype(np.int32)
        yield slice(start, start + width), counts.reshape(size, width)


def estimate(value: float, resampled: Array) -> Estimate:
    low, high = np.quantile(np.sort(resampled), [0.025, 0.975])
    return Estimate(float(value), float(low), float(high))


def mean_curve(curves: Array) -> list[Estimate]:
    """The mean of each column, with an interval from resampling the rows."""
    batches = draw_counts("curves", len(curves), RESAMPLES)
    resampled = np.hstack([curves.T @ counts / len(curves) for _, counts in batches])
    return [estimate(mean, draws) for mean, draws in zip(curves.mean(axis=0), resampled)]


def resample_best_mean(scores: Array, resampled: Array, k: int) -> Array:
    """The best-k mean of each resample (datasets by resamples), less the luck in choosing the best.

    Among close datasets the best k are partly the luckiest, so the score is too high, and each
    resample too high by about as much again. A resample's luck is what it gains by choosing anew.
    """
    chosen_anew = np.sort(resampled, axis=0)[-k:].mean(axis=0)
    luck = chosen_anew - resampled[np.argsort(scores)[-k:]].mean(axis=0)
    return np.maximum(chosen_anew - 2 * luck, resampled.min())  # Never out of the metric's range.
