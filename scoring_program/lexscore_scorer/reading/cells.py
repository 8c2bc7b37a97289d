"""From text to cells. The separator and the quoting are settled once, for the whole file."""

from __future__ import annotations

import csv
import io
import re
from collections import Counter
from itertools import accumulate, islice
from typing import Iterable, Iterator, List, Mapping, NamedTuple, Sequence, Tuple

from ..items import MIN_ITEMS
from ..problems import quote, refuse
from .archive import MAX_FILE_BYTES
from .numbers import COMMA_NUMBER, is_number

Row = Tuple[int, List[str]]  # A line number and its cells.

SAMPLE_LINES = 100  # Enough to tell a table's shape, however long it is.
SEPARATORS = {"tab": "\t", "semicolon": ";", "comma": ",", "colon": ":", "bar": "|", "space": " "}
QUOTINGS = {
    "csv": "quotation marks enclose cells, as spreadsheets and pandas write them",
    "none": "quotation marks and backslashes are part of the text",
    "backslash": "a backslash protects the character after it",
}
_USUAL_SEPARATORS = "\t;,"  # The others are also punctuation, so they count only where none of these does.
_DISTINCT_IDS = 0.9  # IDs hardly repeat, while the whole parts of scores do.
_AFTER_DIGITS = re.compile(r"\d+,")
_QUOTED = r'[^"]*(?:""[^"]*)*"'  # What follows an opening quotation mark.
_QUOTED_TEXT = re.compile(rf'"(?<![^\s,;]"){_QUOTED}(?![^\s,;])')

csv.field_size_limit(MAX_FILE_BYTES)


class Dialect(NamedTuple):
    separator: str = ""  # Empty where each line is one cell.
    quotes: str = ""  # One of QUOTINGS. Empty where the file gives no cause to tell them apart.
    padded: bool = False  # Whether spaces stand around quoted cells.


UNSTATED = Dialect()


def records(lines: Iterable[str], dialect: Dialect) -> Iterator[Row]:
    """Each record's cells as they are written. The lines keep their ends."""
    separator = dialect.separator or "\x1f"
    if dialect.quotes in ("", "none"):
        for number, line in enumerate(lines, 1):
            yield number, line.split() if separator == " " else line.rstrip("\r\n").split(separator)
        return
    escape, skip = "\\" if dialect.quotes == "backslash" else None, dialect.padded or separator == " "
    reader, start = csv.reader(lines, delimiter=separator, escapechar=escape, skipinitialspace=skip), 1
    for cells in reader:
        yield start, cells
        start = reader.line_num + 1


def lines_of(text: str) -> Iterator[str]:
    return io.StringIO(text, newline="")


def settle(name: str, text: str, separators: str, stated: Dialect = UNSTATED) -> list[Dialect]:
    """The reading that gives the same number of cells on the most rows, then any that fit as well."""
    marks = [stated.separator] if stated.separator else _candidates(text, separators)
    if len(marks) > 1:
        marks = _best_separators(text, marks)
    first, *others = marks or [""]
    return [*_quotings(name, text, first, stated.quotes), *(Dialect(mark, "csv") for mark in others)]


