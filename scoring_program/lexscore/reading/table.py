"""The one reader of text tables: answers, gold, pair lists, ratings and team lists."""

from __future__ import annotations

import csv
import json
import math
import re
import unicodedata
from typing import List, Tuple

from lexscore.problems import LexscoreError, Problem, Unreadable, fold

MAX_LINES = 1_000_000
MAX_LINE_LENGTH = 10_000
ROW_PER_LINE = "Give each row a line of its own."
SAVE_AS_TEXT = "Save it as UTF-8 text (in a spreadsheet: CSV UTF-8)."

Row = Tuple[int, List[str]]  # A line number and its cells; no cells if the line is empty.

_NUMBER = re.compile(r"[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?")
_NUMBER_SIGNS = str.maketrans({"\u2212": "-", "\uff0d": "-", "\u066b": ".", "\uff0e": ".", ",": "."})
_COMMA_NUMBER = re.compile(r'(?<!\S)"?[+\u2212-]?\d*,\d+(?:[eE][+-]?\d+)?"?(?!\S)')
_TWO_INTEGERS = re.compile(r"(\d{1,9}),-?\d+")
_MANY_DISTINCT = 30
_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")


def decode(name: str, data: bytes) -> str:
    not_text = Unreadable(Problem(name, "this is not Unicode text", remedy=SAVE_AS_TEXT))
    try:
        text = data.decode(json.detect_encoding(data))
    except UnicodeDecodeError:
        raise not_text from None
    if "\0" in text:
        raise not_text
    return text


def read_rows(
    name: str, data: bytes, spaces_split: bool = True, max_columns: int = MAX_LINE_LENGTH
) -> list[Row]:
    """Cells without their padding, and without empty cells or rows at the end."""
    lines = _lines(name, unicodedata.normalize("NFC", decode(name, data)).replace("\xa0", " "))
    delimiter = _delimiter(name, [line for line in map(str.strip, lines) if line], spaces_split)
    middle = lines[len(lines) // 2]
    if delimiter and len(re.findall(f"[^{delimiter}]+", middle)) > max_columns:
        message = f"over the limit of {max_columns} columns"
        raise Unreadable(Problem(name, message, len(lines) // 2 + 1, remedy=ROW_PER_LINE))
    if delimiter == " ":
        rows = [(n, [cell.strip('"') for cell in line.split()]) for n, line in enumerate(lines, 1)]
    elif delimiter:
        rows = _split(name, lines, delimiter)
    else:
        cells = (line.strip().strip('"').strip() for line in lines)
        rows = [(n, [cell] if cell else []) for n, cell in enumerate(cells, 1)]
    while rows and not rows[-1][1]:
        rows.pop()
    return rows


def padded(name: str, rows: list[Row], width: int) -> list[list[str]]:
    """The cells of rows under a header of `width` columns."""
    remedy = "Put quotes around a cell with a comma."
    overlong = [line for line, cells in rows if len(cells) > width]
    if overlong:
        raise LexscoreError(
            *fold(Problem(name, "more cells than the header has", n, remedy=remedy) for n in overlong)
        )
    return [cells + [""] * (width - len(cells)) for _, cells in rows]


def number(cell: str) -> float | None:
    """The finite number that the whole cell spells, with either decimal mark."""
    if not _NUMBER.fullmatch(cell):
        cell = cell.translate(_NUMBER_SIGNS)
        if not _NUMBER.fullmatch(cell):
            return None
    value = float(cell)
    return value if math.isfinite(value) else None


def decimal_mark_problems(name: str, cells: list[tuple[int, str]]) -> list[Problem]:
    """Commas are decimal marks only if nothing in the file suggests another reading."""
    commas = [(line, cell) for line, cell in cells if "," in cell and number(cell) is not None]
    if not commas:
        return []
    line, found = commas[0][0], f'"{commas[0][1][:30]}"'
    if any("." in cell and number(cell) is not None for _, cell in cells):
        message = "but other lines have a decimal point"
    elif len(commas) < len(cells) and all(_THOUSANDS.fullmatch(cell) for _, cell in commas):
        message = "which is ambiguous: the comma may mark decimals or thousands"
    else:
        return []
    return [Problem(name, message, line, found, "Write every number with a point and no comma.")]


def counts_up(cells: list[str]) -> bool:
    """Whether the cells are row numbers, from 0 or from 1."""
    return any(all(cell == str(n) for n, cell in enumerate(cells, start)) for start in (0, 1))


def _lines(name: str, text: str) -> list[str]:
    # Python's csv module ends lines with \r\r\n when a Windows user forgets newline="".
    text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n").rstrip()
    if text.count("\n") >= MAX_LINES + 10:  # The margin is for titles and headers.
        raise Unreadable(Problem(name, f"over the limit of {MAX_LINES:,} lines"))
    lines = text.split("\n")
    longest = max(lines, key=len)
    if len(longest) > MAX_LINE_LENGTH:
        message = f"this line is over the limit of {MAX_LINE_LENGTH:,} characters"
        raise Unreadable(Problem(name, message, lines.index(longest) + 1, remedy=ROW_PER_LINE))
    return lines


def _delimiter(name: str, lines: list[str], spaces_split: bool) -> str:
    """What splits at least half of the lines, so that titles and broken lines do not decide."""
    sample = lines[:: len(lines) // 100 + 1]

    def splits(mark: str, texts: list[str]) -> bool:
        return 2 * sum(mark in text for text in texts) >= len(texts)

    for mark in "\t;":
        if splits(mark, sample):
            return mark
    if splits(",", [_COMMA_NUMBER.sub("", line) for line in sample]):
        return ","
    if splits(",", sample) and _has_row_numbers(name, lines):
        return ","
    return " " if spaces_split and splits(" ", sample) else ""


def _has_row_numbers(name: str, lines: list[str]) -> bool:
    """`0,1` `1,0` `2,3` may be decimal commas; only a header with a comma says that they are not."""
    start = next((n for n, line in enumerate(lines) if _TWO_INTEGERS.fullmatch(line)), len(lines))
    body = lines[start:]
    if len(body) < 2 or not all(map(_TWO_INTEGERS.fullmatch, body)):
        return False
    firsts = [line.partition(",")[0] for line in body]
    if len(set(firsts)) < len(firsts):  # The whole parts of scores repeat; row numbers do not.
        return False
    if start and "," in lines[start - 1]:
        return True
    if len(body) < _MANY_DISTINCT and not counts_up(firsts):
        return False
    message = "which is ambiguous: row numbers before whole scores, or decimal commas"
    remedy = "Write one score per line, with a decimal point and no row number."
    raise Unreadable(Problem(name, message, found=f'"{body[0][:30]}", "{body[1][:30]}"', remedy=remedy))


def _split(name: str, lines: list[str], delimiter: str) -> list[Row]:
    reader = csv.reader((line + "\n" for line in lines), delimiter=delimiter, skipinitialspace=True)
    rows = []
    start = 1
    try:
        for record in reader:
            cells = [cell.strip() for cell in record]
            while cells and not cells[-1]:
                cells.pop()
            rows.append((start, cells))
            start = reader.line_num + 1
    except csv.Error:
        raise Unreadable(Problem(name, "a quotation mark opens and never closes", start)) from None
    return rows
