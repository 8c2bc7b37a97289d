"""The search for secret gold in whatever participants can download."""

from __future__ import annotations

import gzip
import io
import itertools
import math
import re
import unicodedata
import zipfile
from collections import Counter, deque
from typing import IO, Iterator, Mapping, Sequence

from lexscore.competition.bundle.downloads import publishes_gold
from lexscore.competition.bundle.program import checker_files
from lexscore.competition.opening import Phase
from lexscore_scorer.kinds import Kind
from lexscore_scorer.reading.archive import MAX_DEPTH, ZIP_ERRORS, other_archive
from lexscore_scorer.reading.gold import Gold
from lexscore_scorer.reading.numbers import numbers as parse
from lexscore_scorer.tasks import Item

# Runs of gold this long do not occur by chance.
_RUN_OF_NUMBERS, _RUN_OF_LABELS = 20, 40
_OTHER_WORDS = 4
_DIGIT = re.compile(r"\d")
_TOKEN = re.compile(r"<[^<>]*>|(-?\d+(?:\.\d+)?(?:e[+-]?\d+)?(?!\w)|\w+)")


class LeakFinder:
    """Finds secret gold as a run of values in any column, or as values beside their words."""

    def __init__(self, phases: Sequence[Phase]) -> None:
        self.runs: dict[tuple[float, ...], str] = {}
        self.beside: dict[tuple[str, ...], list[tuple[str, float, Counter[float]]]] = {}
        self.label_counts: dict[str, Counter[float]] = {}
        self.clean = set(checker_files().values())
        for reference in (phase.reference for phase in phases if not publishes_gold(phase)):
            for code, gold in reference.gold.items():
                kind = reference.public.datasets[code].metric.kind
                self._add(
                    f"{reference.public.split} gold of {code}", kind, gold, reference.public.lists[code]
                )
        self.lengths = {len(run) for run in self.runs}

    def find(self, files: Mapping[str, bytes], depth: int = 0) -> Iterator[str]:
        for name, data in files.items():
            if data in self.clean:
                continue
            try:
                found = list(self._in_file(name, data, depth))
            except (*ZIP_ERRORS, OSError, RuntimeError):
                found = [f"{name} cannot be opened to prove that it holds no gold"]
            if not found:
                self.clean.add(data)
            yield from found

    def _add(self, name: str, kind: Kind, gold: Gold, items: Sequence[Item]) -> None:
        values = gold.values.tolist()
        length = min(len(values), _RUN_OF_LABELS if kind.classifies else _RUN_OF_NUMBERS)
        for start in range(len(values) - length + 1):
            run = tuple(values[start : start + length])
            if length >= 8 and Counter(run).most_common(1)[0][1] < 0.9 * length:
                self.runs[run] = name
        for place, value in zip(gold.places, values):
            words, own_numbers = _tokens(" ".join(items[place]))
            self.beside.setdefault(words, []).append((name, value, Counter(own_numbers)))
        if kind.classifies:
            self.label_counts[name] = Counter(values)

    def _in_file(self, name: str, data: bytes, depth: int) -> Iterator[str]:
        kind = other_archive(data)
        if data.startswith(b"PK") and depth <= MAX_DEPTH:
            with zipfile.ZipFile(io.BytesIO(data)) as archive:
                for member in archive.namelist():
                    yield from self.find({f"{name}/{member}": archive.read(member)}, depth + 1)
        elif kind not in ("", "gzip", "tar") or data.startswith(b"PK"):
            yield f"{name} is an archive that cannot be searched for gold; use zip or gzip"
        else:
            encoding = "utf-16" if data.startswith((b"\xff\xfe", b"\xfe\xff")) else "utf-8"
            for decimal_mark in ".,":
                stream = gzip.GzipFile(fileobj=io.BytesIO(data)) if kind == "gzip" else io.BytesIO(data)
                secret = self._in_lines(io.TextIOWrapper(stream, encoding, "ignore"), decimal_mark)
                if secret:
                    yield f"{name} holds the secret {secret}"
                    return

    def _beside(
        self, words: tuple[str, ...], numbers: list[float]
    ) -> Iterator[tuple[str, float, tuple[str, ...]]]:
        """Items that stand on a line with their gold, perhaps among a few other columns."""
        for before, after in itertools.product(range(_OTHER_WORDS + 1), repeat=2):
            item = words[before : max(0, len(words) - after)]
            for name, value, own_numbers in self.beside.get(item, []) if item else []:
                # The 4 in a pair such as "1/4, quarter" is no gold.
                is_beside = numbers.count(value) > own_numbers[value]
                # In running text, a word and a small whole number meet by chance.
                if is_beside and (item == words or len(item) > 1 or value % 1):
                    yield name, value, item

    def _in_lines(self, lines: IO[str], decimal_mark: str) -> str:
        longest = max(self.lengths, default=1)
        recent: dict[int | None, deque[float]] = {}  # By column from the right; None is all of them.
        labels: set[tuple[str, float, tuple[str, ...]]] = set()
        for number, line in ((n, line) for n, line in enumerate(lines, 1) if _DIGIT.search(line)):
            words, numbers = _tokens(line.replace(decimal_mark, "."))
            for name, value, item in self._beside(words, numbers):
                if name not in self.label_counts and (len(item) > 1 or value not in (0, 1)):
                    return f"{name}, on line {number}"
                labels.add((name, value, item))
            for column, value in enumerate(numbers, -len(numbers)):
                for key in (None, column):
                    recent.setdefault(key, deque(maxlen=longest)).append(value)
                    for run in (tuple(recent[key])[-length:] for length in self.lengths):
                        if run in self.runs:
                            return f"{self.runs[run]}, up to line {number}"
        # Half of all labels are right by chance, so only nearly all of both classes is a leak.
        hits = Counter((name, value) for name, value, _ in labels)
        for name, counts in self.label_counts.items():
            if all(hits[name, value] >= 0.9 * count for value, count in counts.items()):
                return name
        return ""


def _tokens(line: str) -> tuple[tuple[str, ...], list[float]]:
    tokens = list(filter(None, _TOKEN.findall(unicodedata.normalize("NFC", line).casefold())))
    parsed = list(zip(tokens, parse(tokens).tolist()))
    return tuple(t for t, value in parsed if not math.isfinite(value)), [
        v for _, v in parsed if math.isfinite(v)
    ]
