"""The page of `change report`."""

from __future__ import annotations

import math
from typing import Sequence

from lexscore.change.report import sentences as report
from lexscore.change.report.evaluations import MeanCurve
from lexscore.change.report.portraits import Period, Views
from lexscore.change.report.study import Findings, ModelFindings
from lexscore.reports.marks import without_empty_columns
from lexscore.reports.pages import as_figure, folded, report_page
from lexscore_scorer.intervals.bootstrap import Estimate
from lexscore_scorer.problems import clip
from lexscore_scorer.reports import charts
from lexscore_scorer.reports.html import Html, aside, bullets, join, section, tag
from lexscore_scorer.reports.tables import Table

_WIDTH, _HEIGHT = 320, 210


def findings_page(findings: Findings) -> str:
    bins, (first, *others) = findings.bins, findings.models.values()
    about = aside(
        f"{len(bins)} time bins, from {bins[0]} to {bins[-1]}. Cosine distances of {first.method}. "
        f"{first.controls}"
    )
    more = (
        folded(
            found.method, bullets(report.summary(found)), aside(found.controls), *_evaluations(found, bins)
        )
        for found in others
    )
    return report_page(
        "Semantic change",
        tag(
            "header", tag("h1", "Semantic change"), *(tag("p", line) for line in report.summary(first)), about
        ),
        section("Each figure beside its control", *_evaluations(first, bins)),
        section(
            "Models",
            *(join(tag("h3", t.title), _table(t)) for t in report.model_tables(findings)),
            *map(aside, findings.notes),
            *more,
        ),
        section("Words", *_words(findings.views, bins)),
        signature=findings.signature,
    )


def _table(table: Table) -> Html:
    return as_figure(without_empty_columns(table)) if table.rows else aside(table.legend)


def _evaluations(found: ModelFindings, bins: Sequence[str]) -> list[Html]:
    parts = (
        [
            tag(
                "div",
                _chart(found.curve, bins),
                tag("div", _table(report.curve_table(found.curve, bins))),
                class_="beside",
            )
        ]
        if found.curve
        else []
    )
    parts.append(folded("Known shifts, pair by pair", _table(report.pairs_table(found.known_shifts))))
    if found.attested:
        parts.append(folded("Attested words", _table(report.attested_table(found.attested))))
    if found.graded:
        parts.append(folded("Graded ratings", _table(report.graded_table(found.graded))))
    return parts


def _chart(curve: MeanCurve, bins: Sequence[str]) -> Html:
    curves = {"Genuine": [Estimate(step.value, step.value, step.value) for step in curve.steps]}
    if math.isfinite(curve.overall.control):
        curves["Controls (95%)"] = [Estimate(step.control, step.low, step.high) for step in curve.steps]
    return charts.curve_chart(
        "Mean distance from the bin before, genuine and in the controls", bins[1:], curves
    )


def _words(views: Views, bins: Sequence[str]) -> list[Html]:
    rows = [
        [word, plain, aware, "noise" if is_noise else "aligned"]
        for word, plain, aware, is_noise in views.across
    ]
    legend = (
        f"The word of {bins[-1]} that is nearest to each word of {bins[0]}. "
        "Noise-aware alignment leaves out the "
        f"words that it judges to be noise, here {views.noise_share:.0%} of all."
    )
    parts = [
        aside(
            "For reading, not for scoring. Choose the words with --words. "
            "A context in colour is new in its period."
        )
    ]
    parts += (
        [_table(Table("", ["Word", "Plain alignment", "Noise-aware", "Judged"], rows, legend))]
        if rows
        else []
    )
    for index, (word, periods) in enumerate(views.periods.items()):
        earlier = [periods[0], *periods]
        panels = (
            _panel(word, label, period, before) for label, period, before in zip(bins, periods, earlier)
        )
        parts.append(folded(word, tag("div", *panels, class_="panels"), open="open" if index == 0 else ""))
    return parts


def _panel(word: str, label: str, period: Period, before: Period) -> Html:
    neighbours = tag("p", "Neighbours: ", tag("bdi", ", ".join(period.neighbours) or "none"))
    examples = (tag("p", tag("bdi", f"“{example}”"), class_="aside") for example in period.examples)
    return tag(
        "div",
        tag("h4", label),
        _network(word, label, period, before) if period.nodes else "",
        neighbours,
        *examples,
    )


def _network(word: str, label: str, period: Period, before: Period) -> Html:
    """The word in the middle and its contexts around it, with linked ones side by side."""
    order = list(
        dict.fromkeys([*(node for link in period.links for node in link), *range(len(period.nodes))])
    )
    angles = {node: 2 * math.pi * place / len(order) for place, node in enumerate(order)}
    at = {
        node: (round(_WIDTH / 2 + 112 * math.sin(a)), round(_HEIGHT / 2 - 88 * math.cos(a)))
        for node, a in angles.items()
    }
    centre = f"{_WIDTH // 2} {_HEIGHT // 2}"
    spokes = tag("path", d="".join(f"M{centre}L{x} {y}" for x, y in at.values()), class_="grid")
    links = tag(
        "path", d="".join("M{} {}L{} {}".format(*at[a], *at[b]) for a, b in period.links), class_="edge"
    )
    names = (
        tag(
            "text",
            clip(period.nodes[node], 13),
            x=x,
            y=y + 4,
            text_anchor="middle",
            class_="node" if period.nodes[node] in before.nodes else "node new",
        )
        for node, (x, y) in at.items()
    )
    own = tag(
        "text",
        clip(word, 13),
        x=_WIDTH // 2,
        y=_HEIGHT // 2 + 4,
        text_anchor="middle",
        class_="node",
        font_weight=700,
    )
    return tag(
        "svg",
        spokes,
        links,
        *names,
        own,
        viewBox=f"0 0 {_WIDTH} {_HEIGHT}",
        role="img",
        aria_label=f"Contexts of {word} in {label}",
    )
