"""The page of `change report`."""

from __future__ import annotations

import math
from typing import Sequence

from lexscore.change.report import sentences
from lexscore.change.report.evaluations import MeanCurve
from lexscore.change.report.panels import word_panels
from lexscore.change.report.study import ModelReport, Report
from lexscore.reports.formats import without_empty_columns
from lexscore.reports.shown import as_figure, folded, report_page
from lexscore_scorer.bootstrap import Estimate
from lexscore_scorer.reports import charts
from lexscore_scorer.reports.html import Html, aside, bullets, join, section, tag
from lexscore_scorer.reports.tables import Table


def change_page(report: Report) -> str:
    bins, (first, *others) = report.bins, report.models.values()
    about = aside(
        f"{len(bins)} time bins, from {bins[0]} to {bins[-1]}. Model: {first.method}. {first.controls}"
    )
    more = (
        folded(
            found.method, bullets(sentences.summary(found)), aside(found.controls), *_evaluations(found, bins)
        )
        for found in others
    )
    return report_page(
        "Semantic change",
        tag(
            "header",
            tag("h1", "Semantic change"),
            *(tag("p", line) for line in sentences.summary(first)),
            about,
        ),
        section("Each figure beside its control", *_evaluations(first, bins)),
        section(
            "Models",
            *(join(tag("h3", t.title), _table(t)) for t in sentences.model_tables(report)),
            *map(aside, report.notes),
            *more,
        ),
        section("Words", *word_panels(report)),
        signature=report.signature,
    )


def _table(table: Table) -> Html:
    return as_figure(without_empty_columns(table)) if table.rows else aside(table.legend)


def _evaluations(found: ModelReport, bins: Sequence[str]) -> list[Html]:
    parts = []
    if found.curve:
        table = tag("div", _table(sentences.curve_table(found.curve, bins)))
        parts.append(
            tag("div", _chart(found.curve, bins), table, class_="beside") if len(bins) > 2 else table
        )
    if found.known_shifts.pairs:
        parts.append(folded("Known shifts, pair by pair", _table(sentences.pairs_table(found.known_shifts))))
    if found.attested:
        parts.append(folded("Attested words", _table(sentences.attested_table(found.attested))))
    if found.graded:
        parts.append(folded("Graded ratings", _table(sentences.graded_table(found.graded))))
    return parts


def _chart(curve: MeanCurve, bins: Sequence[str]) -> Html:
    curves = {"Real corpus": [Estimate(step.value, step.value, step.value) for step in curve.steps]}
    if math.isfinite(curve.overall.control):
        curves["Controls (95%)"] = [Estimate(step.control, step.low, step.high) for step in curve.steps]
    return charts.curve_chart(
        "Mean distance from the bin before, in the real corpus and in the controls", bins[1:], curves
    )
