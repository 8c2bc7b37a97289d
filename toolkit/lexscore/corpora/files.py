"""One file of a corpus: running text, or a table (CSV, TSV or JSONL) with a document in each row."""

from __future__ import annotations

import io
import json
import re
from contextlib import contextmanager
from itertools import islice, zip_longest
from pathlib import Path
from typing import IO, Iterator, NamedTuple, Sequence

from lexscore.corpora import CorpusOptions
from lexscore.plumbing.streams import streamed
from lexscore.tables.grid import dialect_question, stated_dialect
from lexscore_scorer.problems import refuse
from lexscore_scorer.reading.archive import MAX_FILE_BYTES, other_archive
from lexscore_scorer.reading.cells import Dialect, lines_of, records, settle
from lexscore_scorer.reading.json_table import as_cell, is_json, json_values
from lexscore_scorer.reading.sheet import MAX_HEADING_LINES, SAVE_AS_TEXT

CHUNK = 1 << 20
SAMPLE = 20_000  # The characters at a text's start that tell its form.
SETTLED_ON = 32 << 20  # Characters. In a longer table, the later rows are held to what these settle.
USUAL_FIELDS = {"text": ("text", "content", "body", "sentence"), "date": ("year", "date")}
_TABLE_SUFFIX = re.compile(r"\.([ct]sv|jsonl|ndjson)(\.|$)", re.I)
_YEAR_THEN_TEXT = re.compile(r"(1\d{3}|20\d\d)(-\d\d){0,2}\t[^\t]*$")


class TableForm(NamedTuple):
    names: Sequence[str]
    dialects: Sequence[Dialect] = ()  # The one that is followed, then any that fit as well. None for JSONL.
    skipped: int = 0  # The rows of its title and header.


@contextmanager
def opened(path: Path, newline: str | None = None) -> Iterator[IO[str]]:
    with streamed(path) as (stream, _):
        start = stream.peek(512)
        if other_archive(start) or start.startswith(b"PK\3\4"):
            refuse(str(path), "this is an archive, expected text", "Unpack it.")
        try:
            yield io.TextIOWrapper(stream, json.detect_encoding(start), newline=newline)
        except UnicodeDecodeError:
            refuse(str(path), "this is not Unicode text", SAVE_AS_TEXT)


def pieces(path: Path) -> Iterator[str]:
    """Running text, about a megabyte at a time, cut between words."""
    with opened(path) as text:
        rest = ""
        for chunk in iter(lambda: text.read(CHUNK), ""):
            chunk = rest + chunk
            cut = chunk.rfind(" ") + 1 or chunk.rfind("\n") + 1 or len(chunk)
            yield chunk[:cut]
            rest = chunk[cut:]
        yield rest


def table_form(path: Path, options: CorpusOptions) -> TableForm | None:
    """None for running text."""
    stated = stated_dialect(options.separator, options.quotes)
    with opened(path, newline="") as stream:
        first = stream.readline(MAX_FILE_BYTES)
        is_dated_line = _YEAR_THEN_TEXT.match(first)
        is_named = _TABLE_SUFFIX.search(path.name) or options.text_field or options.date_field
        if not (is_dated_line or is_named or is_json(first)):
            return None
        # The sample must not end within a quoted cell.
        lines = [first, stream.read(SETTLED_ON), stream.readline(MAX_FILE_BYTES)]
        marks, size = sum(line.count('"') for line in lines), 0
        while marks % 2 and lines[-1] and size < SETTLED_ON:
            lines.append(stream.readline(MAX_FILE_BYTES))
            marks, size = marks + lines[-1].count('"'), size + len(lines[-1])
    text = "".join(lines)
    if is_json(text):
        if text.lstrip()[0] == "[":
            refuse(str(path), "expected a table with a header, or a JSON object on each line")
        return TableForm(list(next(json_values(str(path), text.lstrip().partition("\n")[0]))))
    if is_dated_line:
        return TableForm(["year", "text"], settle(str(path), text, "", stated._replace(separator="\t")))
    dialects = settle(str(path), text, "\t;,", stated)
    top = enumerate(islice(records(lines_of(text), dialects[0]), MAX_HEADING_LINES + 2), 1)
    forms = [TableForm(list(map(str.strip, row)), dialects, number) for number, (_, row) in top if any(row)]
    if not forms:
        refuse(str(path), "there is no row here")
    usual = {*USUAL_FIELDS["text"], *USUAL_FIELDS["date"], "context", str(options.text_field).lower()}
    return next((form for form in forms if usual & set(map(str.lower, form.names))), forms[0])


def rows(path: Path, form: TableForm, fields: Sequence[str], text: str = "") -> Iterator[list[str]]:
    """These fields of each row, and then its `text`. A field that the table lacks is empty.

    Where two readings of the file differ in the fields, the user is asked. In the text, marks are no words.
    """
    names = [*fields, text]
    readings = [_cells(path, form, dialect, names) for dialect in form.dialects] or [_objects(path, names)]
    for number, (row, *rivals) in enumerate(zip_longest(*readings), 1):
        for rival in rivals:
            if not (rival and row) or rival[:-1] != row[:-1]:
                raise dialect_question(f"{path}, row {number:,}", form.dialects)
        row[-1] = row[-1].replace("\r\n", "\n").replace("\r", "\n")
        yield row


def _cells(path: Path, form: TableForm, dialect: Dialect, names: Sequence[str]) -> Iterator[list[str]]:
    width = len(form.names)
    columns, padding = (
        [form.names.index(name) if name and name in form.names else width for name in names],
        [""] * width,
    )
    for line, row in islice(records(_lines(path), dialect), form.skipped, None):
        if any(row[width:]):
            refuse(str(path), "a row has more cells than the header", "Put quotes around each text.", line)
        if any(map(str.strip, row)):
            if len(row) <= columns[-1] < width:  # It would pass for a row without text, and be lost.
                remedy = "Put quotes around a text that spans lines. If this is no table, remove line 1."
                refuse(str(path), "a row has no cell for its text", remedy, line)
            yield list(map((row + padding).__getitem__, columns))


def _objects(path: Path, names: Sequence[str]) -> Iterator[list[str]]:
    text = names[-1]
    for number, line in enumerate(_lines(path), 1):
        for record in json_values(f"{path}:{number}", line):
            # The type of a number is a subclass of str.
            if not isinstance(record, dict) or (text and type(record.get(text, 0)) not in (str, type(None))):
                refuse(
                    str(path),
                    f"expected a JSON object on each line, with a string in {text or 'a field'}",
                    line=number,
                )
            yield [as_cell(record.get(name)) for name in names]


def _lines(path: Path) -> Iterator[str]:
    with opened(path, newline="") as stream:
        yield from iter(lambda: stream.readline(MAX_FILE_BYTES), "")
