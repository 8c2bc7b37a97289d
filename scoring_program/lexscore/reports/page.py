"""The detail page of one submission."""

from __future__ import annotations

import numpy as np

from lexscore.problems import LexscoreError, Rejected, plural
from lexscore.reports import charts
from lexscore.reports.html import Html, aside, bullets, join, page, section, tag
from lexscore.reports.scores import global_sentence, hint_lines, subtask_table
from lexscore.reports.tables import Cell, Table, as_html, cell_text, fixed
from lexscore.result import Comparison, DatasetResult, Result, SubtaskResult
from lexscore.stats.kernel import mid_ranks
from lexscore.stats.resampling import mean_curve

WORST_SHOWN = 8


def result_page(result: Result) -> str:
    blind = result.feedback == "blind"
    verdict = "Valid submission" if blind else "Scored"
    summary = [_summary(part) for part in result.subtasks.values() if part.entered]
    if blind:
        summary = [tag("p", "This phase is blind: your run was checked and received, and no score is shown.")]
    entered = plural(len(result.datasets), "dataset")
    details = [_detail(entry) for entry in result.datasets.values()]
    return page(
        f"{verdict}: {result.task.title}",
        tag(
            "header",
            tag("h1", verdict),
            *summary,
            aside(f"{result.task.title}, {result.split} data. {entered} entered."),
            class_="good",
        ),
        *(_subtask(part) for part in result.subtasks.values() if part.entered),
        *map(aside, result.caveats),
        section("Not entered", _not_entered(result)),
        section("Hints", bullets(hint_lines(result))),
        section("How your files were read", bullets(result.notes)),
        section("Beside the gold", *details),
        signature=result.signature,
    )


def failure_page(error: LexscoreError, signature: str = "") -> str:
    rejected = isinstance(error, Rejected)
    verdict = "Rejected" if rejected else "Not scored"
    advice = "Fix all of these and upload again. A rejected run costs no attempt." if rejected else ""
    return page(
        verdict,
        tag("header", tag("h1", verdict), tag("p", error.headline), tag("p", advice), class_="bad"),
        section("What is wrong", bullets(error.problems)),
        signature=signature,
    )


def _summary(part: SubtaskResult) -> Html:
    score = part.global_score
    if not score:
        needed = plural(part.still_needed, "more dataset")
        return tag("p", f"{part.subtask.title}: a global score needs {needed}.")
    value = tag("strong", fixed(score.value))
    return tag("p", f"{part.subtask.title}: ", value, f" (95% interval {cell_text(score)})")


def _subtask(part: SubtaskResult) -> Html:
    rows = [
        (e.dataset.code, e.score, e.dataset.code in part.counted or not part.counted)
        for e in part.entered
        if e.score
    ]
    if part.global_score and len(part.subtask.datasets) > 1:
        rows.append(("Global", part.global_score, True))
    chart = charts.interval_chart("Scores with 95% intervals", rows) if rows else ""
    return section(
        part.subtask.title,
        tag("div", as_html(subtask_table(part)), chart, class_="beside"),
        tag("p", global_sentence(part)),
        aside(f"A dataset's score is {part.subtask.metric.description}."),
    )


def _not_entered(result: Result) -> Html:
    missing = [dataset.code for part in result.subtasks.values() for dataset in part.not_entered]
    if not missing:
        return Html()
    advice = "Uploads do not accumulate: each one must hold every dataset that you want scored."
    return tag("p", f"{', '.join(missing)}. {advice}")


def _detail(entry: DatasetResult) -> Html:
    if not entry.comparison:
        return Html()
    gold, system, _ = entry.comparison
    metric, title = entry.dataset.metric, entry.dataset.title
    if metric.answers == "number":
        figure = charts.scatter_plot(f"{title}: your scores against the gold", gold, system)
        caption, table = "Ranked most wrongly (rank 1 is the highest score)", _worst_ranked(entry.comparison)
    else:
        figure = _class_curves(entry.comparison) if metric.answers == "curve" else Html()
        labels = entry.comparison._replace(system=metric.prepare(system))
        caption, table = "Some that are labelled wrongly", _mislabelled(labels)
    listing = tag("figure", tag("figcaption", caption), as_html(table)) if table.rows else ""
    return join(tag("h3", title), tag("div", figure, listing, class_="beside"))


def _worst_ranked(comparison: Comparison) -> Table:
    gold, system, _ = comparison
    gold_ranks, ranks = mid_ranks(-gold), mid_ranks(-system)
    gaps = np.abs(gold_ranks - ranks)
    rows: list[list[Cell]] = [
        [*_item(comparison, line), f"{gold_ranks[line]:g}", f"{ranks[line]:g}"]
        for line in np.argsort(-gaps, kind="stable")[:WORST_SHOWN]
        if gaps[line]
    ]
    return Table("", [*_item_columns(comparison), "Gold rank", "Your rank"], rows)


def _mislabelled(comparison: Comparison) -> Table:
    gold, system, _ = comparison
    wrong = np.flatnonzero(gold != system)[:WORST_SHOWN].tolist()
    rows: list[list[Cell]] = [
        [*_item(comparison, line), int(gold[line]), int(system[line])] for line in wrong
    ]
    return Table("", [*_item_columns(comparison), "Gold", "Yours"], rows)


def _class_curves(comparison: Comparison) -> Html:
    gold, system, _ = comparison
    if not 1e-100 < np.abs(system).max() < 1e100:
        system = system / (np.abs(system).max() or 1)
    curves = [
        charts.Curve(name, mean_curve(system[gold == label]))
        for name, label in (("Changed", 1), ("Stable", 0))
    ]
    steps = [f"{step}-{step + 1}" for step in range(1, system.shape[1] + 1)]
    return charts.curve_chart("Mean curve of each class, with 95% intervals", steps, curves)


def _item(comparison: Comparison, line: int) -> tuple[str, ...]:
    return comparison.items[line] if comparison.items else (str(line + 1),)


def _item_columns(comparison: Comparison) -> list[str]:
    if not comparison.items:
        return ["Line"]
    return ["Word 1", "Word 2"] if len(comparison.items[0]) == 2 else ["Word"]
