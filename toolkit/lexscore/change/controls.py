"""Controls: a corpus's units, dealt to its bins at random, so that nothing changes over time.

Round 0 is the genuine corpus, and each later round is one random order of the units. For each word, that
order is cut where the word's real count in each bin is reached. A word that only became rarer is then as
noisy in the controls as in the real bins. A figure has the genuine value in row 0, and the controls' below.
"""

from __future__ import annotations

from pathlib import Path
from typing import Callable, NamedTuple

import numpy as np

from lexscore.corpora.bins import MOST_NAMED_BINS
from lexscore.corpora.corpus import Corpus
from lexscore.stats import cut_in_order, edges_in_order, mean
from lexscore_scorer.items import Array
from lexscore_scorer.kernel import ratio
from lexscore_scorer.problems import LexscoreError, some

LEVEL = 0.05
EXACT_CONTROLS = 19  # The fewest whose ranks can give p = 0.05.
GENUINE = range(1)
_ROUNDING = 1e-6


def orders_of(corpus: Corpus, rounds: range, seed: int = 0) -> Array:
    """Rounds by places: the units."""
    random, units = np.random.RandomState(seed % 2**32), len(corpus.unit_bins)
    orders = [np.arange(units), *(random.permutation(units) for _ in range(1, rounds.stop))]
    return np.array(orders[rounds.start :])


def dealer(corpus: Corpus, orders: Array) -> Callable[[Array], Array]:
    """For counts by word and unit, gives each one's bin in each round, so that bins keep those counts."""
    places = np.ascontiguousarray(orders.argsort().T, np.int16)

    def deal(by_unit: Array) -> Array:
        in_order = by_unit.astype(np.float32).take(orders, axis=1)
        edges = edges_in_order(in_order, corpus.by_bin(by_unit)[:, None])
        is_after = places >= edges.transpose(2, 0, 1)[:, :, None].astype(np.int16)
        return is_after.sum(axis=0, dtype=np.int16).reshape(by_unit.size, -1)

    return deal


def dealt(corpus: Corpus, order: Array) -> Array:
    """Each sentence's bin, if these units are dealt to bins of the real proportions."""
    bins = np.full(len(corpus.unit_bins) + 1, -1)
    bins[order] = cut_in_order(corpus.unit_sizes[order], corpus.bin_sizes)
    return bins[corpus.unit_of]


def control_bins(corpus: Corpus, period: str | None, seed: int) -> Array:
    """Each sentence's bin in a control corpus, which is of all units or of those of one period."""
    labels = [label for label, _ in corpus.bins]
    if period not in (None, *labels):
        raise LexscoreError(f"--subsample takes one of the time bins: {some(labels, 30)}.")
    order = orders_of(corpus, range(1, 2), seed)[0]
    if period:
        order = order[corpus.unit_bins[order] == labels.index(period)]
    if len(order) < len(labels):
        raise LexscoreError(f"There is too little text to deal into {len(labels)} bins.")
    return dealt(corpus, order)


def write_bins(corpus: Corpus, bin_of: Array, folder: Path) -> Array:
    """A file for each bin, with a sentence on each line. They read back as the same bins, in order.

    Returns the number of words in each.
    """
    folder.mkdir(exist_ok=True)
    labels = [label for label, _ in corpus.bins]
    if labels != sorted(set(labels)) or len(labels) > MOST_NAMED_BINS or "/" in "".join(labels):
        labels = [f"bin{number + 1}" for number in range(len(labels))]
    for number, label in enumerate(labels):
        with (folder / f"{label}.txt").open("w", encoding="utf-8", errors="replace", newline="\n") as file:
            sentences = corpus.text.written(np.flatnonzero(bin_of == number))
            file.writelines(f"{sentence}\n" for sentence in sentences)
    return np.bincount(bin_of + 1, np.diff(corpus.text.tokens.bounds) - 1)[1:]


class Tested(NamedTuple):
    """A figure beside its controls. What they cannot give is NaN."""

    value: float
    control: float  # Their mean,
    low: float  # and the middle 95% of them.
    high: float
    p: float


def tested(values: Array, statistic: Array) -> Tested:
    """The verdict comes from `statistic`, which need not be the figure that is shown."""
    controls = values[1:][np.isfinite(values[1:])]
    low, high = np.quantile(controls, [0.025, 0.975]) if len(controls) else (np.nan, np.nan)
    return Tested(*map(float, (values[0], mean(controls), low, high, p_values(statistic))))


def corrected(distances: Array, noise: Array) -> Array:
    """The share of the room above the noise that a distance takes. 0 if the noise leaves no room."""
    return (distances - noise) / np.where(np.nan_to_num(noise) < 1 - _ROUNDING, 1 - noise, np.inf) + 0.0


def tally(genuine: Array, controls: Array) -> Array:
    """How many controls are as high as the genuine value, and how many have a value at all."""
    lead = controls - genuine
    return np.sum([np.nan_to_num(lead, nan=-1) >= -_ROUNDING, np.isfinite(lead)], axis=1)


def p_of_tally(as_high: Array, count: Array) -> Array:
    """The genuine value counts as one more of them."""
    return np.where(count > 0, (1 + as_high) / (1 + count), np.nan)


def p_values(values: Array, are_distances: bool = False) -> Array:
    """How often a control is as high as the genuine value. With few controls, by Student's t.

    A word's distances are skewed, since one document can hold many of its uses, so t needs their logarithms.
    """
    as_high, count = tally(values[0], values[1:])
    if len(values) > EXACT_CONTROLS:
        return p_of_tally(as_high, count)
    if len(values) < 3:
        return count * np.nan
    from scipy.special import stdtr

    if are_distances:
        values = np.log(np.maximum(values, _ROUNDING))
    centre = mean(values[1:])
    spread = np.sqrt(ratio(mean((values[1:] - centre) ** 2) * (count + 1), count - 1))
    return stdtr(np.maximum(count - 1, 1), ratio(centre - values[0], spread.round(6)))


def discoveries(p: Array) -> Array:
    """Benjamini and Hochberg: of those chosen, 5% are expected to be false."""
    ordered = np.sort(p[np.isfinite(p)])
    passing = ordered[ordered * len(ordered) <= LEVEL * np.arange(1, len(ordered) + 1)]
    return np.nan_to_num(p, nan=1) <= passing.max(initial=-1)
