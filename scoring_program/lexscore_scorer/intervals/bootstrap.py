"""The bootstrap: resamples of clusters that all datasets and runs share, and intervals from them."""

from __future__ import annotations

import zlib
from functools import partial
from typing import Callable, Iterator, NamedTuple, Optional, Sequence

import numpy as np

from ..kinds import Array
from ..metrics import Metric
from .kernel import RESAMPLED, Scorer
from .parallel import in_parallel, reuse_memory

SEED = 2017
RESAMPLES = 1000
Advance = Optional[Callable[[int], object]]  # A progress bar, told of every finished score.


class Clusters(NamedTuple):
    """The cluster of each line. Datasets in one pool are resampled by the same draws."""

    pool: str
    size: int
    of_line: Array


class Sample(NamedTuple):
    """One dataset's gold, and what each system is compared with it by."""

    metric: Metric
    clusters: Clusters
    gold: Array
    systems: Sequence[Array]


class Estimate(NamedTuple):
    """A value and its 95% interval."""

    value: float
    low: float  # NaN if there is no interval.
    high: float

    @property
    def interval(self) -> Estimate | None:
        return None if np.isnan(self.low) else self


def resample_scores(samples: Sequence[Sample], resamples: int, advance: Advance = None) -> list[Array]:
    """Each sample's scores, systems by resamples."""
    scores = [np.empty((len(sample.systems), resamples)) for sample in samples]
    reuse_memory()
    for pool, size in sorted({sample.clusters[:2] for sample in samples}):
        members = [
            (RESAMPLED[metric.function](gold, systems, clusters.of_line), out)
            for (metric, clusters, gold, systems), out in zip(samples, scores)
            if clusters[:2] == (pool, size)
        ]
        for count in in_parallel(partial(_score_batch, members), draws(pool, size, resamples)):
            if advance:
                advance(count)
    return scores


def _score_batch(members: Sequence[tuple[Scorer, Array]], drawn: tuple[slice, Array]) -> int:
    batch, counts = drawn[0], counted(drawn[1])
    for scorer, out in members:
        out[:, batch] = scorer(counts)
    return sum(out[:, batch].size for _, out in members)


def draws(pool: str, size: int, resamples: int) -> Iterator[tuple[slice, Array]]:
    """Batches of resamples by drawn rows, small enough to stay in the processor's cache."""
    # RandomState's stream is frozen across numpy releases, so every platform image agrees.
    random = np.random.RandomState([SEED, zlib.crc32(pool.encode())])
    step = 4 * min(max(28_000 // size, 1), 125)  # The kernel adds four resamples in one machine word.
    for start in range(0, resamples, step):
        width = min(step, resamples - start)
        yield slice(start, start + width), random.randint(0, size, (width, size))


def counted(drawn: Array) -> Array:
    """Rows by resamples: how often each was drawn."""
    size = drawn.shape[1]
    cells = drawn + np.arange(0, drawn.size, size)[:, None]
    counts = np.bincount(cells.ravel(), minlength=drawn.size).reshape(-1, size)
    return counts.T.astype(np.int32, order="C")


def estimate(value: float, resampled: Array) -> Estimate:
    low, high = bounds(np.sort(resampled)) if len(resampled) else (np.nan, np.nan)
    return Estimate(float(value), float(low), float(high))


def bounds(ascending: Array) -> Array:
    """The 2.5th and 97.5th percentile along the last axis, which np.quantile would search for anew."""
    share, index = np.modf(np.array([0.025, 0.975]) * (ascending.shape[-1] - 1))
    lower, upper = (ascending.take(index.astype(int) + step, -1) for step in (0, 1))
    return lower + share * (upper - lower)


def mean_curve(curves: Array) -> list[Estimate]:
    """The mean of each column, with an interval from resampling the rows."""
    batches = draws("curves", len(curves), RESAMPLES)
    resampled = np.hstack([curves.T @ counted(drawn) / len(curves) for _, drawn in batches])
    return [estimate(mean, own) for mean, own in zip(curves.mean(axis=0), resampled)]


def resample_best_mean(scores: Array, resampled: Array, k: int) -> Array:
    """The best-k mean of each resample (datasets by resamples), less the luck in choosing the best.

    Among close datasets the best k are partly the luckiest, so the score is too high, and each
    resample too high by about as much again. A resample's luck is what it gains by choosing anew.
    """
    chosen_anew = np.sort(resampled, axis=0)[-k:].mean(axis=0)
    luck = chosen_anew - resampled[np.argsort(scores)[-k:]].mean(axis=0)
    return np.maximum(chosen_anew - 2 * luck, resampled.min(initial=1))  # Never out of the metric's range.
