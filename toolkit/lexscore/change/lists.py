"""The word lists that the change commands take."""

from __future__ import annotations

import re
from pathlib import Path
from typing import Callable, NamedTuple, Sequence

from lexscore.tables.grid import open_sheet
from lexscore_scorer.problems import LexscoreError, Problem, abridged, quote

KNOWN_SHIFTS = Path(__file__).with_name("known_shifts.tsv")
KNOWN_SHIFTS_NOTE = (
    "The known shifts and their dates are from the first version of Hamilton, Leskovec and Jurafsky (2016). "
    "Its later revision dates gay from 1950 and nice from 1890."
)
_YEAR = re.compile(r"\d{1,4}(\.0)?")
_DIRECTIONS = {"towards": 1, "toward": 1, "away": -1}
_CLASSES = {"changed": True, "1": True, "stable": False, "0": False}


class Shift(NamedTuple):
    word: str
    other: str
    direction: int  # 1 towards the other word, -1 away from it.
    start: int | None


def read_words(path: Path) -> list[str]:
    rows = _rows(path, ["word"], "one word", lambda cells: len(cells) == 1)
    return list(dict.fromkeys(word for (word,) in rows))


def read_pairs(path: Path) -> list[tuple[str, ...]]:
    rows = _rows(path, ["donor", "recipient"], "a donor and its recipient", lambda cells: len(cells) == 2)
    return list(map(tuple, rows))


def read_shifts(path: Path) -> list[Shift]:
    def fits(cells: list[str]) -> bool:
        return (
            len(cells) in (3, 4) and cells[2].lower() in _DIRECTIONS and all(map(_YEAR.fullmatch, cells[3:]))
        )

    rows = _rows(path, ["word", "other"], "two words, towards or away, and perhaps a year", fits)
    return [
        Shift(word, other, _DIRECTIONS[way.lower()], int(float(year[0])) if year else None)
        for word, other, way, *year in rows
    ]


def read_attested(path: Path) -> dict[str, bool]:
    """Whether each word has changed."""
    expected = "a word, and changed or stable"
    rows = _rows(
        path, ["word", "class"], expected, lambda cells: len(cells) == 2 and cells[1].lower() in _CLASSES
    )
    classes = {word: _CLASSES[label.lower()] for word, label in rows}
    for word, label in rows:
        if classes[word] != _CLASSES[label.lower()]:
            raise LexscoreError(Problem(path.name, "listed as both changed and stable", found=quote(word)))
    return classes


def _rows(
    path: Path, header: Sequence[str], expected: str, fits: Callable[[list[str]], bool]
) -> list[list[str]]:
    _, heading, rows, *_ = open_sheet(path, r"\|".join(header) + r"(\|.*)?")
    if any(fits(cells) for _, cells in heading[:-1]):  # Below a row, `word` is a word.
        rows = heading + rows
    problems = [
        Problem(path.name, f"expected {expected}", line, quote(" | ".join(cells)))
        for line, cells in rows
        if not fits(cells) or any(len(cell.split()) != 1 for cell in cells)
    ]
    if problems or not rows:
        raise LexscoreError(
            *abridged(problems or [Problem(path.name, f"empty, expected {expected} on each line")])
        )
    return [cells for _, cells in rows]
