"""From lines to cells: the separator, and quotation marks."""

from __future__ import annotations

import csv
import re
from collections import Counter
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
    sample = [_QUOTED.sub("x", line) if '"' in line else line for line in spread]
    sample = [COMMA_NUMBER.sub("0", line) if "," in line else line for line in sample]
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


def records(lines: list[str], separator: str, skip_padding: bool = True) -> list[Row]:
    """A quoted cell may span lines. Quotation marks that would only swallow whole rows are plain text."""
    rows = list(_quoted_records(lines, separator, skip_padding))
    if len(rows) == len(lines):
        return rows
    width = Counter(len(cells) for _, cells in rows if cells).most_common(1)[0][0]
    spans = [
        lines[start - 1 : end - 1] for (start, _), (end, _) in zip(rows, [*rows[1:], (len(lines) + 1, [])])
    ]
    verdicts = [_are_rows(span, separator, width) for span in spans if len(span) > 1]
    # Prose holds commas and may pass for rows by chance, but it holds no tabs.
    if any(verdicts) if separator == "\t" else all(verdicts):
        return [(number, _line_alone(line, separator)) for number, line in enumerate(lines, 1)]
    return rows


def _quoted_records(lines: list[str], separator: str, skip_padding: bool) -> Iterator[Row]:
    """By the rules of CSV. A line that breaks them is read by itself."""
    start = 0
    while start < len(lines):
        first, rest = start, (f"{lines[n]}\n" for n in range(start, len(lines)))
        reader = csv.reader(rest, delimiter=separator, skipinitialspace=skip_padding, strict=True)
        try:
            for record in reader:
                yield start + 1, record
                start = first + reader.line_num
        except csv.Error:
            yield start + 1, _line_alone(lines[start], separator)
            start += 1


def _are_rows(lines: list[str], separator: str, width: int) -> bool:
    """Whether each line has a row's cells by itself and, unless tabs cut those, a number among them."""
    rows = [_line_alone(line, separator) for line in lines if line.strip()]
    if separator == "\t":
        return min(map(len, rows)) >= width
    return set(map(len, rows)) == {width} and any(all(map(is_number, column)) for column in zip(*rows))


def _line_alone(line: str, separator: str) -> list[str]:
    """Only a cell that is quoted from end to end loses its quotation marks."""
    mark = re.escape(separator)
    cell = rf'{mark}(?: *"((?:[^"]|"")*)" *(?={mark}|$)|([^{mark}]*))'
    return [plain or quoted.replace('""', '"') for quoted, plain in re.findall(cell, separator + line)]
