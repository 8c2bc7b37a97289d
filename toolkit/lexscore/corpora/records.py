"""Corpora as tables: CSV, TSV or JSONL with a document in each record."""

from __future__ import annotations

import itertools
import re
from pathlib import Path
from typing import IO, Any, Iterator, Mapping, NamedTuple, Sequence

from lexscore.corpora.dates import year_of
from lexscore.corpora.options import CorpusOptions
from lexscore.corpora.plain_text import Advance, opened
from lexscore.plumbing.questions import Choice, Question
from lexscore.tables.grid import dialect_question, stated_dialect
from lexscore_scorer.problems import quote, refuse, some
from lexscore_scorer.reading import cells
from lexscore_scorer.reading.archive import MAX_FILE_BYTES
from lexscore_scorer.reading.cells import Dialect, lines_of, settle
from lexscore_scorer.reading.json_table import as_cell, is_json, json_values
from lexscore_scorer.reading.sheet import MAX_HEADING_LINES

TEXT_FIELDS = ("text", "content", "body", "sentence")
DATE_FIELDS = ("year", "date")
SETTLED_ON = 32 << 20  # Characters. In a longer table, the later rows are held to what these settle.
_SUFFIXES = {".csv", ".tsv", ".jsonl", ".ndjson"}
_YEAR_THEN_TEXT = re.compile(r"(1\d{3}|20\d\d)(-\d\d){0,2}\t[^\t]*$")


class RecordForm(NamedTuple):
    """How a table's records are read."""

    dialects: Sequence[Dialect]  # The one that is followed, then any that fit as well. None for JSONL.
    names: Sequence[str]
    skipped: int = 0  # The records of its title and header.
    text_field: str = ""
    date_field: str = ""  # Empty if the table's name dates it.

    @property
    def date_fields(self) -> list[str]:
        return [name for name in self.names if name.lower() in DATE_FIELDS]


def record_form(path: Path, options: CorpusOptions) -> RecordForm | None:
    """None for running text."""
    stated = stated_dialect(options.separator, options.quotes)
    with opened(path, newline="") as (stream, _):
        first = stream.readline(MAX_FILE_BYTES)
        is_dated_line = _YEAR_THEN_TEXT.match(first)
        is_named = _SUFFIXES & {suffix.lower() for suffix in path.suffixes}
        if not (is_dated_line or is_named or options.text_field or options.date_field or is_json(first)):
            return None
        text = first + _whole_records(stream)
    if is_json(text):
        return RecordForm([], list(first_record(path, RecordForm([], []))))
    dialects = settle(str(path), text, "\t;,", stated._replace(separator="\t") if is_dated_line else stated)
    if is_dated_line:
        return RecordForm(dialects, ["year", "text"])
    top = enumerate(itertools.islice(cells.records(lines_of(text), dialects[0]), MAX_HEADING_LINES + 2), 1)
    forms = [
        RecordForm(dialects, list(map(str.strip, names)), number) for number, (_, names) in top if any(names)
    ]
    usual = {*TEXT_FIELDS, *DATE_FIELDS, "context", str(options.text_field).lower()}
    named = (form for form in forms if usual & set(map(str.lower, form.names)))
    return next(itertools.chain(named, forms), None) or refuse(str(path), "there is no row here")


def _whole_records(stream: IO[str]) -> str:
    """The start of a table, which does not end within a quoted cell unless a mark is unpaired."""
    lines = [stream.read(SETTLED_ON), stream.readline(MAX_FILE_BYTES)]
    marks, size = lines[0].count('"') + lines[1].count('"'), 0
    while marks % 2 and lines[-1] and size < SETTLED_ON:
        lines.append(stream.readline(MAX_FILE_BYTES))
        marks, size = marks + lines[-1].count('"'), size + len(lines[-1])
    return "".join(lines)


