"""Synthetic change (Dubossarsky et al. 2019) in whole sentences, which counting words cannot find."""

from __future__ import annotations

import bisect
import random
import re
from collections import defaultdict
from functools import lru_cache, partial
from typing import Iterator, Mapping, NamedTuple, Sequence

import numpy as np

from lexscore.corpora.bins import Bin
from lexscore.corpora.corpus import Corpus, Sentences
from lexscore.corpora.words import spans_of, words_in
from lexscore.tables.ratings import plain_ratings
from lexscore.tables.spelling import normalise
from lexscore.tables.task import SubtaskPlan, TaskPlan, design
from lexscore_scorer.items import Array, Item
from lexscore_scorer.problems import LexscoreError, some
from lexscore_scorer.reading.gold import Reference

MIN_COUNT = 140  # Twenty for each bin. With fewer, a word's vectors are mostly noise.
PLANTED_WORDS = 50  # By default.
MIN_PAIRS = 2
FUNCTION_WORDS = 100  # The commonest words, which would share too many sentences.
BAND = 6  # Pairs are drawn from this many words for each one wanted.
CROWDING = 0.85  # The most occurrences that all stable words may have in an average sentence.
DONOR_SHARES = np.array([0, 0, 0.25, 0.5, 0.75, 1, 1])
BINS = [Bin(f"bin{n + 1}") for n in range(len(DONOR_SHARES))]
SECRECY = (
    "Anyone who has the source corpus can find the planted words by comparing sentences. "
    "A secret competition needs an unpublished corpus."
)
_DROPPED = -1
_BUNDLES = 15
DATASET = "change"
_TITLE = "Synthetic semantic change"


class Plant(NamedTuple):
    donor: str
    recipient: str
    stable: str  # Thinned to the recipient's counts.


def choose_plants(corpus: Corpus, pairs: int | Sequence[Item], chance: random.Random) -> list[Plant]:
    """`pairs` is how many words to change, or (donor, recipient) pairs."""
    if (pairs if isinstance(pairs, int) else len(pairs)) < MIN_PAIRS:
        raise LexscoreError(f"At least {MIN_PAIRS} words must change.")
    ids, is_plain = corpus.ranked[FUNCTION_WORDS:], re.compile(r"[^\d']{2,}").fullmatch
    ranked = zip(map(corpus.text.words.__getitem__, ids.tolist()), corpus.counts[ids].tolist())
    candidates = {word: count for word, count in ranked if is_plain(word)}
    if not isinstance(pairs, int):
        return _given(corpus, pairs, candidates, chance)
    # With more, evening out the counts drops so many sentences that the stable words do change.
    candidates = {word: n for word, n in candidates.items() if n * pairs <= CROWDING * len(corpus.bin_of)}
    return _by_frequency(candidates, pairs, corpus.bin_sizes.sum(), chance)


def _by_frequency(
    candidates: Mapping[str, float], wanted: int, size: float, chance: random.Random
) -> list[Plant]:
    """`size` is that of the corpus."""
    needed = (
        f"over {3 * wanted + FUNCTION_WORDS:,} different words of {MIN_COUNT} occurrences or more, in "
        "sentences that a full stop or a line break ends"
    )
    for growth in 1.25 ** np.arange(40):
        plants = _choose({word: count * growth for word, count in candidates.items()}, wanted, chance)
        if plants and growth == 1:
            return plants
        if plants:
            needed = f"about {float(f'{size * growth:.2g}'):,.0f}"
            break
    raise LexscoreError(
        f"The corpus is too small: it has {size:,.0f} words, and to change {wanted} words it needs {needed}. "
        "Add text, or ask for fewer with --changed."
    )


def _choose(candidates: Mapping[str, float], wanted: int, chance: random.Random) -> list[Plant]:
    """Pairs from the most frequent band of words that leaves still more frequent ones as controls.

    The more frequent of two is the donor, so that the new sense comes to outweigh the old.
    """
    eligible = {word: count for word, count in candidates.items() if count >= MIN_COUNT}
    words = list(eligible)
    last = len(words) - 2 * wanted
    for start in range(last % wanted, last + 1, wanted):
        drawn = chance.sample(words[start : start + BAND * wanted], 2 * wanted)
        pairs = [(a, b) if eligible[a] > eligible[b] else (b, a) for a, b in zip(drawn[::2], drawn[1::2])]
        plants = _with_controls(pairs, eligible, eligible)
        if len(plants) == wanted:
            return plants
    return []


