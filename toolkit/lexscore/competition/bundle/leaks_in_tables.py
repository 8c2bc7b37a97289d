"""Secret gold in a table: items, by their words, ID or text, whose rows hold their gold or their ratings.

Any one row may do so by chance, so it takes nearly all of the items that the table names.
"""

from __future__ import annotations

import math
import re
from collections import Counter
from typing import Iterator, Sequence

import numpy as np

from lexscore.competition.bundle.leaks_in_text import NEARLY_ALL
from lexscore.competition.parts import Parts
from lexscore.stats import row_means
from lexscore.tables.workbook import is_workbook, read_sheets
from lexscore_scorer.items import Array
from lexscore_scorer.problems import LexscoreError
from lexscore_scorer.reading.numbers import as_digit, numbers
from lexscore_scorer.reading.sheet import MAX_LINE_LENGTH, normalised, read_sheet

_ENOUGH_ITEMS, _ENOUGH_LABELS = 12, 40
_ROUNDING = 1e-6
_WIDEST_MEAN = 100  # Columns, beyond which trying every run of them would take too long.
_VALUE = re.compile(rb"\d|\b(?i:t|f|true|false)\b")


class TableSearch:
    """For one dataset."""

    def __init__(self, name: str, parts: Parts, code: str) -> None:
        public, gold = parts.whole.public, parts.whole.gold[code]
        values, places = gold.values, gold.places
        self.name, self.gold = name, dict(zip(places.tolist(), values.tolist()))
        self.enough = min(
            _ENOUGH_LABELS if public.datasets[code].metric.kind.labels else _ENOUGH_ITEMS, len(values)
        )
        self.ratings = {} if gold.ratings is None else dict(zip(places.tolist(), gold.ratings))
        self.keys: dict[str, list[tuple[set[str], int]]] = {}  # By one of an item's cells: all of them.
        contexts = parts.contexts().get(code)
        for place in self.gold:
            for cells in [public.lists[code][place], *([contexts[place].values()] if contexts else [])]:
                key = set(map(_plain, cells)) - {""}
                self.keys.setdefault(max(key, key=len, default=""), []).append((key, place))

    def find(self, rows: Sequence[Sequence[str]]) -> str:
        """Which gold is there, or nothing."""
        values_of: dict[int, list[Array]] = {}
        for cells in rows:
            held = set(cells)
            for key, place in (entry for cell in held & self.keys.keys() for entry in self.keys[cell]):
                if key <= held:
                    values_of.setdefault(place, []).append(_values(cells, key))
        if len(values_of) < self.enough:
            return ""
        tried = list(values_of)[:: len(values_of) // 500 + 1]  # A few hundred items settle it.
        hits = Counter(self.gold[place] for place in tried if self._gives_away(place, values_of[place]))
        named = Counter(self.gold[place] for place in tried)
        # Answering the commonest value throughout is right for most items too, but for none of the others.
        commonest, count = named.most_common(1)[0]
        is_leak = sum(hits.values()) - hits[commonest] >= NEARLY_ALL * (len(tried) - count) > 0
        return self.name if is_leak and sum(hits.values()) >= NEARLY_ALL * len(tried) else ""

    def _gives_away(self, place: int, rows: list[Array]) -> bool:
        own = [value for value in self.ratings.get(place, ()) if math.isfinite(value)]
        if len(own) > 1 and not Counter(own) - Counter(np.concatenate(rows).tolist()):
            return True
        return any((np.abs(means - self.gold[place]) < _ROUNDING).any() for means in _means(rows))


def tables_in(name: str, data: bytes) -> Iterator[list[list[str]]]:
    """Each sheet of a workbook, or a text's rows, if they can be read as a table."""
    try:
        if is_workbook(data):
            sheets = list(read_sheets(name, data).values())
        elif _VALUE.search(data):
            sheets = [read_sheet(name, data, "", numeric=False, max_columns=MAX_LINE_LENGTH).rows]
        else:
            return
    except LexscoreError:
        return
    yield from ([list(map(_plain, cells)) for _, cells in rows] for rows in sheets)


def _plain(cell: str) -> str:
    return " ".join(normalised(cell).casefold().split())


def _values(cells: Sequence[str], key: set[str]) -> Array:
    """A row's numbers by column, with NaN for text and for the item itself."""
    left = list(cells)
    for cell in key:
        left[left.index(cell)] = ""
    return numbers(list(map(as_digit, left)))


def _means(rows: list[Array]) -> Iterator[Array]:
    """What might be gold: in a row for each rating a column's mean, else that of any run of columns."""
    if len(rows) > 1 and len(set(map(len, rows))) == 1:
        yield np.nan_to_num(row_means(np.transpose(rows)), nan=np.inf)
    # A pair may stand twice, but a word of running text stands more often, beside any number.
    for row in rows if len(rows) <= 2 else []:
        sums = np.append(0, np.cumsum([value for value in row if math.isfinite(value)]))
        for width in range(1, min(len(sums), _WIDEST_MEAN)):
            yield (sums[width:] - sums[:-width]) / width
