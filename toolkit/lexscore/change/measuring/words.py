"""Each word's distance, noise, change, p and label."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Sequence

import numpy as np

from lexscore.change.controls import EXACT_CONTROLS, LEVEL, corrected, discoveries, mean, p_values
from lexscore.change.measuring.counts import occurrences
from lexscore.change.measuring.periods import Source
from lexscore.corpora.corpus import normalise
from lexscore.reports.shown import Shown
from lexscore_scorer.intervals.bootstrap import SEED
from lexscore_scorer.kinds import Array
from lexscore_scorer.problems import LexscoreError, plural, some
from lexscore_scorer.reports.tables import Table

COLUMNS = ("word", "step", "count", "distance", "noise", "change", "p", "changed")
VOCABULARY = 5000
LEAST_PER_BIN = 20
OTHER_WORDS = 150
PEERS = 50
STANDS_OUT = 0.75  # The share of its peers in frequency whose change a word's must exceed.
MORE_CONTROLS = 4800
_SHOWN = 20


@dataclass(frozen=True, repr=False)
class Change(Shown):
    """The arrays are words by steps, and NaN where a figure is not known."""

    words: Sequence[str]
    steps: Sequence[str]
    count: Array  # In the one of the two bins that has fewer.
    distance: Array
    noise: Array
    p: Array
    changed: Array
    notes: Sequence[str]

    @property
    def change(self) -> Array:
        return corrected(self.distance, self.noise)

    @property
    def graded(self) -> Array:
        """Corrected for noise where there are controls."""
        return mean(self.change if np.isfinite(self.noise).any() else self.distance, axis=1)

    def rows(self) -> list[dict[str, Any]]:
        figures = np.stack(
            [self.count, self.distance, self.noise, self.change, self.p, self.changed], -1
        ).tolist()
        kinds = (int, float, float, float, float, int)
        return [
            dict(
                zip(
                    COLUMNS,
                    [word, step, *(None if np.isnan(v) else kind(v) for kind, v in zip(kinds, values))],
                )
            )
            for word, by_step in zip(self.words, figures)
            for step, values in zip(self.steps, by_step)
        ]

    def table(self) -> Table:
        return Table("", COLUMNS, [list(row.values()) for row in self.rows()])

    def blocks(self) -> list[Table | str]:
        table = self.table()
        more = f"And {plural(len(table.rows) - _SHOWN, 'more row')}." if len(table.rows) > _SHOWN else ""
        return [table._replace(rows=table.rows[:_SHOWN]), more]

    def gist(self) -> list[str]:
        changed = (
            f"{int((self.changed == 1).any(axis=1).sum())} changed"
            if np.isfinite(self.changed).any()
            else "no labels"
        )
        return [plural(len(self.words), "word"), plural(len(self.steps), "step"), changed]


def measure_words(
    source: Source, words: Sequence[str] | None, model: str, controls: int | None, labels: bool = True
) -> Change:
    """Without `words`, the corpus's own frequent ones, the most changed first."""
    count, own = source.control_count(model, controls), words is None
    words = _vocabulary(source) if words is None else list(dict.fromkeys(words))
    if not words:
        raise LexscoreError(
            "There is no word to measure. Without a list, "
            f"one needs {LEAST_PER_BIN} occurrences in every bin."
        )
    others = _other_words(source, words) if labels and count > 1 and not own else []
    distances = source.measure(model, count, [*words, *others]).distances
    missing = [word for word, curve in zip(words, distances[0]) if np.isnan(curve).all()]
    if 2 * len(missing) > len(words):
        raise LexscoreError(
            f"{len(missing):,} of the {len(words):,} words are never in two consecutive bins: "
            f"{some(missing)}. "
            "Is this their corpus, and does it spell them so, with any tag?"
        )

    noise, p = mean(distances[1:]), p_values(distances)
    counts = _counts(source, [*words, *others])
    if own and count >= EXACT_CONTROLS and controls is None:
        p = _sharpened(source, model, words, p, count)
    passed = discoveries(p.ravel()).reshape(p.shape) if own else np.nan_to_num(p, nan=1) <= LEVEL
    peers = slice(None) if own else slice(len(words), None)
    stands_out = (
        _stands_out(corrected(distances[0], noise), counts, peers) if labels and count > 1 else np.nan
    )
    changed = np.where(np.isfinite(p), passed * stands_out, np.nan)

    notes = [
        f"From {source.describe(model)}. "
        f"{source.control_note(count) if controls != 0 else 'Plain distances.'}"
    ]
    notes += [f"Never in two consecutive bins: {some(missing, 10)}."] if missing else []
    steps = [f"{first.label} to {second.label}" for first, second in zip(source.bins, source.bins[1:])]
    scores = corrected(distances[0], noise) if count else distances[0]
    order = np.argsort(-mean(scores, axis=1), kind="stable") if own else np.arange(len(words))
    return Change(
        [words[n] for n in order],
        steps,
        counts[order],
        distances[0][order],
        noise[order],
        p[order],
        changed[order],
        notes,
    )