def _given(
    corpus: Corpus, pairs: Sequence[Item], candidates: Mapping[str, float], chance: random.Random
) -> list[Plant]:
    pairs = [tuple(normalise(word, corpus.text.language) for word in pair) for pair in pairs]
    words = [word for pair in pairs for word in pair]
    total = dict(zip(words, corpus.counts[corpus.ids(words)]))
    faulty = [
        f"{word} ({count})" for word, count in total.items() if count < MIN_COUNT or words.count(word) > 1
    ]
    if faulty:
        raise LexscoreError(
            f"Each word needs {MIN_COUNT} occurrences, and may stand in one pair only: {some(faulty, 20)}."
        )
    plants = _with_controls(chance.sample(pairs, len(pairs)), total, candidates)
    alone = sorted(" and ".join(pair) for pair in set(pairs) - {plant[:2] for plant in plants})
    if alone:
        raise LexscoreError(
            f"No word is frequent enough to be the control for {some(alone)}. Choose rarer words."
        )
    return plants


def _with_controls(
    pairs: Sequence[Item], total: Mapping[str, float], candidates: Mapping[str, float]
) -> list[Plant]:
    """Each pair with the rarest unused word that is frequent enough, if there is one."""
    used = {word for pair in pairs for word in pair}
    free = sorted((count, word) for word, count in candidates.items() if word not in used)
    plants = []
    for donor, recipient in pairs:
        place = bisect.bisect(free, (total[donor] + total[recipient], ""))
        if place < len(free):
            plants.append(Plant(donor, recipient, free.pop(place)[1]))
    return plants


def planted_task(plants: Sequence[Plant], name: str) -> Reference:
    """The words to judge, and whether each changes."""
    words = [(p.recipient,) for p in plants] + [(p.stable,) for p in plants]
    datasets = {DATASET: plain_ratings(words, np.repeat([1.0, 0.0], len(plants)))}
    plan = TaskPlan(name, _TITLE, [SubtaskPlan(_TITLE, "peak", [DATASET])], {"test": datasets})
    return design(plan)["test"]


def plant(corpus: Corpus, pairs: int | Sequence[Item], seed: int) -> tuple[Corpus, list[Plant]]:
    """Sentences are dealt at random, so that no real change remains. Each is kept whole or dropped."""
    plants, text = choose_plants(corpus, pairs, random.Random(seed)), corpus.text
    chance = np.random.default_rng(seed)
    ids = corpus.ids([word for words in plants for word in words])
    rows, sentences = corpus.sentences_with(ids)
    # A stable word counts for its plant, and the plant's donor and recipient count against it.
    twins, roles = np.divmod(rows, len(Plant._fields))
    signs, with_donor = np.where(roles == 2, 1, -1), sentences[roles == 0]
    bin_of = _deal(np.diff(text.tokens.bounds), with_donor, chance)
    for number in range(len(BINS)):
        here = bin_of[sentences] == number
        bin_of[_to_drop(sentences[here], twins[here], signs[here], chance)] = _DROPPED
        lost = [plants[n].recipient for n in np.setdiff1d(twins, twins[bin_of[sentences] == number])]
        if lost:
            raise LexscoreError(
                f"Too many chosen words share sentences with {some(lost)}. Choose fewer or rarer."
            )

    tokens, written_as = Sentences(), np.arange(len(text.words))
    tokens.bounds, written_as[ids[::3]] = text.tokens.bounds, ids[1::3]
    for _, block, _ in text.tokens.blocks(corpus.sentences):
        tokens.append(written_as[block])
    # Stretches between spaces recur, so each is rewritten once.
    recipient_of = {p.donor: p.recipient for p in plants}
    any_donor = re.compile("|".join(map(re.escape, recipient_of)))
    rewrite = lru_cache(None)(partial(_replaced, recipient_of, any_donor, text.language))

    def written(numbers: Array) -> Iterator[str]:
        for has_donor, sentence in zip(np.isin(numbers, with_donor), text.written(numbers)):
            yield " ".join(map(rewrite, sentence.split(" "))) if has_donor else sentence

    # A sentence's bin has nothing to do with its text, so a control deals bundles from all over the corpus.
    bundles = np.arange(len(bin_of)) % _BUNDLES
    return Corpus(text._replace(tokens=tokens, written=written, document_of=bundles), BINS, bin_of), plants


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
    held: dict[int, dict[int, int]] = defaultdict(dict)
    for sentence, twin, sign in zip(sentences.tolist(), twins.tolist(), signs.tolist()):
        held[sentence][twin] = held[sentence].get(twin, 0) + sign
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


def _replaced(recipient_of: Mapping[str, str], any_donor: re.Pattern[str], language: str, text: str) -> str:
    """A recipient takes its donor's capitals."""
    if not any_donor.search(normalise(text, language)):
        return text
    for start, end, donor in reversed(list(spans_of(recipient_of, text, language))):
        written, word = text[start:end], recipient_of[donor]
        cased = word.upper() if written.isupper() else word.capitalize() if written[0].isupper() else word
        is_same_word = normalise(cased, language) == word  # Not so for ß, whose capital is SS.
        text = text[:start] + (cased if is_same_word else word) + text[end:]
        if word not in words_in(text, language):  # As in l'ring, which would be one word.
            text = f"{text[:start]} {text[start:]}"
    return text
