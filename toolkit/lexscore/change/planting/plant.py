"""Synthetic change (Dubossarsky et al. 2019) in whole sentences, which counting words cannot find."""

from __future__ import annotations

import random
from typing import Sequence

import numpy as np

from lexscore.change.planting.choice import Plant, choose_plants
from lexscore.corpora.corpus import Corpus, Tokens
from lexscore.corpora.periods import Bin
from lexscore_scorer.kinds import Array
from lexscore_scorer.problems import LexscoreError, some
from lexscore_scorer.tasks import Item

DONOR_SHARES = np.array([0, 0, 0.25, 0.5, 0.75, 1, 1])
BINS = [Bin(f"bin{n + 1}", None) for n in range(len(DONOR_SHARES))]
SECRECY = (
    "Anyone who has the source corpus can find the planted words by comparing sentences. "
    "A secret competition needs an unpublished corpus."
)
_DROPPED = -1


def targets(plants: Sequence[Plant]) -> tuple[list[str], Array]:
    """The words to judge, and whether each changes."""
    return [p.recipient for p in plants] + [p.stable for p in plants], np.repeat([1.0, 0.0], len(plants))


def plant(corpus: Corpus, pairs: int | Sequence[Item], seed: int) -> tuple[Corpus, list[Plant]]:
    """Sentences are dealt at random, so that no real change remains. Each is kept whole or dropped."""
    plants = choose_plants(corpus, pairs, random.Random(seed))
    chance = np.random.default_rng(seed)
    donors, recipients, stables = (corpus.ids(words) for words in zip(*plants))
    ends = corpus.tokens.sentence_ends()
    sentences, ids = _occurrences(corpus, ends, np.concatenate([donors, recipients, stables]))
    bin_of = _deal(np.diff(ends, prepend=0), sentences[np.isin(ids, donors)], chance)

    # Twins share a number. A stable word counts for it, and its recipient and donor count against it.
    twin, sign = np.zeros((2, len(corpus.words)), int)
    for own, weight in ((donors, -1), (recipients, -1), (stables, 1)):
        twin[own], sign[own] = np.arange(len(plants)), weight
    for number in range(len(BINS)):
        here = bin_of[sentences] == number
        bin_of[_to_drop(sentences[here], twin[ids[here]], sign[ids[here]], chance)] = _DROPPED
        kept = np.bincount(twin[ids[bin_of[sentences] == number]], minlength=len(plants))
        if not kept.all():
            lost = some([plant.recipient for plant, count in zip(plants, kept) if not count])
            raise LexscoreError(f"Too many chosen words share sentences with {lost}. Choose fewer or rarer.")

    written_as = np.arange(len(corpus.words))
    written_as[donors] = recipients
    return _rewritten(corpus, ends, bin_of, written_as), plants


def _occurrences(corpus: Corpus, ends: Array, special: Array) -> tuple[Array, Array]:
    """The sentence and the id of each occurrence of these words."""
    is_special = np.isin(np.arange(len(corpus.words)), special)
    found = [
        (offset + at, ids[at])
        for offset, ids in corpus.tokens.blocks()
        for at in [np.flatnonzero(is_special[ids])]
    ]
    offsets, words = map(np.concatenate, zip(*found))
    return np.searchsorted(ends, offsets, "right"), words


def _deal(lengths: Array, with_donor: Array, chance: np.random.Generator) -> Array:
    """A bin keeps its share of the donors' sentences that fall to it. Others make up for the rest."""
    has_donor = np.isin(np.arange(len(lengths)), with_donor)
    drawn = chance.integers(len(BINS), size=len(lengths))
    drawn[chance.random(len(lengths)) >= DONOR_SHARES[drawn]] = _DROPPED
    taken = DONOR_SHARES * lengths[has_donor].sum() / len(BINS)
    room = np.maximum((taken.sum() + lengths[~has_donor].sum()) / len(BINS) - taken, 1)
    return np.where(has_donor, drawn, chance.choice(len(BINS), len(lengths), p=room / room.sum()))


def _to_drop(sentences: Array, twins: Array, signs: Array, chance: np.random.Generator) -> list[int]:
    """Sentences of one bin without which all twins are equally frequent, sparing those that others need."""
    surplus = np.bincount(twins, signs).astype(int).tolist()
    held: dict[int, dict[int, int]] = {}
    for sentence, twin, sign in zip(sentences.tolist(), twins.tolist(), signs.tolist()):
        own = held.setdefault(sentence, {})
        own[twin] = own.get(twin, 0) + sign
    left, dropped = chance.permutation(list(held)).tolist(), []
    tolerated = 0  # How far one drop may take the counts further apart. It rises only while nothing helps.
    while any(surplus):
        kept = []
        for sentence in left:
            helps, harm = False, 0
            for twin, count in held[sentence].items():
                helps |= surplus[twin] * count > 0
                harm += abs(count) - abs(surplus[twin]) + abs(surplus[twin] - count)
            if helps and harm <= tolerated:
                dropped.append(sentence)
                for twin, count in held[sentence].items():
                    surplus[twin] -= count
            else:
                kept.append(sentence)
        left, tolerated = kept, tolerated + 2 if len(kept) == len(left) else 0
    return dropped


def _rewritten(corpus: Corpus, ends: Array, bin_of: Array, written_as: Array) -> Corpus:
    tokens, starts, lengths = Tokens(corpus.words), [], np.diff(ends, prepend=0)
    by_token = np.repeat(bin_of.astype(np.int8), lengths)
    for number in range(len(BINS)):
        starts.append(tokens.length)
        for offset, ids in corpus.tokens.blocks():
            tokens.append(written_as[ids[by_token[offset : offset + len(ids)] == number]])
    return Corpus(tokens, BINS, np.array(starts), np.arange(len(BINS)), documents=False)
