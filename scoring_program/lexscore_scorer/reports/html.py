"""Markup, inline SVG charts and tables. Whatever is not an Html is text, and `join` escapes it.

Colours come from the style sheet, so they follow dark mode.
"""

from __future__ import annotations

import math
from functools import partial
from html import escape
from pathlib import Path
from typing import Any, Iterable, Mapping, NamedTuple, Sequence, Union

import numpy as np

from ..bootstrap import Estimate
from ..items import Array
from ..problems import printable
from ..result import fixed

# Codabench shows the page unsandboxed, so it forbids itself scripts and outside resources.
_POLICY = "default-src 'none'; style-src 'unsafe-inline'"


class Html(str):
    """Markup that `tag` has built."""


def join(*parts: str) -> Html:
    return Html("".join([part if isinstance(part, Html) else escape(printable(part)) for part in parts]))


def tag(name: str, *children: str, **attributes: object) -> Html:
    """An element. In attribute names, `class_` is `class` and `aria_label` is `aria-label`."""
    given = [(key.rstrip("_").replace("_", "-"), value) for key, value in attributes.items() if value != ""]
    written = "".join([f' {key}="{join(str(value))}"' for key, value in given])
    ending = "\n" if name in ("section", "p", "li", "tr", "h1", "h2", "h3") else ""
    return Html(f"<{name}{written}>{join(*children)}</{name}>{ending}")


def section(title: str, *children: str) -> Html:
    """A titled part of a page, or nothing if it has no content."""
    return tag("section", tag("h2", title), *children) if any(children) else Html()


def bullets(entries: Iterable[str]) -> Html:
    items = [tag("li", entry) for entry in entries]
    return tag("ul", *items) if items else Html()


def aside(text: str) -> Html:
    return tag("p", text, class_="aside")


def page(title: str, *body: str, signature: str = "") -> str:
    style = Path(__file__).with_name("page.css").read_text(encoding="utf-8")
    footer = tag("footer", "Signature: ", tag("code", signature)) if signature else ""
    return (
        '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">\n'
        f"{tag('title', title)}\n<style>\n{style}</style></head>\n{tag('body', *body, footer)}</html>\n"
    )


LEFT, RIGHT, TOP, BOTTOM = 44, 350, 22, 200
MAX_DOTS = 2000


class Axis:
    """Maps any finite values to positions. Those too close or too extreme to label get no ticks."""

    def __init__(self, values: Any, start: float, end: float) -> None:
        self.unit = float(np.abs(values).max()) or 1.0
        self.low = float(np.min(values)) / self.unit
        self.span = float(np.max(values)) / self.unit - self.low
        self.start, self.end = start, end
        self.ticks: list[float] = []
        if self.span > 1e-3 and 1e-99 < self.unit < 1e99:
            low, span = self.low * self.unit, self.span * self.unit
            power = 10.0 ** math.floor(math.log10(span / 6))
            step = next(power * m for m in (1, 2, 5, 10, 20) if power * m >= span / 6)
            self.ticks = [n * step for n in range(math.ceil(low / step), math.floor((low + span) / step) + 1)]

    def __call__(self, value: float) -> float:
        share = (value / self.unit - self.low) / self.span if self.span > 1e-12 else 0.5
        return round(float(self.start + share * (self.end - self.start)), 1)


def interval_bar(score: Estimate, x: Axis) -> Html:
    line = tag("path", d=f"M{x(score.low)} 6H{x(score.high)}", class_="line")
    dot = tag("circle", cx=x(score.value), cy=6, r=3)
    return tag("svg", line, dot, viewBox="0 0 100 12", class_="bar main", aria_hidden="true")


def scatter_plot(title: str, gold: Array, system: Array) -> Html:
    x, y = Axis(gold, LEFT + 6, RIGHT - 6), Axis(system, BOTTOM - 6, TOP + 6)
    shown = slice(None, None, math.ceil(len(gold) / MAX_DOTS))
    dots = "".join(f"M{x(a)} {y(b)}h0" for a, b in zip(gold[shown].tolist(), system[shown].tolist()))
    marks = [tag("path", d=dots, class_="dots main"), _text("Gold", RIGHT, BOTTOM + 30, "end")]
    return _plot(title, "Your score", y, [(f"{tick:g}", x(tick)) for tick in x.ticks], marks)


def curve_chart(title: str, steps: Sequence[str], curves: Mapping[str, Sequence[Estimate]]) -> Html:
    """One or two curves over the same steps, each within its band."""
    y = Axis(list(curves.values()), BOTTOM - 6, TOP + 6)
    xs = np.linspace(LEFT, RIGHT, 2 * len(steps) + 1)[1::2].round(1).tolist()
    marks = []
    for (name, points), colour, left in zip(curves.items(), ("main", "other"), (LEFT, LEFT + 150)):
        middle, lower, upper = ([f"{x},{y(v)}" for x, v in zip(xs, edge)] for edge in zip(*points))
        band = tag("polygon", points=" ".join(lower + upper[::-1]), class_="band")
        line = tag("path", d=f"M{'L'.join(middle)}M{left} {BOTTOM + 26}h20", class_="line")
        dots = (tag("circle", cx=x, cy=y(point.value), r=2.5) for x, point in zip(xs, points))
        marks.append(tag("g", band, line, *dots, _text(name, left + 26, BOTTOM + 30), class_=colour))
    every = math.ceil(len(steps) * (max(map(len, steps)) + 1) / 50)
    return _plot(title, "Mean distance", y, list(zip(steps, xs))[::every], marks)


def _plot(title: str, label: str, y: Axis, below: Sequence[tuple[str, float]], marks: Sequence[Html]) -> Html:
    grid = [f"M{LEFT} {y(tick)}H{RIGHT}" for tick in y.ticks] + [f"M{x} {TOP}V{BOTTOM}" for _, x in below]
    texts = [_text(f"{tick:g}", LEFT - 5, y(tick) + 3, "end") for tick in y.ticks]
    texts += [_text(text, x, BOTTOM + 13, "middle") for text, x in below]
    parts = [tag("path", d="".join(grid), class_="grid"), *texts, _text(label, 4, 12), *marks]
    return tag("svg", *parts, viewBox=f"0 0 {RIGHT + 10} {BOTTOM + 36}", role="img", aria_label=title)


def _text(text: str, x: float, y: float, anchor: str = "") -> Html:
    return tag("text", text, x=x, y=round(y, 1), text_anchor=anchor)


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
