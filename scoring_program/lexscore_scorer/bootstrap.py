"""The cluster bootstrap: resamples that all datasets and runs share. Nothing here reaches scores.txt."""

from __future__ import annotations

import zlib
from functools import partial
from itertools import chain, count, repeat
from typing import Callable, Collection, Iterator, NamedTuple, Optional, Sequence

import numpy as np

from .items import Array, Gold, Item
from .kernel import Scorer
from .metrics import Metric
from .parallel import in_parallel, reuse_memory
from .problems import BadReference
from .reading.gold import Reference

SEED = 2017
RESAMPLES = 1000
FEW_GROUPS = 100  # With fewer, plain percentile intervals are too narrow.
Advance = Optional[Callable[[int], object]]  # Is told how many more scores are done.


class Clusters(NamedTuple):
    """The cluster of each line. Datasets in one pool are resampled by the same draws."""

    pool: str
    size: int
    of_line: Array

    @property
    def effective_count(self) -> float:
        """As many equal groups as would tell as much as these, by Kish's formula."""
        sizes = np.bincount(self.of_line)
        return float(sizes.sum() ** 2 / (sizes @ sizes))


class Sample(NamedTuple):
    """One dataset's gold, and what each system is compared with it by."""

    metric: Metric
    clusters: Clusters
    gold: Gold
    systems: Sequence[Array]
    scores: Sequence[float]


class Estimate(NamedTuple):
    """A value and its 95% interval."""

    value: float
    low: float  # NaN if there is no interval.
    high: float

    @property
    def interval(self) -> Estimate | None:
        return None if np.isnan(self.low) else self


def resample_scores(samples: Sequence[Sample], resamples: int, advance: Advance = None) -> list[Array]:
    """Each sample's scores, systems by resamples. They are all NaN where no interval can be given."""
    scores = [np.empty((len(sample.systems), resamples)) for sample in samples]
    advance = advance or int
    reuse_memory()
    for pool, size in sorted({sample.clusters[:2] for sample in samples}):
        fast = []
        for sample, out in zip(samples, scores):
            metric, clusters = sample.metric, sample.clusters
            if clusters[:2] == (pool, size) and metric.fast:
                fast.append((metric.fast(sample.gold.values, sample.systems, clusters.of_line), out))
            elif clusters[:2] == (pool, size):
                _score_one_by_one(sample, out, advance)
        if fast:
            for done in in_parallel(partial(_score_batch, fast), draws(pool, size, resamples)):
                advance(done)
    return list(map(_widened, samples, scores))


def _score_one_by_one(sample: Sample, out: Array, advance: Callable[[int], object]) -> None:
    """On one thread, since an organiser's function need not be safe on several."""
    pool, size, of_line = sample.clusters
    for batch, drawn in draws(pool, size, out.shape[1]):
        for resample, counts in enumerate(counted(drawn).T, batch.start):
            lines = np.repeat(np.arange(len(of_line)), counts[of_line])
            gold = sample.gold.take(lines)
            for number, system in enumerate(sample.systems):
                advance(1)
                try:
                    out[number, resample] = sample.metric.value(gold, system[lines]) if len(lines) else np.nan
                except BadReference:  # As many libraries raise where a resample has only one class.
                    out[number, resample] = np.nan


def _widened(sample: Sample, resampled: Array) -> Array:
    """In place. An undefined score counts as a bad one, and few groups stretch all about the real score."""
    metric, groups = sample.metric, sample.clusters.effective_count
    is_undefined = np.isnan(resampled)
    if groups == 1 or (is_undefined.all(axis=1).any() and np.isnan(metric.if_undefined)):
        return np.full_like(resampled, np.nan)
    for row, gaps in zip(resampled, is_undefined):
        row[gaps] = metric.if_undefined
        if np.isnan(metric.if_undefined):
            row[gaps] = metric.sign * (metric.sign * row[~gaps]).min()
    if groups >= FEW_GROUPS:
        return resampled
    freedom, scores = max(groups - 1, 1), np.array(sample.scores)[:, None]
    stretch = np.sqrt((freedom + 1) / freedom) * student_t(freedom) / 1.96
    return np.clip(scores + stretch * (resampled - scores), *metric.span)


def student_t(freedom: float) -> float:
    """The 97.5% point. In the angle of t to the root of `freedom`, the density is a power of the cosine."""
    angles = np.linspace(0, np.pi / 2, 4001)
    areas = np.cumsum(np.cos((angles[:-1] + angles[1:]) / 2) ** (freedom - 1))
    return float(np.sqrt(freedom) * np.tan(np.interp(0.95 * areas[-1], areas, angles[1:])))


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
    return list(map(estimate, curves.mean(axis=0), resampled))


def resample_best_mean(scores: Array, resampled: Array, k: int) -> Array:
    """The best-k mean of each resample (datasets by resamples), less the luck in choosing the best.

    Among close datasets the best k are partly the luckiest, so the score is too high, and each
    resample too high by about as much again. A resample's luck is what it gains by choosing anew.
    """
    chosen_anew = np.sort(resampled, axis=0)[-k:].mean(axis=0)
    luck = chosen_anew - resampled[np.argsort(scores)[-k:]].mean(axis=0)
    return np.maximum(
        chosen_anew - 2 * luck, resampled.min(initial=np.inf)
    )  # Never out of the metric's range.


def clusters_of(code: str, reference: Reference) -> Clusters:
    """The stated groups; in an aligned task, the rows; or else each item by itself."""
    task, split, datasets, lists, _ = reference.public
    places, groups, languages = (
        reference.gold[code].places,
        reference.gold[code].groups,
        datasets[code].languages,
    )
    if task.groups and groups is not None:
        return Clusters("", task.groups[split], groups - 1)
    if task.aligned and len(languages) == 1:
        return Clusters("", datasets[code].lines[split], places)
    if task.aligned and all(name in lists for name in (code, *languages)):
        rows = source_rows(*(lists[name].ids for name in (code, *languages)))
        if rows.min() >= 0:
            return Clusters("", len(lists[languages[0]]), rows[places])
    return Clusters(code, len(places), np.arange(len(places)))


def source_rows(crossed: Sequence[Item], first: Sequence[Item], second: Sequence[Item]) -> Array:
    """Row i of languages A and B gives (A.word1, B.word2) and (A.word2, B.word1). Other pairs get -1."""
    (a1, a2), (b1, b2) = zip(*first), zip(*second)
    place_of: dict[Item, int] = dict(zip(chain.from_iterable(zip(zip(a1, b2), zip(a2, b1))), count()))
    return np.fromiter(map(place_of.get, crossed, repeat(-1)), int) // 2


def caveats(reference: Reference, codes: Collection[str]) -> list[str]:
    task, notes = reference.public.task, []
    clusters = {code: clusters_of(code, reference) for code in codes}
    by_line = ", ".join(code for code in codes if task.aligned and clusters[code].pool)
    if by_line:
        notes.append(
            f"No pair files tell the rows of {by_line}, so lines were resampled: intervals are too narrow."
        )
    if task.groups is None and not task.aligned and len(codes) > 1:
        notes.append(
            "The task does not state its groups, so each item was resampled by itself. If the datasets are "
            "translations of each other, global and cross-lingual intervals are too narrow."
        )
    lone = ", ".join(code for code in codes if clusters[code].effective_count == 1)
    if lone:
        notes.append(f"All items of {lone} are in one group, so there is no interval and no test.")
    if any(1 < grouping.effective_count < FEW_GROUPS for grouping in clusters.values()):
        notes.append(
            f"With fewer than {FEW_GROUPS} independent items, intervals are widened to allow for that."
        )
    return notes
