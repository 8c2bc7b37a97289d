"""The one test for leaks: could a participant predict the gold from this?

A clue is a number or a mark for each item. Clues come from the public items, or from the rows of a file
that `leak_search` has found.
"""

from __future__ import annotations

import itertools
import math
import re
from collections import Counter
from itertools import chain
from typing import Hashable, Iterable, Iterator, Mapping, NamedTuple, Sequence

import numpy as np

from lexscore.plumbing.streams import natural
from lexscore.stats import distinct
from lexscore_scorer.items import MIN_ITEMS, Array, Gold, Items
from lexscore_scorer.kernel import ratio
from lexscore_scorer.metrics import ranks, spearman
from lexscore_scorer.problems import quote, some
from lexscore_scorer.reading.gold import Reference

TELLING_CORRELATION = 0.95  # Of a number. On real tasks, nothing public comes above 0.2.
TELLING_VARIANCE = 0.8  # The share that a mark explains. On real tasks it is at most 12%.
MOST_MARKS = 10  # With more, nobody could tell without the gold which mark goes with which value.
ENOUGH_ITEMS = 10  # Fewer are in order by chance too often.
ITEMS_TRIED = 1000  # That many settle it.
ODDS = 1000  # Against chance, over all the clues that are tried.
_MOST_COLUMNS, _MOST_SKIPPED = 300, 12
_SPARSEST = 10  # A file with more rows than that for each item is no list of them.
_SHORTEST_RUN, _RUN_OF_NUMBERS, _RUN_OF_LABELS = 8, 20, 40  # Copies that long do not arise by chance.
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


class Mention(NamedTuple):
    """A row that names an item."""

    line: int
    row: int  # A line may hold several.
    values: list[float]
    words: list[str]  # Those that are not the item's.


class Secret:
    """One dataset's gold, and the tests of a file's rows against it."""

    def __init__(self, reference: Reference, code: str) -> None:
        public, self.gold = reference.public, reference.gold[code]
        self.name, self.unit = f"{public.split} gold of {code}", public.task.unit
        self.are_labels = bool(public.datasets[code].metric.kind.labels)
        self.items = reference.scored(code)
        by_line = np.full(len(public.lists[code]), np.nan)
        by_line[self.gold.places] = self.gold.values
        self.orders = [self.gold.values] if len(by_line) == len(self.items) else [self.gold.values, by_line]
        if self.unit != "pair":
            by_id = self.gold.values[order_of_ids(self.items)]
            if not follows_gold(np.arange(len(by_id)), by_id):  # Or any rising numbers would be blamed.
                self.orders.append(by_id)

    def learn_order(self, mentions: Mapping[int, list[Mention]]) -> None:
        """Beside a file of the items, another may hold their gold line by line."""
        rows = np.array([of_item[0].row for of_item in mentions.values()])
        if 2 * len(rows) > len(self.items) and np.ptp(rows) < _SPARSEST * len(rows):
            order = np.full(np.ptp(rows) + 1, np.nan)
            order[rows - rows.min()] = self.gold.values[list(mentions)]
            if not any(known.tobytes() == order.tobytes() for known in self.orders):
                self.orders.append(order)

    def beside_its_items(self, mentions: Mapping[int, list[Mention]], may_be_examples: bool) -> str:
        """Where the rows give the gold away, if they do."""
        if predicts(np.isin(range(len(self.items)), list(mentions)) * 1.0, self.gold.values):
            return "in which of its items it lists"
        named = np.array(list(mentions))[sample(len(mentions))].tolist()
        gold, rows = self.gold.take(np.array(named)), [mentions[item] for item in named]
        clues = _clues_in(rows)
        held = [Counter(value for row in item_rows for value in row.values) for item_rows in rows]
        is_whole = len(named) == len(self.items) and any(np.array_equal(clue, gold.values) for clue in clues)
        if is_whole or any_predicts(clues, gold.values) or _holds_ratings(held, gold):
            return "beside its items"
        if not may_be_examples:
            return ""
        # Too few items for a correlation, as in an example on a page, still give away their own gold.
        telling = [
            n
            for n, value in enumerate(gold.values)
            if held[n] and self._is_no_chance(value, rows[n][0], len(rows))
        ]
        quoted = [n for n in telling if gold.values[n] in held[n]]
        return f"on line {rows[quoted[0]][0].line}" if quoted and 2 * len(quoted) >= len(telling) else ""

    def _is_no_chance(self, value: float, row: Mention, items_named: int) -> bool:
        """Whether it would mean something to find this value there. Small whole numbers are everywhere."""
        is_bare = self.unit == "pair" or (self.unit == "word" and not row.words)
        return bool(value % 1) or (is_bare and items_named < ENOUGH_ITEMS and not self.are_labels)

    def is_in_run(self, series: Array) -> bool:
        """All of it, rounded or rescaled, or a copy of a stretch."""
        length = min(len(self.items), _RUN_OF_NUMBERS)
        if self.are_labels:
            # Where one label prevails, two stretches are alike by chance far more often.
            shares = np.unique(self.gold.values, return_counts=True)[1] / len(self.items)
            needed = math.log(ODDS * len(self.items) * (len(series) + 1)) / -math.log(shares @ shares)
            length = min(len(self.items), max(_RUN_OF_LABELS, math.ceil(needed)))
        if length < _SHORTEST_RUN or len(series) < length or not np.ptp(series):
            return False
        for gold in self.orders:
            if len(gold) <= len(series):
                start, is_scored = _best_start(series, gold), np.isfinite(gold)
                stretch, tries = series[start : start + len(gold)], len(series) - len(gold) + 1
                if predicts(stretch[is_scored], gold[is_scored], tries):
                    return True
            if len(gold) >= length:
                changes = np.convolve(np.diff(gold) != 0, np.ones(length - 1), "valid")
                varied = _hashes(gold, length)[changes >= min(length, _RUN_OF_LABELS) / 4]
                if np.isin(varied, _hashes(series, length)).any():
                    return True
        return False


