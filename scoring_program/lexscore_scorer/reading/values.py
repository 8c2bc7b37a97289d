"""From the cells of an answer or of gold to its values, and from rows with words to the list's order."""

from __future__ import annotations

import re
from typing import Iterator, NamedTuple, Sequence

import numpy as np

from ..items import LABEL, Array, Item, Kind
from ..problems import Problem, abridged, plural, quote, refuse, some
from ..tasks import ITEM_WIDTHS
from .cells import SAMPLE_LINES, Row
from .numbers import FAILED_VALUE, NO_VALUE, as_digit, decimal_mark_problems, is_number, numbers
from .sheet import Sheet, read_sheet

PANDAS_NAMES = r"\|0(\|\d)*|0\|1\|2(\|\d)*"  # The header of a frame whose columns have no names.

IDENTIFIER = re.compile(r"(pair|item|row)?id|.*[\W_]p?id|index|#", re.I)
_INDEX_NAMES = ("", "index", "unnamed: 0")  # What pandas calls its row numbers.


class LineFormat(NamedTuple):
    """What a file must hold."""

    unit: str
    kind: Kind
    items: Sequence[Item] | None = None  # The public list, if there is one.
    ignore_extra: bool = False
    id_columns: Sequence[str] = ("id",)  # For items in context.

    @property
    def key_width(self) -> int:
        return len(self.id_columns) if self.unit == "item" else ITEM_WIDTHS[self.unit]

    @property
    def description(self) -> str:
        value, ids = self.kind.description, ", its ".join(self.id_columns) if self.key_width > 1 else "ID"
        keyed = {"word": f"a word and {value}", "item": f"an item's {ids} and {value}"}
        return keyed.get(self.unit, f"{value}, alone or after its two words")

    def read_sheet(self, name: str, data: bytes) -> Sheet:
        return read_sheet(name, data, PANDAS_NAMES, has_ids=self.unit == "item")

    def item_of(self, cells: list[str], width: int) -> Item:
        """The words before the value, in a table of this width."""
        end = width - self.kind.width
        return tuple(cells[end - self.key_width : end]) if end >= self.key_width else ()


class Values(NamedTuple):
    """A file's rows in their own order. Where there are problems, values may be NaN."""

    name: str
    lines: Sequence[int]
    items: Sequence[Item] | None  # None if the rows are known by position alone.
    values: Array
    notes: list[str]  # What was forgiven.
    problems: list[Problem]


def read_values(sheet: Sheet, form: LineFormat) -> Values:
    sheet = _with_ids_first(sheet, form) if form.unit == "item" else sheet
    sheet = _with_labels_as_digits(sheet) if form.kind == LABEL else sheet
    _require_shape(sheet, form)
    name, width, kind = sheet.name, sheet.width, form.kind
    keyed = width - kind.width >= form.key_width
    rows, notes = _keyed_rows(sheet, form) if keyed else (sheet.rows, _skipped(sheet.heading))

    cells = [""] * (len(rows) * kind.width)
    for column in range(-kind.width, 0):
        cells[column % kind.width :: kind.width] = [
            row[column] if len(row) == width > 0 else "" for _, row in rows
        ]
    lines, values = [line for line, _ in rows], numbers(cells)
    valid = kind.accepts(values).reshape(-1, kind.width)
    faulty = np.flatnonzero(~valid.all(axis=1))
    problems = abridged(_row_problem(sheet, rows[n], valid[n].argmin(), kind) for n in faulty)
    if not keyed and width == 2:
        problems = problems or _row_number_problems(name, rows)
        notes.append("the first column was read as row numbers")
    if "," in "".join(cells):
        problems += decimal_mark_problems(name, np.repeat(lines, kind.width).tolist(), cells)
        notes.append("commas were read as decimal marks")
    items = [form.item_of(row, width) for _, row in rows] if keyed else None
    notes = [f"{name}: {note}." for note in notes]
    return Values(name, lines, items, values.reshape(-1, *kind.shape), notes, problems)


