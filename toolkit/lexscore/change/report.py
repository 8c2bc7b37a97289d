"""Findings about change as a page, as JSON, and in a few sentences."""

from __future__ import annotations

import json
from typing import Any

from lexscore.change.evaluations import MIN_POINTS, Attested, Control, KnownShifts, Trend
from lexscore.change.findings import Findings
from lexscore_scorer.problems import some
from lexscore_scorer.reports import charts
from lexscore_scorer.reports.html import Html, aside, join, page, section, tag
from lexscore_scorer.reports.tables import Cell, Table, as_html


def summary(findings: Findings) -> list[str]:
    control, shifts, attested = findings.control, findings.known_shifts, findings.attested
    lines = []
    if control:
        lines.append(f"{control.noise_share:.0%} of the measured change is noise: the control shows it too.")
    lines.append(f"Known shifts: {shifts.tested} of {len(shifts.pairs)} pairs could be tested.")
    if shifts.tested:
        lines[-1] += f" {shifts.expected_sign:.0%} move as expected, {shifts.significant:.0%} with p < 0.05."
    if attested and attested.relative_difference is not None:
        lines.append(
            f"Attested words: changed against stable, {attested.relative_difference:+.1%} in mean distance."
        )
    if findings.graded and findings.graded[0].spearman is not None:
        lines.append(
            f"Graded ratings: Spearman {findings.graded[0].spearman:.3f} on {findings.graded[0].words} words."
        )
    return lines


def as_json(findings: Findings) -> str:
    return json.dumps(_plain(findings), indent=1, ensure_ascii=False, allow_nan=False) + "\n"


def findings_page(findings: Findings) -> str:
    bins = findings.bins
    about = aside(
        f"{len(bins)} time bins, from {bins[0]} to {bins[-1]}. Cosine distances of {findings.method}."
    )
    no_control = "There is no control to compare with. It takes frequent words and, for vectors, --control."
    graded = Table("", ["Against the mean rating", "Words", "Pearson", "Spearman", "p"], findings.graded)
    confound = (
        "Frequency is the usual confound: a measure of change should beat it. It is known only for a corpus."
    )
    return page(
        "Semantic change",
        tag("header", tag("h1", "Semantic change"), *(tag("p", line) for line in summary(findings)), about),
        section(
            "Genuine against control",
            _control(findings.control, bins) if findings.control else aside(no_control),
        ),
        section("Neighbours by period", _neighbours(findings)),
        section("Known shifts", _shifts(findings.known_shifts)),
        section(
            "Attested words",
            _attested(findings.attested) if findings.attested else aside("Not given; see --attested."),
        ),
        section(
            "Graded ratings",
            join(as_html(graded), aside(confound)) if graded.rows else aside("Not given; see --ratings."),
        ),
        signature=findings.signature,
    )


def _control(control: Control, bins: list[str]) -> Html:
    curves = {"Genuine": control.genuine, "Control": control.control}
    rows: list[list[Cell]] = [
        [label, genuine.value, genuine, noise.value, noise, real.value, real]
        for label, genuine, noise, real in zip(bins[1:], control.genuine, control.control, control.real)
    ]
    columns = ["Step to", "Genuine", "95% interval", "Control", "95% interval", "Real change", "95% interval"]
    return join(
        charts.curve_chart("Mean distance from the bin before, genuine and control", bins[1:], curves),
        as_html(Table("", columns, rows)),
        tag(
            "p",
            f"Trend over time: genuine {_trend(control.genuine_trend)}; "
            f"control {_trend(control.control_trend)}.",
        ),
        aside(
            f"Each point is the mean distance from the bin before, over {control.words:,} frequent words. "
            "Real change is genuine less control. Intervals resample the words. Smaller bins are "
            "noisier in both curves."
        ),
    )


def _trend(trend: Trend) -> str:
    return "not testable" if trend.rho is None else f"Spearman {trend.rho:.2f} (p = {trend.p:.3f})"


def _neighbours(findings: Findings) -> Html:
    parts = []
    for word, by_bin in findings.neighbours.items():
        depth = max(map(len, by_bin))
        rows = list(zip(*(nearest + [""] * (depth - len(nearest)) for nearest in by_bin)))
        parts += [
            tag("h3", tag("bdi", word)),
            as_html(Table("", findings.bins, rows)) if rows else aside("Not found."),
        ]
    return join(aside("For reading, not for scoring. Choose the words with --words."), *parts)


def _shifts(shifts: KnownShifts) -> Html:
    rows: list[list[Cell]] = [
        [shift.word, "towards" if shift.direction > 0 else "away from", shift.other, shift.start, *trend]
        for shift, trend in shifts.pairs
    ]
    method = (
        "Spearman of the pair's cosine against time, from the shift's start on. A test takes "
        f"{MIN_POINTS} dated bins with both words, and a cosine that varies."
    )
    return join(
        aside(method),
        as_html(Table("", ["Word", "Expected", "Other", "From", "Points", "Spearman", "p"], rows)),
    )


def _attested(attested: Attested) -> Html:
    groups = (("Changed", attested.changed), ("Stable", attested.stable))
    table = Table(
        "", ["Words", "Mean distance", "95% interval"], [[name, m and m.value, m] for name, m in groups]
    )
    return join(
        as_html(table), aside(f"Not found: {some(attested.missing, 30)}.") if attested.missing else ""
    )


def _plain(value: Any) -> Any:
    if hasattr(value, "_asdict"):
        return {name: _plain(field) for name, field in value._asdict().items()}
    return [_plain(entry) for entry in value] if isinstance(value, (list, tuple)) else value
