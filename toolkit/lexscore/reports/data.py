"""Results for programs to read: CSV and JSON."""

from __future__ import annotations

import json
import math
import re
from typing import Any, List

from lexscore_scorer.bootstrap import Estimate
from lexscore_scorer.reports.tables import Cell, Table, cell_text
from lexscore_scorer.result import DECIMALS, fixed


class Plain(List[Any]):
    """A long list that JSON can hold as it is."""


def as_csv(table: Table) -> str:
    """An interval takes two columns."""
    intervals = table.holds(Estimate)

    def cells(cell: Cell, is_interval: bool) -> str:
        if isinstance(cell, Estimate):
            return f"{fixed(cell.low)},{fixed(cell.high)}" if cell.interval else ","
        return ("Low,High" if cell else ",") if is_interval else csv_cell(cell)

    return "".join(",".join(map(cells, row, intervals)) + "\n" for row in [table.columns, *table.rows])


def csv_cell(cell: Cell) -> str:
    text = cell_text(cell, DECIMALS)
    if isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@")):
        text = f"'{text}"  # A spreadsheet would run text that starts like a formula.
    return '"{}"'.format(text.replace('"', '""')) if re.search('[,"]', text) else text


def as_json(content: Any) -> str:
    return json.dumps(_plain(content), ensure_ascii=False, allow_nan=False) + "\n"


def _plain(value: Any) -> Any:
    """Named tuples as objects, and undefined numbers as null."""
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, (list, tuple)) and not isinstance(value, Plain):
        entries = map(_plain, value)
        return dict(zip(value._fields, entries)) if hasattr(value, "_fields") else list(entries)
    return {name: _plain(field) for name, field in value.items()} if hasattr(value, "items") else value
