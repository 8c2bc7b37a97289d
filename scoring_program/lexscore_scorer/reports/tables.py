"""A table, and its HTML."""

from __future__ import annotations

from functools import partial
from typing import NamedTuple, Sequence, Union

from ..bootstrap import Estimate
from ..problems import printable
from ..result import fixed
from .charts import Axis, interval_bar
from .html import Html, tag

Cell = Union[str, int, float, Estimate, None]  # An Estimate is shown as its interval.


class Table(NamedTuple):
    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    legend: str = ""

    def holds(self, *kinds: type) -> list[bool]:
        return [any(isinstance(row[i], kinds) for row in self.rows) for i in range(len(self.columns))]

    @property
    def numeric(self) -> list[bool]:
        return self.holds(int, float, Estimate)


def cell_text(cell: Cell, decimals: int = 4) -> str:
    if isinstance(cell, Estimate):
        return f"{fixed(cell.low, 3)} to {fixed(cell.high, 3)}" if cell.interval else ""
    return fixed(cell, decimals) if isinstance(cell, float) else printable("" if cell is None else str(cell))


def as_html(table: Table, numeric: Sequence[bool] = ()) -> Html:
    """Each interval is also drawn in its row, all on one scale."""
    classes = [
        "interval" if drawn else "number" if is_number else ""
        for drawn, is_number in zip(table.holds(Estimate), numeric or table.numeric)
    ]
    intervals = [cell for row in table.rows for cell in row if isinstance(cell, Estimate) and cell.interval]
    axis = Axis(intervals or [0], 5, 95)

    def html_cell(name: str, cell: Cell, kind: str) -> Html:
        text = cell if isinstance(cell, Html) else cell_text(cell)
        bar = interval_bar(cell, axis) if isinstance(cell, Estimate) and cell.interval else ""
        # bdi sets Farsi right to left, and keeps it from reordering its neighbours.
        return tag(name, text if text.isascii() else tag("bdi", text), bar, class_=kind)

    head = tag("tr", *map(partial(html_cell, "th"), table.columns, classes))
    body = (tag("tr", *map(partial(html_cell, "td"), row, classes)) for row in table.rows)
    return tag("div", tag("table", tag("thead", head), tag("tbody", *body)), class_="scroll")