def _with_ids_first(sheet: Sheet, form: LineFormat) -> Sheet:
    """Where a header names the IDs, columns go by their names, and the one other column is the answer."""
    line, titles = sheet.heading[-1] if sheet.heading else (0, [])
    if len(titles) != sheet.width:
        return sheet
    names = dict(enumerate(title.casefold() for title in titles))
    if len(names) > form.key_width + 1 and _starts_with_an_index(sheet.rows, list(names.values())):
        del names[0]
    ids = _id_columns(names, form)
    if not ids and names.get(0) == "":
        _refuse_row_numbers(sheet, form)
    others = [column for column in names if column not in ids]
    if len(ids) != form.key_width or not others:
        return sheet
    if len(others) > 1:
        found = some([quote(titles[column]) for column in others])
        refuse(
            sheet.name,
            "expected one field beside the ID",
            "Keep only the one that holds your answer.",
            line,
            found,
        )
    order, width = [*ids, *others], sheet.width

    def reordered(cells: list[str]) -> list[str]:
        if not 0 < len(cells) <= width:
            return cells
        return [cells[column] if column < len(cells) else "" for column in order]

    rows = [(number, reordered(cells)) for number, cells in sheet.rows]
    return Sheet(sheet.name, [*sheet.heading[:-1], (line, reordered(titles))], rows, len(order))


def _id_columns(names: dict[int, str], form: LineFormat) -> list[int]:
    """Those named as in the task, or else any that is named like an ID."""
    ids = [column for wanted in form.id_columns for column in names if names[column] == wanted.casefold()]
    if ids or form.key_width != 1:
        return ids
    return [column for column in names if IDENTIFIER.fullmatch(names[column])]


def _refuse_row_numbers(sheet: Sheet, form: LineFormat) -> None:
    """pandas and R count the rows in a first column without a name. A task's IDs may be the same numbers."""
    firsts = [tuple(cells[:1]) for _, cells in sheet.rows if cells]
    are_counted = any(firsts == [(str(n + start),) for n in range(len(firsts))] for start in (0, 1))
    is_sorted_anew = ("0",) in set(firsts).difference(form.items or ())
    if (are_counted or is_sorted_anew) and form.items and firsts != list(form.items):
        remedy = "Write each item's ID beside its answer, in a column named id."
        refuse(
            sheet.name, "the first column has no name and counts the rows, so it may not be the IDs", remedy
        )


def _starts_with_an_index(rows: list[Row], names: list[str]) -> bool:
    if names[0] in _INDEX_NAMES:
        return not names[0] or any(map(IDENTIFIER.fullmatch, names[1:]))
    return bool(IDENTIFIER.fullmatch(names[1])) and all(
        cells[:1] == [str(n)] for n, (_, cells) in enumerate(rows)
    )


def _with_labels_as_digits(sheet: Sheet) -> Sheet:
    return sheet._replace(
        rows=[(line, [*cells[:-1], *map(as_digit, cells[-1:])]) for line, cells in sheet.rows]
    )


def _keyed_rows(sheet: Sheet, form: LineFormat) -> tuple[list[Row], list[str]]:
    """The rows to read in a file that names its items, and notes on what was passed over."""
    heading, rows, listed = sheet.heading, sheet.rows, set(form.items or ())
    if heading and form.item_of(heading[-1][1], sheet.width) in listed:
        heading, rows = heading[:-1], heading[-1:] + rows  # An item whose value is missing.
    rows, notes = [row for row in rows if row[1]], _skipped(heading)
    if listed and form.ignore_extra:
        rows = [row for row in rows if form.item_of(row[1], sheet.width) in listed]
        notes.append(f"only rows whose {form.unit} is in the task were read")
    elif form.unit == "pair":
        notes.append("rows were matched by their words")
    return rows, notes


def _skipped(heading: list[Row]) -> list[str]:
    return [f"skipped the heading on line {line}, {quote(*cells)}" for line, cells in heading if line]


