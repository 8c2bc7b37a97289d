"""Corpora as tables: CSV, TSV or JSONL with a document in each record."""

from __future__ import annotations

import csv
import itertools
import json
import re
from pathlib import Path
from typing import IO, Any, Iterator, Mapping, NamedTuple, Sequence

from lexscore.corpora.dates import year_of
from lexscore.corpora.options import CorpusOptions
from lexscore.corpora.plain_text import Advance, opened
from lexscore.plumbing.questions import Choice, Question
from lexscore_scorer.problems import quote, refuse, some
from lexscore_scorer.reading.archive import MAX_FILE_BYTES
from lexscore_scorer.reading.cells import find_separator
from lexscore_scorer.reading.records import is_json
from lexscore_scorer.reading.sheet import MAX_HEADING_LINES

TEXT_FIELDS = ("text", "content", "body", "sentence")
DATE_FIELDS = ("year", "date")
_SUFFIXES = {".csv", ".tsv", ".jsonl", ".ndjson"}
_YEAR_THEN_TEXT = re.compile(r"(1\d{3}|20\d\d)(-\d\d){0,2}\t[^\t]*$")


class RecordForm(NamedTuple):
    """How a table's records are read."""

    separator: str  # Empty for JSONL.
    names: Sequence[str]
    skipped_lines: int = 0  # Its title and header.
    text_field: str = ""
    date_field: str = ""  # Empty if the table's name dates it.

    @property
    def date_fields(self) -> list[str]:
        return [name for name in self.names if name.strip().lower() in DATE_FIELDS]


def record_form(path: Path, options: CorpusOptions) -> RecordForm | None:
    """None for running text."""
    with opened(path) as (stream, _):
        first = stream.readline(MAX_FILE_BYTES)
        if _YEAR_THEN_TEXT.match(first):
            return RecordForm("\t", ["year", "text"])
        is_named = _SUFFIXES & {suffix.lower() for suffix in path.suffixes}
        if not (is_named or options.text_field or options.date_field or is_json(first)):
            return None
        top = [first, *(stream.readline(MAX_FILE_BYTES) for _ in range(MAX_HEADING_LINES + 1))]
    if is_json("".join(top)):
        return RecordForm("", list(first_record(path, RecordForm("", []))))
    forms = [_under_header(line, number) for number, line in enumerate(top, 1) if line.strip()]
    usual = {*TEXT_FIELDS, *DATE_FIELDS, str(options.text_field).lower()}
    named = (form for form in forms if usual & {name.strip().lower() for name in form.names})
    return next(itertools.chain(named, forms), None) or refuse(str(path), "there is no row here")


def with_fields(path: Path, form: RecordForm, options: CorpusOptions, dated: bool) -> RecordForm:
    text = _field(path, form, "text", options.text_field, TEXT_FIELDS)
    date = _field(path, form, "date", options.date_field, DATE_FIELDS) if dated else ""
    return form._replace(text_field=text, date_field=date)


def first_record(path: Path, form: RecordForm) -> Mapping[str, Any]:
    with opened(path) as (stream, _):
        return next(records(path, stream, form), None) or refuse(str(path), "there is no row here")


def documents(path: Path, form: RecordForm, advance: Advance) -> Iterator[tuple[int, int | None, str]]:
    """Each record's number, year and text."""
    with opened(path) as (stream, position):
        for number, record in enumerate(records(path, stream, form), 1):
            text = record.get(form.text_field, ())
            year = checked_year(path, number, record, form.date_field) if form.date_field else None
            if text is not None and not isinstance(text, str):
                message = f"expected a string in {form.text_field} of row {number:,}"
                refuse(str(path), message, found=quote(str(text)) if text else "nothing")
            if text:
                yield number, year, text
            if number % 1000 == 0:
                advance(position())


def checked_year(path: Path, number: int, record: Mapping[str, Any], field: str) -> int:
    date = str(record.get(field)).strip()
    remedy = "Write dates like 1960-01-15." + " In a TSV file, a text cannot span lines." * (
        ".tsv" in path.suffixes
    )
    return year_of(date) or refuse(
        str(path), f"expected a year in {field} of row {number:,}", remedy, found=quote(date)
    )


def records(path: Path, stream: IO[str], form: RecordForm) -> Iterator[Mapping[str, Any]]:
    lines = itertools.islice(iter(lambda: stream.readline(MAX_FILE_BYTES), ""), form.skipped_lines, None)
    number = 0
    try:
        if not form.separator:
            yield from ({**json.loads(line)} for line in lines if line.strip())
            return
        csv.field_size_limit(MAX_FILE_BYTES)
        quoting: dict[str, Any] = {"quoting": csv.QUOTE_NONE} if form.separator == "\t" else {"strict": True}
        for record in csv.DictReader(lines, form.names, delimiter=form.separator, **quoting):
            number += 1
            if None in record:
                refuse(str(path), "a row has more cells than the header", "Put quotes around each text.")
            if any(cell and cell.strip() for cell in record.values()):
                yield record
    except csv.Error:
        refuse(str(path), f"row {number + 1:,} has an unpaired quotation mark", "Double those within a text.")
    except (ValueError, TypeError, RecursionError) as error:
        if isinstance(error, UnicodeError):
            raise
        refuse(str(path), "expected a table with a header, or a JSON object on each line")


def _under_header(line: str, number: int) -> RecordForm:
    separator = find_separator([line], "\t;,") or ","
    return RecordForm(separator, [name.strip().strip('"') for name in line.split(separator)], number)


def _field(path: Path, form: RecordForm, role: str, given: str | None, usual: Sequence[str]) -> str:
    found = [name for name in form.names if name == given or (not given and name.strip().lower() in usual)]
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
