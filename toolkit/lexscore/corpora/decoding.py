"""The text of a file, with a line break wherever one ends a sentence; and the documents of a table."""

from __future__ import annotations

import csv
import io
import itertools
import json
import re
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, Callable, Iterator, Mapping

from lexscore.corpora.periods import year_of
from lexscore.corpora.resolve import Options
from lexscore.plumbing.questions import Choice, Question
from lexscore.plumbing.streams import streamed
from lexscore_scorer.problems import quote, refuse, some
from lexscore_scorer.reading.archive import MAX_FILE_BYTES, other_archive
from lexscore_scorer.reading.sheet import SAVE_AS_TEXT

CHUNK = 1 << 20
STOP = r"[.!?…؟۔।։።][\"'”’»)\]]*"
_WIDEST_WRAP = 200
_FULL = 0.8  # Of the width: a line that its next word would take past this was broken for lack of room.
_TEXT_FIELDS = ("text", "content", "body", "sentence")
_DATE_FIELDS = ("year", "date")

Advance = Callable[[int], object]  # Told how much of the file has been read.


def pieces(path: Path, advance: Advance) -> Iterator[str]:
    """About a megabyte at a time, cut between words."""
    with _opened(path) as (text, position):
        rest, width = "", None
        for chunk in iter(lambda: text.read(CHUNK), ""):
            chunk = rest + chunk
            if width is None:
                _refuse_columns(path, chunk[:20_000])
                width = _wrap_width(chunk[:20_000])
            # The last two lines wait, since it takes the next word to tell why a line ended.
            cut = chunk.rfind("\n", 0, max(chunk.rfind("\n"), 0)) + 1 or chunk.rfind(" ") + 1 or len(chunk)
            piece, rest = chunk[:cut], chunk[cut:]
            yield _unwrapped(piece, rest, width)
            advance(position())
        yield _unwrapped(rest, "", width or 0)


def holds_records(path: Path) -> bool:
    if {".csv", ".tsv", ".jsonl", ".ndjson"} & {suffix.lower() for suffix in path.suffixes}:
        return True
    with streamed(path) as (stream, _):
        return bool(re.match(rb'(\xef\xbb\xbf)?\s*\[?\s*\{\s*"', stream.read(64)))


def date_fields(path: Path) -> list[str]:
    with _opened(path) as (stream, _):
        return [name for name in next(_records(path, stream), {}) if name.strip().lower() in _DATE_FIELDS]


def documents(
    path: Path, options: Options, dated: bool, advance: Advance
) -> Iterator[tuple[int | None, str]]:
    """The year and text of each row of a CSV or JSONL file. The year is None unless `dated`."""
    with _opened(path) as (stream, position):
        records = _records(path, stream)
        first = next(records, None) or refuse(str(path), "there is no row here")
        text_field = _field(path, first, "text", options.text_field, _TEXT_FIELDS)
        date_field = _field(path, first, "date", options.date_field, _DATE_FIELDS) if dated else ""
        for number, record in enumerate(itertools.chain([first], records), 1):
            text, date = record.get(text_field, ()), str(record.get(date_field)).strip()
            year = year_of(date) if dated else None
            if dated and not year:
                remedy = "Write dates like 1960-01-15. In a TSV file, a text cannot span lines."
                refuse(
                    str(path), f"expected a year in {date_field} of row {number:,}", remedy, found=quote(date)
                )
            if text is not None and not isinstance(text, str):
                message = f"expected a string in {text_field} of row {number:,}"
                refuse(str(path), message, found=quote(str(text)) if text else "nothing")
            if text:
                yield year, _unwrapped(text, "", _wrap_width(text[:20_000]))
            if number % 1000 == 0:
                advance(position())


@contextmanager
def _opened(path: Path) -> Iterator[tuple[IO[str], Callable[[], int]]]:
    with streamed(path) as (stream, position):
        start = stream.peek(512)
        if other_archive(start) or start.startswith(b"PK\3\4"):
            refuse(str(path), "this is an archive, expected text", "Unpack it.")
        try:
            yield io.TextIOWrapper(stream, json.detect_encoding(start)), position
        except UnicodeDecodeError:
            refuse(str(path), "this is not Unicode text", SAVE_AS_TEXT)


def _records(path: Path, stream: IO[str]) -> Iterator[Mapping[str, Any]]:
    lines = iter(lambda: stream.readline(MAX_FILE_BYTES), "")
    first, number = next(filter(str.strip, lines), ""), 0
    csv.field_size_limit(MAX_FILE_BYTES)
    try:
        if first.lstrip().startswith(("{", "[")):
            yield from ({**json.loads(line)} for line in itertools.chain([first], lines) if line.strip())
        else:
            delimiter = max("\t,;", key=first.count)
            form: dict[str, Any] = {"quoting": csv.QUOTE_NONE} if delimiter == "\t" else {"strict": True}
            for record in csv.DictReader(itertools.chain([first], lines), delimiter=delimiter, **form):
                number += 1
                if None in record:
                    refuse(str(path), "a row has more cells than the header", "Put quotes around each text.")
                if any(cell and cell.strip() for cell in record.values()):
                    yield record
    except csv.Error:
        refuse(str(path), f"row {number + 1:,} has an unpaired quotation mark", "Double those within a text.")
    except (json.JSONDecodeError, TypeError, RecursionError):
        refuse(str(path), "expected a table with a header, or a JSON object on each line")


def _field(
    path: Path, record: Mapping[str, Any], role: str, given: str | None, usual: tuple[str, ...]
) -> str:
    found = [name for name in record if name == given or (not given and name.strip().lower() in usual)]
    if len(found) == 1:
        return found[0]
    choices = [
        Choice(f"it is {quote(name)}, such as {quote(str(record[name]))}", [f"--{role}-field", name])
        for name in found or list(record)[:8]
    ]
    raise Question([f"{path}: which field holds the {role}? There are {some(list(record), 20)}."], choices)


def _refuse_columns(path: Path, sample: str) -> None:
    lines = sample.split("\n")
    if sum("\t" in line and " " not in line for line in lines) > 0.7 * len(lines):
        remedy = "Keep one column, with a sentence on each line."
        refuse(str(path), "this has a word and its tags on each line, expected running text", remedy)


def _wrap_width(sample: str) -> int:
    """The width of hard-wrapped prose, or 0: it has full stops, and most lines that lack one are full."""
    lines = sample.split("\n")[:-1]
    width = sorted(map(len, lines))[len(lines) * 9 // 10] if lines else 0
    if not 0 < width <= _WIDEST_WRAP or 150 * len(re.findall(rf"{STOP}(?:\s|$)", sample)) < sample.count(" "):
        return 0
    unended = [
        (a, b)
        for a, b in zip(lines, lines[1:])
        if a.strip() and b.strip() and not re.search(rf"{STOP}\s*$", a)
    ]
    full = sum(_is_full(line, following, width) for line, following in unended)
    return width if full > 0.75 * len(unended) and 5 * full >= len(lines) else 0


def _is_full(line: str, following: str, width: int) -> bool:
    word = following.split(None, 1)
    return bool(word) and len(line) + 1 + len(word[0]) > _FULL * width


def _unwrapped(piece: str, rest: str, width: int) -> str:
    if not width:
        return piece
    *lines, last = piece.split("\n")
    following = [*lines[1:], last or rest.partition("\n")[0]]
    return (
        "".join(
            line + (" " if _is_full(line, after, width) else "\n") for line, after in zip(lines, following)
        )
        + last
    )
