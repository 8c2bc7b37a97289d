"""The one test for leaks: could a participant predict the gold from this? Here it is put to the public items.

A clue is a number or a mark for each item. `leak_search` draws clues from files.
"""

from __future__ import annotations

import itertools
import math
import re
from collections import Counter
from itertools import chain
from typing import Hashable, Iterable, Iterator, Sequence

import numpy as np

from lexscore.plumbing.streams import natural
from lexscore.stats import distinct
from lexscore_scorer.items import MIN_ITEMS, Array, Gold, Items
from lexscore_scorer.kernel import ratio
from lexscore_scorer.metrics import spearman
from lexscore_scorer.problems import quote, some
from lexscore_scorer.reading.gold import Reference

TELLING_CORRELATION = 0.95  # Of a number. On real tasks, nothing public comes above 0.2.
TELLING_VARIANCE = 0.8  # The share that a mark explains. On real tasks it is at most 12%.
MOST_MARKS = 10  # With more, nobody could tell without the gold which mark goes with which value.
ENOUGH_ITEMS = 10  # Fewer are in order by chance too often.
ITEMS_TRIED = 1000  # That many settle it.
ODDS = 1000  # Against chance, over all the clues that are tried.
_MOST_COLUMNS, _MOST_SKIPPED = 300, 12
_NUMBER = re.compile(r"(?<![\w.])-?\d+(?:[.,]\d+(?!,))?(?![\w])")


def predicts(clue: Array, gold: Array, tries: int = 1) -> bool:
    """The clue is NaN for items that have none. Among many `tries`, chance is harder to rule out."""
    clue, gold = clue[np.isfinite(clue)], gold[np.isfinite(clue)]
    if len(gold) < MIN_ITEMS or not (np.ptp(gold) and np.ptp(clue)):
        return False
    rho, explained = abs(spearman(gold, clue)), 0.0
    # Ties in the gold keep rho down: a number that parts two labels perfectly gets only 0.87.
    ties = np.unique(gold, return_counts=True)[1]
    best = math.sqrt(1 - np.sum(ties**3.0 - ties) / (len(gold) ** 3 - len(gold)))
    if rho > TELLING_CORRELATION or rho > 0.99 * best:
        explained = (rho / best if rho > 0.99 * best else rho) ** 2
    _, marks, sizes = np.unique(clue, return_inverse=True, return_counts=True)
    if len(sizes) <= MOST_MARKS:
        others = ratio(np.bincount(marks, gold)[marks] - gold, sizes[marks] - 1)
        share = 1 - np.mean((gold - np.where(np.isnan(others), gold.mean(), others)) ** 2) / gold.var()
        explained = max(explained, share if share >= TELLING_VARIANCE else 0)
    # Both are logarithms of odds: of so close a fit, and of one arrangement of these gold values.
    fit = -(len(gold) - 2) / 2 * math.log(max(1 - explained, 1e-12))
    arrangements = math.lgamma(len(gold) + 1) - sum(map(math.lgamma, (ties + 1).tolist()))
    return min(fit, arrangements) > math.log(ODDS * tries)


def sample(count: int) -> Array:
    """The places of the items to try. Every n-th item could be the same in each group."""
    return np.sort(np.random.RandomState(0).permutation(count)[:ITEMS_TRIED])


def any_predicts(clues: Sequence[Array], gold: Array) -> bool:
    return any(predicts(clue, gold, len(clues)) for clue in clues)


def number_clues(rows: Sequence[Sequence[float]]) -> list[Array]:
    """Each place in the rows, from either end, and the mean of each stretch, as of several raters."""
    lengths = np.array(list(map(len, rows)), int).clip(0, _MOST_COLUMNS)
    width, every = int(lengths.max(initial=0)), np.arange(len(rows))
    table = np.array([[*row[:width], *[np.nan] * (width + 1 - len(row[:width]))] for row in rows])
    clues = list(table.T[:width])
    if len(set(lengths)) > 1:
        clues += [
            table[every, np.maximum(lengths - back, -1)] for back in range(1, min(width, _MOST_SKIPPED) + 1)
        ]
    sums = np.nancumsum(np.hstack([np.zeros((len(rows), 1)), table]), axis=1)
    for before, after in itertools.product(range(min(width, _MOST_SKIPPED)), repeat=2):
        if before + after + 1 < width:
            ends = np.maximum(lengths - after, 0)
            clues.append(ratio(sums[every, ends] - sums[:, before], ends - before).round(9))
    return clues


