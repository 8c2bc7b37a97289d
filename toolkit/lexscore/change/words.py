"""Measuring listed words, or a corpus's whole vocabulary."""

from __future__ import annotations

from typing import NamedTuple, Sequence

import numpy as np

from lexscore.change.catalogue import MANY_CONTROLS, MAX_CONTROLS
from lexscore.change.controls import LEVEL, corrected, discoveries, times_as_high, word_p_values
from lexscore.change.method import FIRST_CONTROLS, Method
from lexscore.change.peers import CONTEXTUAL_PEERS, PEERS, Peers, choose_peers, stands_out
from lexscore.change.periods import Periods
from lexscore.change.result import Change
from lexscore.stats import mean
from lexscore_scorer.items import Array
from lexscore_scorer.problems import LexscoreError, some

VOCABULARY = 5000
LEAST_PER_BIN = 20  # With fewer, a word's vector is mostly noise.
_CLEARLY_LARGE = 2  # Controls as far apart as the genuine bins, after which a word's p is not sharpened.


class _Tested(NamedTuple):
    words: Sequence[str]
    distances: Array
    p: Array
    of_peers: Array


def measure_words(method: Method, words: Sequence[str] | None, labels: bool = True) -> Change:
    """Without `words`, the corpus's own, the most changed first."""
    periods = method.periods
    if words is None and periods.corpus and periods.corpus.targets:
        words = periods.corpus.targets
    listed = vocabulary(method) if words is None else list(dict.fromkeys(words))
    if not listed:
        raise LexscoreError(f"There is no word to measure. {_why_none(method)}")
    peers = _peers(method, listed) if labels else Peers()
    tested = _test_listed(method, listed, peers) if words is not None else _test_all(method, listed, peers)
    missing = _missing(tested)

    p = np.where(method.can_judge(tested.words)[:, None], tested.p, np.nan)
    passed = np.nan_to_num(p, nan=1) <= LEVEL if words is not None else discoveries(p)
    changed = passed * stands_out(change_in(tested.distances), peers, change_in(tested.of_peers))
    order = np.arange(len(listed)) if words is not None else most_changed_first(tested.distances)
    counts, distances = periods.counts(listed)[order], tested.distances[:, order]
    return Change(
        words=[listed[row] for row in order],
        steps=periods.steps,
        count_before=counts[:, :-1],
        count_after=counts[:, 1:],
        distance=distances[0],
        in_controls=distances[1:],
        p=p[order],
        changed=np.where(np.isfinite(p), changed, np.nan)[order],
        notes=_notes(method, missing),
        is_contextual=method.options.is_contextual,
    )


def vocabulary(method: Method) -> list[str]:
    """The commonest words that every bin has enough of. A contextual model would take days for them."""
    periods = method.periods
    if periods.corpus and periods.corpus.targets:
        return periods.corpus.targets
    return [] if method.options.is_contextual else well_attested(periods, periods.commonest(VOCABULARY))


def well_attested(periods: Periods, words: Sequence[str]) -> list[str]:
    is_rare = (np.nan_to_num(periods.counts(words), nan=np.inf) < LEAST_PER_BIN).any(axis=1)
    return [word for word, rare in zip(words, is_rare) if not rare]


def change_in(distances: Array) -> Array:
    """Words by steps, from all rounds."""
    return corrected(distances[0], mean(distances[1:]))


def mean_change(distances: Array) -> Array:
    """Of each word, over the steps. Without controls, its mean distance."""
    return mean(change_in(distances) if len(distances) > 1 else distances[0], axis=1)


def most_changed_first(distances: Array) -> Array:
    return np.argsort(-mean_change(distances), kind="stable")


def _why_none(method: Method) -> str:
    if method.options.is_contextual:
        return "A contextual model needs a list: name it with --words."
    return f"Without a list, one needs {LEAST_PER_BIN} occurrences in every bin."


def _peers(method: Method, words: Sequence[str]) -> Peers:
    corpus = method.periods.corpus
    if not corpus or method.controls < 2:
        return Peers()
    return choose_peers(corpus, words, CONTEXTUAL_PEERS if method.options.is_contextual else PEERS)


def _test_listed(method: Method, words: Sequence[str], peers: Peers) -> _Tested:
    of_peers, (distances, _) = method.with_noise_of(peers.words, words)
    return _Tested(words, distances, word_p_values(distances), of_peers)


def _test_all(method: Method, words: Sequence[str], peers: Peers) -> _Tested:
    """Noise comes from the first controls alone, as in the report, so that both rank the words alike."""
    if method.options.controls is not None or method.controls < MANY_CONTROLS:
        tested = _test_listed(method, words, peers)
        return tested._replace(distances=tested.distances[: FIRST_CONTROLS + 1])
    first = method.measure([*words, *peers.words], (), range(FIRST_CONTROLS + 1)).distances
    distances, of_peers = np.split(first, [len(words)], axis=1)
    return _Tested(words, distances, _sequential_p(method, words, distances), of_peers)


def _sequential_p(method: Method, words: Sequence[str], first: Array) -> Array:
    """Among thousands of words, a discovery needs a very small p, and so very many controls.

    A word gets twice as many again only while its p may still become small enough.
    """
    genuine, done = first[0], len(first)
    as_high, dealt = times_as_high(genuine, first[1:]), np.isfinite(first[1:]).sum(axis=0)
    most = max(MAX_CONTROLS // genuine.shape[1], MANY_CONTROLS + 1)  # Each costs more with every step.
    while True:
        p = np.where(np.isfinite(genuine), (1 + as_high) / (1 + dealt), np.nan)
        is_open = np.isfinite(p) & (as_high < _CLEARLY_LARGE) & ~discoveries(p)
        at_best = np.where(is_open, (1 + as_high) / most, p)
        rows = np.flatnonzero((is_open & discoveries(at_best)).any(axis=1))
        if done >= most or not len(rows):
            return p
        rounds = range(done, min(2 * done, most))
        more = method.measure([words[row] for row in rows.tolist()], (), rounds).distances
        as_high[rows] += times_as_high(genuine[rows], more)
        dealt[rows] += np.isfinite(more).sum(axis=0)
        done = rounds.stop


def _missing(tested: _Tested) -> list[str]:
    missing = [word for word, curve in zip(tested.words, tested.distances[0]) if np.isnan(curve).all()]
    if 2 * len(missing) > len(tested.words):
        raise LexscoreError(
            f"{len(missing):,} of the {len(tested.words):,} words are never in two consecutive bins: "
            f"{some(missing)}. Is this their corpus, and does it spell them so, with any tag?"
        )
    return missing


def _notes(method: Method, missing: Sequence[str]) -> list[str]:
    controls = "Plain distances." if method.options.controls == 0 else method.control_note()
    notes = [f"From {method.description}. {controls}"]
    return [*notes, f"Never in two consecutive bins: {some(missing, 10)}."] if missing else notes
