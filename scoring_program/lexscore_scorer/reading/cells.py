"""From lines to cells: the separator, and quotation marks."""

from __future__ import annotations

import csv
import re
from typing import Iterator, List, Sequence, Tuple

from ..problems import quote, refuse
from .numbers import COMMA_NUMBER, is_number

Row = Tuple[int, List[str]]  # A line number and its cells; none if the line is empty.
SAMPLE_LINES = 100  # Enough to tell a table's shape, however long it is.
_DISTINCT_IDS = 0.9  # IDs hardly repeat, while the whole parts of scores do.
_AFTER_DIGITS = re.compile(r"\d+,")
_QUOTED = re.compile(r'(?<![^\s,;])"[^"\t]*"(?![^\s,;])')


def find_separator(lines: Sequence[str], separators: str) -> str:
    """The first that splits at least half of the lines, so that titles and broken lines do not decide."""
    filled = list(filter(None, map(str.strip, lines)))
    spread = filled[:: len(filled) // SAMPLE_LINES + 1]
    sample = [COMMA_NUMBER.sub("0", _QUOTED.sub("x", line)) for line in spread]
    for mark in separators:
        if 2 * sum(mark in line for line in sample) >= len(sample):
            return mark
    return ""


def has_ids_before_commas(name: str, lines: Sequence[str]) -> bool:
    """Lines like `101,3` are IDs and scores under `id,score`, and decimal commas under `score`."""
    if not _AFTER_DIGITS.match(lines[-1].strip()):
        return False
    lines = list(filter(None, map(str.strip, lines)))
    start = next(n for n, line in enumerate(lines) if _AFTER_DIGITS.match(line))
    body, header = lines[start:], lines[start - 1] if start else ""
    if len(body) < 2 or not all(map(_AFTER_DIGITS.match, body)):
        return False
    if re.fullmatch(r'"?\w*"?, ?"?\w+"?', header):
        return True
    like_ids = len({line.partition(",")[0] for line in body}) > _DISTINCT_IDS * len(body)
    if like_ids and not re.fullmatch(r'"?(score|sim|pred|gold|mean|value)\w*"?', header, re.I):
        message = "which is ambiguous: IDs before whole scores, or decimal commas"
        refuse(name, message, "Say which with a header: id,score or score.", found=quote(*body[:2]))
    return False


def split_rows(lines: list[str], separator: str) -> list[Row]:
    """Cells without their padding, and without empty cells at the end."""
    if separator == " ":
        return [(n, [cell.strip('"') for cell in line.split()]) for n, line in enumerate(lines, 1)]
    if not separator and '"' not in "".join(lines):  # The usual answer file, at twice the speed.
        return [(n, [cell] if cell else []) for n, cell in enumerate(map(str.strip, lines), 1)]
    rows = []
    for line, record in records(lines, separator or "\x1f"):
        cells = list(map(str.strip, record))
        while cells and not cells[-1]:
            cells.pop()
        rows.append((line, cells))
    return rows


def records(lines: list[str], separator: str, skip_padding: bool = True) -> Iterator[Row]:
    """A quoted cell may span lines. A quotation mark that would swallow whole rows is plain text."""
    start, width = 0, 0  # The width is that of the row above.
    while start < len(lines):
        rest = (f"{lines[n]}\n" for n in range(start, len(lines)))
        reader, first = (
            csv.reader(rest, delimiter=separator, skipinitialspace=skip_padding, strict=True),
            start,
        )
        try:
            for record in reader:
                end = first + reader.line_num
                if end > start + 1 and _are_rows(
                    lines[start:end], separator, min(width or len(record), len(record))
                ):
                    break
                yield start + 1, record
                start, width = end, len(record) or width
            else:
                return
        except csv.Error:
            pass
        yield start + 1, _line_alone(lines[start], separator)
        start += 1


def _are_rows(lines: list[str], separator: str, width: int) -> bool:
    """Whether each line is a row by itself. Prose holds commas too, so those rows must share a number."""
    rows = [_line_alone(line, separator) for line in lines if line.strip()]
    if min(map(len, rows)) < width:
        return False
    return separator == "\t" or any(all(map(is_number, column)) for column in zip(*rows))


def _line_alone(line: str, separator: str) -> list[str]:
    """Only a cell that is quoted from end to end loses its quotation marks."""
    mark = re.escape(separator)
    cell = rf'{mark}(?: *"((?:[^"]|"")*)" *(?={mark}|$)|([^{mark}]*))'
    return [plain or quoted.replace('""', '"') for quoted, plain in re.findall(cell, separator + line)]