def with_fields(path: Path, form: RecordForm, options: CorpusOptions, dated: bool) -> RecordForm:
    text = _field(path, form, "text", options.text_field, TEXT_FIELDS)
    date = _field(path, form, "date", options.date_field, DATE_FIELDS) if dated else ""
    return form._replace(text_field=text, date_field=date)


def first_record(path: Path, form: RecordForm, used: Sequence[str] = ()) -> Mapping[str, str]:
    return next((record for _, record in records(path, form, used)), None) or refuse(
        str(path), "there is no row here"
    )


def documents(path: Path, form: RecordForm, advance: Advance) -> Iterator[tuple[int, int | None, str]]:
    """Each record's number, year and text."""
    for number, record in records(path, form, [form.date_field], advance):
        text = record.get(form.text_field)
        year = checked_year(path, number, record, form.date_field) if form.date_field else None
        if text is None:
            refuse(str(path), f"expected a string in {form.text_field} of row {number:,}", found="nothing")
        if text:
            yield number, year, text.replace("\r\n", "\n").replace("\r", "\n")


def checked_year(path: Path, number: int, record: Mapping[str, Any], field: str) -> int:
    date = str(record.get(field)).strip()
    remedy = "Write dates like 1960-01-15, and put quotes around a text that spans lines."
    return year_of(date) or refuse(
        str(path), f"expected a year in {field} of row {number:,}", remedy, found=quote(date)
    )


def records(
    path: Path, form: RecordForm, used: Sequence[str], advance: Advance = int
) -> Iterator[tuple[int, Mapping[str, str]]]:
    """Each with its number. Where two readings of the file differ in a `used` field, the user is asked."""
    readings = [_records(path, form, dialect, advance) for dialect in form.dialects] or [
        _records(path, form, None, advance)
    ]
    for number, (record, *rivals) in enumerate(itertools.zip_longest(*readings), 1):
        if any(
            not (record and rival) or any(record.get(f) != rival.get(f) for f in used) for rival in rivals
        ):
            raise dialect_question(f"{path}, row {number:,}", form.dialects)
        yield number, record


def _records(
    path: Path, form: RecordForm, dialect: Dialect | None, advance: Advance
) -> Iterator[dict[str, str]]:
    with opened(path, newline="") as (stream, position):
        lines = iter(lambda: stream.readline(MAX_FILE_BYTES), "")
        rows = (
            itertools.islice(cells.records(lines, dialect), form.skipped, None)
            if dialect
            else enumerate(lines, 1)
        )
        for count, (line, row) in enumerate(rows):
            if count % 1000 == 0:
                advance(position())
            if isinstance(row, str):
                yield from _json_records(f"{path}:{line}", row, form.text_field)
            elif any(row[len(form.names) :]):
                refuse(
                    str(path), "a row has more cells than the header", "Put quotes around each text.", line
                )
            elif any(map(str.strip, row)):
                yield dict(itertools.zip_longest(form.names, row[: len(form.names)], fillvalue=""))


def _json_records(name: str, line: str, text_field: str) -> Iterator[dict[str, str]]:
    for record in json_values(name, line):
        if not isinstance(record, dict):
            refuse(name, "expected a table with a header, or a JSON object on each line")
        if type(record.get(text_field) or "") is not str:
            refuse(name, f"expected a string in {text_field}", found=quote(as_cell(record[text_field])))
        yield {field: as_cell(value) for field, value in record.items()}


def _field(path: Path, form: RecordForm, role: str, given: str | None, usual: Sequence[str]) -> str:
    found = [name for name in form.names if name == given or (not given and name.lower() in usual)]
    if len(found) == 1:
        return found[0]
    record = first_record(path, form)
    fitting = [name for name in form.names if role == "text" or year_of(str(record[name]).strip())]
    choices = [
        Choice(f"it is {quote(name)}, such as {quote(str(record[name]))}", [f"--{role}-field", name])
        for name in found or (fitting or form.names)[:8]
    ]
    names = some([quote(name) for name in form.names], 10)
    raise Question([f"{path}: which field holds the {role}? There are {names}."], choices)