def mark_clue(marks: Iterable[Hashable]) -> Array:
    """Nothing, if they have many values."""
    values, clue = distinct(marks)
    return clue * (1.0 if len(values) <= MOST_MARKS else np.nan)


def follows_gold(positions: Array, gold: Array) -> bool:
    """An order is no honest baseline, so its bar is lower: four standard errors, if that is of use."""
    bar = np.clip(4 / len(gold) ** 0.5, 0.5, TELLING_CORRELATION)
    return len(gold) >= ENOUGH_ITEMS and bool(abs(spearman(gold, positions * 1.0)) > bar)


def order_of_ids(items: Items) -> Array:
    names = [natural("\t".join(item)) for item in items]
    return np.array(sorted(range(len(items)), key=names.__getitem__))


def telling_items(reference: Reference) -> Iterator[tuple[str, str]]:
    """What gives a dataset's gold away in its own list, each with a remedy."""
    public = reference.public
    for code, gold in reference.gold.items():
        items, whose = reference.scored(code), f"the {public.split} gold of {code}"
        if follows_gold(gold.places, gold.values) or any_predicts(_cycles(gold.places), gold.values):
            yield f"the public list follows the order of {whose}", "Shuffle both, as `lexscore new` does."
        if public.task.unit != "item":
            continue
        if _ids_predict(items, gold):
            yield (
                f"the IDs give away {whose}",
                "Leave out --id, and `lexscore new` makes IDs that tell nothing.",
            )
        tried = sample(len(items))
        fields = items.take(tried).fields
        found = {name: [_numbers_in(cell) for cell in cells] for name, cells in fields.items()}
        telling = [
            name
            for name, cells in fields.items()
            if any_predicts([mark_clue(cells), *number_clues(found[name])], gold.values[tried])
        ]
        numeric = [name for name in found if all(found[name])]
        joined = [list(chain(*rows)) for rows in zip(*(found[name] for name in numeric))]
        if not telling and len(numeric) > 1 and any_predicts(number_clues(joined), gold.values[tried]):
            telling = numeric
        if telling:
            yield (
                f"the context in {some(list(map(quote, telling)))} gives away {whose}",
                "Leave it out of --context.",
            )


def _numbers_in(text: str) -> list[float]:
    return [float(number.replace(",", ".")) for number in _NUMBER.findall(text)]


def _ids_predict(items: Items, gold: Gold) -> bool:
    """By their order, their ends, their letters or numbers, or an item's place among those of its kind."""
    order, tried = order_of_ids(items), sample(len(items))
    if follows_gold(np.arange(len(items)), gold.values[order]):
        return True
    ids = ["\t".join(item) for item in items.take(order[tried])]
    words = [re.findall(r"[^\W\d_]+", name) for name in ids]
    clues = [mark_clue(name[end] for name in ids) for end in (0, -1)]
    clues.append(mark_clue(re.sub(r"\d+", "", name) for name in ids))
    clues += [mark_clue(tuple(parts[place:][:1]) for parts in words) for place in range(-4, 4)]
    clues += number_clues([list(map(float, re.findall(r"\d+(?:\.\d+)?", name))) for name in ids])
    clues += _cycles(tried)
    stated = [] if gold.groups is None else [gold.groups.tolist()]
    for kinds in (*stated, *items.fields.values()):
        ordered = [kinds[place] for place in order.tolist()]
        sizes = Counter(ordered)
        if 1 < len(sizes) < len(ordered):
            seen: dict[Hashable, Iterator[int]] = {kind: itertools.count() for kind in sizes}
            places = np.array([next(seen[kind]) for kind in ordered], float)
            clues += [places[tried], (places / [sizes[kind] for kind in ordered])[tried]]
    return any_predicts(clues, gold.values[order[tried]])


def _cycles(positions: Array) -> list[Array]:
    """Each item's place in its group, for groups of any one size."""
    return [positions % size * 1.0 for size in range(2, MOST_MARKS + 1)]
