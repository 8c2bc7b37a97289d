"""From bytes to cells: the one grammar of answers, gold, lists and every other table that is read."""

from __future__ import annotations

import csv
import json
import math
import re
import unicodedata
from collections import Counter
from typing import List, NamedTuple, Sequence, Tuple

import numpy as np

from ..kinds import Array
from ..problems import Problem, quote, refuse

MAX_LINES = 1_000_000
MAX_LINE_LENGTH = 10_000
MAX_HEADING_LINES = 3  # More than a title, a subtitle and column names is a log.
SAVE_AS_TEXT = "Save it as UTF-8 text (in a spreadsheet: CSV UTF-8)."
NO_VALUE = re.compile(
    r"(?i)[+-]?(nan|inf(inity)?|\d+e\d{3,})|none|null|nil|oov|<?unk(nown)?>?|#?n/?a|#.*[!?]|\W*"
)
# Those, and the likes of tensor(0.5) and 1_0. None of them is a column's name.
FAILED_VALUE = re.compile(
    NO_VALUE.pattern + r"|[\w.]*[(\[]+[+-]?([\d.]+(e[+-]?\d+)?|nan|inf)[,)\]].*|[\d\W_e]*"
)

_SIGNS = str.maketrans("\u2212\uff0d\u066b\uff0e,_", "--...?")  # float() would take 1_0 for 10.
_COMMA_NUMBER = re.compile(r'(?<!\S)"?[+\u2212-]?\d*,\d+(?:[eE][+-]?\d+)?"?(?!\S)')
_AFTER_DIGITS = re.compile(r"\d+,")

Row = Tuple[int, List[str]]  # A line number and its cells; none if the line is empty.


class Sheet(NamedTuple):
    name: str
    heading: list[Row]  # Titles, then perhaps the columns' names.
    rows: list[Row]
    width: int  # That of most rows.


def read_sheet(
    name: str,
    data: bytes,
    header: str,
    numeric: bool = True,
    separators: str = "\t;, ",
    max_columns: int = 50,
) -> Sheet:
    """The heading ends with a line that matches `header`, its cells joined by |.

    Without one, in a `numeric` table, it is the lines above the first with a value in a column of numbers.
    So `My run` and `word1 word2 score` are headings, and `cat dog OOV` is a row.
    """
    lines = _lines(name, decode(name, data))
    rows = _split(name, lines, _separator(name, lines, separators), max_columns)
    filled = [(index, cells) for index, (_, cells) in enumerate(rows[:100]) if cells]
    width = max(Counter(len(cells) for _, cells in filled).items(), key=lambda w: w[::-1], default=(0,))[0]
    start = _heading_end(filled, width, header, numeric)
    return Sheet(name, [row for row in rows[:start] if row[1]], rows[start:], width)


def _heading_end(filled: list[tuple[int, list[str]]], width: int, header: str, numeric: bool) -> int:
    sample = [cells for _, cells in filled if len(cells) == width and numeric]
    numbered = [
        c for c, cells in enumerate(zip(*sample)) if 2 * np.isfinite(numbers(cells)).sum() >= len(cells)
    ]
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
    try:
        text = data.decode(json.detect_encoding(data))
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text or text.startswith("{\\rtf"):
        refuse(name, "this is not plain Unicode text", SAVE_AS_TEXT)
    return unicodedata.normalize("NFC", text).replace("\xa0", " ")


def numbers(cells: Sequence[str]) -> Array:
    """The number that each whole cell spells, with either decimal mark; otherwise NaN."""
    return np.fromiter(map(_float, "\0".join(cells).translate(_SIGNS).split("\0")), float, len(cells))


def is_number(cell: str) -> bool:
    return math.isfinite(_float(cell.translate(_SIGNS)))