def _vocabulary(source: Source) -> list[str]:
    """A word that is rare in one bin is far from itself there for that reason alone."""
    words = source.frequent(VOCABULARY)
    rare = (np.nan_to_num(_counts(source, words), nan=np.inf) < LEAST_PER_BIN).any(axis=1)
    return [word for word, is_rare in zip(words, rare) if not is_rare]


def _counts(source: Source, words: Sequence[str]) -> Array:
    corpus = source.corpus
    if not corpus:
        return np.full((len(words), len(source.bins) - 1), np.nan)
    counts = occurrences(corpus, corpus.ids(list(map(normalise, words))), corpus.deal)
    return np.minimum(counts[:, :-1], counts[:, 1:]).astype(float)


def _other_words(source: Source, words: Sequence[str]) -> list[str]:
    """Words about as frequent as these, to tell how much any word drifts here."""
    listed = set(map(normalise, words))
    if not source.corpus:
        return [word for word in source.frequent(VOCABULARY) if word not in listed][
            :: VOCABULARY // OTHER_WORDS
        ]
    corpus, ids = source.corpus, source.corpus.ids(list(listed))
    pool = corpus.ranked[~np.isin(corpus.ranked, ids)]
    if not ids.any() or not len(pool):
        return []
    wanted = np.quantile(corpus.counts[ids[ids > 0]], np.linspace(1, 0, OTHER_WORDS))
    places = np.searchsorted(-corpus.counts[pool], -wanted) - np.arange(OTHER_WORDS)
    places = np.maximum.accumulate(places) + np.arange(OTHER_WORDS)  # No word twice.
    return [corpus.words[number] for number in pool[np.unique(places.clip(0, len(pool) - 1))]]


def _stands_out(change: Array, counts: Array, peers: slice) -> Array:
    """Over centuries nearly every word changes by more than noise, since topics and style drift too."""
    result = np.ones(change.shape)
    for step, (changes, sizes) in enumerate(zip(change.T, np.log1p(np.nan_to_num(counts.T)))):
        known = np.isfinite(changes[peers])
        order = np.argsort(sizes[peers][known], kind="stable")
        others, ordered = changes[peers][known][order], sizes[peers][known][order]
        width = min(PEERS, len(others)) if sizes.any() else len(others)
        if width:
            firsts = (np.searchsorted(ordered, sizes) - width // 2).clip(0, len(others) - width)
            starts, start_of = np.unique(firsts, return_inverse=True)
            bars = np.quantile(others[starts[:, None] + np.arange(width)], STANDS_OUT, axis=1)
            result[:, step] = np.nan_to_num(changes, nan=-1) > bars[start_of]
    return result


def _sharpened(source: Source, model: str, words: Sequence[str], p: Array, count: int) -> Array:
    """Among thousands of words, a few real changes need a smaller p than the first controls can give."""
    least = np.nan_to_num(p, nan=1) <= 1.5 / (count + 1)
    rows = np.flatnonzero(least.any(axis=1))
    if not len(rows) or discoveries(p.ravel()).any():
        return p
    more = source.measure(
        model, MORE_CONTROLS, [words[row] for row in rows.tolist()], seed=SEED + 1
    ).distances
    sharper = p.copy()
    sharper[rows] = np.where(least[rows], p_values(more), p[rows])
    return sharper