def _clues_in(by_item: Sequence[list[Mention]]) -> list[Array]:
    """The rows' order, their numbers and their outer words. An item with several rows gets their mean."""
    rows, item_of = list(chain(*by_item)), np.repeat(np.arange(len(by_item)), list(map(len, by_item)))
    clues = [np.array([mention.row for mention in rows], float), *number_clues([row.values for row in rows])]
    clues += [mark_clue(tuple(row.words[place:][:1]) for row in rows) for place in (0, 1, -2, -1)]
    return [
        ratio(np.bincount(item_of, np.nan_to_num(clue)), np.bincount(item_of, np.isfinite(clue)))
        for clue in clues
    ]


def _holds_ratings(held: Sequence[Counter[float]], gold: Gold) -> bool:
    """Whether the items' rows hold their own single ratings, and not just as well another item's."""
    if gold.ratings is None or len(held) < ENOUGH_ITEMS:
        return False
    ratings = [Counter(row[np.isfinite(row)].tolist()) for row in gold.ratings]
    theirs, others = (
        np.mean([bool(r) and not r - h for r, h in zip(order, held)]) for order in (ratings, ratings[::-1])
    )
    return bool(theirs >= 0.9 and others <= 0.6)


def _best_start(series: Array, gold: Array) -> int:
    """Of the stretch whose ranks correlate most with the gold's."""
    levels, level_of = np.unique(series, return_inverse=True)  # However often a value stands elsewhere.
    x, is_scored = level_of / len(levels) - 0.5, np.isfinite(gold)
    y = np.zeros(len(gold))
    y[is_scored] = ranks(gold[is_scored]) - (is_scored.sum() + 1) / 2
    size = 1 << len(x).bit_length()

    def sums(values: Array, weights: Array) -> Array:
        return np.fft.irfft(np.fft.rfft(values, size) * np.fft.rfft(weights, size).conj(), size)[
            : len(x) - len(y) + 1
        ]

    spread = sums(x * x, is_scored) - sums(x, is_scored) ** 2 / is_scored.sum()
    return int(np.argmax(sums(x, y) ** 2 / np.maximum(spread, 1e-9)))


def _hashes(values: Array, length: int) -> Array:
    """Of each stretch of that length."""
    bits = (values + 0.0).view(np.uint64)
    bits = bits ^ bits >> np.uint64(32)  # Whole numbers differ only in their highest bits.
    hashes = np.zeros(len(values) - length + 1, np.uint64)
    for offset in range(length):
        hashes = hashes * np.uint64(0x9E3779B97F4A7C15) + bits[offset : offset + len(hashes)]
    return hashes
