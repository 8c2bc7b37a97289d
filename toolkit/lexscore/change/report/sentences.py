"""Findings about change, in sentences and tables."""

from __future__ import annotations

import math
from typing import Sequence

from lexscore.change.controls import LEVEL, Tested
from lexscore.change.report.evaluations import MIN_POINTS, Attested, Graded, KnownShifts, MeanCurve
from lexscore.change.report.planted import PEAK_CEILING, PLANTED_WORDS
from lexscore.change.report.study import ModelReport, Report
from lexscore_scorer.problems import plural, some
from lexscore_scorer.reports.tables import Cell, Table


def summary(found: ModelReport) -> list[str]:
    attested, graded = found.attested, found.graded
    lines = [_curve_sentence(found.curve)] if found.curve else []
    lines += [_shifts_sentence(found.known_shifts)] if found.known_shifts.pairs else []
    if attested and math.isfinite(attested.relative_difference.value):
        changed, stable = attested.words
        difference = _beside(attested.relative_difference, "+.1%")
        lines.append(f"Attested words, {changed} changed against {stable} stable: {difference}")
    if graded and math.isfinite(graded.spearman.value):
        lines.append(f"Graded ratings, Spearman on {graded.words} words: {_beside(graded.spearman, '.3f')}")
    return lines


def _curve_sentence(curve: MeanCurve) -> str:
    sentence = f"Mean distance of {plural(curve.words, 'word')}: {_beside(curve.overall, '.3f')}"
    if len(curve.steps) > 1 and curve.noise_share > 1 and curve.overall.p > 1 - LEVEL:
        return (
            f"{sentence} Neighbouring bins are more alike than mixtures of all periods are, "
            "which hides slow drift. Use fewer bins."
        )
    if math.isfinite(curve.noise_share):
        return f"{sentence} {min(curve.noise_share, 1):.1%} of it is noise."
    return sentence


def _shifts_sentence(shifts: KnownShifts) -> str:
    sentence = f"Known shifts: {shifts.tested} of {len(shifts.pairs)} pairs could be tested."
    if shifts.tested:
        return f"{sentence} Moving as expected: {_beside(shifts.expected_sign, '.0%')}"
    return f"{sentence} That takes {MIN_POINTS} bins with both words."


def model_tables(report: Report) -> list[Table]:
    tables = [_shifts_table(report), _planted_table(report), _planted_pairs_table(report)]
    return [table for table in tables if table.rows]


def _shifts_table(report: Report) -> Table:
    rows: list[list[Cell]] = []
    for found in report.models.values():
        known = found.known_shifts
        shares = [*known.expected_sign[:2], *known.significant[:2], known.beyond_control]
        if known.tested:
            rows.append([found.method, known.tested, *map(_percent, shares), _cell(known.expected_sign.p)])
    columns = ["Model", "Pairs", "Correct", "Control", "Significant", "Control", "Beyond control", "p"]
    legend = (
        "Correct and significant are as in Hamilton et al. (2016), each beside its mean in the controls. "
        "Beyond control is the share of pairs that move as expected by more than they do there. "
        "p is for all pairs together."
    )
    return Table("Known shifts", columns, rows, legend)


def _planted_table(report: Report) -> Table:
    planted = [(found.method, found.planted) for found in report.models.values() if found.planted]
    planted.sort(key=lambda entry: -entry[1].auc.value)
    rows: list[list[Cell]] = [[name, own.auc.value, own.auc, own.accuracy, own.f1] for name, own in planted]
    rows += [["Calling every word changed", 0.5, None, 0.5, 2 / 3]] if rows else []
    legend = (
        f"For {PLANTED_WORDS} changed and {PLANTED_WORDS} stable words. Choose a model by the area "
        "under the ROC "
        "curve of its change from the first three bins to the last four (AUC), where 1 is perfect. "
        "Accuracy and F1 are by the peak of plain distances. "
        f"A perfect model gets an accuracy of about {PEAK_CEILING:.3f}, since stable words' noise peaks too."
    )
    return Table("Planted change", ["Model", "AUC", "95% interval", "Peak accuracy", "Peak F1"], rows, legend)


