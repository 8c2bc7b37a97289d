"""Inline SVG charts. Colours come from the page's style sheet, so they follow dark mode."""

from __future__ import annotations

import math
from typing import Any, Mapping, Sequence

import numpy as np

from ..bootstrap import Estimate
from ..items import Array
from .html import Html, tag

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
