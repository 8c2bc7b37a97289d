"""From the cells of an answer or of gold to its values, and from rows with words to the list's order."""

from __future__ import annotations

import re
from typing import Iterator, NamedTuple, Sequence

import numpy as np

from ..kinds import Array, Kind
from ..problems import Problem, abridged, plural, quote, refuse, some
from ..tasks import ITEM_WIDTHS, Item
from .sheet import FAILED_VALUE, NO_VALUE, Row, Sheet, decimal_mark_problems, is_number, numbers

PANDAS_NAMES = r"\|0(\|\d)*|0\|1\|2(\|\d)*"  # The header of a frame whose columns have no names.


class LineFormat(NamedTuple):
    """What a file must hold."""

    unit: str
    kind: Kind
    items: Sequence[Item] | None = None  # The public list, if there is one.
    ignore_extra: bool = False

    @property
    def description(self) -> str:
        value = self.kind.description
        return f"a word and {value}" if self.unit == "word" else f"{value}, alone or after its two words"

    def item_of(self, cells: list[str], width: int) -> Item:
        """The words before the value, in a table of this width."""
        end = width - self.kind.width
        return tuple(cells[end - ITEM_WIDTHS[self.unit] : end]) if end >= ITEM_WIDTHS[self.unit] else ()


class Values(NamedTuple):
    """A file's rows in their own order. Where there are problems, values may be NaN."""

    name: str
    lines: Sequence[int]
    items: Sequence[Item] | None  # None if the rows are known by position alone.
    values: Array
    notes: list[str]  # What was forgiven.
    problems: list[Problem]


def read_values(sheet: Sheet, line_format: LineFormat) -> Values:
    name, heading, rows, width = sheet
    _require_shape(sheet, line_format)
    kind, count = line_format.kind, line_format.kind.width
    keyed = width - count >= ITEM_WIDTHS[line_format.unit]
    listed = set(line_format.items or ()) if keyed else set()
    if keyed and heading and line_format.item_of(heading[-1][1], width) in listed:
        heading, rows = heading[:-1], heading[-1:] + rows  # An item whose value is missing.
    notes = [f"skipped the heading on line {line}, {quote(*cells)}" for line, cells in heading]
    if keyed:
        rows = [row for row in rows if row[1]]
    if keyed and listed and line_format.ignore_extra:
        rows = [row for row in rows if line_format.item_of(row[1], width) in listed]
        notes.append(f"only rows whose {line_format.unit} is in the task were read")
    elif keyed and line_format.unit == "pair":
        notes.append("rows were matched by their words")

    columns = range(-count, 0)
    cells = [row[column] if len(row) == width > 0 else "" for _, row in rows for column in columns]
    lines, values = [line for line, _ in rows], numbers(cells)
    valid = kind.accepts(values).reshape(-1, count)
    faulty = np.flatnonzero(~valid.all(axis=1))
    problems = abridged(_row_problem(sheet, rows[n], valid[n].argmin(), kind) for n in faulty)
    problems += decimal_mark_problems(name, np.repeat(lines, count).tolist(), cells)
    if not keyed and width == 2:
        problems += [] if problems else _row_number_problems(name, rows)
        notes.append("the first column was read as row numbers")
    if "," in "".join(cells):
        notes.append("commas were read as decimal marks")
    items = [line_format.item_of(row, width) for _, row in rows] if keyed else None
    notes = [f"{name}: {note}." for note in notes]
    return Values(name, lines, items, values.reshape(-1, *kind.shape), notes, problems)