def _candidates(text: str, separators: str) -> list[str]:
    """Those that split at least half of the lines, so that titles and broken lines do not decide."""
    if not any(mark in text for mark in separators):
        return []
    filled = list(filter(None, map(str.strip, re.split("[\r\n]", _QUOTED_TEXT.sub("x", text)))))
    sample = [
        COMMA_NUMBER.sub("0", line) if "," in line else line
        for line in filled[:: len(filled) // SAMPLE_LINES + 1]
    ]
    marks = [mark for mark in separators if 2 * sum(mark in line for line in sample) >= len(sample) > 0]
    return [mark for mark in marks if mark in _USUAL_SEPARATORS] or marks[:1]


def _best_separators(text: str, marks: list[str]) -> list[str]:
    """Of those that fit equally, one that gives a column of numbers. Most fall out in the first rows."""

    def faults(mark: str, limit: int | None) -> tuple[int, bool]:
        readings = [
            list(islice(records(lines_of(text), Dialect(mark, how)), limit)) for how in ("csv", "none")
        ]
        rows = min(readings, key=_misfits)
        has_numbers = any(is_number(cell) for cell in rows[len(rows) // 2][1])
        return _misfits(rows), not has_numbers

    for limit in (SAMPLE_LINES, None):
        found = {mark: faults(mark, limit) for mark in marks}
        marks = [mark for mark in marks if found[mark] == min(found.values())]
        if len(marks) == 1:
            break
    return marks


def _misfits(rows: Iterable[Row]) -> int:
    widths = Counter(len(cells) for _, cells in rows if any(cells))
    return sum(widths.values()) - max((count for width, count in widths.items() if width > 1), default=0)


class _Marks(NamedTuple):
    """Where a text's quotation marks stand."""

    quoted: list[str]  # The cells that are quoted from end to end.
    has_others: bool  # Whether any mark stands outside those.
    unclosed_on: int | None  # The first line on which a mark opens a cell and does not end it.
    fill_a_column: bool  # Whether there is a quoted cell for every row below the first.

    @property
    def are_a_writers(self) -> bool:
        """A writer of CSV doubles the marks within a cell, or quotes whole columns."""
        return self.fill_a_column or any('""' in cell.strip()[1:-1] or cell == '""' for cell in self.quoted)


def _find_marks(text: str, separator: str) -> _Marks:
    ends = re.escape(separator) + r"\r\n"
    # A pattern that starts with the mark itself is several times as fast.
    has_padding = f'{separator} "' in text or re.search(r'(?m)^ +"', text)
    opening = re.compile(rf'(?<![^{ends}]) *"' if has_padding else rf'"(?<![^{ends}]")')
    pieces = re.split(rf"({opening.pattern}{_QUOTED} *)(?![^{ends}])", text)
    quoted, rest = pieces[1::2], "x".join(pieces[::2])
    unclosed, line = opening.search(rest), None
    if unclosed:
        earlier = sum(end <= unclosed.start() for end in accumulate(len(piece) + 1 for piece in pieces[::2]))
        line = 1 + rest.count("\n", 0, unclosed.start()) + "".join(quoted[:earlier]).count("\n")
    return _Marks(quoted, '"' in rest, line, len(quoted) >= max(rest.rstrip().count("\n"), MIN_ITEMS))


def _quotings(name: str, text: str, separator: str, stated: str) -> list[Dialect]:
    has_escapes = "\\" in text and "\\" not in re.sub(rf'\\[{re.escape(separator)}\r\n"\\]', "", text)
    if not ('"' in text or has_escapes):
        return [Dialect(separator, stated)]
    marks = _find_marks(text, separator)
    is_padded = any(cell != cell.strip() for cell in marks.quoted)
    dialects = {how: Dialect(separator, how, is_padded) for how in QUOTINGS}
    if stated and not (stated == "csv" and marks.unclosed_on):
        return [dialects[stated]]
    if not has_escapes:
        del dialects["backslash"]
    misfits = {how: _misfits(records(lines_of(text), dialect)) for how, dialect in dialects.items()}
    if marks.unclosed_on:
        # A writer of CSV leaves no such cell. If one wrote the rest, its marks must not become text.
        is_csv_otherwise = misfits.pop("csv") < misfits["none"] or marks.fill_a_column
        if stated or (is_csv_otherwise and not has_escapes):
            remedy = "Close it, and double any quotation mark within the cell."
            refuse(name, "a quotation mark opens a cell and does not end it", remedy, marks.unclosed_on)
    return [dialects[how] for how in _best_quotings(misfits, marks)]


def _best_quotings(misfits: Mapping[str, int], marks: _Marks) -> list[str]:
    fitting = [how for how in misfits if misfits[how] == min(misfits.values())]
    if fitting[:2] == ["csv", "none"] and marks.are_a_writers != marks.has_others:
        return fitting[1:] if marks.has_others else ["csv"]
    # Where nobody can be asked the first is taken, and it must swallow no row.
    return fitting[::-1] if any("\n" in cell for cell in marks.quoted) else fitting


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