def decimal_mark_problems(name: str, lines: Sequence[int], cells: Sequence[str]) -> list[Problem]:
    """Commas are decimal marks only if nothing in the file suggests another reading."""
    if "," not in "".join(cells):
        return []
    commas = [(line, cell) for line, cell in zip(lines, cells) if "," in cell and _COMMA_NUMBER.match(cell)]
    if commas and any("." in cell and is_number(cell) for cell in cells):
        message = "but other lines have a decimal point"
    elif 0 < len(commas) < len(cells) and all(re.fullmatch(r"[+-]?[1-9]\d?\d?,\d{3}", c) for _, c in commas):
        message = "which is ambiguous: the comma may mark decimals or thousands"
    else:
        return []
    return [Problem(name, message, commas[0][0], quote(commas[0][1]), "Write decimals with a point alone.")]


def _float(cell: str) -> float:
    try:
        return float(cell)
    except ValueError:
        return np.nan


def _lines(name: str, text: str) -> list[str]:
    # Python's csv module ends lines with \r\r\n when a Windows user forgets newline="".
    text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n").rstrip()
    if text.count("\n") >= MAX_LINES + 10:  # The margin is for the heading.
        refuse(name, f"over the limit of {MAX_LINES:,} lines")
    lines = text.split("\n")
    longest = max(lines, key=len)
    if len(longest) > MAX_LINE_LENGTH:
        message = f"this line is over the limit of {MAX_LINE_LENGTH:,} characters"
        refuse(name, message, "Give each row a line of its own.", lines.index(longest) + 1)
    return lines


def _separator(name: str, lines: list[str], separators: str) -> str:
    """The first that splits at least half of the lines, so that titles and broken lines do not decide."""
    lines = list(filter(None, map(str.strip, lines)))
    sample = [
        _COMMA_NUMBER.sub("0", line) if "," in line else line for line in lines[:: len(lines) // 100 + 1]
    ]
    marks = (mark for mark in separators if mark in "".join(sample) or not sample)
    found = next((mark for mark in marks if 2 * sum(mark in line for line in sample) >= len(sample)), "")
    if found or not _AFTER_DIGITS.match(lines[-1]):
        return found
    start = next(n for n, line in enumerate(lines) if _AFTER_DIGITS.match(line))
    body, header = lines[start:], lines[start - 1] if start else ""
    if len(body) < 2 or not all(map(_AFTER_DIGITS.match, body)):
        return ""
    # Lines like `101,3` are IDs before scores under `id,score`, and decimal commas under `score`.
    if re.fullmatch(r'"?\w*"?, ?"?\w+"?', header):
        return ","
    # Without such a header they are decimal commas only if the whole parts repeat, as IDs do not.
    like_ids = len({line.partition(",")[0] for line in body}) > 0.9 * len(body)
    if like_ids and not re.fullmatch(r'"?(score|sim|pred|gold|mean|value)\w*"?', header, re.I):
        message = "which is ambiguous: IDs before whole scores, or decimal commas"
        refuse(name, message, "Say which with a header: id,score or score.", found=quote(*body[:2]))
    return ""


def _split(name: str, lines: list[str], separator: str, max_columns: int) -> list[Row]:
    """Cells without their padding, and without empty cells or rows at the end."""
    middle = len(lines) // 2
    if separator and len(re.findall(f"[^{separator}]+", lines[middle])) > max_columns:
        refuse(
            name, f"over the limit of {max_columns} columns", "Give each row a line of its own.", middle + 1
        )
    rows: list[Row] = []
    if separator == " ":
        rows = [(n, [cell.strip('"') for cell in line.split()]) for n, line in enumerate(lines, 1)]
    elif not separator and '"' not in "".join(lines):  # The usual answer file, at twice the speed.
        rows = [(n, [cell] if cell else []) for n, cell in enumerate(map(str.strip, lines), 1)]
    else:
        ended = (f"{line}\n" for line in lines)  # A quoted cell may span lines.
        reader = csv.reader(ended, delimiter=separator or "\x1f", skipinitialspace=True)
        start = 1
        try:
            for record in reader:
                cells = list(map(str.strip, record))
                while cells and not cells[-1]:
                    cells.pop()
                rows.append((start, cells))
                start = reader.line_num + 1
        except csv.Error:
            refuse(name, "a quotation mark opens and never closes", line=start)
    while rows and not rows[-1][1]:
        rows.pop()
    return rows