def match_rows(given: Values, line_format: LineFormat, whole: bool) -> tuple[Array, list[Problem]]:
    """For each listed item its row, or -1. `whole` asks for a row for every item.

    An item that is listed several times takes its rows in their order, or one row for all.
    """
    assert given.items is not None and line_format.items is not None
    places: dict[Item, list[int]] = {}
    for place, item in enumerate(line_format.items):
        places.setdefault(item, []).append(place)
    rows, unused = np.full(len(line_format.items), -1), dict(places)
    strays = []
    for row, item in enumerate(given.items):
        if unused.get(item):
            rows[unused[item]], unused[item] = row, unused[item][1:]
        else:
            strays.append((given.lines[row], item))
    missing = {line_format.items[place] for place in np.flatnonzero(rows < 0).tolist()}
    nearest = {_loose(item): item for item in sorted(missing)} if strays else {}

    def stray_problems() -> Iterator[Problem]:
        for line, item in strays:
            meant = None if item in places else nearest.get(_loose(item))
            missing.discard(meant)
            found = quote(*item) + (f" for {quote(*meant)}" if meant else "")
            message = (
                f"a repeated {line_format.unit}"
                if item in places
                else f"a {line_format.unit} not in the task"
            )
            yield Problem(given.name, message, line, found, _stray_remedy(item, meant))

    problems = abridged(stray_problems())
    if whole and missing:  # Sorted, since the list's order may be that of a gold file.
        message = f"no row for {len(missing):,} of the {plural(len(line_format.items), line_format.unit)}"
        examples = some([quote(*item) for item in sorted(missing)])
        remedy = "" if strays else line_format.kind.gap_remedy
        problems.append(Problem(given.name, f"{message}: {examples}", remedy=remedy))
    return rows, problems


def _require_shape(sheet: Sheet, line_format: LineFormat) -> None:
    """A row is an optional row number and ID, the words, and the value. Pairs may leave out their words."""
    sample = [row for row in sheet.rows[:100] if len(row[1]) == sheet.width]
    before, words = sheet.width - line_format.kind.width, ITEM_WIDTHS[line_format.unit]
    fits = words <= before <= words + 2 or (line_format.unit == "pair" and before < words)
    if fits and sample and before > 0:
        ends_in_value = any(FAILED_VALUE.fullmatch(c[-1]) or is_number(c[-1]) for _, c in sample)
        other_scores = sum(is_number(c[before - 1]) and not c[before - 1].isdigit() for _, c in sample)
        fits = ends_in_value and 2 * other_scores <= len(sample)
    if sample and sheet.width and not fits:
        message = f"expected {line_format.description} on each line"
        refuse(
            sheet.name,
            message,
            "Each has a line, which ends in its score.",
            sample[0][0],
            quote(*sample[0][1]),
        )


def _row_problem(sheet: Sheet, row: Row, column: int, kind: Kind) -> Problem:
    line, cells = row
    if cells and len(cells) != sheet.width:
        message = f"expected {plural(sheet.width, 'column')} as on most lines"
        remedy = "Use tabs between columns." if len(cells) > sheet.width else kind.gap_remedy
        return Problem(sheet.name, message, line, quote(*cells), remedy)
    cell = cells[column - kind.width] if cells else ""
    remedy = "" if is_number(cell) else "Write the bare number, and keep log messages out of the file."
    remedy = kind.gap_remedy if NO_VALUE.fullmatch(cell) else remedy
    return Problem(sheet.name, f"expected {kind.cell}", line, quote(cell) if cells else quote(), remedy)


def _row_number_problems(name: str, rows: list[Row]) -> list[Problem]:
    """Row numbers count from 0 or 1. Other IDs need only rise."""
    previous = None
    for count, (line, cells) in enumerate(rows):
        if not cells[0].isdecimal():
            return [Problem(name, "expected two words", line, quote(*cells), "Put a tab between the words.")]
        first, number = float(rows[0][1][0]), float(cells[0])
        if (first <= 1 and number != first + count) or (previous is not None and number <= previous):
            remedy = "Keep the order of the pair list."
            return [Problem(name, "expected the next row number", line, quote(*cells), remedy)]
        previous = number
    return []


def _loose(item: Item) -> Item:
    """Without order, case or a part-of-speech ending: for advice, never for matching."""
    return tuple(sorted(re.sub(r"[_-][a-z]{1,4}$", "", word.casefold()) for word in item))


def _stray_remedy(item: Item, meant: Item | None) -> str:
    if not meant:
        return "Give each item of the list once, as the list spells it."
    if item[::-1] == meant:
        return "Keep the words in their order."
    if all(map(str.startswith, meant, item)):
        endings = sorted({quote(whole[len(part) :]) for whole, part in zip(meant, item) if whole != part})
        return f"Only {' and '.join(endings)} is missing."
    return "Copy it as the task spells it."
