"""The text of a file, with a line break only where one ends a sentence."""

from __future__ import annotations

import io
import json
import re
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Callable, Iterator

from lexscore.corpora.words import SENTENCE_END, STOP
from lexscore.plumbing.streams import streamed
from lexscore_scorer.problems import refuse
from lexscore_scorer.reading.archive import other_archive
from lexscore_scorer.reading.sheet import SAVE_AS_TEXT

CHUNK = 1 << 20
SAMPLE = 20_000  # The characters at a text's start that tell its form.
WIDEST_WRAP = 200
_TAGGED_LINES = 0.7  # The rest of a file with a word on each line may be empty lines and markup.

Advance = Callable[[int], object]  # Told how much of the file has been read.


@contextmanager
def opened(path: Path, newline: str | None = None) -> Iterator[tuple[IO[str], Callable[[], int]]]:
    with streamed(path) as (stream, position):
        start = stream.peek(512)
        if other_archive(start) or start.startswith(b"PK\3\4"):
            refuse(str(path), "this is an archive, expected text", "Unpack it.")
        try:
            yield io.TextIOWrapper(stream, json.detect_encoding(start), newline=newline), position
        except UnicodeDecodeError:
            refuse(str(path), "this is not Unicode text", SAVE_AS_TEXT)


def pieces(path: Path, lines: str | None, advance: Advance) -> Iterator[str]:
    """About a megabyte at a time, cut between words."""
    with opened(path) as (text, position):
        rest = text.read(SAMPLE)
        _refuse_columns(path, rest)
        wrapped = is_wrapped(rest, lines)
        for chunk in iter(lambda: text.read(CHUNK), ""):
            chunk = rest + chunk
            cut = chunk.rfind(" ") + 1 or chunk.rfind("\n") + 1 or len(chunk)
            piece, rest = chunk[:cut], chunk[cut:]
            yield unwrapped(piece) if wrapped else piece
            advance(position())
        yield unwrapped(rest) if wrapped else rest


def is_wrapped(text: str, stated: str | None) -> bool:
    """Unless stated: no line is wider than a page, and at least one in ten has a sentence's end within it."""
    lines = [] if stated else list(filter(str.strip, text[:SAMPLE].split("\n")))
    if len(lines) < 2 or max(map(len, lines)) > WIDEST_WRAP:
        return stated == "wrapped"
    with_stop = (line.rsplit(None, 1)[0] for line in lines if re.search(rf"{STOP} +\S", line))
    return 10 * sum(bool(SENTENCE_END.search(line)) for line in with_stop) >= len(lines)


def unwrapped(text: str) -> str:
    """Only an empty line is still a break."""
    return "\n".join(part.replace("\n", " ") for part in re.split(r"\n[ \t]*\n", text.replace("\xad\n", "")))


def _refuse_columns(path: Path, sample: str) -> None:
    lines = sample.split("\n")
    if sum("\t" in line and " " not in line for line in lines) > _TAGGED_LINES * len(lines):
        remedy = "Keep one column, with a sentence on each line."
        refuse(str(path), "this has a word and its tags on each line, expected running text", remedy)
