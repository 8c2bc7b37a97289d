"""Secret gold in any text: as a run of values in the list's order, or as a value beside its words."""

from __future__ import annotations

import itertools
import math
import re
import unicodedata
from collections import Counter, deque
from typing import Iterable, Iterator

from lexscore_scorer.reading.gold import Reference
from lexscore_scorer.reading.numbers import numbers as parse

# Runs of gold this long do not occur by chance, unless they are short or nearly constant.
_RUN_OF_NUMBERS, _RUN_OF_LABELS, _SHORTEST_RUN = 20, 40, 8
NEARLY_ALL = 0.9
_OTHER_WORDS = 4  # Before and after an item, as in columns for an ID or a part of speech.
_DIGIT = re.compile(r"\d")
_TOKEN = re.compile(r"<[^<>]*>|(-?\d+(?:\.\d+)?(?:e[+-]?\d+)?(?!\w)|\w+)")


class TextSearch:
    def __init__(self) -> None:
        self.runs: dict[tuple[float, ...], str] = {}
        self.beside: dict[tuple[str, ...], list[tuple[str, float, list[float]]]] = {}
        self.label_counts: dict[str, Counter[float]] = {}
        self.run_lengths: set[int] = set()

    def add(self, name: str, reference: Reference, code: str) -> None:
        gold, places, are_labels = (
            reference.gold[code].values,
            reference.gold[code].places,
            reference.public.datasets[code].metric.kind.labels,
        )
        values = gold.tolist()
        length = min(len(values), _RUN_OF_LABELS if are_labels else _RUN_OF_NUMBERS)
        for start in range(len(values) - length + 1) if length >= _SHORTEST_RUN else ():
            run = tuple(values[start : start + length])
            # A value that fills nearly all of a run is also its median.
            if run.count(sorted(run)[length // 2]) < NEARLY_ALL * length:
                self.runs[run] = name
                self.run_lengths.add(length)
        if reference.public.task.unit == "item":  # IDs are no words. They are looked for in tables.
            return
        for place, value in zip(places, values):
            words, own_numbers = _tokens(" ".join(reference.public.lists[code][place]))
            self.beside.setdefault(words, []).append((name, value, own_numbers))
        if are_labels:
            self.label_counts[name] = Counter(values)

    def find(self, lines: Iterable[str], decimal_mark: str) -> str:
        """Which gold is there, and where; or nothing."""
        recent: dict[int | None, deque[float]] = {}  # By column from the right; None is all of them.
        labels: set[tuple[str, float, tuple[str, ...]]] = set()
        for number, line in ((n, line) for n, line in enumerate(lines, 1) if _DIGIT.search(line)):
            words, numbers = _tokens(line.replace(decimal_mark, "."))
            for name, value, item in self._beside(words, numbers):
                if name not in self.label_counts and (len(item) > 1 or value not in (0, 1)):
                    return f"{name}, on line {number}"
                labels.add((name, value, item))
            name = self._ends_a_run(numbers, recent)
            if name:
                return f"{name}, up to line {number}"
        return self._nearly_all_labels(Counter((name, value) for name, value, _ in labels))

    def _beside(
        self, words: tuple[str, ...], numbers: list[float]
    ) -> Iterator[tuple[str, float, tuple[str, ...]]]:
        """Items that stand on a line with their gold, perhaps among a few other columns."""
        others = range(min(_OTHER_WORDS + 1, len(words)))
        for before, after in itertools.product(others, others):
            item = words[before : len(words) - after]
            for name, value, own_numbers in self.beside.get(item, []) if item else []:
                # The 4 in a pair such as "1/4, quarter" is no gold.
                is_beside = numbers.count(value) > own_numbers.count(value)
                # In running text, a word and a small whole number meet by chance.
                if is_beside and (item == words or len(item) > 1 or value % 1):
                    yield name, value, item

    def _ends_a_run(self, numbers: list[float], recent: dict[int | None, deque[float]]) -> str:
        for column, value in enumerate(numbers, -len(numbers)):
            for key in (None, column):
                recent.setdefault(key, deque(maxlen=_RUN_OF_LABELS)).append(value)
                for run in (tuple(recent[key])[-length:] for length in self.run_lengths):
                    if run in self.runs:
                        return self.runs[run]
        return ""

    def _nearly_all_labels(self, hits: Counter[tuple[str, float]]) -> str:
        """Half of all labels are right by chance, so only nearly all of both classes is a leak."""
        for name, counts in self.label_counts.items():
            if all(hits[name, value] >= NEARLY_ALL * count for value, count in counts.items()):
                return name
        return ""


def _tokens(line: str) -> tuple[tuple[str, ...], list[float]]:
    tokens = list(filter(None, _TOKEN.findall(unicodedata.normalize("NFC", line).casefold())))
    values = parse(tokens).tolist()
    words = tuple(token for token, value in zip(tokens, values) if not math.isfinite(value))
    return words, list(filter(math.isfinite, values))