def _planted_pairs_table(report: Report) -> Table:
    rows: list[list[Cell]] = [
        [first, second, difference.value, difference, p, "yes" if significant else "no"]
        for first, second, difference, p, significant in report.planted_pairs
    ]
    legend = "By a paired bootstrap. p is for the pair alone; significant allows for all pairs, at 5%."
    return Table(
        "Differences in AUC",
        ["Model", "Other", "Difference", "95% interval", "p", "Significant"],
        rows,
        legend,
    )


def curve_table(curve: MeanCurve, bins: Sequence[str]) -> Table:
    rows = [
        [label, *map(_cell, (step.value, step.control, step.value - step.control, step.p))]
        for label, step in zip(bins[1:], curve.steps)
    ]
    legend = f"The mean distance from the bin before, over {curve.words:,} frequent words."
    if math.isfinite(curve.slope.value):
        legend += f" Its slope for each step is {_beside(curve.slope, '+.4f')}"
    return Table("", ["Later bin", "Real corpus", "Control", "Difference", "p"], rows, legend)


def pairs_table(known: KnownShifts) -> Table:
    rows: list[list[Cell]] = [
        [
            shift.word,
            "towards" if shift.direction > 0 else "away from",
            shift.other,
            shift.start,
            trend.points,
            *map(_cell, (trend.rho, trend.p, control, p)),
        ]
        for shift, trend, control, p in known.pairs
        if math.isfinite(trend.rho)
    ]
    untested = [
        f"{shift.word} and {shift.other}" for shift, trend, _, _ in known.pairs if math.isnan(trend.rho)
    ]
    legend = "Spearman of the pair's cosine against time, from the shift's start on."
    if untested:
        legend += (
            f" Not tested, for lack of {MIN_POINTS} dated bins with both words and a cosine that varies: "
            f"{some(untested, 50)}."
        )
    return Table(
        "",
        ["Word", "Expected", "Other", "From", "Points", "Spearman", "Its p", "Control", "p against it"],
        rows,
        legend,
    )


def attested_table(attested: Attested) -> Table:
    figures = {
        "Changed words": attested.changed,
        "Stable words": attested.stable,
        "Relative difference": attested.relative_difference,
    }
    rows = [[name, _cell(figure.value), _cell(figure.control)] for name, figure in figures.items()]
    return Table("", ["Mean distance", "Real corpus", "Control"], rows, _not_found(attested.missing))


def graded_table(graded: Graded) -> Table:
    figures = [
        ("Mean distance", graded.pearson, graded.spearman.value),
        ("Mean distance in the controls", math.nan, graded.spearman.control),
        ("Change, corrected for noise", math.nan, graded.corrected),
        *graded.frequency,
    ]
    rows = [[name, _cell(r), _cell(rho)] for name, r, rho in figures if math.isfinite(rho)]
    legend = (
        "Frequency is the usual confound, which a measure of change should beat. "
        f"{_not_found(graded.missing)}"
    )
    return Table("", ["Against the mean rating", "Pearson", "Spearman"], rows, legend)


def _beside(figure: Tested, form: str) -> str:
    if math.isnan(figure.control):
        return f"{figure.value:{form}}, with no control and so no verdict."
    verdict = (
        "no verdict"
        if math.isnan(figure.p)
        else f"{'beyond' if figure.p <= LEVEL else 'within'} noise (p = {max(figure.p, 0.001):.3f})"
    )
    return f"{figure.value:{form}}, against {figure.control:{form}} in the controls: {verdict}."


def _cell(value: float) -> Cell:
    return value if math.isfinite(value) else None


def _percent(value: float) -> Cell:
    return f"{value:.0%}" if math.isfinite(value) else None


def _not_found(words: Sequence[str]) -> str:
    return f"Not in two consecutive bins, so not tested: {some(words, 50)}." if words else ""
