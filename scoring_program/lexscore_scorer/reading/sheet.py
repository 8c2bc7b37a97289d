"""From bytes to a heading and rows: the one grammar of answers, gold, lists and every other table."""

from __future__ import annotations

import json
import re
import unicodedata
from collections import Counter
from itertools import zip_longest
from typing import Iterable, Mapping, NamedTuple, Sequence

import numpy as np

from ..problems import refuse
from .cells import SAMPLE_LINES, UNSTATED, Dialect, Row, has_ids_before_commas, lines_of, records, settle
from .json_table import is_json, json_rows
from .numbers import FAILED_VALUE, LABELS, LIST, is_number, numbers

MAX_LINES = 1_000_000
MAX_LINE_LENGTH = 10_000
MAX_COLUMNS = 50
MAX_CELLS = 20_000_000
MAX_ANSWER_VALUES = 3_000_000  # In JSON. More would not fit a small worker's memory.
MAX_HEADING_LINES = 3  # More than a title, a subtitle and column names is a log.
SAVE_AS_TEXT = "Save it as UTF-8 text (in a spreadsheet: CSV UTF-8)."
_OWN_LINE = "Give each row a line of its own."


class Sheet(NamedTuple):
    """Cells are without their padding here, and rows without empty cells at their end."""

    name: str
    heading: list[Row]  # Titles, then perhaps the columns' names.
    rows: list[Row]
    width: int  # That of most rows.
    # Every row exactly as the file has it, since offsets may count its characters.
    written: Sequence[Row] = ()
    dialect: Dialect = UNSTATED
    rivals: Mapping[Dialect, Sequence[Row]] = {}  # Other readings that fit the file as well.


def read_sheet(
    name: str,
    data: bytes,
    header: str,
    numeric: bool = True,
    separators: str = "\t;, ",
    max_columns: int = MAX_COLUMNS,
    has_ids: bool = False,
    stated: Dialect = UNSTATED,
) -> Sheet:
    """`has_ids` says that every row starts with an ID, so that `7,3` is no decimal number."""
    text = decode_as_written(name, data)
    if is_json(text):
        written = json_rows(
            name, text, MAX_LINES, MAX_ANSWER_VALUES if max_columns == MAX_COLUMNS else MAX_CELLS
        )
        names, *rows = [(number, [normalised(cell).strip() for cell in cells]) for number, cells in written]
        return Sheet(name, [names], rows, len(names[1]), written)
    # Python's csv module ends lines with \r\r\n when a Windows user forgets newline="".
    text = text.replace("\r\r\n", "\r\n").rstrip("\r\n")
    lines = _within_limits(name, text)
    dialect, *rivals = settle(name, text, separators, stated)
    if not dialect.separator and (has_ids or has_ids_before_commas(name, lines)):
        dialect, *rivals = settle(name, text, "", stated._replace(separator=","))
    middle = len(lines) // 2
    if dialect.separator and len(re.findall(f"[^{dialect.separator}]+", lines[middle])) > max_columns:
        refuse(name, f"over the limit of {max_columns} columns", _OWN_LINE, middle + 1)
    if dialect == UNSTATED:  # The usual answer file, at twice the speed.
        plain = enumerate(map(str.strip, normalised("\n".join(lines)).split("\n")), 1)
        return with_heading(
            name, [(number, [cell] if cell else []) for number, cell in plain], header, numeric
        )
    written = list(records(lines_of(text), dialect))
    sheet = with_heading(name, tidied(written, is_normal=normalised(text) == text), header, numeric)
    others = {rival: list(records(lines_of(text), rival)) for rival in rivals}
    return sheet._replace(written=written, dialect=dialect, rivals=others)


def tidied(written: Iterable[Row], is_normal: bool = False) -> list[Row]:
    rows = []
    for line, record in written:
        cells = list(map(str.strip, record if is_normal else map(normalised, record)))
        while cells and not cells[-1]:
            cells.pop()
        rows.append((line, cells))
    return rows


