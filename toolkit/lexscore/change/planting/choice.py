"""Which words to plant change in, and a stable twin for each."""

from __future__ import annotations

import bisect
import random
import re
from collections import Counter
from typing import Mapping, NamedTuple, Sequence

from lexscore.corpora.corpus import Corpus
from lexscore.corpora.storage import END
from lexscore.tables.spelling import normalise
from lexscore_scorer.items import Item
from lexscore_scorer.problems import LexscoreError, plural, some

MIN_COUNT = 140  # Twenty for each bin. With fewer, a word's vectors are mostly noise.
MIN_PAIRS = 2
FUNCTION_WORDS = 100  # The commonest words, which would share too many sentences.
BAND = 6  # Pairs are drawn from this many words for each one wanted.
CROWDING = 0.85  # The most occurrences that all stable words may have in an average sentence.


class Plant(NamedTuple):
    donor: str
    recipient: str
    stable: str  # Thinned to the recipient's counts.


def choose_plants(corpus: Corpus, pairs: int | Sequence[Item], chance: random.Random) -> list[Plant]:
    """`pairs` is how many words to change, or (donor, recipient) pairs."""
    if (pairs if isinstance(pairs, int) else len(pairs)) < MIN_PAIRS:
        raise LexscoreError(f"At least {MIN_PAIRS} words must change.")
    total = Counter(dict(zip(corpus.words[1:], corpus.counts[1:].tolist())))
    if not isinstance(pairs, int):
        return _given(
            total, [tuple(normalise(word, corpus.language) for word in pair) for pair in pairs], chance
        )
    # With more, evening out the counts drops so many sentences that the stable words do change.
    return _by_frequency(total, pairs, CROWDING * corpus.counts[END] / pairs, chance)


def _by_frequency(total: Counter[str], wanted: int, most: float, chance: random.Random) -> list[Plant]:
    candidates = {word: count for word, count in _candidates(total).items() if count <= most}
    plants = _choose(candidates, wanted, chance)
    if plants:
        return plants
    size = sum(total.values())
    needed = f"over {3 * wanted + FUNCTION_WORDS:,} different words of {MIN_COUNT} occurrences or more"
    needed += ", in sentences that a full stop or a line break ends"
    for growth in (1.25**step for step in range(1, 40)):
        if _choose({word: count * growth for word, count in candidates.items()}, wanted, chance):
            needed = f"about {float(f'{size * growth:.2g}'):,.0f}"
            break
    raise LexscoreError(
        f"The corpus is too small: it has {size:,} words, and to change {plural(wanted, 'word')} it needs "
        f"{needed}. Add text, or ask for fewer with --changed."
    )


def _candidates(total: Counter[str]) -> dict[str, float]:
    """Counts of the words that may be chosen, the most frequent first."""
    ranked = total.most_common()[FUNCTION_WORDS:]
    return {word: count for word, count in ranked if len(word) > 1 and not re.search(r"[\d']", word)}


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


def _given(total: Counter[str], pairs: Sequence[Item], chance: random.Random) -> list[Plant]:
    uses = Counter(word for pair in pairs for word in pair)
    repeated = [word for word, count in uses.items() if count > 1]
    rare = [f"{word} ({total[word]})" for word in uses if total[word] < MIN_COUNT]
    if repeated:
        raise LexscoreError(f"A word may stand in one pair only, but these are repeated: {some(repeated)}.")
    if rare:
        raise LexscoreError(
            f"The corpus is too small for {some(rare, 20)}: each word needs {MIN_COUNT} occurrences."
        )
    plants = _with_controls(chance.sample(pairs, len(pairs)), total, _candidates(total))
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
