"""Synthetic change (Dubossarsky et al. 2019), planted so that counting words cannot find it."""

from __future__ import annotations

import bisect
import random
import re
from collections import Counter
from pathlib import Path
from typing import Mapping, NamedTuple, Sequence

import numpy as np

from lexscore.change.control import write_bins
from lexscore.change.corpus import Corpus, Sentences, normalise
from lexscore.organise.design import Material, design_reference, design_task
from lexscore.organise.generate import Plan, competition_files
from lexscore.output import write_files
from lexscore.ratings.tables import slug
from lexscore_scorer.problems import LexscoreError, plural, some
from lexscore_scorer.tasks import Item

DONOR_SHARES = (0, 0, 0.25, 0.5, 0.75, 1, 1)
BINS = len(DONOR_SHARES)
MIN_COUNT = 20 * BINS  # With fewer occurrences, a bin's vector for a word is mostly noise.
FUNCTION_WORDS = 100  # The most frequent words are never chosen.
MIN_PAIRS = 2
BAND = 6  # Pairs are drawn from this many words for each one wanted.
HEADROOM = 1.15  # A stable word must reach its twin's count in every bin, not only in total.
SECRECY = (
    "Anyone who has the source corpus can find the planted words by comparing sentences. "
    "A secret competition needs an unpublished corpus."
)
_ABOUT = (
    "Some of the listed words take on a new sense over the seven time bins of the corpus, which is "
    "in the public data. For each word, give its six distances between consecutive bins."
)


class Plant(NamedTuple):
    donor: str
    recipient: str
    stable: str  # Thinned to the recipient's counts.


def synthesise(
    corpus: Corpus, folder: Path, draft: Path, pairs: int | Sequence[Item], seed: int
) -> list[int]:
    """`pairs` is how many words to change, or (donor, recipient) pairs. Returns the bins' sizes."""
    if (pairs if isinstance(pairs, int) else len(pairs)) < MIN_PAIRS:
        raise LexscoreError(f"At least {MIN_PAIRS} words must change.")
    counts: list[Counter[str]] = [Counter() for _ in range(BINS)]
    for index, words in _dealt(corpus, "Counting", seed):
        counts[index].update(words)
    total = sum(counts, Counter())
    chance = random.Random(f"{seed} words")
    plants = _by_frequency(total, pairs, chance) if isinstance(pairs, int) else _given(total, pairs, chance)

    planted = _plant(_dealt(corpus, "Planting", seed), plants, counts, chance)
    sizes = write_bins(planted, draft / "corpus", [f"bin{n}" for n in range(1, BINS + 1)])
    targets = [(plant.recipient,) for plant in plants] + [(plant.stable,) for plant in plants]
    material = Material(targets, np.repeat([1.0, 0.0], len(plants)))
    name = slug(folder.resolve().name, 40) or "change"
    task = design_task(name, "Synthetic semantic change", {"test": {"change": material}}, {"change": "peak"})
    write_files(
        draft,
        competition_files(
            [design_reference(task, "test", {"change": material})], Plan(_ABOUT, public_data="corpus")
        ),
    )
    write_files(draft, {"reference_data/seed.txt": f"{seed}\n"})
    table = "".join("\t".join(row) + "\n" for row in [Plant._fields, *plants])
    write_files(draft, {"reference_data/planted.tsv": table.encode()})
    return sizes


def _dealt(corpus: Corpus, purpose: str, seed: int) -> Sentences:
    """Random bins, so that no real change remains; the same ones on every pass."""
    chance = random.Random(f"{seed} bins")
    return ((chance.randrange(BINS), words) for _, words in corpus.sentences(purpose))


def _by_frequency(total: Counter[str], wanted: int, chance: random.Random) -> list[Plant]:
    candidates = _candidates(total)
    plants = _choose(candidates, wanted, chance)
    if plants:
        return plants
    size = sum(total.values())
    needed = f"over {3 * wanted + FUNCTION_WORDS:,} different words of {MIN_COUNT} occurrences or more"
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
    """Pairs from the most frequent band of words that leaves still more frequent ones as controls."""
    eligible = {word: count for word, count in candidates.items() if count >= MIN_COUNT}
    words = list(eligible)
    last = len(words) - 2 * wanted
    for start in range(last % wanted, last + 1, wanted):
        drawn = chance.sample(words[start : start + BAND * wanted], 2 * wanted)
        plants = _with_controls(list(zip(drawn[::2], drawn[1::2])), eligible, eligible)
        if len(plants) == wanted:
            return plants
    return []


def _given(total: Counter[str], listed: Sequence[Item], chance: random.Random) -> list[Plant]:
    pairs = [tuple(map(normalise, pair)) for pair in listed]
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
        place = bisect.bisect(free, (HEADROOM * (total[donor] + total[recipient]), ""))
        if place < len(free):
            plants.append(Plant(donor, recipient, free.pop(place)[1]))
    return plants


def _plant(
    sentences: Sentences, plants: list[Plant], counts: list[Counter[str]], chance: random.Random
) -> Sentences:
    """Keep an exact quota of each special word's occurrences. Uses up `counts`."""
    written_as = {word: word for plant in plants for word in plant}
    written_as.update({plant.donor: plant.recipient for plant in plants})
    quotas: list[dict[str, int]] = [{} for _ in counts]
    for quota, count, share in zip(quotas, counts, DONOR_SHARES):
        for donor, recipient, stable in plants:
            # If chance left the stable word short in this bin, its twin gives way.
            quota[stable] = min(count[stable], count[recipient] + round(share * count[donor]))
            quota[recipient] = min(count[recipient], quota[stable])
            quota[donor] = quota[stable] - quota[recipient]

    def keeps(index: int, word: str) -> bool:
        kept = chance.randrange(counts[index][word]) < quotas[index][word]
        counts[index][word] -= 1
        quotas[index][word] -= kept
        return kept

    for index, words in sentences:
        if written_as.keys().isdisjoint(words):
            yield index, words
            continue
        edited = [
            written_as.get(word, word) for word in words if word not in written_as or keeps(index, word)
        ]
        # A sentence goes with its unwanted word, unless another target needs it: then only the word goes.
        if not written_as.keys().isdisjoint(edited):
            yield index, edited