def match_rows(given: Values, form: LineFormat, whole: bool) -> tuple[Array, list[Problem]]:
    """For each listed item its row, or -1. `whole` asks for a row for every item.

    An item that is listed several times takes its rows in their order, or one row for all.
    """
    assert given.items is not None and form.items is not None
    places: dict[Item, list[int]] = {}
    for place, item in enumerate(form.items):
        places.setdefault(item, []).append(place)
    rows, unused = np.full(len(form.items), -1), dict(places)
    strays = []
    for row, item in enumerate(given.items):
        if unused.get(item):
            rows[unused[item]], unused[item] = row, unused[item][1:]
        else:
            strays.append((given.lines[row], item))
    missing = {form.items[place] for place in np.flatnonzero(rows < 0).tolist()}
    nearest = {_loose(item): item for item in sorted(missing)} if strays else {}

    def stray_problems() -> Iterator[Problem]:
        for line, item in strays:
            meant = None if item in places else nearest.get(_loose(item))
            missing.discard(meant)
            found = quote(*item) + (f" for {quote(*meant)}" if meant else "")
            unlisted = f"{'an' if form.unit == 'item' else 'a'} {form.unit} not in the task"
            message = f"a repeated {form.unit}" if item in places else unlisted
            yield Problem(given.name, message, line, found, _stray_remedy(item, meant))

    problems = abridged(stray_problems())
    if whole and missing:  # Sorted, since the list's order may be that of a gold file.
        message = f"no row for {len(missing):,} of the {plural(len(form.items), form.unit)}"
        examples = some([quote(*item) for item in sorted(missing)])
        remedy = "" if strays else form.kind.gap_remedy
        problems.append(Problem(given.name, f"{message}: {examples}", remedy=remedy))
    return rows, problems


def _require_shape(sheet: Sheet, form: LineFormat) -> None:
    """A row is an optional row number and ID, the words, and the value. Pairs may leave out their words."""
    sample = [row for row in sheet.rows[:SAMPLE_LINES] if len(row[1]) == sheet.width > 0]
    before, words = sheet.width - form.kind.width, form.key_width
    if not sample or (form.unit == "pair" and before <= 0):
        return
    if before < words and form.unit != "pair":
        remedy = (
            f"Start each line with {'the ID' if form.unit == 'item' else 'the word'}, and leave out no value."
        )
    elif before > words + 2 or _has_a_further_column(sample, before, form):
        surplus = f"This has {plural(sheet.width, 'column')}: remove the others."
        remedy = surplus if before > words else "The answer comes last."
    else:
        return
    line, cells = sample[0]
    refuse(sheet.name, f"expected {form.description} on each line", remedy, line, quote(*cells))


def _has_a_further_column(sample: list[Row], before: int, form: LineFormat) -> bool:
    if form.unit != "item":
        return not _ends_in_one_value(sample, before)
    listed, cells = set(form.items or ()), sample[0][1]
    return (
        tuple(cells[: form.key_width]) in listed
        and tuple(cells[before - form.key_width : before]) not in listed
    )


def _ends_in_one_value(sample: list[Row], before: int) -> bool:
    """A column of decimals before the value is another score, and nothing says which of them counts."""
    ends_in_value = any(FAILED_VALUE.fullmatch(cells[-1]) or is_number(cells[-1]) for _, cells in sample)
    last_keys = [cells[before - 1] for _, cells in sample]
    return ends_in_value and 2 * sum(is_number(key) and not key.isdigit() for key in last_keys) <= len(sample)


def _row_problem(sheet: Sheet, row: Row, column: int, kind: Kind) -> Problem:
    line, cells = row
    if cells and len(cells) != sheet.width:
        message = f"expected {plural(sheet.width, 'column')} as on most lines"
        remedy = "Use tabs between columns." if len(cells) > sheet.width else kind.gap_remedy
        return Problem(sheet.name, message, line, quote(*cells), remedy)
    cell = cells[column - kind.width] if cells else ""
    remedy = "" if is_number(cell) else "Write the bare number, and keep log messages out of the file."
    remedy = "This task takes numbers, not labels." if as_digit(cell) != cell else remedy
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
