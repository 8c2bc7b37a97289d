"""A corpus in time bins, streamed as sentences of lower-case words."""

from __future__ import annotations

import io
import itertools
import json
import re
import unicodedata
from functools import lru_cache
from pathlib import Path
from typing import Iterator, List, NamedTuple, Pattern, Sequence, Tuple

import numpy as np

from lexscore.progress import progress
from lexscore.reading.streams import children, streamed
from lexscore_scorer.problems import LexscoreError, Problem
from lexscore_scorer.reading.archive import other_archive, walk
from lexscore_scorer.reading.sheet import SAVE_AS_TEXT

DEFAULT_BINS = 7
MOST_NAMED_BINS = 24  # More files than this, each of one year, are taken for single texts.
MAX_BINS = 1000
_CHUNK = 1 << 20
_YEARS = re.compile(r"(\d{4})(?:(s)\b|[-–_](\d{4})(?=$|\.))?(?!\d)|(\d{4})[01]\d[0-3]\d(?!\d)")
_SENTENCE_END = re.compile(r"[.!?…؟۔।։።][\"'”’»)\]]*\s+")

Sentences = Iterator[Tuple[int, List[str]]]  # Each with the index of its bin.


class Bin(NamedTuple):
    label: str
    year: float | None  # Its middle, if it is dated.
    files: Sequence[Path]


class Corpus(NamedTuple):
    bins: Sequence[Bin]

    def sentences(self, purpose: str) -> Sentences:
        size = sum(path.stat().st_size for period in self.bins for path in period.files)
        with progress(purpose, "B", total=size) as bar:
            for index, period in enumerate(self.bins):
                for path in period.files:
                    with streamed(path) as (stream, position):
                        before = bar.n
                        for lines in _chunks(path, stream):
                            yield from ((index, words) for words in _split(lines))
                            bar.update(before + position() - bar.n)


def open_corpus(paths: Sequence[Path], bins: int | None = None, years: int | None = None) -> Corpus:
    """Several paths are bins in that order; one folder holds the bins, or dated texts to cut."""
    for path in paths:
        path.stat()
    parts = text_files(children(paths[0])) if len(paths) == 1 and paths[0].is_dir() else list(paths)
    spans = [year_span(part) for part in parts]
    dated = [(span, part) for span, part in zip(spans, parts) if span]
    ordered = sorted(span for span, _ in dated)
    if any(later[0] < earlier[1] for earlier, later in zip(ordered, ordered[1:])):  # Periods do not overlap.
        dated = [((span[0], span[0]), part) for span, part in dated]
    in_one_year = [span for span, _ in dated if span[0] == span[1]]
    are_single_texts = len(in_one_year) > MOST_NAMED_BINS or len(set(in_one_year)) < len(in_one_year)
    if bins or years or are_single_texts:
        if len(dated) < len(parts):
            stray = parts[spans.index(None)]
            raise LexscoreError(
                Problem(str(stray), "its name does not start with a year", remedy="Rename or move it.")
            )
        periods = _cut(sorted(dated), bins or DEFAULT_BINS, years)
    else:
        periods = [named_bin(part) for part in parts]
    if not periods or len(periods) > MAX_BINS or not all(period.files for period in periods):
        raise LexscoreError(
            f"{paths[0]}: expected text files for 1 to {MAX_BINS:,} time bins, and no empty bin."
        )
    return Corpus(periods)


def named_bin(path: Path) -> Bin:
    span = year_span(path)
    label = path.resolve().name if path.is_dir() else re.sub(r"(\.[a-z]\w*)+$", "", path.name, flags=re.I)
    return Bin(
        label, sum(span) / 2 if span else None, text_files(list(walk(path))) if path.is_dir() else [path]
    )


def year_span(path: Path) -> tuple[int, int] | None:
    """From a name that starts like 1900, 1900s, 1900-1909 or 19000131."""
    match = _YEARS.match(path.name)
    if not match:
        return None
    first = int(match[1] or match[4])
    last = first + 9 if match[2] else int(match[3] or first)
    return first, last if first <= last <= min(first + 200, 2100) else first  # Otherwise it is an ID.


def normalise(word: str) -> str:
    return unicodedata.normalize("NFC", word).lower().replace("’", "'")


def text_files(paths: list[Path]) -> list[Path]:
    return [path for path in paths if not re.match(r"\.|readme|licen[cs]e", path.name, re.I)]


def _cut(dated: list[tuple[tuple[int, int], Path]], bins: int, years: int | None) -> list[Bin]:
    """Whole years, in bins of a fixed length or of about equal size."""
    starts = np.array([span[0] for span, _ in dated])
    files = [named_bin(part).files for _, part in dated]
    if years:
        numbers = starts // years
    else:
        distinct, of_part = np.unique(starts, return_inverse=True)
        if len(distinct) < bins:
            raise LexscoreError(f"The texts are from only {len(distinct)} years. Ask for fewer with --bins.")
        sizes = np.bincount(of_part, [sum(path.stat().st_size for path in paths) + 1 for paths in files])
        middles = (np.cumsum(sizes) - sizes / 2) / sizes.sum()
        edges = np.searchsorted(middles, np.arange(1, bins) / bins) - np.arange(1, bins)
        # One huge year must not leave its neighbours' bins empty.
        edges = np.maximum.accumulate(edges.clip(0, len(distinct) - bins)) + np.arange(1, bins)
        numbers = np.searchsorted(edges, of_part, "right")
    periods = []
    for _, group in itertools.groupby(range(len(dated)), lambda index: numbers[index]):
        members = list(group)
        first, last = dated[members[0]][0][0], max(dated[index][0][1] for index in members)
        label = f"{first}-{last}" if last > first else str(first)
        periods.append(Bin(label, (first + last) / 2, [path for index in members for path in files[index]]))
    return periods


def _chunks(path: Path, stream: io.BufferedReader[io.FileIO]) -> Iterator[str]:
    """About a megabyte at a time, cut at a line's end or, in an endless line, at a space."""
    start = stream.peek(512)
    if other_archive(start) or start.startswith(b"PK\3\4"):
        raise LexscoreError(Problem(str(path), "this is an archive, expected text", remedy="Unpack it."))
    text = io.TextIOWrapper(stream, json.detect_encoding(start))
    rest = ""
    try:
        for chunk in iter(lambda: text.read(_CHUNK), ""):
            chunk = rest + chunk
            cut = chunk.rfind("\n") + 1 or chunk.rfind(" ") + 1 or len(chunk)
            rest = chunk[cut:]
            yield chunk[:cut]
    except UnicodeDecodeError:
        raise LexscoreError(Problem(str(path), "this is not Unicode text", remedy=SAVE_AS_TEXT)) from None
    yield rest


def _split(text: str) -> Iterator[list[str]]:
    sentences = _SENTENCE_END.sub("\n", normalise(text)).split("\n")
    return filter(None, map(_word_pattern().findall, sentences))


@lru_cache(maxsize=None)
def _word_pattern() -> Pattern[str]:
    # \w leaves out combining marks, which would cut up words in Indic scripts and pointed Arabic.
    marks = "".join(c for c in map(chr, range(0x300, 0x20000)) if unicodedata.category(c)[0] == "M")
    basic, astral = re.split("(?=[\U00010000-\U0001ffff])", marks, maxsplit=1)
    letters = rf"(?:[\w{basic}\u200c\u200d]+|(?=[\U00010000-\U0001ffff])[{astral}])+"
    return re.compile(rf"{letters}(?:['-]{letters})*")
