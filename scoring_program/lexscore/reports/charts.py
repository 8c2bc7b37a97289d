"""Inline SVG charts. Colours come from the page's style sheet, so they follow dark mode."""

from __future__ import annotations

import math
from typing import Iterable, NamedTuple, Sequence

import numpy as np

from lexscore.reports.html import Html, join, tag
from lexscore.stats.kernel import Array
from lexscore.stats.resampling import Estimate

WIDTH = 360
PLOT_HEIGHT = 200
MAX_DOTS = 2000
MAX_LABEL = 22


class Curve(NamedTuple):
    name: str
    points: Sequence[Estimate]


class _Axis:
    """Maps values to pixels, widened to round ticks."""

    def __init__(self, values: Iterable[float], start: float, end: float) -> None:
        low, *_, high = sorted([*values] * 2)
        span = high - low or abs(high) or 1.0
        power = 10.0 ** math.floor(math.log10(span / 5))
        step = next(power * m for m in (1, 2, 5, 10, 20) if power * m >= span / 5)
        first = math.floor(low / step)
        self.ticks = [n * step for n in range(first, max(math.ceil(high / step), first + 1) + 1)]
        self.start, self.end = start, end

    def __call__(self, value: float) -> float:
        share = (value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0])
        return round(float(self.start + share * (self.end - self.start)), 1)


def interval_chart(title: str, rows: Sequence[tuple[str, Estimate, bool]]) -> Html:
    """A dot and its interval for each label; rows marked True are drawn in colour."""
    labels = [label if len(label) <= MAX_LABEL else label[: MAX_LABEL - 1] + "…" for label, _, _ in rows]
    left = 14 + 6.5 * max(map(len, labels))
    x = _Axis([end for _, score, _ in rows for end in score], left, WIDTH - 16)
    bottom = 18 * len(rows) + 4
    parts = [_vertical_grid(x, 0, bottom)]
    for index, (label, (_, score, marked)) in enumerate(zip(labels, rows)):
        y = 18 * index + 10
        bar = tag("path", d=f"M{x(score.low)} {y}H{x(score.high)}", class_="line")
        parts.append(tag("text", label, x=left - 8, y=y + 4, text_anchor="end"))
        parts.append(
            tag("g", bar, tag("circle", cx=x(score.value), cy=y, r=3.5), class_="main" if marked else "muted")
        )
    return _svg(title, bottom + 18, parts)


def scatter_plot(title: str, gold: Array, system: Array) -> Html:
    label = "Your score"
    if not 1e-3 < np.abs(system).max() < 1e5 or np.ptp(system) < 1e-3:
        scaled = system / (np.abs(system).max() or 1)
        system, label = (scaled - scaled.min()) / (np.ptp(scaled) or 1), "Your score, rescaled"
    x = _Axis([gold.min(), gold.max()], 44, WIDTH - 16)
    y = _Axis([system.min(), system.max()], PLOT_HEIGHT, 22)
    shown = slice(None, None, math.ceil(len(gold) / MAX_DOTS))
    dots = "".join(f"M{x(a)} {y(b)}h0" for a, b in zip(gold[shown].tolist(), system[shown].tolist()))
    parts = [
        _vertical_grid(x, y.end, y.start),
        _horizontal_grid(y, label),
        tag("text", "Gold", x=WIDTH - 16, y=PLOT_HEIGHT + 28, text_anchor="end"),
        tag("path", d=dots, class_="dots main"),
    ]
    return _svg(title, PLOT_HEIGHT + 34, parts)


def curve_chart(title: str, steps: Sequence[str], curves: Sequence[Curve]) -> Html:
    """One or two curves over the same steps, each within its band."""
    y = _Axis([end for curve in curves for point in curve.points for end in point], PLOT_HEIGHT, 22)
    xs = np.linspace(44, WIDTH - 16, 2 * len(steps) + 1)[1::2].round(1).tolist()
    every = math.ceil(len(steps) * (max(map(len, steps)) + 1) / 50)
    parts = [_horizontal_grid(y, "Mean distance")]
    parts += [_tick(step, x, PLOT_HEIGHT + 14, "middle") for step, x in list(zip(steps, xs))[::every]]
    for index, (curve, colour) in enumerate(zip(curves, ("main", "other"))):
        middle, lower, upper = ([f"{x},{y(v)}" for x, v in zip(xs, edge)] for edge in zip(*curve.points))
        legend = (44 + 150 * index, PLOT_HEIGHT + 30)
        drawn = [
            tag("polygon", points=" ".join(lower + upper[::-1]), class_="band"),
            tag("polyline", points=" ".join(middle), class_="line", stroke_dasharray="5 4" if index else ""),
            *(tag("circle", cx=x, cy=y(point.value), r=2.5) for x, point in zip(xs, curve.points)),
            tag(
                "path",
                d=f"M{legend[0]} {legend[1]}h20",
                class_="line",
                stroke_dasharray="5 4" if index else "",
            ),
            tag("text", curve.name, x=legend[0] + 26, y=legend[1] + 4),
        ]
        parts.append(tag("g", *drawn, class_=colour))
    return _svg(title, PLOT_HEIGHT + 40, parts)


def _vertical_grid(x: _Axis, top: float, bottom: float) -> Html:
    lines = tag("path", d="".join(f"M{x(tick)} {top}V{bottom}" for tick in x.ticks), class_="grid")
    return join(lines, *(_tick(f"{tick:g}", x(tick), bottom + 13, "middle") for tick in x.ticks))


def _horizontal_grid(y: _Axis, label: str) -> Html:
    lines = tag("path", d="".join(f"M44 {y(tick)}H{WIDTH - 16}" for tick in y.ticks), class_="grid")
    ticks = (_tick(f"{tick:g}", 39, y(tick) + 3, "end") for tick in y.ticks)
    return join(lines, *ticks, tag("text", label, x=4, y=12))


def _tick(text: str, x: float, y: float, anchor: str) -> Html:
    return tag("text", text, x=x, y=round(y, 1), text_anchor=anchor, class_="tick")


def _svg(title: str, height: float, parts: Sequence[Html]) -> Html:
    return tag("svg", *parts, viewBox=f"0 0 {WIDTH} {height}", role="img", aria_label=title)
