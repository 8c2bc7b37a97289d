"""Synthetic change (Dubossarsky et al. 2019) in whole sentences, which counting words cannot find."""

from __future__ import annotations

import random
from functools import lru_cache
from typing import Collection, Mapping, Sequence

import numpy as np

from lexscore.change.planting.choice import Plant, choose_plants
from lexscore.corpora.corpus import Corpus, Document, Texts
from lexscore.corpora.dates import Bin
from lexscore.corpora.storage import Tokens
from lexscore.corpora.words import spans_of
from lexscore.tables.spelling import normalise
from lexscore_scorer.items import Array, Item
from lexscore_scorer.problems import LexscoreError, some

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
    ends = corpus.sentence_ends
    offsets, ids = corpus.tokens.find(np.concatenate([donors, recipients, stables]))
    sentences = np.searchsorted(ends, offsets, "right")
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

    return _rewritten(corpus, bin_of, plants, set(sentences[np.isin(ids, donors)].tolist())), plants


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


def _rewritten(corpus: Corpus, bin_of: Array, plants: Sequence[Plant], with_donor: Collection[int]) -> Corpus:
    """The kept sentences, bin after bin, with each recipient in place of its donor."""
    recipient_of = {plant.donor: plant.recipient for plant in plants}
    written_as = np.arange(len(corpus.words))
    written_as[corpus.ids(list(recipient_of))] = corpus.ids(list(recipient_of.values()))
    tokens, starts = Tokens(corpus.words), np.zeros(len(BINS), int)
    by_token = np.repeat(bin_of.astype(np.int8), np.diff(corpus.sentence_ends, prepend=0))
    for number in range(len(BINS)):
        starts[number] = tokens.length
        for offset, ids in corpus.tokens.blocks():
            tokens.append(written_as[ids[by_token[offset : offset + len(ids)] == number]])
    origins = np.argsort(bin_of, kind="stable")[np.count_nonzero(bin_of == _DROPPED) :]

    # Stretches between spaces recur, so each is rewritten once.
    rewrite = lru_cache(None)(lambda stretch: _replaced(stretch, recipient_of, corpus.language))

    def sentences(numbers: Array) -> list[str]:
        written = zip(origins[numbers].tolist(), corpus.texts.sentences(origins[numbers]))
        return [" ".join(map(rewrite, text.split(" "))) if n in with_donor else text for n, text in written]

    texts = Texts(sentences, [Document(each.label, None) for each in BINS], starts)
    return Corpus(tokens, BINS, starts, np.arange(len(BINS)), texts, corpus.language)


def _replaced(text: str, recipient_of: Mapping[str, str], language: str) -> str:
    """A recipient takes its donor's capitals."""
    for start, end, donor in reversed(list(spans_of(recipient_of, text, language))):
        written, word = text[start:end], recipient_of[donor]
        cased = word.upper() if written.isupper() else word.capitalize() if written[0].isupper() else word
        is_same_word = normalise(cased, language) == word  # Not so for ß, whose capital is SS.
        text = text[:start] + (cased if is_same_word else word) + text[end:]
    return text
