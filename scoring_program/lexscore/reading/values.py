"""From a table of answers or gold to its values, and from a pair list to its items."""

from __future__ import annotations

import re
from collections import Counter
from typing import Iterator, NamedTuple, Sequence

import numpy as np

from lexscore.problems import Problem, fold, plural, quote, some
from lexscore.reading.table import Row, counts_up, decimal_mark_problems, number, read_rows
from lexscore.stats.kernel import Array
from lexscore.stats.metrics import CURVE_LENGTH
from lexscore.tasks import ITEM_WIDTHS, Item

MIDPOINT = "Give unknown words the midpoint of your scale."
PLAIN_NUMBER = "Write the bare number, and keep log messages out of the file."
LAST_COLUMN = "Every line ends in its score."
MAX_COLUMNS = 50
MAX_HEADER_LINES = 3  # More than a title, a subtitle and column names is a log.

_NO_SCORE = re.compile(r"[+-]?(nan|inf|infinity)|none|null|nil|oov|<?unk(nown)?>?|#?n/?a|#.*[!?]|\W*", re.I)
_WRAPPED_SCORE = re.compile(r"[\w.]*[(\[]+[+-]?([\d.]+(e[+-]?\d+)?|nan|inf)[,)\]].*|[\d\W_e]*", re.I)


class Layout(NamedTuple):
    """What a file must hold."""

    unit: str  # "pair" or "word".
    kind: str  # "number", "label" or "curve".
    items: Sequence[Item] | None = None
    ignore_extra: bool = False

    @property
    def item_width(self) -> int:
        return ITEM_WIDTHS[self.unit]

    @property
    def value_width(self) -> int:
        return CURVE_LENGTH if self.kind == "curve" else 1

    @property
    def line_format(self) -> str:
        value = {"number": "a score", "label": "0 or 1", "curve": f"{CURVE_LENGTH} distances"}[self.kind]
        if self.unit == "word":
            return f"a word and {value}"
        return f"{value}, alone or after its two words"


class Table(NamedTuple):
    """A file's rows in their own order. Where there are problems, values may be NaN."""

    name: str
    lines: list[int]
    items: list[Item] | None  # None if the rows are known by position alone.
    values: Array
    header: list[Row]
    notes: list[str]
    problems: list[Problem]


def read_table(name: str, data: bytes, layout: Layout) -> Table:
    rows = read_rows(name, data, max_columns=MAX_COLUMNS)
    widths = Counter(len(cells) for _, cells in rows if cells)
    width = max(widths, key=lambda w: (widths[w], w), default=0)
    value_start = width - layout.value_width
    item_start = value_start - layout.item_width
    header, rows = _split_header(rows, width)
    if header and item_start >= 0 and tuple(header[-1][1][item_start:value_start]) in (layout.items or ()):
        rows.insert(0, header.pop())  # Not a heading, but a row whose score is missing.

    keyed = item_start >= 0
    if rows and not _fits(rows, layout, width):
        line, cells = next(row for row in rows + header if len(row[1]) == width)
        problem = Problem(
            name, f"expected {layout.line_format} on each line", line, _show(cells), LAST_COLUMN
        )
        return Table(name, [], None, np.empty(0), header, [], [problem])

    if keyed and layout.ignore_extra and layout.items is not None:
        rows, ignored = _without_extra(rows, set(layout.items), slice(item_start, value_start))
    else:
        ignored = 0
    values, problems = _values(name, rows, layout, width)
    if rows and not keyed and width == 2:
        problems += _row_number_problems(name, rows)
    if keyed:  # An empty line is reported, but holds no item.
        values = values[[bool(cells) for _, cells in rows]]
        rows = [row for row in rows if row[1]]

    notes = [f"{name}: skipped the heading on line {n}, {_show(cells)}." for n, cells in header if cells]
    if ignored:
        notes.append(f"{name}: ignored {plural(ignored, 'row')} whose {layout.unit} is not in the task.")
    if keyed and layout.unit == "pair":
        notes.append(f"{name}: rows were matched by their words.")
    elif not keyed and width == 2:
        notes.append(f"{name}: the first column was read as row numbers.")
    if any("," in cells[-1] for _, cells in rows if cells):
        notes.append(f"{name}: commas were read as decimal marks.")
    items = [tuple(cells[item_start:value_start]) for _, cells in rows] if keyed else None
    return Table(name, [line for line, _ in rows], items, values, header, notes, problems)


def read_items(name: str, data: bytes, width: int) -> tuple[list[Item], list[Problem]]:
    """A public list: a pair or a word on each line, perhaps after an ID."""
    rows = read_rows(name, data, spaces_split=width > 1)
    if rows and re.fullmatch(r"(id\|)?\W*(word|term).?1\|\2.?2", "|".join(rows[0][1]), re.I):
        rows.pop(0)
    expected = "two words" if width == 2 else "one word"
    usual = Counter(len(cells) for _, cells in rows).most_common(1)
    columns = width + 1 if usual and usual[0][0] == width + 1 and rows[-1][1][0].isdecimal() else width
    problems = [
        Problem(name, f"expected {expected}", line, _show(cells))
        for line, cells in rows
        if len(cells) != columns or not all(cells)
    ]
    return [tuple(cells[-width:]) for _, cells in rows], fold(problems)