def with_heading(name: str, rows: list[Row], header: str, numeric: bool) -> Sheet:
    """The heading ends with a line that matches `header`, its cells joined by |.

    Without one, in a `numeric` table, it is the lines above the first with a value in a column of numbers.
    So `My run` and `word1 word2 score` are headings, and `cat dog OOV` is a row.
    """
    while rows and not rows[-1][1]:
        rows.pop()
    filled = [(index, cells) for index, (_, cells) in enumerate(rows[:SAMPLE_LINES]) if cells]
    widths = Counter(len(cells) for _, cells in filled)
    width = max(widths, key=lambda width: (widths[width], width), default=0)
    numbered = []
    if numeric:
        filled = _with_values_as_digits(filled, width)
        numbered = _columns_of_numbers([cells for _, cells in filled if min(width, 2) <= len(cells) <= width])
    start = _heading_end(filled, width, header, numbered)
    return Sheet(name, [row for row in rows[:start] if row[1]], rows[start:], width)


def _with_values_as_digits(filled: list[Row], width: int) -> list[Row]:
    """Labels and lists of ratings, but only in columns of those: `true` is also a word, and `F` a rater."""

    def is_value(cell: str) -> bool:
        return cell.lower() in LABELS or bool(LIST.fullmatch(cell))

    columns = enumerate(zip(*(cells for _, cells in filled if len(cells) == width)))
    candidates = ((place, cells) for place, cells in columns if re.search(r"[TFtf\[(]", "".join(cells)))
    places = {place for place, cells in candidates if 2 * sum(map(is_value, cells)) >= len(cells)}
    if not places:
        return filled
    return [
        (index, ["1" if place in places and is_value(cell) else cell for place, cell in enumerate(cells)])
        for index, cells in filled
    ]


def _columns_of_numbers(sample: list[list[str]]) -> list[int]:
    """Empty cells count for nothing, since most raters may skip most items."""
    columns = (list(filter(None, cells)) for cells in zip_longest(*sample))
    return [
        place
        for place, cells in enumerate(columns)
        if 2 * np.isfinite(numbers(cells)).sum() >= len(cells) > 0
    ]


def _heading_end(filled: list[tuple[int, list[str]]], width: int, header: str, numbered: list[int]) -> int:
    header_end = 0
    for count, (index, cells) in enumerate(filled[: MAX_HEADING_LINES + 1]):
        if count < MAX_HEADING_LINES and re.fullmatch(header, "|".join(cells), re.I):
            return index + 1
        values = [cells[column] for column in numbered if column < len(cells)]
        if values and (any(map(is_number, values)) or FAILED_VALUE.fullmatch(values[-1])):
            return header_end or (index if count else 0)
        if len(cells) >= width > 1:  # A shorter line below the header is a row that lacks its value.
            header_end = index + 1
    return 0


def decode(name: str, data: bytes) -> str:
    return normalised(decode_as_written(name, data))


def decode_as_written(name: str, data: bytes) -> str:
    try:
        text = data.decode(json.detect_encoding(data))
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text or text.startswith("{\\rtf"):
        refuse(name, "this is not plain Unicode text", SAVE_AS_TEXT)
    return text


def normalised(text: str) -> str:
    """One form for text that looks the same."""
    return unicodedata.normalize("NFC", text).replace("\xa0", " ")


def _within_limits(name: str, text: str) -> list[str]:
    """The lines."""
    text = text.replace("\r\n", "\n").replace("\r", "\n").rstrip()
    if text.count("\n") >= MAX_LINES + 10:  # The margin is for the heading.
        refuse(name, f"over the limit of {MAX_LINES:,} lines")
    lines = text.split("\n")
    longest = max(lines, key=len)
    if len(longest) > MAX_LINE_LENGTH:
        message = f"this line is over the limit of {MAX_LINE_LENGTH:,} characters"
        refuse(name, message, _OWN_LINE, lines.index(longest) + 1)
    return lines
