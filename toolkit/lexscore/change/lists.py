"""The word lists that the change commands take."""

from __future__ import annotations

import re
from pathlib import Path
from typing import NamedTuple

from lexscore.tables.grid import open_sheet
from lexscore_scorer.problems import LexscoreError, Problem, abridged, quote, refuse

KNOWN_SHIFTS = Path(__file__).with_name("known_shifts.tsv")
KNOWN_SHIFTS_NOTE = (
    "The known shifts and their dates are from the first version of Hamilton, Leskovec and Jurafsky (2016). "
    "Its later revision dates gay from 1950 and nice from 1890."
)


class Shift(NamedTuple):
    word: str
    other: str
    direction: int  # 1 towards the other word, -1 away from it.
    start: int | None


def read_words(path: Path) -> list[str]:
    return list(dict.fromkeys(word for (word,) in _rows(path, "word", r"(\S+)", "one word")))


def read_pairs(path: Path) -> list[tuple[str, ...]]:
    return _rows(path, r"donor\|recipient", r"(\S+)\t(\S+)", "a donor and its recipient")


def read_shifts(path: Path) -> list[Shift]:
    pattern = r"(\S+)\t(\S+)\t(?:towards?|(away))(?:\t(\d{1,4})(?:\.0)?)?"
    rows = _rows(path, r"word\|other", pattern, "two words, towards or away, and perhaps a year")
    return [
        Shift(word, other, -1 if away else 1, int(year) if year else None) for word, other, away, year in rows
    ]


def read_attested(path: Path) -> dict[str, bool]:
    """Whether each word has changed."""
    classes: dict[str, bool] = {}
    for word, changed in _rows(
        path, r"word\|class", r"(\S+)\t(?:(changed|1)|stable|0)", "a word, and changed or stable"
    ):
        if classes.setdefault(word, bool(changed)) != bool(changed):
            refuse(path.name, "listed as both changed and stable", found=quote(word))
    return classes


def _rows(path: Path, header: str, pattern: str, expected: str) -> list[tuple[str, ...]]:
    """The groups of the pattern in each row, whose cells are joined by tabs."""
    _, heading, rows, *_ = open_sheet(path, header + r"(\|.*)?")
    matches = {line: re.fullmatch(pattern, "\t".join(cells), re.I) for line, cells in heading + rows}
    if any(matches[line] for line, _ in heading[:-1]):  # Below a row, `word` is a word.
        rows = heading + rows
    problems = [
        Problem(path.name, f"expected {expected}", line, quote(*cells))
        for line, cells in rows
        if not matches[line]
    ]
    if problems or not rows:
        raise LexscoreError(
            *abridged(problems or [Problem(path.name, f"empty, expected {expected} on each line")])
        )
    return [match.groups() for match in (matches[line] for line, _ in rows) if match]
