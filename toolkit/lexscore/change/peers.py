"""Whether a word changed more than others of like frequency.

Over centuries nearly every word changes by more than its noise, since topics and style drift too. A word's
peers come from the corpus alone, so its label does not depend on which other words are listed.
"""

from __future__ import annotations

from typing import NamedTuple, Sequence

import numpy as np

from lexscore.corpora.corpus import Corpus
from lexscore_scorer.items import Array

STANDS_OUT = 0.75  # The share of its peers whose change a word's must exceed.
PEERS = 50
CONTEXTUAL_PEERS = 20  # Each costs the encoding of its uses.
_FEWEST_TARGETS = 4  # With fewer, no word can exceed three in four.
_PANEL_PER_PEER = 8
_LEAST_PER_BIN = 3  # On average. A rarer word is missing from too many bins to be a peer.
_LEAST_KNOWN = 0.5  # The share of a word's peers that must have a figure.


class Peers(NamedTuple):
    words: Sequence[str] = ()
    of_word: Array = np.empty((0, 0), int)  # For each judged word, the places of its peers among those.


def choose_peers(corpus: Corpus, words: Sequence[str], count: int) -> Peers:
    """The nearest in frequency from a fixed panel. In a collection of uses, all its target words."""
    if 0 < len(corpus.targets) < _FEWEST_TARGETS:
        return Peers()
    if corpus.targets:
        return Peers(corpus.targets, np.tile(np.arange(len(corpus.targets)), (len(words), 1)))
    ranked = corpus.commonest(least_count=_LEAST_PER_BIN * len(corpus.bins))
    if not ranked:
        return Peers()
    # Ranks that grow by a constant factor spread the panel evenly over the logarithm of frequency.
    ranks = np.unique(np.geomspace(1, len(ranked), _PANEL_PER_PEER * count).astype(int)) - 1
    panel = [ranked[rank] for rank in ranks]
    count = min(count, len(panel))
    places = np.searchsorted(-corpus.counts[corpus.ids(panel)], -corpus.counts[corpus.ids(words)])
    nearest = (places - count // 2).clip(0, len(panel) - count)[:, None] + np.arange(count)
    used, of_word = np.unique(nearest, return_inverse=True)
    return Peers([panel[place] for place in used], of_word.reshape(nearest.shape))


def stands_out(change: Array, peers: Peers, change_of_peers: Array) -> Array:
    """Words by steps: 1 or 0, and NaN where too few peers have a figure."""
    if not peers.words:
        return np.full(change.shape, np.nan)
    groups, group_of = np.unique(peers.of_word, axis=0, return_inverse=True)
    bars = np.array([[_bar(own) for own in change_of_peers[group].T] for group in groups])[group_of.ravel()]
    return np.where(np.isnan(bars), np.nan, np.nan_to_num(change - bars) > 0)


def _bar(changes: Array) -> float:
    known = changes[np.isfinite(changes)]
    return float(np.quantile(known, STANDS_OUT)) if len(known) >= _LEAST_KNOWN * len(changes) else np.nan