def match_items(table: Table, layout: Layout) -> tuple[Array, list[Problem]]:
    """Each row's place in the public list, with a problem for each unknown or repeated item."""
    assert table.items is not None
    places: dict[Item, list[int]] = {}
    listed = list(dict.fromkeys(table.items)) if layout.items is None else layout.items
    for place in reversed(range(len(listed))):
        places.setdefault(listed[place], []).append(place)

    matched = np.full(len(table.items), -1)

    def problems() -> Iterator[Problem]:
        for index, (line, item) in enumerate(zip(table.lines, table.items or [])):
            if places.get(item):
                matched[index] = places[item].pop()
            elif item in places:
                remedy = f"Give each {layout.unit} once."
                yield Problem(table.name, f"a repeated {layout.unit}", line, _show(item), remedy)
            elif len(item) == layout.item_width:
                swapped = item[::-1] in places
                remedy = "Keep the words in their order." if swapped else "Copy it as the task spells it."
                yield Problem(table.name, f"a {layout.unit} not in the task", line, _show(item), remedy)

    return matched, fold(problems())


def missing_items(name: str, matched: Array, layout: Layout) -> list[Problem]:
    assert layout.items is not None
    # Sorted, since the list may come from a gold file whose order is secret.
    missing = sorted(layout.items[i] for i in np.setdiff1d(np.arange(len(layout.items)), matched))
    if not missing:
        return []
    message = f"no row for {len(missing):,} of the {plural(len(layout.items), layout.unit)}"
    examples = some([_show(item) for item in missing])
    return [Problem(name, f"{message}: {examples}", remedy=_gap_remedy(layout))]


def _split_header(rows: list[Row], width: int) -> tuple[list[Row], list[Row]]:
    headings = 0
    for index, (_, cells) in enumerate(rows):
        if cells and not _is_heading(cells, width):
            return (rows[:index], rows[index:]) if headings else ([], rows)
        headings += bool(cells)
        if headings > MAX_HEADER_LINES:
            break
    return [], rows


def _is_heading(cells: list[str], width: int) -> bool:
    named = cells[1:] if cells[0] == "" else cells
    if len(cells) == width and (width > 2 or cells[0] == "") and named[:1] == ["0"] and counts_up(named):
        return True  # The column names that pandas makes up.
    last = cells[-1]
    if number(last) is not None:
        return len(cells) != width and number(cells[0]) is None
    return not (_NO_SCORE.fullmatch(last) or _WRAPPED_SCORE.fullmatch(last))


def _fits(rows: list[Row], layout: Layout, width: int) -> bool:
    """Whether `width` columns can be the layout's, after at most a row number and an ID."""
    words = width - layout.value_width
    sample = [cells for _, cells in rows[:100] if len(cells) == width]
    if width > 1 and len(sample) > 1 and all(_is_heading(cells, width) for cells in sample):
        return False  # Every line ends in a word.
    if words < layout.item_width:
        return layout.unit == "pair" and words >= 0
    score_among_words = sum(number(c[words - 1]) is not None and not c[words - 1].isdigit() for c in sample)
    return words <= layout.item_width + 2 and 2 * score_among_words <= len(sample)


def _without_extra(rows: list[Row], wanted: set[Item], columns: slice) -> tuple[list[Row], int]:
    kept = [row for row in rows if len(row[1]) < columns.stop or tuple(row[1][columns]) in wanted]
    return kept, len(rows) - len(kept)


def _values(name: str, rows: list[Row], layout: Layout, width: int) -> tuple[Array, list[Problem]]:
    count = layout.value_width
    blank = [""] * count
    cells = [(line, cell) for line, row in rows for cell in (row[-count:] if len(row) == width else blank)]
    values = np.array([number(cell) for _, cell in cells], float)
    valid = np.isin(values, (0, 1)) if layout.kind == "label" else np.isfinite(values)
    first_bad = np.argmin(valid.reshape(-1, count), axis=1)

    def problems() -> Iterator[Problem]:
        for index in np.flatnonzero(~valid.reshape(-1, count).all(axis=1)):
            line, row = rows[index]
            if len(row) == width:
                yield _cell_problem(name, line, row[width - count + first_bad[index]], layout)
            elif not row:
                yield Problem(name, "expected a score", line, "an empty line", _gap_remedy(layout))
            else:
                remedy = "Use tabs between columns, and leave none empty. " + _gap_remedy(layout)
                message = f"expected {plural(width, 'column')} as on most lines"
                yield Problem(name, message, line, _show(row), remedy if width > 1 else PLAIN_NUMBER)

    shaped = values.reshape(-1, count) if layout.kind == "curve" else values
    return shaped, fold(problems()) + decimal_mark_problems(name, cells)


def _cell_problem(name: str, line: int, cell: str, layout: Layout) -> Problem:
    if layout.kind == "label":
        return Problem(name, "expected 0 or 1", line, quote(cell))
    if _NO_SCORE.fullmatch(cell) or re.fullmatch(r"[+-]?[\d.]+e\+?\d+", cell, re.I):
        return Problem(name, "expected a finite number", line, quote(cell), MIDPOINT)
    return Problem(name, "expected a number", line, quote(cell), PLAIN_NUMBER)


def _row_number_problems(name: str, rows: list[Row]) -> list[Problem]:
    start = 0 if rows[0][1][:1] == ["0"] else 1
    for expected, (line, cells) in enumerate(rows, start):
        if len(cells) == 2 and cells[0] != str(expected):
            message = f"expected a score alone, after its two words, or after row number {expected}"
            return [Problem(name, message, line, _show(cells), "Keep the order of the pair list.")]
    return []


def _gap_remedy(layout: Layout) -> str:
    return MIDPOINT if layout.kind == "number" else f"Every {layout.unit} needs an answer."


def _show(cells: Sequence[str]) -> str:
    return quote(" | ".join(cells)) if cells else "an empty line"
